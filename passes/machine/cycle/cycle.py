"""The three steps of a cycle, on symbolic wires and boxes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from humec._ir import register_names
from humec._ir.graph import Graph
from humec._ir.machine import Choice, Occupancy
from humec._ir.network import Box, Network, Stream
from humec._ir.properties import Signal
from humec._ir.terms import FALSE, TRUE, Term, ordered

from .turn import Present, Turn, Turns

Leaves = Sequence[Term | None]
"""A string's leaf is None."""


class Cycle:
    """Tracks which wires are full and which results are held. Subclasses say what the values are.

    Set `full` (by wire) and `pending` (by the wire that a held result is for), then call `run`.
    """

    def __init__(self, graph: Graph, network: Network, turns: Turns) -> None:
        self.graph = graph
        self.network = network
        self.turns = turns
        self.full = [FALSE] * len(network.wires)
        self.pending = [FALSE] * len(network.wires)
        self.holding = [FALSE] * len(network.boxes)
        self.fired = [FALSE] * len(network.boxes)
        self.put = [FALSE] * len(network.wires)
        self.taken = [FALSE] * len(network.wires)
        self.ready = [TRUE] * len(network.streams)
        self.activity: list[Term] = []

    def start_flags(self, occupancy: Occupancy, state: Iterable[int]) -> None:
        """Set them to variables, but for what is known. A `state` wire is full unless pending."""
        graph, wires = self.graph, self.network.wires
        for position, wire in enumerate(wires):
            if position in occupancy.full_wires:
                self.full[position] = TRUE
            elif position not in occupancy.empty_wires:
                self.full[position] = graph.var(register_names.full(wire), 1)
        for position, box in enumerate(self.network.boxes):
            if position in occupancy.never_block:
                continue
            # Outputs that are written under one condition are also held under one.
            flags: dict[Term, Term] = {}
            for output, writes in zip(box.outputs, self.turns[box.behaviour].writes, strict=True):
                if writes is not FALSE:
                    flag = graph.var(register_names.pending(wires[output]), 1)
                    self.pending[output] = flags.setdefault(writes, flag)
            self.holding[position] = graph.any(flags.values())
        for position in sorted(state):
            self.full[position] = graph.not_(self.pending[position])

    def run(self) -> None:
        streams = list(enumerate(self.network.streams))
        for position, stream in streams:
            if stream.is_input:
                self._receive(position, stream)
        for step, box in self.network.steps():
            (self._match if step == "match" else self._write)(box, self.network.boxes[box])
        for position, stream in streams:
            if not stream.is_input:
                self._print(position, stream)

    def _receive(self, position: int, stream: Stream) -> None:
        graph, wire = self.graph, stream.wire
        empty = graph.not_(self.full[wire])
        offered = graph.choice(Choice("arrive", position, 0, f"{stream.name} arrives"), 1, empty)
        offered = graph.and_(empty, offered)
        self.put[wire] = graph.and_(offered, self.offer(position, stream, offered))
        self.ready[position] = self.full[wire] = graph.or_(self.full[wire], self.put[wire])

    def _match(self, position: int, box: Box) -> None:
        graph, turn = self.graph, self.turns[box.behaviour]
        idle = graph.not_(self.holding[position])
        copies: dict[Term, Term] = {}
        for term in self.terms_of(turn):
            if term.op == "var":
                name = term.value
                if not isinstance(name, Present):
                    copies[term] = self.value(box.inputs[name.port], name.leaf, term.width)
                elif name == Turn.IDLE:
                    copies[term] = idle
                else:
                    copies[term] = graph.and_(idle, self.full[box.inputs[name.port]])
            elif term.op == "choice":
                rule = term.value.detail
                choice = Choice("prefer", position, rule, f"{box.name} prefers rule {rule + 1}")
                copies[term] = graph.choice(choice, 1, copies[term.args[0]])
            else:
                copies[term] = graph.rebuild(term, [copies[arg] for arg in term.args])
        self.matched(position, box, turn, copies)
        self.fired[position] = copies[turn.fires]
        for wire, consumes in zip(box.inputs, turn.consumes, strict=True):
            self.taken[wire] = copies[consumes]
            self.full[wire] = graph.without(self.full[wire], self.taken[wire])
        for wire, writes in zip(box.outputs, turn.writes, strict=True):
            self.pending[wire] = graph.or_(self.pending[wire], copies[writes])

    def _write(self, position: int, box: Box) -> None:
        graph = self.graph
        blocked = FALSE
        if self.can_block(position):
            blocked = graph.any([graph.and_(self.pending[w], self.full[w]) for w in box.outputs])
        self.activity += [self.fired[position], graph.without(self.holding[position], blocked)]
        self.holding[position] = blocked
        for wire in box.outputs:
            self.deliver(wire)
            self.put[wire] = graph.without(self.pending[wire], blocked)
            self.pending[wire] = graph.and_(self.pending[wire], blocked)
            self.full[wire] = graph.or_(self.full[wire], self.put[wire])

    def _print(self, position: int, stream: Stream) -> None:
        graph, wire = self.graph, stream.wire
        stalls = FALSE
        if stream.may_pause:
            choice = Choice("stall", position, 0, f"{stream.name} stalls")
            stalls = graph.choice(choice, 1, self.full[wire])
        self.ready[position] = graph.not_(self.full[wire])
        self.taken[wire] = graph.without(self.full[wire], stalls)
        self.full[wire] = graph.and_(self.full[wire], stalls)

    def can_block(self, box: int) -> bool:
        return True

    def terms_of(self, turn: Turn) -> Sequence[Term]:
        return turn.control_terms

    def value(self, wire: int, leaf: int, width: int) -> Term:
        """A leaf of what a wire holds, if it is full. Each wire is read once in a cycle."""
        return self.graph.var((wire, leaf), width)

    def offer(self, position: int, stream: Stream, offered: Term) -> Term:
        """Pick a value for an input's wire, and say whether the stream accepts it."""
        return self.graph.var(stream.name, 1)

    def matched(self, position: int, box: Box, turn: Turn, copies: Mapping[Term, Term]) -> None:
        """A box has had its turn, and has not yet consumed anything."""

    def deliver(self, wire: int) -> None:
        """A wire's writer is about to write, if it can."""


