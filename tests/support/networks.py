"""The generator behind `random_program`, for tests that also need a network's ports."""

from humec.testing._networks import constant, random_network

__all__ = ["constant", "random_network"]
