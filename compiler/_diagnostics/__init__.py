"""Source positions, and messages that point at them."""
