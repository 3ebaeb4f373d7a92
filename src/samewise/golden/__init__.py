"""The best value of each field, for each entity."""
