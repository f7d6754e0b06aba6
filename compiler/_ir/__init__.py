"""The two intermediate representations, Network and Machine, and the terms that both use."""
