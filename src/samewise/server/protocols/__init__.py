"""Protocols that other programs already speak."""
