"""Copies of a Machine's terms for each step of a run, and a solver for questions about them."""

from __future__ import annotations

from collections.abc import Sequence

from humec.hooks import InductionStep, Step
from humec.ir import Graph, Term, evaluate, ordered

from .facts import Problem
from .questions import Questions


class Unrolling:
    """Runs from the initial state, or from any state. Terms are copied only when asked for."""

    def __init__(self, problem: Problem, *, is_initial: bool) -> None:
        self.graph = Graph()
        self._registers = {each.variable: each for each in problem.machine.registers}
        memories, fills = problem.memories, {}
        if is_initial:  # As constants, the items could not be recognised.
            memories = [m for m in memories if len({self._registers[t].initial for t in m}) == 1]
            fills = {each[0]: self._registers[each[0]].initial for each in memories}
        self._items = {item for each in memories for item in each}
        self.solver = Questions(problem.abstractions, memories, fills)
        self._is_initial = is_initial
        self._copies: dict[tuple[Term, int], Term] = {}
        self._choices: dict[tuple[Term, int], Term] = {}

    def at(self, root: Term, step: int) -> Term:
        copies, stack = self._copies, [(root, step)]
        while stack:
            term, now = key = stack[-1]
            if key in copies:
                stack.pop()
                continue
            if term.op == "var":
                needs = [(self._registers[term].next, now - 1)] if now else []
            else:
                needs = [] if term.op == "choice" else [(arg, now) for arg in term.args]
            if missing := [each for each in needs if each not in copies]:
                stack += missing
            else:
                copies[key] = self._copy(term, now, [copies[each] for each in needs])
        return copies[root, step]

    def _copy(self, term: Term, step: int, args: Sequence[Term]) -> Term:
        if term.op == "choice":
            self._choices[term, step] = self.graph.var((step, term.value), term.width)
            return self._choices[term, step]
        if term.op != "var":
            return self.graph.rebuild(term, args)
        if step:
            return args[0]
        if self._is_initial and term not in self._items:
            return self.graph.const(self._registers[term].initial, term.width)
        return term

    def words(self, copies: Sequence[Term]) -> list[int]:
        """What they come to in the solver's model."""
        words = evaluate(ordered(copies), self.solver.value)
        return [words[each] for each in copies]

    def choices(self, steps: int) -> list[Step]:
        """The model's, for each step."""
        run: list[dict[tuple[str, int, int], int]] = [{} for _ in range(steps)]
        for (choice, step), variable in self._choices.items():
            if step < steps:
                run[step][choice.value[:3]] = self.solver.value(variable)
        return list(run)

    def state(self, step: int) -> list[Term]:
        return [self.at(variable, step) for variable in self._registers]

    def run(self, steps: int) -> list[InductionStep]:
        """The model's states and choices."""
        names = [variable.value for variable in self._registers]
        words = iter(self.words([each for step in range(steps) for each in self.state(step)]))
        return [
            InductionStep({name: next(words) for name in names}, choices)
            for choices in self.choices(steps)
        ]
