"""Choosing jobs, and running them side by side."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, get_args

from humec._diagnostics.diagnostic import UsageError, did_you_mean
from humec._ir.properties import Fairness
from humec._pipeline.keys import CHECKS
from humec._verify.job import Job
from humec._verify.resources import cores, memory_share
from humec._verify.results import Result
from humec._verify.task import Budget, LimitReached

if TYPE_CHECKING:
    from humec._api.design import Design

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 1.0
_NAMES_SHOWN = 12


class Options(NamedTuple):
    """The parameters of `humec.verify`."""

    engine: str = "auto"
    only: Sequence[str] | None = None
    timeout: float | None = None
    fairness: Fairness = "strong"
    jobs: int | None = None
    memory: int | None = None


class Plan(NamedTuple):
    """`jobs` are in the order of the report, and `workers` of them run at once."""

    jobs: Sequence[Job]
    workers: int


class Listener:
    """Told how the jobs are going. `progress` is called from a job's own thread."""

    def progress(self, job: Job, words: str) -> None:
        pass

    def finished(self, job: Job, result: Result) -> None:
        pass


def plan(designs: Sequence[Design], options: Options) -> Plan:
    """Raises UsageError for a bad option."""
    if options.fairness not in get_args(Fairness):
        raise UsageError(f"fairness is `strong`, `weak` or `none`, not `{options.fairness}`")
    for name in ("timeout", "jobs", "memory"):
        limit = getattr(options, name)
        if limit is not None and not limit > 0:
            raise UsageError(f"--{name} must be more than 0, not {limit:g}")
    engine = "spin" if options.engine == "auto" else options.engine
    for design in designs:
        design._registry.engines[engine]  # An unknown name is an error now, not in each result.
    if options.only is not None and designs:
        _require_checks(options.only, designs)
    chosen = [
        (design, position)
        for design in designs
        for position, check in enumerate(design._compilation[CHECKS])
        if options.only is None or check.name in options.only
    ]
    workers = max(1, min(options.jobs or cores(), len(chosen)))
    megabytes = options.memory or memory_share(workers)
    jobs = [Job(*each, engine, options.fairness, options.timeout, megabytes) for each in chosen]
    return Plan(jobs, workers)


def _require_checks(names: Sequence[str], designs: Sequence[Design]) -> None:
    known = dict.fromkeys(check.name for each in designs for check in each._compilation[CHECKS])
    if not names:
        raise UsageError("`only` names no check; leave it out to verify them all")
    for name in names:
        if name not in known:
            shown = [*known][:_NAMES_SHOWN] + ["..."] * (len(known) > _NAMES_SHOWN)
            hint = did_you_mean(name, known) or f"choose from {', '.join(shown)}"
            raise UsageError(f"there is no check called `{name}`; {hint}")


def run(work: Plan, listener: Listener) -> list[Result]:
    """A result for each job, in the plan's order. The listener gets each as soon as it is known."""
    # What `holds` means depends on the design's `runtime` check, so that goes first.
    urgent = sorted(work.jobs, key=lambda job: job.check.kind != "runtime")
    unsettled = {job.design for job in work.jobs if job.check.kind == "runtime"}
    runtime: dict[Design, Result] = {}
    waiting: dict[Job, Result] = {}
    results: dict[Job, Result] = {}

    def publish(jobs: Iterable[Job]) -> None:
        for job in list(jobs):
            results[job] = _qualified(waiting.pop(job), job.design, runtime.get(job.design))
            listener.finished(job, results[job])

    with closing(_as_completed(urgent, work.workers, listener)) as arrivals:
        for job, result in arrivals:
            waiting[job] = result
            if result.kind == "runtime":
                runtime[job.design] = result
                unsettled.discard(job.design)
            elif job.design in unsettled and _claims_all_runs(result):
                listener.progress(job, "waiting for the check of run-time errors")
            publish(
                each
                for each, its in waiting.items()
                if each.design not in unsettled or not _claims_all_runs(its)
            )
    return [results[job] for job in work.jobs]


def _claims_all_runs(result: Result) -> bool:
    return result.verdict == "holds" and result.kind not in ("cover", "runtime")


def _qualified(result: Result, design: Design, runtime: Result | None) -> Result:
    if not _claims_all_runs(result) or (runtime and runtime.verdict == "holds"):
        return result
    if all(check.kind != "runtime" for check in design._compilation[CHECKS]):
        return result
    is_reachable = runtime and runtime.verdict == "violated"
    status = "one is reachable" if is_reachable else "none has been ruled out"
    note = f"covers only runs up to a run-time error, and {status}"
    return replace(result, notes=(*result.notes, note))


def _as_completed(
    jobs: Sequence[Job], workers: int, listener: Listener
) -> Generator[tuple[Job, Result], None, None]:
    queued = deque(jobs)
    running: dict[Job, tuple[Thread, Budget]] = {}
    done: SimpleQueue[tuple[Job, Result]] = SimpleQueue()

    def work(job: Job, budget: Budget) -> None:
        done.put((job, job.run(budget, lambda words: listener.progress(job, words))))

    try:
        while queued or running:
            while queued and len(running) < workers:
                job = queued.popleft()
                budget = job.budget()
                thread = Thread(target=work, args=(job, budget), daemon=True)
                running[job] = thread, budget
                listener.progress(job, "starting")
                thread.start()
            with suppress(Empty):
                job, result = done.get(timeout=_POLL_SECONDS)
                if running.pop(job, None):
                    yield job, result
                continue
            for job, result in list(_overdue(running)):
                del running[job]
                yield job, result
    finally:
        for _, budget in running.values():
            budget.cancelled.set()
        deadline = monotonic() + _GRACE_SECONDS
        for thread, _ in running.values():
            if thread.is_alive():
                thread.join(max(0, deadline - monotonic()))


def _overdue(running: dict[Job, tuple[Thread, Budget]]) -> Iterator[tuple[Job, Result]]:
    """Python code can't be stopped from outside, so a job that overruns in it is abandoned."""
    for job, (_, budget) in running.items():
        remaining = budget.remaining()
        if remaining is not None and remaining < -_GRACE_SECONDS:
            try:
                budget.check()
            except LimitReached as error:
                yield job, job.unknown(budget, str(error))
