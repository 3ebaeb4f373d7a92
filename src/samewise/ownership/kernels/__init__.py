"""Compiled steps of the search for one company's owners."""
