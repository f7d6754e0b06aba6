"""Golden files, and `humec test`."""
