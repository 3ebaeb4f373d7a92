"""What people decide: about pairs, ids, conflicts and held values, and how that is undone."""
