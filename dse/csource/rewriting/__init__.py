"""Rewrites away what no HLS tool takes but compile time settles. Each construct has a file."""
