"""Vivado: synthesis, placement and routing of generated RTL, out of context."""
