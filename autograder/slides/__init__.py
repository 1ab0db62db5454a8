"""A lesson as a deck of slides."""
