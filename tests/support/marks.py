"""Sharing a test's cases between CI, whose time is short, and `make soak`."""

import pytest


def in_ci(cases, kept):
    """The cases that are not among the `kept` run only in the soak."""
    return [each if each in kept else pytest.param(each, marks=pytest.mark.soak) for each in cases]
