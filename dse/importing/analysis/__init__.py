"""What is known of the joined program before any run: its calls, pointers, loops and accesses."""
