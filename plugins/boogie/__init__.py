"""The engine `boogie`."""
