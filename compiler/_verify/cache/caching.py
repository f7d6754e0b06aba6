"""Answering a job from the cache if it can, and by a search if not."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..._design.loaded import LoadedDesign
from ..._hooks.task import Task
from ..._tools.budget import Budget
from ..cache_entry import Entry, tool_versions
from ..dependencies import Coroutines, Needing, Solver, value_of
from ..job import CheckJob, Errand, Job
from ..results import Result
from .folder import Folder
from .keys import CheckKeys, QueryKey


@dataclass(frozen=True, eq=False)
class _Reuse(Errand[Result | None]):
    """The entry goes the way of an engine's answer, so its run is replayed in today's design."""

    entry: Entry

    def perform(self, budget: Budget) -> Result | None:
        job, entry = self.job, self.entry
        if tool_versions(job.design.registry.engines[entry.engine]) != entry.tools:
            return None
        task = Task(job.check, job.compilation(), job.design.emit_from, budget, lambda _: None)
        result = job.result_of(task, entry.answer(task))
        return replace(
            result,
            engine=entry.engine,
            seconds=budget.spent(),
            cached=True,
            _is_by_product=entry.is_by_product,
        )


class Caching:
    """A Solver in front of another. Workers make the keys and replay, within the job's limits."""

    def __init__(self, solver: Solver, folder: Folder, report: Callable[[Job, str], None]) -> None:
        self._runner = Coroutines(solver)
        self._folder = folder
        self._report = report
        self._answered: deque[tuple[Job, Result]] = deque()
        self._keys: dict[LoadedDesign, CheckKeys] = {}
        self._first_jobs: dict[tuple[LoadedDesign, int], Job] = {}

    def add(self, job: Job) -> None:
        self._runner.start(self._answer(job))

    def results(self) -> Iterator[tuple[Job, Result]]:
        for _ in self._runner.steps():
            while self._answered:
                yield self._answered.popleft()

    def _answer(self, job: Job) -> Needing[None]:
        self._report(job, "looking in the cache")
        design, is_first = job.design, True
        if isinstance(job, CheckJob):
            # A check is asked again only to get a proof of its own.
            is_first = self._first_jobs.setdefault((design, job.position), job) is job
            key = (yield from self._check_keys(job)).get(job.check.name)
        else:
            key = yield from value_of(QueryKey(design, job.options, job))
        result = (yield from self._reuse(job, key)) if key and is_first else None
        if result is None:
            self._report(job, "")
            (result,) = yield [job]
            if key:
                yield from self._keep(job, key, result)
        self._answered.append((job, result))

    def _check_keys(self, job: Job) -> Needing[dict[str, str]]:
        errand = self._keys.setdefault(job.design, CheckKeys(job.design, job.options, job))
        return (yield from value_of(errand)) or {}

    def _helper_keys(self, job: Job, entry: Entry) -> Needing[list[str | None]]:
        keys = (yield from self._check_keys(job)) if entry.uses else {}
        return [keys.get(name) for name in entry.uses]

    def _reuse(self, job: Job, key: str) -> Needing[Result | None]:
        if (stored := self._folder.read(key)) is None:
            return None
        entry = Entry(**stored["entry"])
        if stored["helpers"] != (yield from self._helper_keys(job, entry)):
            return None
        result = yield from value_of(_Reuse(job.design, job.options, job, entry))
        return result if result and result.verdict != "unknown" else None

    def _keep(self, job: Job, key: str, result: Result) -> Needing[None]:
        design, entry = job.design, result._entry
        if entry is None or result.verdict == "unknown":
            return
        # Without a Network, nothing says what a plugin's engine reads.
        if design.has_network or design.registry.engines.is_built_in(entry.engine):
            helpers = yield from self._helper_keys(job, entry)
            if all(helpers):
                self._folder.write(key, {"entry": entry._asdict(), "helpers": helpers})
