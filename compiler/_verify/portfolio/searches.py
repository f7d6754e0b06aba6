"""What a worker does."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from time import monotonic
from typing import NamedTuple

from ..._design.loaded import LoadedDesign
from ..._hooks.components import Engine
from ..._hooks.task import Answer, Task
from ..._hooks.validation import validated
from ..._ir.properties import Check
from ..._pipeline.compilation import Compilation
from ..._pipeline.keys import CHECKS, MACHINE, PROGRAM_MACHINE
from ..._source.diagnostic import CompileError, HumecError
from ..._tools.budget import Budget
from ..._workers.executor import Question, Send
from ..cache_entry import entry_of
from ..goals_met import goals_met
from ..job import AUTO, CheckJob, EngineUnavailable, Errand, Job
from ..results import Result
from ..state import can_share, cones_of_checks

_latest: dict[tuple[int, int], Compilation] = {}
"""Ranking the engines may run passes that the first of them needs too.

By process and job: if an engine calls `verify`, the new workers inherit this, and serials recur.
"""


class Allowance(NamedTuple):
    """The seconds that a search's check has already `spent`, and the memory that it may have."""

    spent: float
    megabytes: int


class Prepared:
    """Sent once the passes that all checks share have run. The other messages are progress."""


class Found:
    """Sent when the engine has found a run, which has yet to be replayed."""


class Posted(NamedTuple):
    """What is known of the job with this serial if the search is stopped now."""

    serial: int
    result: Result


class WhatIsProved(Question):
    """The reply has the positions of the design's lemmas."""


@dataclass
class WhoShares(Question):
    """Offers to answer the checks, by position, that depend on the `same` state or on `fewer` bits.

    The reply has the jobs that accept.
    """

    same: Container[int]
    fewer: Container[int]


class Ranking(NamedTuple):
    """The engines that suit a job, best first, and a result for each that failed when asked."""

    engines: list[str]
    failures: list[Result]


def rank(job: Job, allowance: Allowance, send: Send) -> Ranking:
    budget, engines = _prepare(job, allowance, send), job.design.registry.engines
    scores, failures = {}, []
    for name in engines.owners:
        try:
            with engines.blaming(name):
                scores[name] = _suitability(engines[name], _task(job, budget, send))
        except Exception as error:
            failures.append(job.failed(error, name, budget.spent()))
    return Ranking(sorted(filter(scores.get, scores), key=lambda name: -scores[name]), failures)


def solve(job: Job, name: str, allowance: Allowance, send: Send) -> dict[int, Result | None]:
    """By serial, for the job and any that came to share its search. None means "try again"."""
    budget, engines = _prepare(job, allowance, send), job.design.registry.engines
    sharing: list[CheckJob] = []
    try:
        with engines.blaming(name):
            task = _task(job, budget, send)
            _require_ready(engine := engines[name], [task])
            if engine.shares_states and isinstance(job, CheckJob) and can_share(job.check):
                sharing += send(_offer(job))
                if sharing:
                    with suppress(CompileError):  # Which of them is too large is found singly.
                        return _solve_together([job, *sharing], engine, task, send)
            answer = _announced(job.answer(engine, task), send)
            result = replace(
                _result(job, engine, task, answer), engine=name, seconds=budget.spent()
            )
            return dict.fromkeys(each.serial for each in sharing) | {job.serial: result}
    except Exception as error:
        return {each.serial: each.failed(error, name, budget.spent()) for each in (job, *sharing)}


def perform(errand: Errand[object], allowance: Allowance, send: Send) -> dict[int, Result]:
    budget = _prepare(errand, allowance, send)
    try:
        return {errand.serial: errand.result(verdict="unknown", value=errand.perform(budget))}
    except Exception as error:
        return {errand.serial: errand.failed(error, AUTO, budget.spent())}


def _result(job: Job, engine: Engine, task: Task, answer: Answer) -> Result:
    result = job.result_of(task, answer)
    if job.options.cache is None:
        return result
    return replace(result, _entry=entry_of(engine, task, answer))


def _announced(answer: Answer, send: Send) -> Answer:
    if answer.status == "found":
        send(Found())
    return answer


def _offer(job: CheckJob) -> WhoShares:
    only = job.options.only
    cones = _cones(job.design, frozenset(only) if only is not None and job.is_selected else None)
    own = cones[job.position]
    within = {position for position, cone in cones.items() if cone | own == own}
    same = {position for position in within if cones[position] == own}
    return WhoShares(same, within - same)


