"""Candidates, weights, rules and clustering. Arrays in, arrays out."""
