"""What the Promela passes and back ends share."""
