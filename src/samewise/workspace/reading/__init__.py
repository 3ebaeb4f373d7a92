"""Answer questions without the engine, whose imports alone would take most of a second."""
