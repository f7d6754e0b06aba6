"""A box's state, stored once: in registers, or in memories."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

from humec.ir import Network, Term
from humec_verilog.memories import Column, Ram, Vectors
from humec_verilog.netlist import Netlist
from humec_verilog.syntax import place
from humec_verilog.wires import Loop


class State:
    """`registers` go by leaf."""

    def __init__(
        self, netlist: Netlist, network: Network, vectors: Vectors, loop: Loop, clears: bool
    ) -> None:
        self._netlist, self.loop = netlist, loop
        name, type_, span = vectors.behaviour.inputs[loop.input]
        note = f"at {place(network, span)}"
        self.rams: dict[Column, Ram] = {}
        self._homes: dict[int, tuple[Ram, int]] = {}
        # The fields of a record are mostly written together, and then need one set of flags.
        flags: dict[Hashable, Term | None] = {}
        for column, writes in vectors.writes.items():
            if column.port == loop.input:
                places = len(column.leaves), *(tuple(w[:2] for w in each) for each in writes)
                initial = [loop.initial[leaf] for leaf in column.leaves]
                width, words = type_.widths[column.leaves[0]], vectors.name(column)
                ram = Ram(netlist, words, width, initial, clears, flags.get(places), note)
                self.rams[column], flags[places] = ram, ram.written or flags.get(places)
                self._homes |= {leaf: (ram, index) for index, leaf in enumerate(column.leaves)}
        self.registers = {
            leaf: netlist.register(name + type_.leaf_names[leaf], width, loop.initial[leaf], note)
            for leaf, width in enumerate(type_.widths)
            if leaf not in self._homes
        }

    def leaf(self, leaf: int) -> Term:
        if leaf in self.registers:
            return self.registers[leaf]
        ram, index = self._homes[leaf]
        return ram.item(index)

    def before(self) -> Term:
        """The whole value as the cycle begins."""
        return self._netlist.pack([self.leaf(leaf) for leaf in range(len(self.loop.initial))])

    def after(self, changes: Sequence[tuple[Term, Mapping[Term, Term]]]) -> Term:
        """As it ends. `changes` has, for each rule, when it fires and what it gives registers."""
        leaves = {leaf: ram.item_after(index) for leaf, (ram, index) in self._homes.items()}
        for leaf, register in self.registers.items():
            leaves[leaf] = register
            for fires, changed in changes:
                if register in changed:
                    leaves[leaf] = self._netlist.graph.ite(fires, changed[register], leaves[leaf])
        return self._netlist.pack([leaves[leaf] for leaf in sorted(leaves)])
