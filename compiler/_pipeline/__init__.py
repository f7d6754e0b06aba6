"""The pass manager."""
