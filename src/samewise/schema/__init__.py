"""Entity types, settings, limits and errors."""
