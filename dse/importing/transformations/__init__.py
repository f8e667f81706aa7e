"""A file for each kind of switch that an import offers, with the check that it is legal."""
