"""Which variables a simulator needs, and what they are called."""

from __future__ import annotations

import re

from humec._ir.machine import NOTHING_KNOWN, Occupancy
from humec._ir.memories import Lowered
from humec._ir.network import Network
from humec._ir.properties import Condition, Signal
from humec._ir.terms import Term, variables

from .expressions import fault_terms


class Layout:
    """A wire's variable holds its value or None; a box's, its results or None.

    In `network` a memory is one leaf, and a list when it runs. `original` has the user's types.
    """

    def __init__(
        self, original: Network, lowered: Lowered, occupancy: Occupancy, observing: bool
    ) -> None:
        # A replay is the check on all other tools, so it must not share what they recognised.
        self.lowered = Lowered(original, {}, {}) if observing else lowered
        self.original = original
        self.network = network = self.lowered.network
        self.observing = observing
        self.occupancy = NOTHING_KNOWN if observing else occupancy
        self.tables: dict[str, str] = {}
        """The name of each truth table and constant memory, by its text."""
        self._counts: dict[str, int] = {}
        self.wires = [
            self.name(wire.source.name, "wire" if wire.source.port is None else "")
            for wire in network.wires
        ]
        self.streams = [
            self.name("read" if stream.is_input else "write", stream.name)
            for stream in network.streams
        ]
        self.inputs = sum(stream.is_input for stream in network.streams)
        self.ghosts = [self.name("ghost", ghost.name) for ghost in network.ghosts]
        self.pasts = [self.name("past", str(n + 1)) for n in range(len(network.pasts))]
        self.frees = [self.name("free", each.name) for each in network.frees]
        self.results = {
            number: self.name(box.name, "results")
            for number, box in enumerate(network.boxes)
            if number not in self.occupancy.never_block or network.schedule == "superstep"
        }
        signals: list[Signal] = [each.value for each in variables(self.monitored_terms())]
        self.puts = self._events(signals, "put", "written")
        self.takes = self._events(signals, "take", "taken")
        watched = {each.owner for each in signals if each.kind == "fired"}
        watched |= set(self.occupancy.fires_with.values())
        self.fired = {
            box: self.name(network.boxes[box].name, "fired")
            for box in sorted(watched - self.occupancy.always_fire)
        }
        asked = sorted({each.owner for each in signals if each.kind == "chosen"})
        self.rules = {box: self.name(network.boxes[box].name, "rule") for box in asked}
        self.untested = {wire for wire in range(len(network.wires)) if self._is_untested(wire)}
        """Wires whose emptiness nothing asks about, so that a stale value may stay in them."""

    def name(self, *words: str) -> str:
        """A new name. It has an inner underscore, which no keyword or fixed local name has."""
        text = "_".join(filter(None, words)).replace("'", "_next")
        name = re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_")
        if "_" not in name or name[0].isdigit():
            name = f"v_{name}"
        count = self._counts[name] = self._counts.get(name, 0) + 1
        return name if count == 1 else f"{name}__{count}"

    def constant(self, text: str, owner: str = "CONSTANT") -> str:
        """The name of a value that is made once."""
        if text not in self.tables:
            self.tables[text] = self.name(owner, "TABLE")
        return self.tables[text]

    def _events(self, signals: list[Signal], kind: str, word: str) -> dict[int, str]:
        wires = sorted({each.owner for each in signals if each.kind in (kind, f"{kind}_value")})
        return {wire: self.name(self.wires[wire], word) for wire in wires}

    def conditions(self) -> list[Condition]:
        """Those whose truth the simulator needs. Of the others it needs only the faults."""
        network = self.network
        if self.observing:
            return list(network.conditions())
        checks = (*network.checks, *(network.assumptions if network.frees else ()))
        invariants = (check for check in checks if check.is_invariant)
        return [*network.pasts, *network.finals, *(c for i in invariants for c in i.conditions())]

    def monitored_terms(self) -> list[Term]:
        terms = [condition.term for condition in self.conditions()]
        for condition in self.network.conditions():
            terms += fault_terms(condition.fault)
        for ghost in self.network.ghosts:
            terms += [*ghost.update, *fault_terms(ghost.fault)]
        return terms

    def can_block(self, box: int) -> bool:
        return box not in self.occupancy.never_block

    def surely_fires(self, box: int) -> bool:
        """Whether the box is known to fire, without a look at its wires."""
        return box in self.occupancy.always_fire or box in self.occupancy.fires_with

    def _is_untested(self, number: int) -> bool:
        source, target = self.network.wires[number][:2]
        if source.port is None or target.port is None:
            return False
        rules = self.network.boxes[target.owner].behaviour.rules
        return (
            (number in self.occupancy.empty_wires or number in self.occupancy.full_wires)
            and not self.can_block(source.owner)
            and self.surely_fires(target.owner)
            and all(rule.patterns[target.port].mode == "take" for rule in rules)
        )

    def leaf(self, wire: int, leaf: int) -> str:
        name = self.wires[wire]
        return name if len(self.network.wires[wire].type.widths) == 1 else f"{name}[{leaf}]"

    def at_end(self, wire: int) -> str:
        """The wire's value, or None, as a cycle ends."""
        return "None" if wire in self.occupancy.empty_wires else self.wires[wire]

    def leaves_at_end(self, wire: int) -> str:
        value, slots = self.at_end(wire), self.lowered.wires.get(wire)
        return f"flattened({value}, {slots})" if slots else value

    def holders(self) -> list[str]:
        """The variables that may have a memory in them."""
        wires, boxes = self.lowered.wires, self.network.boxes
        return [
            *(self.wires[wire] for wire in wires),
            *(name for n, name in self.results.items() if wires.keys() & boxes[n].outputs),
            *(self.ghosts[ghost] for ghost in self.lowered.ghosts),
        ]

    def note_put(self, wire: int) -> list[str]:
        """Statements for just after a value, or None, has been put on a wire."""
        name = self.wires[wire]
        lines = [f"{self.puts[wire]} = {name}"] if wire in self.puts else []
        if self.observing:
            lines.append(f"put[{wire}] = {name}")
        if self.network.wires[wire].traced:
            lines.append(f"log(cycle, {wire}, {name})")
        return lines

    def note_take(self, wire: int) -> list[str]:
        """Statements for just before a wire is emptied."""
        lines = [f"{self.takes[wire]} = {self.wires[wire]}"] if wire in self.takes else []
        return [*lines, f"take[{wire}] = {self.wires[wire]}"] if self.observing else lines
