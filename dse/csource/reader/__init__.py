"""Reads C with libclang, into the trees of `syntax.py`."""
