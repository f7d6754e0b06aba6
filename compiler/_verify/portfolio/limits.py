"""A worker's own time and memory. It holds its tools to the budget, but not its Python code."""

from __future__ import annotations

from math import inf
from time import monotonic

from ..._design.loaded import LoadedDesign
from ..._source.diagnostic import HumecError
from ..._tools.budget import Budget
from ..job import Job
from .portfolio import Search

_SAMPLE_SECONDS = 0.2
_GRACE_SECONDS = 0.5


class Limits:
    """If the passes that a design's checks share pass a limit, they are not tried again."""

    def __init__(self) -> None:
        # By the timeout too: a query with a short one must not fail the checks that have longer.
        self._unprepared: dict[tuple[LoadedDesign, float | None], HumecError] = {}

    def require_preparable(self, job: Job) -> None:
        if error := self._unprepared.get((job.design, job.options.timeout)):
            raise error

    def passed(self, search: Search) -> HumecError | None:
        error = _passed(search)
        if error and not search.is_prepared:
            self._unprepared[search.job.design, search.job.options.timeout] = error
        return error


def _passed(search: Search) -> HumecError | None:
    if not ((worker := search.worker) and search.host):
        return None
    if worker.is_starting:
        search.turn_began = monotonic()
        return None
    limits = Budget(search.job.options.timeout, search.megabytes)
    spent = search.stopwatch.seconds() if search.is_prepared else search.turn_seconds()
    grace = 0 if search.is_paused else _GRACE_SECONDS + search.host.lag
    if spent > (limits.seconds or inf) + grace:
        return limits.out_of_time()
    if not search.is_paused and monotonic() - search.sampled > _SAMPLE_SECONDS:
        search.sampled, used = monotonic(), worker.megabytes()
        search.first_megabytes = search.first_megabytes or used
        if used - search.first_megabytes > (limits.megabytes or inf):
            return limits.out_of_memory()
    return None
