"""The verification driver: jobs, external tools, replay and results."""
