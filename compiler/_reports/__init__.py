"""Results and runs as files: JSON traces, VCD, an HTML report and JUnit XML."""
