"""Proving that no infinite run is fair, by stabilising constraints (Claessen and Sörensson).

Suppose that a run makes each justice condition true infinitely often. A word that never rises, or
never falls, is constant from some step on. If a justice condition then implies a flag's value, it
has that value from some step on. Only the run's tail matters, so both may be assumed, which may
settle more. There is no such run once the assumptions rule out one of the justice conditions.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise

from humec.ir import Term

from .facts import Problem
from .questions import Work
from .unrolling import Unrolling


def has_no_fair_run(problem: Problem) -> Work[bool]:
    """False shows nothing."""
    tail, anywhere = _Tail(problem), Unrolling(problem, is_initial=False)
    words = [*(each.variable for each in problem.machine.registers), *tail.justice]
    while True:
        found = yield from tail.stabilise([word] for word in words)
        forced = yield from tail.force(word for word in words if word.width == 1)
        if (yield from tail.impossible([tail.at(each, 1)] for each in tail.justice)):
            return True
        # Single bits come last, as they are many.
        if found or forced or (yield from tail.stabilise_bits(words)):
            continue
        if not (yield from tail.exclude_unreachable(anywhere)):
            return False


class _Tail(Unrolling):
    """Steps 1 and 2 are any two in a row, late in a fair run. Step 0 gives them a predecessor."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, is_initial=False)
        self.justice = problem.machine.goals[0].justice or ()
        self._stable: set[Term] = set()
        self._forced: set[Term] = set()

    def stabilise_bits(self, words: Iterable[Term]) -> Work[bool]:
        """As in a counter, a stable bit often settles its neighbour, so that is tried at once."""
        wide = [word for word in words if word.width > 1 and word not in self._stable]
        groups = [[self.graph.slice(word, n, 1) for n in range(word.width)] for word in wide]
        found = yield from self.stabilise(groups)
        for bits in [*groups, *(each[::-1] for each in groups)] if found else ():
            for neighbour, bit in pairwise(bits):
                if neighbour in self._stable:
                    yield from self.stabilise([[bit]])
        return found

    def stabilise(self, groups: Iterable[Sequence[Term]]) -> Work[bool]:
        """Assume that the words which never rise, or never fall, are constant. Were there any?"""
        graph = self.graph
        changes = [
            [
                (graph.ult(self.at(word, low), self.at(word, high)), word)
                for word in group
                if word not in self._stable
            ]
            for group in groups
            for low, high in ((1, 2), (2, 1))
        ]
        never = yield from self.impossible([change for change, _ in each] for each in changes)
        for word in (word for each in changes for change, word in each if change in never):
            self._stable.add(word)
            for step in (1, 2):
                self.solver.add(graph.eq(self.at(word, step - 1), self.at(word, step)))
        return bool(never)

    def force(self, flags: Iterable[Term]) -> Work[bool]:
        """Assume the values that a justice condition implies for stable flags. Were there any?"""
        graph = self.graph
        exceptions = [
            (graph.without(self.at(condition, 1), value), flag, value)
            for flag in flags
            if flag in self._stable and flag not in self._forced
            for value in (self.at(flag, 1), graph.not_(self.at(flag, 1)))
            for condition in self.justice
        ]
        never = yield from self.impossible([exception] for exception, _, _ in exceptions)
        for exception, flag, value in exceptions:
            if exception in never:
                self._forced.add(flag)
                self.solver.add(value)
        return bool(never)

    def exclude_unreachable(self, anywhere: Unrolling) -> Work[bool]:
        """Rule out one setting of the stable flags that no run has, as a monitor has many such.

        A flag is left out of it if it can differ a step earlier, until no step leads into it.
        """
        graph = self.graph
        flags = [each for each in self._registers if each.width == 1 and each in self._stable]
        if not (yield from self.solver.can([self.at(each, 1) for each in self.justice[:1]])):
            return False
        cube = dict(zip(flags, self.words([self.at(each, 1) for each in flags]), strict=True))
        while any(self._registers[flag].initial != word for flag, word in cube.items()):
            setting = graph.all(graph.equals(flag, word) for flag, word in cube.items())
            entered = graph.without(anywhere.at(setting, 1), anywhere.at(setting, 0))
            if not (yield from anywhere.solver.can([entered])):
                self.solver.add(graph.not_(self.at(setting, 1)))
                return True
            before = zip(cube.items(), anywhere.words([*cube]), strict=True)
            cube = {flag: word for (flag, word), earlier in before if word == earlier}
        return False

    def impossible(self, groups: Iterable[Sequence[Term]]) -> Work[set[Term]]:
        """The cases that contradict the assumptions. Those of a group often occur together."""
        stack, found = [*groups], set()
        undecided = dict.fromkeys(case for group in stack for case in group)
        while stack:
            if not (group := [case for case in stack.pop() if case in undecided]):
                continue
            if (yield from self.solver.can(group)):
                words = self.words([*undecided])
                undecided = {c: None for c, word in zip(undecided, words, strict=True) if not word}
            elif len(group) > 1:
                stack += group[: len(group) // 2], group[len(group) // 2 :]
            else:
                found.add(group[0])
                del undecided[group[0]]
        return found
