"""What the commands do, apart from reading their flags and printing."""
