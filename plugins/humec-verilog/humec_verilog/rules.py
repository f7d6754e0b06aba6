"""The logic of one rule, under the names that the source gives its parts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from humec.ir import (
    FALSE,
    TRUE,
    Binding,
    DataType,
    Input,
    Network,
    Term,
    TupleType,
    Type,
    VectorType,
    ordered,
)
from humec_verilog.memories import Column, Vectors, lookup, rom
from humec_verilog.netlist import Key, Netlist
from humec_verilog.state import State
from humec_verilog.syntax import place


class Inputs:
    """What the rules of one box read."""

    def __init__(
        self,
        netlist: Netlist,
        network: Network,
        vectors: Vectors,
        pins: Mapping[Key, Term],
        state: Mapping[int, State],
    ) -> None:
        self.netlist, self.network, self.vectors = netlist, network, vectors
        self.pins, self.state = pins, state
        self._leaves = {
            port: netlist.unpack(data.value, type_, data)
            for port, (_, type_, _) in enumerate(vectors.behaviour.inputs)
            if (data := pins.get(Key("data", port)))
        }
        self._tags: dict[Type, dict[int, DataType]] = {}
        self._arrays: dict[Column, Term] = {}
        self._roms: dict[Term, Term] = {}

    def leaf(self, port: int, leaf: int) -> Term:
        return self.state[port].leaf(leaf) if port in self.state else self._leaves[port][leaf]

    def read(self, words: str, memory: Term, index: Term, note: str) -> Term:
        netlist = self.netlist
        # Icarus 11 does arithmetic between square brackets at a greater width.
        index = netlist.wire(f"{words}_index", index)
        if memory.op == "table":
            if memory not in self._roms:
                self._roms[memory] = rom(netlist, "rom", memory.width, memory.value)
            return netlist.computed(
                words, memory.width, "{}({})", self._roms[memory], index, note=note
            )
        column = self.vectors.columns[memory]
        if column in self.vectors.writes:
            return self.state[column.port].rams[column].read(words, index, note)
        if column not in self._arrays:
            items = [self.leaf(column.port, leaf) for leaf in column.leaves]
            self._arrays[column] = lookup(netlist, f"{self.vectors.name(column)}_items", items)
        return netlist.computed(
            words, memory.width, "{}[{}]", self._arrays[column], index, note=note
        )

    def spelled(self, type_: Type, leaf: int, value: Term) -> Term:
        """A constructor's number goes by its name."""
        if value.op != "const":
            return value
        if type_ not in self._tags:
            self._tags[type_] = dict(_tags(type_, 0))
        data = self._tags[type_].get(leaf)
        if data is None or value.value >= len(data.constructors):
            return value
        words = f"{data.name}_{data.constructors[value.value].name}"
        return self.netlist.constant(words, self.netlist.graph.const(value.value, value.width))


def _tags(type_: Type, leaf: int) -> Iterator[tuple[int, DataType]]:
    if isinstance(type_, DataType):
        yield leaf, type_
        leaf += 1
    for each in type_.items if isinstance(type_, TupleType | VectorType) else type_.inner_types():
        yield from _tags(each, leaf)
        leaf += len(each.widths)


def _given(condition: Term, value: Term) -> Term:
    """A result that may be `*` is zero then, which nobody needs to see."""
    return value.args[1] if value.op == "ite" and value.args[0] is condition else value


