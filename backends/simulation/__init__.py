"""What the Python and C simulators must agree on, so that their runs are the same."""
