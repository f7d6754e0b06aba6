"""Running jobs whose verdicts depend on the results of others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar, cast

from .job import Errand, Job, Performed
from .results import Result

T = TypeVar("T")

Needing = Generator[Sequence[Job], Sequence[Result], T]
"""A coroutine that yields the jobs that it needs, and is sent their results once all are known."""


def value_of(errand: Errand[T]) -> Needing[T | None]:
    (result,) = yield [errand]
    return cast("T | None", cast(Performed, result).value)


class Solver(Protocol):
    def add(self, job: Job) -> None:
        """It may be called between two `results`."""

    def results(self) -> Iterator[tuple[Job, Result]]:
        """Each as soon as it is known, until no job is left."""


class Coroutines:
    """A job runs once, however many coroutines need it."""

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._results: dict[Job, Result] = {}
        self._waiters: dict[Job, list[Needing[None]]] = defaultdict(list)
        self._needs: dict[Needing[None], tuple[Sequence[Job], set[Job]]] = {}
        self._unfinished: set[Needing[None]] = set()

    def run(self, coroutines: Iterable[Needing[None]]) -> None:
        """Until these have ended. Any others that were started meanwhile are then abandoned."""
        for coroutine in coroutines:
            self._unfinished.add(coroutine)
            self.start(coroutine)
        for _ in self.steps():
            if not self._unfinished:
                return

    def steps(self) -> Iterator[None]:
        """Each step waits for one result, and passes it on."""
        for job, result in self._solver.results():
            self._results[job] = result
            for coroutine in self._waiters.pop(job, ()):
                jobs, missing = self._needs[coroutine]
                missing.remove(job)
                if not missing:
                    self._advance(coroutine, jobs)
            yield

    def start(self, coroutine: Needing[None]) -> None:
        self._advance(coroutine, None)

    def _advance(self, coroutine: Needing[None], answered: Sequence[Job] | None) -> None:
        results = self._results
        while True:
            try:
                jobs = (
                    next(coroutine)
                    if answered is None
                    else coroutine.send([results[j] for j in answered])
                )
            except StopIteration:
                self._unfinished.discard(coroutine)
                return
            if missing := dict.fromkeys(job for job in jobs if job not in results):
                break
            answered = jobs
        self._needs[coroutine] = jobs, set(missing)
        for job in reversed(missing):  # The latest that is added runs first.
            if job not in self._waiters:
                self._solver.add(job)
            self._waiters[job].append(coroutine)
