"""Results and the content-addressed cache."""
