"""A file for each unit of templates/common/units: the rows of its table, and what they cost."""
