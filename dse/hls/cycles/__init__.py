"""Exact cycle counts, checks of promises and the flow of secrets, from a program that runs the schedule."""
