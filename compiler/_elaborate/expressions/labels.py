"""Remembering what the source calls each term, for back ends that write code for people."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._ir.network import Label
from ..._ir.terms import Term
from ..._source.source import Span
from .values import Value

_MOST_LEAVES = 256
"""A longer value goes without, so that naming a memory takes no time."""


@dataclass(eq=False)
class Labels:
    """What one box or one call names. Equal calls are worked out once, and share theirs."""

    variables: list[tuple[str, Value, Span]] = field(default_factory=list)
    calls: list[Labels] = field(default_factory=list)
    result: tuple[str, Value, Span] | None = None

    def by_term(self) -> dict[Term, Label]:
        """A variable's name is better than a function's, and the first to be given stays."""
        finished: dict[Labels, None] = {}
        stack = [(self, iter(self.calls))]
        while stack:
            inner = next((each for each in stack[-1][1] if each not in finished), None)
            if inner:
                stack.append((inner, iter(inner.calls)))
            else:
                finished[stack.pop()[0]] = None
        named = [variable for each in reversed(finished) for variable in each.variables]
        named += [each.result for each in finished if each.result]
        labels: dict[Term, Label] = {}
        for name, (type_, leaves, _), span in named:
            if len(leaves) <= _MOST_LEAVES:
                for leaf, part in zip(leaves, type_.leaf_names, strict=True):
                    if leaf.args and leaf not in labels:
                        labels[leaf] = Label(name + part, span)
        return labels
