"""How long a turn and a head start last."""

from __future__ import annotations

from collections import defaultdict
from math import inf

from ..._design.loaded import LoadedDesign
from .portfolio import Search

_HEAD_START_SECONDS = 0.3
_PROVER_HEAD_START_SECONDS = 5.0  # Boogie needs a second to start, then answers every contract.
_TURN_SECONDS = 1.0
_FIRST_RESTART_SECONDS = 30.0
_MIN_TURNS = 4  # Within a timeout.
_PREPARATIONS_PER_TURN = 3


class Pace:
    """A new worker must run the shared passes, so large designs get longer."""

    def __init__(self) -> None:
        self._preparation_seconds: dict[LoadedDesign, float] = defaultdict(float)

    def note_prepared(self, search: Search) -> None:
        longest = self._preparation_seconds
        longest[search.job.design] = max(longest[search.job.design], search.turn_seconds())

    def scaled(self, search: Search, seconds: float) -> float:
        seconds *= max(1, _PREPARATIONS_PER_TURN * self._preparation_seconds[search.job.design])
        return min(seconds, (search.job.options.timeout or inf) / _MIN_TURNS)

    def had_head_start(self, search: Search) -> bool:
        if not (search.engine and search.is_prepared):
            return False
        is_prover = search.job.design.registry.engines[search.engine].is_prover
        seconds = _PROVER_HEAD_START_SECONDS if is_prover else _HEAD_START_SECONDS
        return search.turn_seconds() + search.seconds_at_pause > self.scaled(search, seconds)

    def had_turn(self, search: Search) -> bool:
        return search.turn_seconds() > self.scaled(search, _TURN_SECONDS)


def had_short_turn(search: Search) -> bool:
    return search.turn_seconds() > _TURN_SECONDS


def had_long_turn(search: Search) -> bool:
    """Long enough to be ended, and started again later. A timeout would end it anyway."""
    seconds: float = _FIRST_RESTART_SECONDS * 2**search.restarts
    return search.job.options.timeout is None and search.turn_seconds() > seconds
