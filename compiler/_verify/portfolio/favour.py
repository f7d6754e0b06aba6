"""Which searches keep a slot to themselves, while the others take turns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf
from time import monotonic

from ..._design.loaded import LoadedDesign
from ..job import CheckJob, Job
from ..results import Result
from .portfolio import Search

_HARD_SECONDS = 1.0
_LEAD_SECONDS = 20.0
_SECOND_LEAD_SECONDS = 6.0


class Favour:
    """First one that may settle several checks, then one whose engine has done well on the like.

    The *lead* is a design's oldest search by an engine that `shares_proofs`. It may never finish,
    so it is favoured for only so long, and for less as the second of two favourites.
    """

    def __init__(self) -> None:
        self._winners: dict[tuple[LoadedDesign, str], str] = {}
        self._led: dict[LoadedDesign, float] = defaultdict(float)
        self._charged = monotonic()

    def winner(self, job: Job) -> str | None:
        """The engine that last proved a hard check of its design and kind."""
        if not isinstance(job, CheckJob):
            return None
        return self._winners.get((job.design, job.check.kind))

    def note(self, search: Search, job: Job, result: Result) -> None:
        is_hard = result.seconds > _HARD_SECONDS or search.rank
        if isinstance(job, CheckJob) and result.verdict == "holds" and is_hard:
            self._winners[job.design, job.check.kind] = result.engine

    def charge(self, favourites: Sequence[Search]) -> None:
        """For the time since the last call."""
        before, self._charged = self._charged, monotonic()
        for lead in filter(self._may_lead, favourites):
            self._led[lead.job.design] += self._charged - before

    def best(self, searches: Iterable[Search], *, is_last_job: bool) -> list[Search]:
        """Up to two, the better first."""
        selected = [each for each in searches if _is_eligible(each)]
        selected.sort(key=lambda each: (-len(each.waiting), each.serial))
        shared = [each for each in selected if each.is_shared and len(each.waiting) > 1][:1]
        lead = [] if is_last_job else [*filter(self._may_lead, selected)][:1]
        if shared:
            return shared + [e for e in lead if self._led[e.job.design] < _SECOND_LEAD_SECONDS]
        return lead or [each for each in selected if each.engine == self.winner(each.job)][:1]

    def _may_lead(self, search: Search) -> bool:
        job = search.job
        if not (search.engine and isinstance(job, CheckJob)):
            return False
        engine = job.design.registry.engines[search.engine]
        return engine.shares_proofs and self._led[job.design] < _LEAD_SECONDS


def _is_eligible(search: Search) -> bool:
    """A check's engines share its timeout, so a favourite would leave the others none of it."""
    is_early = search.stopwatch.seconds() < (search.job.options.timeout or inf) / 2
    return bool(search.engine) and search.job.is_selected and is_early
