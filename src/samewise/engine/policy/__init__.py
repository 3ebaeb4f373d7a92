"""Decide by stated rules, a fixed score and bands, in place of learnt weights."""
