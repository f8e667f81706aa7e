"""From C text to the intermediate form. Inlining and unrolling happen on the way."""
