"""An over-approximation of the values that a box's state variables can have together."""

from __future__ import annotations

from collections.abc import Iterator

from .._ir.graph import Graph
from .._ir.network import Behaviour, Input, Rule
from .._ir.state import state_positions
from .._ir.terms import Term, ordered
from .search import LintBudget, Row
from .wire_values import branches

_MAX_ROWS = 1024
_MAX_VALUES = 64
"""Past this many, a leaf may have any value. So a counter does not hide the rest of the state."""


def state_values(behaviour: Behaviour, budget: LintBudget) -> list[dict[Input, int]] | None:
    """Each gives the leaves that are known. None if there are too many to follow."""
    first = state_positions(behaviour, behaviour.inputs).start
    leaves = [
        Input(port, leaf)
        for port, initial in enumerate(behaviour.state, first)
        for leaf in range(len(initial))
    ]
    steps = [_Step(rule, len(behaviour.state)) for rule in behaviour.rules]
    cost = sum(len(step.terms) + len(leaves) for step in steps)
    rows: list[Row] = [tuple([leaf for initial in behaviour.state for leaf in initial])]
    seen, found = set(rows), []
    values: list[set[int | None]] = [set() for _ in leaves]
    affordable = min(_MAX_ROWS, budget.evaluations // 4 // cost)
    for row in rows:
        if len(rows) > affordable:
            return None
        budget.evaluations -= cost
        known = {at: value for at, value in zip(leaves, row, strict=True) if value is not None}
        found.append(known)
        for after in (after for step in steps for after in step.after(known)):
            for value, others in zip(after, values, strict=True):
                others.add(value)
            pairs = zip(after, values, strict=True)
            kept = tuple([None if len(others) > _MAX_VALUES else v for v, others in pairs])
            if kept not in seen:
                seen.add(kept)
                rows.append(kept)
    return found


class _Step:
    """What one rule does to the last `variables` ports, whatever the inputs are."""

    def __init__(self, rule: Rule, variables: int) -> None:
        results = rule.results[-variables:]
        self._roots = (rule.guard, *[leaf for each in results for leaf in each.leaves])
        self.terms = ordered(self._roots)
        self._needed = {
            Input(port, leaf): constant
            for port, pattern in enumerate(rule.patterns)
            for leaf, constant in enumerate(pattern.constants)
            if constant is not None
        }

    def after(self, known: dict[Input, int]) -> Iterator[Row]:
        if any(known.get(at, value) != value for at, value in self._needed.items()):
            return
        graph, known = Graph(), known | self._needed

        def replace(variable: Term) -> Term:
            at, width = variable.value, variable.width
            return graph.const(known[at], width) if at in known else graph.var(at, width)

        copies = graph.substitute(self.terms, replace)
        for leaves in branches(tuple([copies[each] for each in self._roots])):
            yield tuple([leaf.value if leaf.op == "const" else None for leaf in leaves])
