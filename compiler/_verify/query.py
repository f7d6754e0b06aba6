"""Reachability queries that need no trace."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, cast

from .._hooks.components import Engine
from .._hooks.task import Answer, Step, Task
from .._ir.machine import Machine
from .._ir.properties import NO_FAULT, Check, Condition, Formula
from .._ir.terms import FALSE, Term
from .._pipeline.keys import CHECKS, MACHINE
from .._source.source import Span
from .dependencies import Needing
from .fair_rules import solve_fairly
from .goals_met import goals_met
from .job import Job
from .results import Result

_MAX_TRIAL_CYCLES = 64
_MAX_TRIAL_TERMS = 20_000  # About as long as it takes to start a tool.


def atom(term: Term) -> Formula:
    return Formula("atom", atom=Condition(term, NO_FAULT, Span(0, 0)))


def reaching(term: Term) -> Check:
    return Check("query", "cover", condition=atom(term).atom)


@dataclass(frozen=True, kw_only=True)
class QueryResult(Result):
    """It `holds` if a run satisfies or reaches the query's check, and is `violated` if none does.

    `steps` are that run. `reached` has the positions of the cases that it, or a random run, meets.
    """

    steps: Sequence[Step] = ()
    reached: frozenset[int] = frozenset()


@dataclass(frozen=True, eq=False)
class Query(Job):
    """A subclass has fields that say what to ask, and builds its `check` from them."""

    def cases(self) -> Sequence[Term]:
        """Conditions on one cycle."""
        return ()

    def result(self, **fields: Any) -> QueryResult:
        return QueryResult(
            file="", name="", kind="cover", engine=self.options.engine, seconds=0, **fields
        )

    def answer(self, engine: Engine, task: Task) -> Answer:
        machine = task.compilation[MACHINE]
        if machine.goals[0].bad is FALSE and machine.goals[0].justice is None:
            return Answer.proof()
        if steps := _random_run_to_goal(machine):
            return Answer.counterexample(steps)
        return solve_fairly(engine, task, self.design, to_show=False)

    def result_of(self, task: Task, answer: Answer) -> QueryResult:
        reached: set[int] = set()
        if cases := self.cases():
            watching = task.compilation.given(CHECKS, tuple(map(reaching, cases)))[MACHINE]
            for _, met in goals_met(watching, answer.steps or _random_steps(watching)):
                task.budget.check()
                reached.update(met)
                if len(reached) == len(cases):
                    break
        return self.result(
            verdict={"found": "holds", "none": "violated"}.get(answer.status, "unknown"),
            reason=self.reason(answer),
            steps=list(map(dict, answer.steps)),
            reached=frozenset(reached),
        )


def ask(queries: Sequence[Query]) -> Needing[Sequence[QueryResult]]:
    return cast(Sequence[QueryResult], (yield queries))


def _random_run_to_goal(machine: Machine) -> list[Step]:
    """A short run to the goal, if chance finds one. It does for most queries."""
    steps = []
    for step, met in goals_met(machine, _random_steps(machine) if machine.goals[0].bad else ()):
        steps.append(step)
        if met:
            return steps
    return []


def _random_steps(machine: Machine) -> Iterator[Step]:
    terms, random = machine.terms(), Random(0)
    choices = [term for term in terms if term.op == "choice"]
    cycles = len(machine.goals) * min(_MAX_TRIAL_CYCLES * len(terms), _MAX_TRIAL_TERMS)
    for cycle in range(cycles // len(terms)):
        yield {
            term.value[:3]: int(term.value.kind == "arrive" and cycle < 2)
            or random.getrandbits(term.width)
            for term in choices
        }
