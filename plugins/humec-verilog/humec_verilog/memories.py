"""Vectors that a box indexes: RAMs, ROMs and plain multiplexers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from humec.ir import FALSE, TRUE, Behaviour, Graph, Input, Memories, Recogniser, Term, ordered
from humec_verilog.netlist import Line, Netlist, packed
from humec_verilog.syntax import number, sized
from humec_verilog.wires import Loop

_MOST_WRITE_PORTS = 4
_MOST_FIXED_READS = 3


class Column(NamedTuple):
    """One leaf of each item of a vector on an input."""

    port: int
    leaves: range


class Vectors:
    """What the rules do with some columns, which go by the variable of their first item.

    A column of the state is a RAM if the rules touch only a few of its items in a cycle. Then
    `writes` has, for each rule, the condition, the index and the value of each write.
    """

    def __init__(
        self,
        behaviour: Behaviour,
        loops: Sequence[Loop],
        columns: Sequence[Column],
        memories: Memories,
    ) -> None:
        self.behaviour = behaviour
        self.columns: dict[Term, Column] = {}
        self.writes: dict[Column, list[list[Sequence[Term]]]] = {}
        roots = [
            term
            for rule in behaviour.rules
            for written, leaves in rule.results
            for term in (rule.guard, rule.guard_fault.fails, rule.fault.fails, written, *leaves)
        ]
        terms, graph = ordered(roots), Graph()
        known = {term.value: term for term in terms if term.op == "var"}
        items = {}
        for column in columns:
            width = behaviour.inputs[column.port].type.widths[column.leaves[0]]
            names = [Input(column.port, leaf) for leaf in column.leaves]
            items[column] = [known.get(name) or graph.var(name, width) for name in names]
            self.columns[items[column][0]] = column
        self._recogniser = Recogniser(list(items.values()), terms, memories.tables)
        self.scalar = self._recogniser.scalar
        outputs = {loop.input: loop.output for loop in loops}
        for column in columns:
            if column.port in outputs:
                self._find_writes(column, outputs[column.port], items[column][0])
        self._keep_rams(outputs)
        labelled = [term for term in reversed(terms) if term in behaviour.labels]
        self.labels = {self.scalar(term): behaviour.labels[term] for term in labelled}

    def name(self, column: Column) -> str:
        name, type_, _ = self.behaviour.inputs[column.port]
        first, second = (
            re.split(r"(\[-?\d+\])", type_.leaf_names[each]) for each in column.leaves[:2]
        )
        return name + "".join(
            ours for ours, next_ in zip(first, second, strict=True) if ours == next_
        )

    def _find_writes(self, column: Column, output: int, itself: Term) -> None:
        found: list[list[Sequence[Term]]] = []
        for rule in self.behaviour.rules:
            written, leaves = rule.results[output]
            if written is FALSE:
                found.append([])
                continue
            loads, writes = self._recogniser.contents([leaves[each] for each in column.leaves])
            if any(each.memory is not itself for each in loads) or len(writes) > _MOST_WRITE_PORTS:
                return
            found.append(list(writes))
        self.writes[column] = found

    def _keep_rams(self, outputs: Mapping[int, int]) -> None:
        """A column that no variable indexes, or that is read whole, is better as registers."""
        stored = {(outputs[each.port], leaf) for each in self.writes for leaf in each.leaves}
        roots = []
        indexed = {
            column
            for column, writes in self.writes.items()
            for each in writes
            for _, index, _ in each
            if index.op != "const"
        }
        for rule in self.behaviour.rules:
            roots += [rule.guard, rule.guard_fault.fails, rule.fault.fails]
            for port, (written, leaves) in enumerate(rule.results):
                roots += [written, *(t for n, t in enumerate(leaves) if (port, n) not in stored)]
        operands = [
            t for writes in self.writes.values() for each in writes for w in each for t in w
        ]
        terms = ordered([*operands, *map(self.scalar, roots)])
        reads = [t.args for t in terms if t.op == "read" and t.args[0].op == "var"]
        indexed |= {self.columns[memory] for memory, index in reads if index.op != "const"}
        fixed = Counter(self.columns[memory] for memory, index in reads if index.op == "const")
        self.writes = {
            column: writes
            for column, writes in self.writes.items()
            if column in indexed and fixed[column] <= _MOST_FIXED_READS
        }


def rom(netlist: Netlist, words: str, width: int, values: Sequence[int]) -> Term:
    """A function of the index. Yosys makes a ROM of such a `case`."""
    signal, index = (
        netlist.signal(words, width),
        netlist.signal(f"{words}_index", (len(values) - 1).bit_length()),
    )
    name, ((usual, _),) = signal.value, Counter(values).most_common(1)
    arms = [
        f"    {number(position, index.width)}: {name} = {number(value, width)};"
        for position, value in enumerate(values)
        if value != usual
    ]
    lines = [
        f"function {sized(name, width)}(input {sized(index.value, index.width)});",
        f"  case ({index.value})",
        *arms,
        f"    default: {name} = {number(usual, width)};",
        "  endcase",
        "endfunction",
    ]
    netlist.items.append(Line("\n".join(lines), (), signal))
    return signal


def lookup(netlist: Netlist, words: str, items: Sequence[Term]) -> Term:
    """An array of wires."""
    signal = netlist.signal(words, items[0].width)
    lines = [f"wire {sized(signal.value, signal.width)} [0:{len(items) - 1}];"]
    lines += [f"assign {signal.value}[{position}] = {{}};" for position in range(len(items))]
    netlist.items.append(Line("\n".join(lines), tuple(items), signal))
    return signal


class Ram:
    """A RAM cannot be reset. So if it `clears`, a flag for each word says whether that has been
    `written` since reset, and the others read as they started. It may be given another's flags.
    """

    def __init__(
        self,
        netlist: Netlist,
        words: str,
        width: int,
        initial: Sequence[int],
        clears: bool,
        written: Term | None,
        note: str,
    ) -> None:
        self._netlist, self._words, self._width, self._initial = netlist, words, width, initial
        self._items: dict[int, Term] = {}
        self._ports: list[tuple[Term, Term, Term]] = []
        self._sets_flags, self._rom = written is None, None
        self.written: Term | None = None
        depth, is_uniform = len(initial), len(set(initial)) == 1
        if clears and width == 1:  # The flags would be as many as the bits.
            self._cells = netlist.register(words, depth, packed([1] * depth, initial[::-1]), note)
            return
        self._cells = cells = netlist.array(words, width, depth, note)
        if clears:
            note = "since reset; the other words have their initial values"
            self.written = written or netlist.register(f"{words}_written", depth, 0, note)
            self._rom = None if is_uniform else rom(netlist, f"{words}_initial", width, initial)
        elif is_uniform:
            n = netlist.names.new(f"{words}_word")
            loop = f"initial for ({n} = 0; {n} < {depth}; {n} = {n} + 1)"
            text = f"integer {n};\n{loop}\n  {cells.value}[{n}] = {number(initial[0], width)};"
            netlist.items.append(Line(text, (), cells))
        else:
            lines = [
                f"  {cells.value}[{n}] = {number(each, width)};" for n, each in enumerate(initial)
            ]
            netlist.items.append(Line("\n".join(["initial begin", *lines, "end"]), (), cells))

    def read(self, words: str, index: Term, note: str = "") -> Term:
        netlist, width = self._netlist, self._width
        if self.written is None:
            return netlist.computed(words, width, "{}[{}]", self._cells, index, note=note)
        form, terms = "{0}[{2}] ? {1}[{2}] : ", (self.written, self._cells, index)
        if self._rom and index.op != "const":
            return netlist.computed(words, width, form + "{3}({2})", *terms, self._rom, note=note)
        start = number(self._initial[index.value if self._rom else 0], width)
        return netlist.computed(words, width, form + start, *terms, note=note)

    def item(self, position: int) -> Term:
        if position not in self._items:
            index = self._netlist.graph.const(position, (len(self._initial) - 1).bit_length())
            self._items[position] = self.read(f"{self._words}_{position}", index)
        return self._items[position]

    def item_after(self, position: int) -> Term:
        """As the cycle ends."""
        graph, value = self._netlist.graph, self.item(position)
        for when, index, written in self._ports:
            value = graph.ite(graph.and_(when, graph.equals(index, position)), written, value)
        return value

    def write(self, when: Term, index: Term, value: Term) -> None:
        """Add a port. Of two writes to one word, the later wins."""
        netlist, words = self._netlist, f"{self._words}_write"
        when, index = netlist.wire(words, when), netlist.wire(f"{words}_index", index)
        value = netlist.wire(f"{words}_value", value)
        self._ports.append((when, index, value))
        netlist.update(self._cells, when, value, index)
        if self.written and self._sets_flags:
            netlist.update(self.written, when, TRUE, index)
