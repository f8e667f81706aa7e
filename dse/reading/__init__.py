"""Reads users' files however they were saved or spelt, and refuses what is ambiguous."""
