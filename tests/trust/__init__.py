"""Evidence that verdicts are right and that bad input is refused: see docs/trust.md."""
