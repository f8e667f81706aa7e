"""Edits a user's C by way of its trees, and keeps its macros, comments and lines."""
