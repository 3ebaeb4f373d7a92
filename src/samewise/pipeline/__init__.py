"""Run the stages over a set of records, and lay out what they find."""
