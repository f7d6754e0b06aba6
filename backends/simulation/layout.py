"""Which variables a simulator needs, and what they are called."""

from __future__ import annotations

import re

from humec._ir.machine import NOTHING_KNOWN, Occupancy
from humec._ir.memories import Lowered
from humec._ir.network import Network
from humec._ir.properties import Condition, Signal
from humec._ir.terms import Term, variables

from .faults import fault_terms


class Layout:
    """In `network` a memory is one leaf. `original` has the user's types."""

    def __init__(
        self, original: Network, lowered: Lowered, occupancy: Occupancy, observing: bool
    ) -> None:
        # A replay is the check on all other tools, so it must not share what they recognised.
        self.lowered = Lowered(original, {}, {}) if observing else lowered
        self.original = original
        self.network = network = self.lowered.network
        self.observing = observing
        self.occupancy = NOTHING_KNOWN if observing else occupancy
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
