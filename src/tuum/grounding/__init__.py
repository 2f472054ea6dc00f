"""Aligns a sentence to its sources, and checks its names, numbers and negation there."""
