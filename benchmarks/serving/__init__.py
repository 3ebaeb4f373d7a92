"""Time `samewise serve` from outside, as its clients see it."""
