"""Ways to measure what two companies have in common, each from 0 to 1."""