class RuleLogic:
    """Call `fits`, then `compute`, which sets `written` and `results` for each ordinary output,
    and the next state.
    """

    def __init__(self, inputs: Inputs, number: int) -> None:
        self._inputs, self._netlist, self._graph = inputs, inputs.netlist, inputs.netlist.graph
        self._vectors, self._behaviour = inputs.vectors, inputs.vectors.behaviour
        self.name, self._number = f"rule{number + 1}", number
        self._rule = self._behaviour.rules[number]
        self.written: dict[int, Term] = {}
        self.results: dict[int, Term] = {}
        self.changes: dict[Term, Term] = {}
        """The next value of each register that the rule does not keep."""
        self.writes: dict[Column, list[list[Term]]] = {}
        """The condition, the index and the value of each write to a memory."""
        self.faults: list[Term] = []
        self._copies: dict[Term, Term] = {}
        self._aliases: dict[Input, Term] = {}
        self._wholes: dict[Term, tuple[list[Term], Term]] = {}
        """By its first leaf, the leaves of a variable and the wire that has them all."""
        for port, pattern in enumerate(self._rule.patterns):
            for binding in pattern.bindings:
                self._bind(port, binding)

    def _bind(self, port: int, binding: Binding) -> None:
        netlist, inputs, (name, type_, offset) = self._netlist, self._inputs, binding
        words, whole = f"{self.name}_{name}", self._behaviour.inputs[port]
        if port in inputs.state:
            for leaf, part in enumerate(type_.leaf_names if name != whole.name else (), offset):
                if register := inputs.state[port].registers.get(leaf):
                    self._aliases[Input(port, leaf)] = netlist.alias(words + part, register)
            return
        width, low = sum(type_.widths), sum(whole.type.widths[offset + len(type_.widths) :])
        value = netlist.alias(words, self._graph.slice(inputs.pins[Key("data", port)], low, width))
        leaves = netlist.unpack(words, type_, value)
        self._aliases |= {Input(port, leaf): each for leaf, each in enumerate(leaves, offset)}
        self._wholes[leaves[0]] = leaves, value

    def fits(self, tried: Term) -> Term:
        graph, inputs, conditions = self._graph, self._inputs, [tried]
        for port, pattern in enumerate(self._rule.patterns):
            if pattern.mode != "take":
                continue
            conditions.append(inputs.pins.get(Key("valid", port), TRUE))
            type_ = self._behaviour.inputs[port].type
            for leaf, constant in enumerate(pattern.constants):
                if constant is not None:
                    wanted = inputs.spelled(type_, leaf, graph.const(constant, type_.widths[leaf]))
                    conditions.append(graph.eq(inputs.leaf(port, leaf), wanted))
        matches = graph.all(conditions)
        guard, fails = self._copy([self._rule.guard, self._rule.guard_fault.fails])
        if fails is not FALSE:
            matches = self._netlist.wire(f"{self.name}_matches", matches)
            self.faults.append(
                self._netlist.wire(f"{self.name}_guard_fails", graph.and_(matches, fails))
            )
        return graph.and_(matches, self._netlist.wire(f"{self.name}_guard", guard))

    def compute(self, outputs: Sequence[int]) -> None:
        netlist, rule = self._netlist, self._rule
        for port in outputs:
            name = self._behaviour.outputs[port].name
            (written,) = self._copy([rule.results[port].written])
            self.written[port] = netlist.wire(f"{self.name}_gives_{name}", written)
            if written is not FALSE:
                leaves = self._result(port, range(len(rule.results[port].leaves)))
                leaves = [_given(written, each) for each in leaves]
                self.results[port] = netlist.wire(f"{self.name}_{name}", self._pack(leaves))
        for port, state in self._inputs.state.items():
            written, after = rule.results[state.loop.output]
            changed = [
                leaf
                for leaf in state.registers
                if written is TRUE
                and not (after[leaf].op == "var" and after[leaf].value == (port, leaf))
            ]
            self.changes |= zip(
                (state.registers[leaf] for leaf in changed),
                self._result(state.loop.output, changed),
                strict=True,
            )
            for column in state.rams:
                writes = self._vectors.writes[column][self._number]
                self.writes[column] = [self._copy_recognised(each) for each in writes]
        self._fails = netlist.wire(f"{self.name}_fails", self._copy([rule.fault.fails])[0])

    def fails_if(self, fires: Term) -> None:
        self.faults.append(self._graph.and_(fires, self._fails))

    def _result(self, port: int, leaves: Sequence[int]) -> list[Term]:
        type_, terms = self._behaviour.outputs[port].type, self._rule.results[port].leaves
        values = self._copy([terms[leaf] for leaf in leaves])
        return [self._inputs.spelled(type_, *each) for each in zip(leaves, values, strict=True)]

    def _pack(self, leaves: list[Term]) -> Term:
        """A variable that is passed on whole is not taken apart."""
        parts, position = [], 0
        while position < len(leaves):
            run, whole = self._wholes.get(leaves[position], ([], leaves[position]))
            is_whole = bool(run) and leaves[position : position + len(run)] == run
            parts.append(whole if is_whole else leaves[position])
            position += len(run) if is_whole else 1
        return self._netlist.pack(parts)

    def _copy(self, originals: Sequence[Term]) -> list[Term]:
        return self._copy_recognised([self._vectors.scalar(each) for each in originals])

    def _copy_recognised(self, roots: Sequence[Term]) -> list[Term]:
        copies = self._copies
        for term in ordered(roots):
            if term not in copies and term.op not in ("var", "table"):
                copies[term] = self._operation(term)
        return [self._operand(root) for root in roots]

    def _operand(self, term: Term) -> Term:
        if term.op == "var":
            return self._aliases.get(term.value) or self._inputs.leaf(*term.value)
        return self._copies[term]

    def _operation(self, term: Term) -> Term:
        graph, inputs, label = self._graph, self._inputs, self._vectors.labels.get(term)
        words, note = (label.name, f"at {place(inputs.network, label.span)}") if label else ("", "")
        if term.op == "read":
            memory, index = term.args
            column = self._vectors.columns.get(memory)
            if column and index.op == "const":
                name = Input(column.port, column.leaves[index.value])
                return self._aliases.get(name) or inputs.leaf(*name)
            words = words or f"{self._vectors.name(column) if column else 'table'}_item"
            return inputs.read(f"{self.name}_{words}", memory, self._operand(index), note)
        args = [self._operand(each) for each in term.args]
        if term.op == "eq" and term.args[0].op == "var":
            port, leaf = term.args[0].value
            args[1] = inputs.spelled(self._behaviour.inputs[port].type, leaf, args[1])
        if term.op == "ite":
            args[1] = _given(args[0], args[1])
        value = graph.rebuild(term, args)
        return self._netlist.wire(f"{self.name}_{words}", value, note) if label else value
