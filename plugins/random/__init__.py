"""Random runs at native speed, which find bugs and prove nothing."""
