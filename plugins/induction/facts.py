"""What a proof is about: the check itself, and the helpers that it may assume."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from humec.hooks import (
    CANDIDATES,
    CHECKS,
    MACHINE,
    MEMORIES,
    MONITORED_MACHINE,
    NETWORK,
    Context,
    Task,
)
from humec.ir import FALSE, Graph, Machine, Term

from .abstraction import ABSTRACTIONS, Abstraction
from .memories import LARGE, Memory

_MAX_COPIES = 32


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
    memories: Sequence[Memory] = ()


def alone(task: Task) -> Problem:
    machine = task.compilation[MACHINE]
    target, memories = Fact(machine.goals[0].bad or FALSE), _large_memories(task.compilation)
    return Problem(machine, target, [], [*task.compilation[ABSTRACTIONS].values()], memories)


def with_helpers(task: Task, *, guessing: bool) -> Problem | None:
    """With the design's other invariants and contracts; None if that adds nothing."""
    checks = task.compilation[NETWORK].checks
    others = [each for each in checks if each.is_invariant and each is not task.check]
    compilation = task.compilation.given(CHECKS, (task.check, *others))
    machine, graph = compilation[MACHINE], Graph()
    target, *goals = machine.goals
    helpers = [Fact(goal.bad, goal.name) for goal in goals if goal.bad and goal.bad is not FALSE]
    guesses = [graph.not_(each.term) for each in compilation[CANDIDATES]] if guessing else []
    memories = _large_memories(compilation)
    copies = _copies(graph, machine, memories)
    if not (guesses if guessing else helpers or copies):
        return None
    guessed = map(Fact, dict.fromkeys([*_latches(machine), *copies, *guesses]))
    facts, abstractions = [*guessed, *helpers], [*compilation[ABSTRACTIONS].values()]
    return Problem(machine, Fact(target.bad or FALSE), facts, abstractions, memories)


def _large_memories(compilation: Context) -> list[Memory]:
    """Those that the goals depend on."""
    found = compilation[MEMORIES].registers(compilation[NETWORK], compilation[MONITORED_MACHINE])
    kept = {each.variable.value: each.variable for each in compilation[MACHINE].registers}
    names = [[each.variable.value for each in memory] for memory in found if len(memory) >= LARGE]
    return [[kept[name] for name in each] for each in names if kept.keys() >= set(each)]


def _copies(graph: Graph, machine: Machine, memories: Sequence[Memory]) -> list[Term]:
    """Guess that memories which start alike stay so, as a ghost and what it models do."""
    initial = {each.variable: each.initial for each in machine.registers}
    starts = [(each[0].width, [initial[item] for item in each]) for each in memories]
    return [
        graph.not_(graph.all(map(graph.eq, memories[a], memories[b])))
        for a, b in combinations(range(len(memories)), 2)
        if starts[a] == starts[b]
    ][:_MAX_COPIES]


def _latches(machine: Machine) -> list[Term]:
    """Flags that stay set. A helper says nothing once the one for its run-time errors is."""
    return [
        variable
        for variable, initial, following in machine.registers
        if variable.width == 1 and not initial and following.op == "or"
        if variable in following.args
    ]
