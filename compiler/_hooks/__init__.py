"""What plugins register, and the registry that holds it."""
