"""The things that passes need and give."""

from __future__ import annotations

from typing import Generic, TypeVar

from .._ir.machine import Candidate, Machine, Occupancy, SearchProgram, Sharing
from .._ir.memories import Lowered, Memories
from .._ir.network import Network
from .._ir.properties import Check, Fairness

T = TypeVar("T")


class Key(Generic[T]):
    """Names a value in a compilation: one that a pass gives, or a setting with a `default`."""

    def __init__(self, name: str, *, default: T | None = None) -> None:
        self.name = name
        self.default = default

    def __repr__(self) -> str:
        return f"Key({self.name!r})"


NETWORK: Key[Network] = Key("network")
CHECKS: Key[tuple[Check, ...]] = Key("checks")
"""The checks to build models for; at first, all of the program's."""
FAIRNESS: Key[Fairness] = Key("fairness", default="strong")
STARVABLE: Key[frozenset[tuple[int, int]]] = Key("starvable", default=frozenset())
"""Rules, by box and position, that are treated as `unfair`."""
ANALYSES: Key[bool] = Key("analyses", default=True)
"""False makes the passes that only optimise, such as analyze-occupancy, find nothing."""
OBSERVING: Key[bool] = Key("observing", default=False)
"""True makes the simulator start from any state, and report all that happens in each cycle."""
AS_LIBRARY: Key[bool] = Key("as-library", default=False)
"""True makes a simulator one that humec loads and drives, rather than a command."""
RANDOM_INPUTS: Key[bool] = Key("random-inputs", default=False)
"""True makes that library draw the values of its inputs."""
EVERY_RULE: Key[bool] = Key("every-rule", default=False)
"""True gives every box `chosen` signals, and not only a `fair` one."""

OCCUPANCY: Key[Occupancy] = Key("occupancy")
SHARING: Key[Sharing] = Key("sharing")
MEMORIES: Key[Memories] = Key("memories")
LOWERED: Key[Lowered] = Key("lowered")
PROGRAM_MACHINE: Key[Machine] = Key("program-machine")
"""The program alone, with every signal and no goals."""
MONITORED_MACHINE: Key[Machine] = Key("monitored-machine")
"""The program, with a goal for each check."""
SLICED_MACHINE: Key[Machine] = Key("sliced-machine")
"""Only the part that the goals depend on."""
MACHINE: Key[Machine] = Key("machine")
"""That part, with its arithmetic in normal form."""
CANDIDATES: Key[tuple[Candidate, ...]] = Key("candidates", default=())
"""Guesses at invariants of MACHINE. Each is true of its initial state."""
SEARCH_PROGRAM: Key[SearchProgram] = Key("search-program")
ASSUMING_MACHINE: Key[tuple[Machine, tuple[str, ...]]] = Key("assuming-machine")
"""The Machine for the first check alone, and the names of the others that it takes as proved."""
