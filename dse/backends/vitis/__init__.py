"""Vitis HLS: finding it, writing its scripts, running them and judging the outcome."""
