"""The share that `auto` gives to engines that only refute, as `random` does."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection
from functools import partial
from time import monotonic

from . import searches
from .pace import Pace, had_short_turn
from .portfolio import Search

LATE_SECONDS = 1.5
"""What a check's other engines have spent when these join."""
_SHARE = 1 / 8
_MAX_DEBT = 3.0
"""In seconds. More is run up only in idle slots, where it costs no one."""


class Refuters:
    """Their searches wait in a `queue` of their own, and run one at a time."""

    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self.queue: deque[Search] = deque()
        self._credit = 0.0
        self._charged = self._resting_until = monotonic()

    def rest(self) -> None:
        """After a proof. While those keep coming, the time is better spent on them."""
        self._resting_until = monotonic() + LATE_SECONDS

    def admit(self, running: Collection[Search]) -> None:
        """Queue one for each check whose other engines have had their head start."""
        self._charge(running)
        for portfolio in [p for each in running for p in each.waiting]:
            if not portfolio.refuters:
                continue
            others = portfolio.searches
            spent = max(each.stopwatch.seconds() for each in others)
            head_start = self._pace.scaled(others[0], LATE_SECONDS)
            if spent > head_start * (1 + 2 * any(each.is_batch for each in others)):
                job, name = portfolio.job, portfolio.refuters.popleft()
                work = partial(searches.solve, job, name)
                self.queue.append(Search(job, name, work, portfolio.stopwatch, is_refuter=True))
                portfolio.wait_for(self.queue[-1])

    def overdue(self, running: Collection[Search]) -> list[Search]:
        """Once one has had a turn and something to show for it, the next check gets its chance."""
        return [
            search
            for search in running
            if search.is_refuter
            and any(search.engine in each.interim for each in search.waiting)
            and had_short_turn(search)
            and self._is_waiting()
        ]

    def _charge(self, running: Collection[Search]) -> None:
        """For the time since the last call. Little is saved up, so that none comes as a burst."""
        before, self._charged = self._charged, monotonic()
        rate = _SHARE * len(running) - sum(each.is_refuter for each in running)
        self._credit = max(-_MAX_DEBT, min(1.0, self._credit + rate * (self._charged - before)))

    def _is_waiting(self) -> bool:
        self.queue = deque(each for each in self.queue if each.waiting)
        return bool(self.queue)

    def may_start(self, running: Collection[Search], *, is_slot_idle: bool) -> bool:
        is_owed = self._credit > 0 and monotonic() > self._resting_until
        is_due = self.queue and (is_slot_idle or is_owed)
        return bool(is_due) and not any(each.is_refuter for each in running) and self._is_waiting()