@lru_cache(maxsize=1)
def _cones(design: LoadedDesign, names: frozenset[str] | None) -> dict[int, int]:
    return cones_of_checks(design.compilation, names)


def _solve_together(
    jobs: Sequence[CheckJob], engine: Engine, task: Task, send: Send
) -> dict[int, Result | None]:
    """A run answers only the checks that its last cycle breaks."""
    checks = tuple(job.check for job in jobs)
    task = task._replace(compilation=task.compilation.given(CHECKS, checks))
    answer = _announced(validated(engine.solve(task), task), send)
    answered = jobs
    if answer.status == "found":
        for _, broken in goals_met(task.compilation[MACHINE], answer.steps):
            answered = [jobs[position] for position in broken] or jobs[:1]
    return dict.fromkeys(job.serial for job in jobs) | {
        job.serial: _guarded(
            job, engine.name, task.budget, partial(_result, job, engine, task, answer)
        )
        for job in answered
    }


def solve_all(
    jobs: Sequence[CheckJob], name: str, allowance: Allowance, send: Send
) -> dict[int, Result]:
    """By serial, for those jobs that the engine takes on."""
    first = jobs[0]
    budget, engines = _prepare(first, allowance, send), first.design.registry.engines
    try:
        with engines.blaming(name):
            engine, tasks = engines[name], {j: _task(j, budget, send) for j in jobs}
            if first.options.engine == AUTO:
                tasks = {job: task for job, task in tasks.items() if _suitability(engine, task)}
            _require_ready(engine, [*tasks.values()])
            answers = dict(zip(tasks, engine.solve_all([*tasks.values()]), strict=True))
    except Exception as error:
        return {job.serial: job.failed(error, name, budget.spent()) for job in jobs}

    def result_of(job: CheckJob) -> Result:
        if isinstance(answer := answers[job], HumecError):
            raise answer
        return _result(job, engine, tasks[job], validated(answer, tasks[job]))

    return {job.serial: _guarded(job, name, budget, partial(result_of, job)) for job in answers}


def _prepare(job: Job, allowance: Allowance, send: Send) -> Budget:
    with suppress(Exception):  # It goes wrong again in any engine that needs these passes.
        job.shared_compilation()[PROGRAM_MACHINE]
    send(Prepared())
    return Budget(job.options.timeout, allowance.megabytes, started=monotonic() - allowance.spent)


def _task(job: Job, budget: Budget, send: Send) -> Task:
    if (key := (os.getpid(), job.serial)) not in _latest:
        _latest.clear()
        _latest[key] = job.compilation()
    compilation = _latest[key]
    (check,) = compilation[CHECKS]

    def lemmas() -> list[Check]:
        checks = job.design.compilation[CHECKS]
        return [checks[position] for position in send(WhatIsProved())]

    def post(answer: Answer) -> None:
        if isinstance(job, CheckJob):
            send(Posted(job.serial, job.interim(task, validated(answer, task))))

    emit, depth = job.design.emit_from, job.options.depth
    task = Task(check, compilation, emit, budget, lambda text: send(str(text)), depth, lemmas, post)
    return task


def _suitability(engine: Engine, task: Task) -> float:
    if task.depth is not None and not (engine.takes_depth or engine.is_prover):
        return 0
    return max(0, engine.suitability(task)) if _can_check(engine, task) else 0


def _can_check(engine: Engine, task: Task) -> bool:
    return task.check.kind != "obligation" or engine.is_prover


def _require_ready(engine: Engine, tasks: Sequence[Task]) -> None:
    if not all(_can_check(engine, task) for task in tasks):
        raise EngineUnavailable(f"{engine.name} checks only Hume programs", None)
    if missing := [tool for tool in engine.tools() if tool.find() is None]:
        raise EngineUnavailable(
            "\n".join(f"{t.name} is missing: {t.install}" for t in missing), "missing"
        )


def _guarded(job: Job, name: str, budget: Budget, attempt: Callable[[], Result]) -> Result:
    """Whatever goes wrong, there is a result."""
    try:
        with job.design.registry.engines.blaming(name):
            return replace(attempt(), engine=name, seconds=budget.spent())
    except Exception as error:
        return job.failed(error, name, budget.spent())
