"""The goals that a run reaches."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .._hooks.task import Step
from .._ir.machine import Machine
from .._ir.stepping import stepper


def goals_met(machine: Machine, steps: Iterable[Step]) -> Iterator[tuple[Step, list[int]]]:
    """Each step, with the positions of the goals that it reaches."""
    advance = stepper(machine, {})
    for step in steps:
        words = advance(step)
        yield step, [n for n, goal in enumerate(machine.goals) if goal.bad and words[goal.bad]]
