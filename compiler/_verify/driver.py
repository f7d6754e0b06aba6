"""Choosing jobs, and running them side by side."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, get_args

from humec._diagnostics.diagnostic import Diagnostic, UsageError, did_you_mean
from humec._ir.properties import Fairness
from humec._pipeline.keys import CHECKS
from humec._verify.job import Job
from humec._verify.question import Question
from humec._verify.race import AUTO
from humec._verify.resources import cores, memory_share
from humec._verify.results import Result
from humec._verify.scheduler import Scheduler
from humec._verify.vacuity import Vacuity, ghost_premises

if TYPE_CHECKING:
    from humec._api.design import Design
    from humec._verify.coverage import Coverage

_NAMES_SHOWN = 12


class Options(NamedTuple):
    """The parameters of `humec.verify`."""

    engine: str = AUTO
    only: Sequence[str] | None = None
    timeout: float | None = None
    fairness: Fairness = "strong"
    jobs: int | None = None
    memory: int | None = None
    allow_vacuous: bool = False


class Plan(NamedTuple):
    """`jobs` are in the order of the report, and `workers` searches run at once."""

    jobs: Sequence[Job]
    workers: int
    options: Options

    def models(self) -> list[Job]:
        """A job of each design, for other questions to take their settings from."""
        return list({job.design: job for job in self.jobs}.values())


class Listener:
    """Told how the jobs are going. `progress` is called from a job's own thread."""

    def progress(self, job: Job, words: str) -> None:
        pass

    def finished(self, job: Job, result: Result) -> None:
        pass

    def warned(self, warning: Diagnostic) -> None:
        pass


def plan(designs: Sequence[Design], options: Options) -> Plan:
    """Raises UsageError for a bad option."""
    if options.fairness not in get_args(Fairness):
        raise UsageError(f"fairness is `strong`, `weak` or `none`, not `{options.fairness}`")
    for name in ("timeout", "jobs", "memory"):
        limit = getattr(options, name)
        if limit is not None and not limit > 0:
            raise UsageError(f"--{name} must be more than 0, not {limit:g}")
    engine = options.engine
    for design in designs if engine != AUTO else ():
        design._registry.engines[engine]  # An unknown name is an error now, not in each result.
    if options.only is not None and designs:
        _require_checks(options.only, designs)
    chosen = [
        (design, position)
        for design in designs
        for position, check in enumerate(design._compilation[CHECKS])
        if options.only is None or check.name in options.only
    ]
    searches = sum(
        len(each._registry.engines.owners) if engine == AUTO else 1 for each, _ in chosen
    )
    workers = max(1, min(options.jobs or cores(), searches))
    megabytes = options.memory or memory_share(workers)
    jobs = [Job(*each, engine, options.fairness, options.timeout, megabytes) for each in chosen]
    return Plan(jobs, workers, options)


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
    can_fail = {
        design: any(check.kind == "runtime" for check in design._compilation[CHECKS])
        for design in {job.design for job in work.jobs}
    }
    runtime: dict[Design, Result] = {}
    waiting: dict[Design, list[tuple[Job, Result]]] = {design: [] for design in unsettled}
    results: dict[Job, Result] = {}
    proofs: dict[Job, Result] = {}  # Those that wait for their premises.
    warned: set[Diagnostic] = set()

    def progress(job: Job, words: str) -> None:
        if not isinstance(job, Question):
            listener.progress(job, words)

    scheduler = Scheduler(urgent, work.workers, progress)
    vacuity = Vacuity(scheduler.add)
    models = work.models() if work.options.only is None else []
    ghosts = {job: ghost_premises(job.design) for job in models}

    def publish(job: Job, result: Result) -> None:
        if can_fail[job.design]:
            result = _qualified(result, runtime.get(job.design))
        results[job] = result
        listener.finished(job, result)
        for warning in result._warnings:
            if warning not in warned:
                warned.add(warning)
                listener.warned(warning)
        for warning in vacuity.warnings(job) if result.vacuous else ():
            listener.warned(warning)

    def settle(job: Job, result: Result) -> None:
        if job.design in waiting and _claims_all_runs(result):
            listener.progress(job, "waiting for the check of run-time errors")
            waiting[job.design].append((job, result))
            return
        publish(job, result)
        if result.kind == "runtime":
            runtime[job.design] = result
            for each in waiting.pop(job.design):
                publish(*each)

    with closing(scheduler.results()) as arrivals:
        for job, result in arrivals:
            if result.verdict == "holds":
                result = replace(result, _allow_vacuous=work.options.allow_vacuous)
            if isinstance(job, Question):
                vacuity.receive(job, result)
            elif result.verdict == "holds" and job.check.premises:
                listener.progress(job, "checking that the proof is not vacuous")
                proofs[job] = result
                vacuity.ask(job, job.check.premises)
            else:
                settle(job, result)
            for proved in list(filter(vacuity.knows, proofs)):
                settle(proved, vacuity.judged(proved, proofs.pop(proved)))
            if len(results) == len(work.jobs):  # Last, so that no verdict waits for these.
                for model, premises in ghosts.items():
                    vacuity.ask(model, premises)
    for model, premises in ghosts.items():
        for warning in vacuity.ghost_warnings(model, premises):
            listener.warned(warning)
    return [results[job] for job in work.jobs]


def cover_rules(work: Plan) -> list[Coverage]:
    """Which rules can fire, for each design."""
    from humec._verify.coverage import measure

    return [measure(model, work.options.jobs or cores()) for model in work.models()]


def _claims_all_runs(result: Result) -> bool:
    is_proof = result.verdict == ("violated" if result.kind == "cover" else "holds")
    return is_proof and result.kind != "runtime"


def _qualified(result: Result, runtime: Result | None) -> Result:
    if not _claims_all_runs(result) or (runtime and runtime.verdict == "holds"):
        return result
    is_reachable = runtime and runtime.verdict == "violated"
    status = "one is reachable" if is_reachable else "none has been ruled out"
    note = f"covers only runs up to a run-time error, and {status}"
    return replace(result, notes=(*result.notes, note))
