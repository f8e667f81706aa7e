"""The right answers, which come from the user's untouched files."""
