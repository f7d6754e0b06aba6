"""Terms as single bits, for questions about every value at once."""
