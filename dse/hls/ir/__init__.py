"""The intermediate form: a tree of regions over dataflow blocks."""
