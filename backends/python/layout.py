"""How a Python simulator reads and sets its variables."""

from __future__ import annotations

from humec._ir.machine import Occupancy
from humec._ir.memories import Lowered
from humec._ir.network import Network

from ..simulation.layout import Layout


class PythonLayout(Layout):
    """A wire's variable holds its value or None; a box's, its results or None.

    A memory is a list.
    """

    def __init__(
        self, original: Network, lowered: Lowered, occupancy: Occupancy, observing: bool
    ) -> None:
        super().__init__(original, lowered, occupancy, observing)
        self.tables: dict[str, str] = {}
        """The name of each truth table and constant memory, by its text."""

    def constant(self, text: str, owner: str = "CONSTANT") -> str:
        """The name of a value that is made once."""
        if text not in self.tables:
            self.tables[text] = self.name(owner, "TABLE")
        return self.tables[text]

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
