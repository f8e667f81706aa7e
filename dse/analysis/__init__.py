"""What is derived from stored results: metrics, fronts, tables and plots."""
