"""Compiled comparisons of two cleaned values."""
