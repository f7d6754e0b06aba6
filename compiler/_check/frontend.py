"""The front end for Hume."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from humec._check.elaborate import elaborate
from humec._check.program import Program
from humec._diagnostics.diagnostic import UsageError
from humec._diagnostics.source import Source
from humec._hooks.components import Frontend, Loaded, LoadOptions
from humec._pipeline.keys import CHECKS, NETWORK
from humec._syntax.limits import MAX_EVALUATION_DEPTH
from humec._syntax.parser import parse

_FRAMES_PER_LEVEL = 20


class HumeFrontend(Frontend):
    name = "hume"
    description = "HW-Hume"
    suffixes = (".hume",)

    def load(self, source: Source, options: LoadOptions) -> Loaded:
        if options.defines:
            raise UsageError(f"{source.name} has no constant `{options.defines[0][0]}` for -D")
        program = Program(source)
        with _room_to_recurse():
            network = elaborate(program, parse(source), options.schedule)
        return Loaded({NETWORK: network, CHECKS: network.checks}, program.reporter.finish())


@contextmanager
def _room_to_recurse() -> Iterator[None]:
    """The checker counts its own depth. Its calls are plain Python ones, which use no C stack."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(before + _FRAMES_PER_LEVEL * MAX_EVALUATION_DEPTH)
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
