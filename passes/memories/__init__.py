"""Passes that treat long vectors as memories."""
