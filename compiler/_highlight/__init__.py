"""Colour for Hume source. Importing a module here imports Pygments, which is slow."""
