"""Carrying out a plan."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from .._source.diagnostic import Diagnostic
from .dependencies import Coroutines, Needing, Solver
from .executors import executor_for
from .job import CheckJob, Job
from .lemmas import Lemmas
from .plan import Plan
from .portfolio.scheduler import Scheduler
from .proofs.examine import Proofs
from .results import Result

if TYPE_CHECKING:
    from .coverage import Coverage


class Listener:
    """Told how the checks are going. No `words` means that a check only waits."""

    def progress(self, job: CheckJob, words: str) -> None:
        pass

    def finished(self, job: CheckJob, result: Result) -> None:
        pass

    def warned(self, warning: Diagnostic) -> None:
        pass


def run(plan: Plan, listener: Listener) -> list[Result]:
    """A result for each job, in the plan's order. The listener gets each as soon as it is known."""
    results: dict[Job, Result] = {}
    warned: set[Diagnostic] = set()
    proofs = Proofs(plan.jobs, listener.progress)

    def warn(warnings: Iterable[Diagnostic]) -> None:
        for warning in warnings:
            if warning not in warned:
                warned.add(warning)
                listener.warned(warning)

    def start() -> Needing[None]:
        # What `holds` means depends on the design's `runtime` check, so that goes first.
        yield sorted(plan.jobs, key=lambda job: job.check.kind != "runtime")

    def verify(job: CheckJob) -> Needing[None]:
        (found,) = yield [job]
        result = yield from proofs.examine(job, job.with_trace(found))
        if result.verdict == "holds":
            result = replace(result, _allow_vacuous=plan.options.allow_vacuous)
        results[job] = result
        listener.finished(job, result)
        warn(result._warnings)

    def check_ghosts() -> Needing[None]:
        yield plan.jobs  # Last, so that no search waits for these.
        for design in plan.designs if plan.options.only is None else ():
            warn((yield from proofs.vacuity.of_ghosts(design, plan.options)))

    coroutines = [start(), *map(verify, plan.jobs), check_ghosts()]
    _run(plan, listener, coroutines, Lemmas(plan, proofs.errors))
    return [results[job] for job in plan.jobs]


def cover_rules(plan: Plan) -> list[Coverage]:
    """Which rules can fire, for each design."""
    from .coverage import Measurement

    measurements = [Measurement(design, plan.options) for design in plan.designs]
    _run(plan, Listener(), [each.run() for each in measurements])
    return [each.coverage() for each in measurements]


def _run(
    plan: Plan,
    listener: Listener,
    coroutines: Sequence[Needing[None]],
    lemmas: Lemmas | None = None,
) -> None:
    planned = set(plan.jobs)

    def progress(job: Job, words: str) -> None:
        if isinstance(job, CheckJob) and job in planned:
            listener.progress(job, words)

    def proved(job: Job) -> Sequence[int]:
        return lemmas.proved(job.design, runner.start) if lemmas else ()

    with executor_for(plan) as executor:
        solver: Solver = Scheduler(executor, plan.slots, progress, proved, plan.poll)
        if plan.options.cache is not None and plan.designs:
            from .cache.caching import Caching
            from .cache.folder import Folder

            solver = Caching(
                solver, Folder(plan.options.cache, plan.designs[0].registry.warn), progress
            )
        runner = Coroutines(solver)
        runner.run(coroutines)
