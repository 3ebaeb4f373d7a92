"""Clients of other programs' servers."""
