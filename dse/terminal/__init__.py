"""What the commands print: results on standard output, progress and notices on standard error."""
