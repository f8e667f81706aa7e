"""What the export of a core of commands adds: its wrapper, drivers, packaging and datasheet."""
