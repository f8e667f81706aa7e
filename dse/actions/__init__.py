"""What can be done with one variant: run it, verify it, export it."""
