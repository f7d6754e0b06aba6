"""Source text to the same program in one canonical style."""
