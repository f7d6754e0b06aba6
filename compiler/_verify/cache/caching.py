"""Answering a job from the cache if it can, and by a search if not."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..._design.loaded import LoadedDesign
from ..._hooks.registry import Registry
from ..._hooks.task import Task
from ..._tools.budget import Budget
from ..cache_entry import Entry, tool_versions
from ..dependencies import Coroutines, Needing, Solver, value_of
from ..job import CheckJob, Errand, Job
from ..results import Result
from .folder import Folder
from .keys import CheckKeys, QueryKey, settings_of


@dataclass(frozen=True, eq=False)
class _ToolVersions(Errand[dict[str, str | None]]):
    """One serves all of an engine's entries: Boogie takes a second to give its version."""

    engine: str

    def perform(self, budget: Budget) -> dict[str, str | None]:
        return tool_versions(self.design.registry.engines[self.engine])


@dataclass(frozen=True, eq=False)
class _Reuse(Errand[Result]):
    """The entry goes the way of an engine's answer, so its run is replayed in today's design."""

    entry: Entry

    def perform(self, budget: Budget) -> Result:
        job, entry = self.job, self.entry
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
        self._versions: dict[tuple[Registry, str], _ToolVersions] = {}
        self._first_jobs: dict[tuple[LoadedDesign, int], Job] = {}

    def add(self, job: Job) -> None:
        self._runner.start(self._answer(job))

    def results(self) -> Iterator[tuple[Job, Result]]:
        for _ in self._runner.steps():
            while self._answered:
                yield self._answered.popleft()

    def _answer(self, job: Job) -> Needing[None]:
        self._report(job, "looking in the cache")
        design, key, is_first = job.design, None, True
        if isinstance(job, CheckJob):
            # A check is asked again only to get a proof of its own.
            is_first = self._first_jobs.setdefault((design, job.position), job) is job
            key = (yield from self._check_keys(job)).get(job.check.name)
        elif settings := settings_of(job):
            key = yield from value_of(QueryKey(design, job.options, job, settings))
        result = (yield from self._reuse(job, key)) if key and is_first else None
        if result is None:
            self._report(job, "")
            (result,) = yield [job]
            if key:
                yield from self._keep(job, key, result)
        self._answered.append((job, result))

    def _check_keys(self, job: Job) -> Needing[dict[str, str]]:
        if job.design not in self._keys:
            if not (settings := settings_of(job)):
                return {}
            self._keys[job.design] = CheckKeys(job.design, job.options, job, settings)
        return (yield from value_of(self._keys[job.design])) or {}

    def _tool_versions(self, job: Job, engine: str) -> Needing[dict[str, str | None] | None]:
        errand = _ToolVersions(job.design, job.options, job, engine)
        return value_of(self._versions.setdefault((job.design.registry, engine), errand))

    def _helper_keys(self, job: Job, entry: Entry) -> Needing[list[str | None]]:
        keys = (yield from self._check_keys(job)) if entry.uses else {}
        return [keys.get(name) for name in entry.uses]

    def _reuse(self, job: Job, key: str) -> Needing[Result | None]:
        if (stored := self._folder.read(key)) is None:
            return None
        entry = Entry(**stored["entry"])
        if stored["helpers"] != (yield from self._helper_keys(job, entry)):
            return None
        if entry.tools != (yield from self._tool_versions(job, entry.engine)):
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
