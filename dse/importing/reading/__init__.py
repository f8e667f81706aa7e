"""Finds the user's files and operations, and joins the files into one text."""
