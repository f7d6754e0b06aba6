"""Where a simulator keeps each value: in its state `s`, or in `now`, which lasts for one cycle.

The `Layout` says which values there are.
"""

from __future__ import annotations

from typing import NamedTuple

from humec._ir.machine import Occupancy
from humec._ir.memories import Lowered
from humec._ir.network import Network
from humec._ir.types import Type

from ..simulation.layout import Layout
from .memories import Pools
from .syntax import Names, comment
from .types import Place, Types

_MAX_LOCAL_VALUES = 256
_MAX_LOCAL_BITS = 512
"""`now` is cleared in each cycle, so large values are left in the state."""

_INTERFACE = "state", "cycle", "reset", "step", "release"


class Slot(NamedTuple):
    """A value, and the flag that says whether it is there."""

    full: str
    value: Place


class Held(NamedTuple):
    """The results that a box has yet to write."""

    flag: str
    results: list[Slot]


class Storage:
    def __init__(
        self, original: Network, lowered: Lowered, occupancy: Occupancy, prefix: str
    ) -> None:
        self.original, self.lowered, self.prefix = original, lowered, prefix
        self.network = network = lowered.network
        self.layout = layout = Layout(original, lowered, occupancy, False)
        self.globals = Names(f"{prefix}_{each}" for each in _INTERFACE)
        self.types = Types(prefix, self.globals)
        self.pools = Pools(self.types, self.globals, prefix, has_digests=bool(layout.inputs))
        self.state_fields: list[str] = []
        self.cycle_fields = ["uint8_t active;"]
        self._names = Names()
        self._local_values = 0

        self.wires = [self._wire(number) for number in range(len(network.wires))]
        self.held = {number: self._held(number, name) for number, name in layout.results.items()}
        self.ghosts = [
            self._value(name, ghost.type, False)
            for name, ghost in zip(layout.ghosts, network.ghosts, strict=True)
        ]
        self.frees = [
            self._value(name, free.type, False)
            for name, free in zip(layout.frees, network.frees, strict=True)
        ]
        self.pasts = [self._field(name, False) for name in layout.pasts]
        self.puts, self.takes = (
            {wire: self._note(name, network.wires[wire].type) for wire, name in names.items()}
            for names in (layout.puts, layout.takes)
        )
        self.fired = {box: self._field(name, True) for box, name in layout.fired.items()}
        self.rules = {box: self._field(name, True, "int") for box, name in layout.rules.items()}
        """The number of the rule that was taken, from 1."""
        self.links = {
            wire: position
            for position, wire in enumerate(n for n, w in enumerate(network.wires) if w.traced)
        }
        names = Names()
        self.ports = [
            f"{'in' if each.is_input else 'out'}.{names.new(each.name)}" for each in network.streams
        ]

    def _field(self, name: str, is_local: bool, type_: str = "uint8_t", remark: str = "") -> str:
        name = self._names.new(name)
        fields = self.cycle_fields if is_local else self.state_fields
        fields.append(f"{type_} {name};" + (remark and f" {comment(remark)}"))
        return f"{'now' if is_local else 's'}->{name}"

    def _value(self, name: str, type_: Type, is_brief: bool, remark: str = "") -> Place:
        is_small = sum(max(8, width) for width in type_.widths) <= _MAX_LOCAL_BITS
        is_local = is_brief and is_small and self._local_values < _MAX_LOCAL_VALUES
        self._local_values += is_local
        return Place(self._field(name, is_local, self.types.name(type_), remark), type_)

    def _note(self, name: str, type_: Type) -> Slot:
        return Slot(self._field(f"{name}_full", True), self._value(name, type_, True))

    def _owner(self, name: str, type_: Type, is_brief: bool, remark: str = "") -> Slot:
        """Even while it is empty, it keeps the buffers of any memories."""
        value = self._value(name, type_, is_brief and not self.pools.within(type_), remark)
        return Slot(self._field(f"{name}_full", is_brief), value)

    def _wire(self, number: int) -> Slot:
        source, target, type_, *_ = self.network.wires[number]
        name, remark = self.layout.wires[number], f"to {target.name}"
        if source.name == f"{target.name}'":
            name, remark = name.removesuffix("_next"), ""
        return self._owner(name, type_, number in self.layout.occupancy.empty_wires, remark)

    def _held(self, box: int, name: str) -> Held:
        is_brief = not self.layout.can_block(box)
        results = [
            self._owner(f"{self.layout.wires[wire]}_held", self.network.wires[wire].type, is_brief)
            for wire in self.network.boxes[box].outputs
        ]
        return Held(self._field(name, is_brief), results)

    def owners(self) -> list[Place]:
        """The values that own the storage of any memories in them."""
        results = [slot for held in self.held.values() for slot in held.results]
        return [*(slot.value for slot in (*self.wires, *results)), *self.ghosts]

    def lasting(self) -> list[tuple[int, Slot]]:
        """The wires, and then the results, that may be full between cycles, by wire."""
        slots = list(enumerate(self.wires))
        for box, held in self.held.items():
            slots += zip(self.network.boxes[box].outputs, held.results, strict=True)
        return [(wire, slot) for wire, slot in slots if slot.full.startswith("s->")]

    def fill(self, wire: int) -> list[str]:
        """Statements for just after a value has been put on a wire."""
        slot = self.wires[wire]
        lines = [] if wire in self.layout.untested else [f"{slot.full} = 1;"]
        if wire in self.puts:
            note = self.puts[wire]
            lines += [f"{note.full} = 1;", f"{note.value.text} = {slot.value.text};"]
        if wire in self.links and self.network.wires[wire].source.port is not None:
            call = f"s->hooks.trace(s->hooks.context, {self.links[wire]}, &{slot.value.text});"
            lines.append(f"if (s->hooks.trace) {call}")
        return lines

    def note_take(self, wire: int, is_certain: bool = True) -> list[str]:
        """Statements for just before a wire is emptied."""
        if wire not in self.takes:
            return []
        slot, note = self.wires[wire], self.takes[wire]
        full = "1" if is_certain else slot.full
        return [f"{note.full} = {full};", f"{note.value.text} = {slot.value.text};"]
