"""Turns a user's C into a design folder."""