class ValueCycle(Cycle):
    """Also tracks values. Set `contents` and `held` as well, by wire.

    With `every_rule`, all boxes have `chosen` signals, not only those that a check may ask about.
    """

    def __init__(
        self,
        graph: Graph,
        network: Network,
        turns: Turns,
        never_block: frozenset[int],
        every_rule: bool,
    ) -> None:
        super().__init__(graph, network, turns)
        self._never_block = never_block
        self._every_rule = every_rule
        self.contents: list[Leaves] = [()] * len(network.wires)
        self.held: list[Leaves] = [()] * len(network.wires)
        self.read: dict[int, Leaves] = {}
        """What each wire into a box held at that box's turn."""
        self.signals: dict[Signal, Term] = {}
        self.failures: list[Term] = []

    def can_block(self, box: int) -> bool:
        return box not in self._never_block

    def terms_of(self, turn: Turn) -> Sequence[Term]:
        return ordered([*turn.all_terms, *turn.chosen]) if self._every_rule else turn.all_terms

    def value(self, wire: int, leaf: int, width: int) -> Term:
        contents = self.contents[wire]
        return (contents and contents[leaf]) or self.graph.const(0, width)

    def offer(self, position: int, stream: Stream, offered: Term) -> Term:
        graph, wire = self.graph, stream.wire
        leaves = [
            graph.choice(Choice("value", position, leaf, f"{stream.name}[{leaf}]"), width, offered)
            for leaf, width in enumerate(self.network.wires[wire].type.widths)
        ]
        self.held[wire] = leaves
        self.deliver(wire)
        copies = graph.substitute(ordered([stream.accepts]), lambda v: leaves[v.value.detail])
        return copies[stream.accepts]

    def matched(self, position: int, box: Box, turn: Turn, copies: Mapping[Term, Term]) -> None:
        self.failures.append(copies[turn.fails])
        for wire in box.inputs:
            self.read[wire] = self.contents[wire]
        for wire, result in zip(box.outputs, turn.results, strict=True):
            fresh = [leaf and copies[leaf] for leaf in result]
            self.held[wire] = self.select(self.holding[position], self.held[wire], fresh)
        if box.behaviour.fair:
            self.signals[Signal("turn", position)] = self.graph.not_(self.holding[position])
            for rule, fits in enumerate(turn.fits):
                self.signals[Signal("fits", position, rule)] = copies[fits]
        if self._every_rule or box.behaviour.fair or box.behaviour.contracts:
            for rule, chosen in enumerate(turn.chosen):
                self.signals[Signal("chosen", position, rule)] = copies[chosen]

    def deliver(self, wire: int) -> None:
        self.contents[wire] = self.select(self.full[wire], self.contents[wire], self.held[wire])

    def select(self, condition: Term, old: Leaves, new: Leaves) -> Leaves:
        if condition is FALSE or not old:
            return new
        return [a and b and self.graph.ite(condition, a, b) for a, b in zip(old, new, strict=True)]
