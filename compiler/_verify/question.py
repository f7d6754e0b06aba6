"""Asking the engines whether something can happen, where nobody wants to see how."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random

from humec._hooks.components import Engine
from humec._ir.machine import Machine
from humec._ir.properties import Check
from humec._ir.terms import evaluate
from humec._pipeline.compilation import Compilation
from humec._pipeline.keys import MACHINE
from humec._verify.fair_rules import solve_fairly
from humec._verify.job import Job
from humec._verify.results import Result
from humec._verify.task import Answer, Step, Task

_MOST_TRIAL_CYCLES = 64
_MOST_TRIAL_TERMS = 20_000  # About as long as it takes to start a tool.


@dataclass(frozen=True, eq=False, kw_only=True)
class Question(Job):
    """Its result `holds` if a run satisfies or reaches `asked`, and is `violated` if none does.

    `runs` collects what was found, as the engines gave it.
    """

    asked: Check
    base: Compilation
    runs: list[Sequence[Step]] = field(default_factory=list)

    def __post_init__(self) -> None:
        object.__setattr__(self, "check", self.asked)

    @staticmethod
    def like(job: Job, asked: Check, base: Compilation | None = None) -> Question:
        """With a job's design, engine, fairness and limits."""
        settings = job.engine, job.fairness, job.seconds, job.megabytes
        return Question(job.design, 0, *settings, asked=asked, base=base or job.shared())

    def shared(self) -> Compilation:
        return self.base

    def _solve(self, engine: Engine, task: Task) -> Result:
        steps = _try_at_random(task.compilation[MACHINE])
        answer = Answer("found", steps)
        if not steps:
            answer = solve_fairly(engine, task, self.design, to_show=False)
        result = self.unknown(task.budget, answer.reason)
        if answer.status == "found":
            self.runs.append(answer.steps)
            return replace(result, verdict="holds")
        return replace(result, verdict="violated") if answer.status == "none" else result


def _try_at_random(machine: Machine) -> list[Step]:
    """A short run to the goal, if chance finds one. It does for most questions."""
    bad, terms, random = machine.goals[0].bad, machine.terms(), Random(0)
    if bad is None:
        return []
    state = {each.variable: each.initial for each in machine.registers}
    choices = [term for term in terms if term.op == "choice"]
    steps: list[Step] = []
    for cycle in range(min(_MOST_TRIAL_CYCLES, _MOST_TRIAL_TERMS // len(terms))):
        step = {
            term.value[:3]: int(term.value.kind == "arrive" and cycle < 2)
            or random.getrandbits(term.width)
            for term in choices
        }
        steps.append(step)
        state.update((term, step[term.value[:3]]) for term in choices)
        values = evaluate(terms, state.__getitem__)
        if values[bad]:
            return steps
        state.update((each.variable, values[each.next]) for each in machine.registers)
    return []
