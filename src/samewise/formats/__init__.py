"""Tables in and out, and the mapping of their columns to fields."""
