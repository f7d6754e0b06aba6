"""Asking whether conditions can all be true, in turns, and in several ways if that is hard."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from time import process_time
from typing import NamedTuple, TypeVar

from humec.ir import FALSE, Graph, Term

from .abstraction import Abstraction, hints
from .memories import Memory, Reduction
from .solvers.finding import new_solver
from .solvers.solver import Solver, Use

T = TypeVar("T")
Work = Generator[None, None, T]
"""It yields between calls of a solver, so that other work can have a turn."""

_FIRST_TURN_SECONDS = 0.1
_INCREMENTAL_SECONDS = 0.5
_ABSTRACT_SHARE = 6  # An abstraction that is too coarse nearly always says so at once.
_SHRINK_SECONDS = 0.2


class _Attempt(NamedTuple):
    """`assumptions` stand for the question's, one for one."""

    solver: Solver
    assumptions: Sequence[Term]


class Questions:
    """Most are easy, and go to one incremental solver. A hard one gets solvers of its own."""

    def __init__(
        self,
        abstractions: Sequence[Abstraction],
        memories: Sequence[Memory] = (),
        fills: Mapping[Term, int] | None = None,
    ) -> None:
        """`fills` is as for a Reduction."""
        self._memories, self._fills = memories, fills or {}
        self._filling: list[Term] = []
        self._ways = abstractions
        self._incremental = new_solver()
        self._answered: Solver | None = self._incremental
        self._value: Callable[[Term], int] = self._incremental.value
        self._facts: list[Term] = []
        self._told = 0
        self._seconds_before_abstraction = 0.0
        self.core: set[Term] = set()
        """After False: some of the assumptions, which already contradict each other."""

    def add(self, condition: Term) -> None:
        """Assume it from now on."""
        self._facts.append(condition)

    def value(self, variable: Term) -> int:
        """After True: its word in the model."""
        return self._value(variable)

    def can(self, assumptions: Sequence[Term], timeout: float | None = None) -> Work[bool | None]:
        """Whether they can all be true; None once exact solvers have had `timeout` seconds."""
        if FALSE in assumptions:
            self.core = {FALSE}
            return False
        formulas = [*assumptions, *self._facts]
        reduction = Reduction(self._memories, formulas, self._fills) if self._memories else None
        if reduction and reduction.is_useful:
            reduced, count = Questions(self._ways), len(assumptions)
            for each in (*reduction.formulas[count:], *reduction.laws):
                reduced.add(each)
            answer = yield from reduced.can(reduction.formulas[:count], timeout)
            self._answered = None
            if not answer:
                pairs = zip(assumptions, reduction.formulas, strict=False)
                self.core = {asked for asked, given in pairs if given in reduced.core}
                return answer
            if model := reduction.model(reduced.value):
                self._value = model
                return True
        return (yield from self._can_on_leaves(assumptions, timeout))

    def _can_on_leaves(
        self, assumptions: Sequence[Term], timeout: float | None
    ) -> Work[bool | None]:
        for each in self._facts[self._told :]:  # Only now, as a reduction may never need them.
            self._incremental.add(each)
        self._told = len(self._facts)
        if self._fills and not self._filling:
            graph, filled = Graph(), (each for each in self._memories if each[0] in self._fills)
            self._filling = [graph.equals(t, self._fills[each[0]]) for each in filled for t in each]
            for each in self._filling:
                self._incremental.add(each)
        exact = _Attempt(self._incremental, assumptions)
        abstractions, coarse = self._abstractions(assumptions), None
        spent, seconds = 0.0, _FIRST_TURN_SECONDS
        while timeout is None or spent < timeout:
            if exact.solver is self._incremental and seconds > _INCREMENTAL_SECONDS:
                facts = [*self._facts, *self._filling, *hints(assumptions)]
                exact = _Attempt(_solver_for(facts, "one without a core"), assumptions)
            yield
            answer = self._try(exact, assumptions, seconds)
            spent += seconds
            is_due = spent >= self._seconds_before_abstraction
            while answer is None and is_due and (coarse := coarse or next(abstractions, None)):
                yield
                if not (answer := self._try(coarse, assumptions, seconds * _ABSTRACT_SHARE)):
                    self._seconds_before_abstraction = 0
                    break
                answer = coarse = None
                self._seconds_before_abstraction = 2 * _FIRST_TURN_SECONDS
            if answer is not None:
                return answer
            seconds *= 2
        return None

    def shrink(self, doubtful: Sequence[Term]) -> None:
        """Take out of the `core` those of them that it quickly turns out to do without."""
        if self._answered is not self._incremental:
            return
        deadline = process_time() + _SHRINK_SECONDS
        for each in doubtful:
            if each in self.core and (seconds := deadline - process_time()) > 0:
                rest = sorted(self.core - {each}, key=lambda term: term.serial)
                self._try(_Attempt(self._incremental, rest), rest, seconds)

    def _try(self, attempt: _Attempt, assumptions: Sequence[Term], seconds: float) -> bool | None:
        answer = attempt.solver.check(attempt.assumptions, seconds)
        self._answered, self._value = attempt.solver, attempt.solver.value
        if answer is False:
            core = attempt.solver.core()
            pairs = zip(assumptions, attempt.assumptions, strict=True)
            self.core = {asked for asked, given in pairs if given in core}
        return answer

    def _abstractions(self, assumptions: Sequence[Term]) -> Iterator[_Attempt]:
        count, exact = len(assumptions), [*assumptions, *self._facts]
        for abstraction in self._ways:
            if found := abstraction(exact):
                formulas, laws = found
                yield _Attempt(_solver_for([*formulas[count:], *laws], "one"), formulas[:count])


def _solver_for(facts: Sequence[Term], use: Use) -> Solver:
    solver = new_solver(use)
    for each in facts:
        solver.add(each)
    return solver
