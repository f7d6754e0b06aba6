"""What one box consumes and produces, in terms of the cycle's signals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from ..._ir.graph import Graph
from ..._ir.matching import Matching
from ..._ir.network import Box, Output, Rule
from ..._ir.properties import Signal
from ..._ir.terms import Term, ordered


class Firings:
    """A blocked box has produced its results before it writes them, so no wire shows them yet.

    They come from the rule that it chose. `known` has the leaves that it takes from some wires.
    """

    def __init__(
        self,
        graph: Graph,
        position: int,
        box: Box,
        known: Mapping[int, Sequence[Term]] | None = None,
    ) -> None:
        self._known = known or {}
        self.graph = graph
        self.box = box
        self._position = position
        self._of_any_rule: dict[int, Output] = {}

    def fired(self) -> Term:
        return self.graph.var(Signal("fired", self._position), 1)

    def blocked(self) -> Term:
        return self.graph.var(Signal("blocked", self._position), 1)

    def taken(self, port: int) -> Term:
        return self.graph.var(Signal("take", self.box.inputs[port]), 1)

    def chosen(self, rule: int) -> Term:
        if self.box.behaviour.fair or self.box.behaviour.contracts:
            return self.graph.var(Signal("chosen", self._position, rule), 1)
        return self._first_fitting[rule]

    @cached_property
    def _first_fitting(self) -> list[Term]:
        """Any other box has no `chosen` signal. Its rule is the first that fits what it took."""
        graph, behaviour = self.graph, self.box.behaviour
        guards = graph.substitute(ordered([rule.guard for rule in behaviour.rules]), self.consumed)
        matching = Matching(graph, behaviour, self.taken, self._leaf, guards.__getitem__)
        chosen, undecided = [], self.fired()
        for rule in range(len(behaviour.rules) - 1):
            chosen.append(graph.and_(undecided, fits := matching.fits(rule)))
            undecided = graph.without(undecided, fits)
        return [*chosen, undecided]

    def _leaf(self, port: int, leaf: int) -> Term:
        if known := self._known.get(self.box.inputs[port]):
            return known[leaf]
        width = self.box.behaviour.inputs[port].type.widths[leaf]
        return self.graph.var(Signal("take_value", self.box.inputs[port], leaf), width)

    def consumed(self, variable: Term) -> Term:
        """What an `Input` variable stands for."""
        return self._leaf(*variable.value)

    def results(self, rule: Rule, ports: Sequence[int]) -> dict[int, Output]:
        results = {port: rule.results[port] for port in ports}
        roots = [term for each in results.values() for term in (each.written, *each.leaves)]
        given = self.graph.substitute(ordered(roots), self.consumed)
        return {
            port: Output(given[written], tuple([given[leaf] for leaf in leaves]))
            for port, (written, leaves) in results.items()
        }

    def of_any_rule(self, port: int) -> Output:
        """It is all zero unless the box fires."""
        if port not in self._of_any_rule:
            graph, rows = self.graph, []
            for number, rule in enumerate(self.box.behaviour.rules):
                written, leaves = self.results(rule, [port])[port]
                rows.append([graph.masked(self.chosen(number), t) for t in (written, *leaves)])
            written, *columns = (graph.any(column) for column in zip(*rows, strict=True))
            self._of_any_rule[port] = Output(written, tuple(columns))
        return self._of_any_rule[port]
