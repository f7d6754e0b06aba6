"""Ghosts that follow the state of a box and the results that it holds.

No signal shows these while the box is blocked. As ghosts they need nothing new of a back end.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ..._ir.graph import Graph
from ..._ir.network import Box, Mirror, Wire
from ..._ir.properties import NO_FAULT, Ghost, Signal
from ..._ir.terms import Term
from ..._ir.types import BOOL, TupleType, Type
from .firings import Firings


class Mirrors:
    """Each is made when a condition first reads it. They come after the program's own ghosts."""

    def __init__(self, graph: Graph, boxes: tuple[Box, ...], wires: list[Wire], first: int) -> None:
        self._graph = graph
        self._boxes = boxes
        self._wires = wires
        self._first = first
        self._firings: dict[int, Firings] = {}
        self._made: dict[tuple[str, int], tuple[tuple[Term, ...], tuple[Term, ...]]] = {}
        self.ghosts: list[Ghost] = []
        self.mirrors: list[Mirror] = []

    def leaves(
        self, kind: Literal["state", "held"], position: int
    ) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
        """Those of the mirror for a wire, as the cycle begins and as it ends."""
        if (kind, position) in self._made:
            return self._made[kind, position]
        graph, wire, ghost = self._graph, self._wires[position], self._first + len(self.ghosts)
        owner, port, name = wire.source
        assert port is not None
        type_: Type = wire.type if kind == "state" else TupleType((BOOL, wire.type))
        widths = enumerate(type_.widths)
        before = tuple([graph.var(Signal("ghost", ghost, leaf), width) for leaf, width in widths])
        if kind == "held":
            name, initial = f"held({name})", (0,) * len(before)
            after = self._held(owner, port, before)
        else:
            name, initial = wire.target.name, wire.initial or ()
            after = self._state(owner, port, before)
        self.ghosts.append(Ghost(name, type_, initial, tuple(after), NO_FAULT, wire.span))
        self.mirrors.append(Mirror(kind, ghost, position))
        return self._made.setdefault((kind, position), (before, tuple(after)))

    def _held(self, owner: int, port: int, before: Sequence[Term]) -> Sequence[Term]:
        graph = self._graph
        box = self._firings.setdefault(owner, Firings(graph, owner, self._boxes[owner]))
        written, leaves = box.of_any_rule(port)
        results = written, *[graph.masked(written, leaf) for leaf in leaves]
        after = [graph.ite(box.fired(), new, old) for new, old in zip(results, before, strict=True)]
        return [graph.masked(box.blocked(), leaf) for leaf in after]

    def _state(self, owner: int, port: int, before: Sequence[Term]) -> Sequence[Term]:
        """It follows from its own leaves and not the wire's, so a memory needs no copying."""
        graph, box, after = self._graph, self._boxes[owner], before
        firings = Firings(graph, owner, box, {box.outputs[port]: before})
        for number, rule in reversed(list(enumerate(box.behaviour.rules))):
            chosen, leaves = firings.chosen(number), firings.results(rule, [port])[port].leaves
            after = [graph.ite(chosen, new, old) for new, old in zip(leaves, after, strict=True)]
        return after
