"""Exact cycle counts, from a C program that runs the schedule."""
