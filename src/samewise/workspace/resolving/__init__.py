"""Resolve stored records: all of them, or those that a change bears on."""
