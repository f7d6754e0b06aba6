"""Which of ABC's methods to try on a goal, and in what order."""

from __future__ import annotations

from collections.abc import Sequence

from humec.passes._aig.circuit import Circuit
from humec.passes._aig.liveness import more_rounds_than
from humec.plugins.abc.question import Question
from humec.plugins.abc.search import BOUNDED, Attempt, Method

_PDR = Method("property-directed reachability", "pdr", 1)
_DPROVE = Method("equivalence checking", "dprove", 1)


def for_finite_runs(question: Question) -> list[Attempt]:
    methods = (_PDR, _DPROVE, BOUNDED) if question.has_state else (_DPROVE, _PDR, BOUNDED)
    return [Attempt(method, question) for method in methods]


def for_infinite_runs(lasso: Question, circuit: Circuit, justice: Sequence[int]) -> list[Attempt]:
    limit = 1

    def count_rounds() -> Question:
        nonlocal limit
        limit *= 4
        counting = circuit.copy()
        return Question(counting, more_rounds_than(counting, justice, limit))

    return [
        Attempt(_PDR, lasso),
        Attempt(_PDR._replace(name="counting fair rounds"), count_rounds(), count_rounds),
        Attempt(BOUNDED, lasso),
    ]
