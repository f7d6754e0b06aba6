"""HARPO, a concurrent object language, verified by translation to Boogie."""
