"""Reads C into trees, and rewrites its text."""
