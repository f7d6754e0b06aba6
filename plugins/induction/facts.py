"""What a proof is about: the check itself, and the helpers that it may lean on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from humec.hooks import CANDIDATES, CHECKS, MACHINE, NETWORK, Task
from humec.ir import FALSE, Graph, Machine, Term

from .abstraction import ABSTRACTIONS, Abstraction


@dataclass(eq=False)
class Fact:
    """The claim that `bad` is false in every step of every run. A guess has no check's `name`."""

    bad: Term
    name: str | None = None
    safe_steps: int = 0
    """It is known to hold in so many first steps."""
    is_false: bool = False


class Problem(NamedTuple):
    machine: Machine
    target: Fact
    helpers: list[Fact]
    abstractions: Sequence[Abstraction]


def alone(task: Task) -> Problem:
    machine = task.compilation[MACHINE]
    return Problem(machine, Fact(machine.goals[0].bad or FALSE), [], task.compilation[ABSTRACTIONS])


def with_helpers(task: Task, *, guessing: bool) -> Problem | None:
    """With the design's other invariants and contracts; None if that adds nothing."""
    checks = task.compilation[NETWORK].checks
    others = [each for each in checks if each.is_invariant and each is not task.check]
    compilation = task.compilation.given(CHECKS, (task.check, *others))
    machine, graph = compilation[MACHINE], Graph()
    target, *goals = machine.goals
    helpers = [Fact(goal.bad, goal.name) for goal in goals if goal.bad and goal.bad is not FALSE]
    guesses = [graph.not_(each.term) for each in compilation[CANDIDATES]] if guessing else []
    if not (guesses if guessing else helpers):
        return None
    guessed = map(Fact, dict.fromkeys([*_latches(machine), *guesses]))
    facts = [*guessed, *helpers]
    return Problem(machine, Fact(target.bad or FALSE), facts, compilation[ABSTRACTIONS])


def _latches(machine: Machine) -> list[Term]:
    """Flags that stay set. A helper says nothing once the one for its run-time errors is."""
    return [
        variable
        for variable, initial, following in machine.registers
        if variable.width == 1 and not initial and following.op == "or"
        if variable in following.args
    ]
