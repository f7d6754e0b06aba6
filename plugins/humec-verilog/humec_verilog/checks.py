"""The module that watches the design: its ghosts, assertions and assumptions."""

from collections.abc import Sequence

from humec.ir import FALSE, TRUE, Check, Condition, Network, Signal, Term, ordered
from humec_verilog.boxes import BOX_SIGNALS
from humec_verilog.netlist import Key, Line, Netlist
from humec_verilog.syntax import comment, number, place, quoted, sized

_VALUES = ("put_value", "take_value", "peek")


class Checks:
    """`assertions` has the name of the wire that is true while each check holds, and `final` that
    of the one that says that a `final` condition does. With `handshakes`, an input is assumed to
    keep its offer until that is taken.
    """

    def __init__(self, network: Network, lowered: Network, handshakes: Sequence[int]) -> None:
        self._network, self._wires = network, lowered.wires
        self.netlist = netlist = Netlist()
        self._graph = netlist.graph
        self._pins: dict[Key, Term] = {}
        self._leaves: dict[Key, list[Term]] = {}
        self._copies: dict[Term, Term] = {}
        self._mirrors = {each.ghost: each.wire for each in network.mirrors if each.kind == "state"}
        self._waiting: list[tuple[Sequence[Term], Sequence[Term]]] = []
        """Registers, and the terms for their next values."""
        self.assertions: dict[Check, str] = {}
        self.final: str | None = None
        self._formal: list[Line] = []
        for check in network.checks:
            if check.is_invariant and check.condition:
                netlist.heading(
                    f"The {check.kind} {check.name}, {quoted(network, check.condition.span)}"
                )
                self._assert(check, self._event(check.condition, FALSE))
        for check in network.checks:
            if check.kind == "runtime":
                netlist.heading("No run-time error.")
                self._assert(
                    check, self._graph.any([self._fault(), *self._read(network.other_failures)])
                )
        if network.finals:
            netlist.heading("The design may come to rest.")
            final = self._graph.any([self._event(each, TRUE) for each in network.finals])
            self.final = self._keep("may_rest", final).value
        self._assume(handshakes)
        netlist.heading("The next values of the ghosts.")
        for registers, updates in self._waiting:  # It grows meanwhile.
            for register, value in zip(registers, self._read(updates), strict=True):
                netlist.update(register, TRUE, value)
        netlist.heading("For formal tools.")
        netlist.items += self._formal
        self.is_needed = bool(self._formal or self.final)

    def _keep(self, words: str, value: Term) -> Term:
        """A wire for the bench to read."""
        signal = self.netlist.signal(words, 1)
        self.netlist.items.append(Line(f"wire {signal.value} = {{}};", (value,)))
        self.netlist.nets.append(signal)
        return signal

    def _assert(self, check: Check, broken: Term) -> None:
        running = self._pin(Key("running"), "", 1)
        holds = self._keep(
            f"{check.name}_holds", self._graph.implies(running, self._graph.not_(broken))
        )
        self.assertions[check] = holds.value
        label = self.netlist.names.new(check.name, "_check")
        self._formal.append(
            Line(f"always @* {label}: assert ({holds.value});", guard="`ifdef FORMAL")
        )

    def _event(self, condition: Condition, wanted: Term) -> Term:
        """It comes out as `wanted`, and no run-time error comes first."""
        graph, (value, fails) = self._graph, self._read([condition.term, condition.fault.fails])
        return graph.without(graph.eq(value, wanted), graph.or_(self._fault(), fails))

    def _fault(self) -> Term:
        return self._pin(Key("any_fault"), "", 1) if self._network.boxes_can_fail else FALSE

    def _assume(self, handshakes: Sequence[int]) -> None:
        netlist, graph = self.netlist, self._graph
        for position, stream in enumerate(self._network.streams):
            if not stream.is_input or (stream.accepts is TRUE and position not in handshakes):
                continue
            netlist.heading(f"What the stream {stream.name} may offer.")
            type_ = self._wires[stream.wire].type
            valid = self._pin(Key("port_valid", position), stream.name, 1)
            data = self._pin(Key("port_data", position), stream.name, sum(type_.widths))
            leaves = netlist.unpack(stream.name, type_, data)
            copies = graph.substitute(ordered([stream.accepts]), lambda v: leaves[v.value.detail])  # noqa: B023
            legal = graph.implies(valid, copies[stream.accepts])
            if position in handshakes:
                waited = netlist.register(f"{stream.name}_waited", 1, 0)
                earlier = netlist.register(f"{stream.name}_earlier", data.width, None)
                ready = self._pin(Key("port_ready", position), stream.name, 1)
                netlist.clock(waited, graph.without(valid, ready))
                netlist.clock(earlier, data)
                legal = graph.and_(
                    legal, graph.implies(waited, graph.and_(valid, graph.eq(data, earlier)))
                )
            name = self._keep(f"{stream.name}_is_legal", legal).value
            self._formal.append(Line(f"always @* assume ({name});", guard="`ifdef FORMAL"))

    def _pin(self, key: Key, stem: str, width: int) -> Term:
        if key not in self._pins:
            self._pins[key] = self.netlist.input(key, stem, width)
        return self._pins[key]

    def _read(self, roots: Sequence[Term]) -> list[Term]:
        copies = self._copies
        for term in ordered(roots):
            if term not in copies and term.op == "var":
                copies[term] = self._signal(term.value)
            elif term not in copies:
                copies[term] = self._graph.rebuild(term, [copies[each] for each in term.args])
        return [copies[root] for root in roots]

    def _signal(self, signal: Signal) -> Term:
        network, (kind, owner, detail) = self._network, signal
        if kind == "ghost" and owner in self._mirrors:
            kind, owner = "take_value", self._mirrors[owner]
        if kind in (*_VALUES, "ghost", "past", "free"):
            key = Key(kind, owner)
            if key not in self._leaves:
                make = (
                    self._value
                    if kind in _VALUES
                    else self._free
                    if kind == "free"
                    else self._history
                )
                self._leaves[key] = make(key)
            return self._leaves[key][detail]
        if kind in BOX_SIGNALS:
            return self._pin(Key(kind, owner, detail), network.boxes[owner].name, 1)
        if kind in ("fault", "active"):
            return self._pin(Key(f"any_{kind}"), "", 1)
        if kind == "ready":
            return self._pin(Key("served", owner), network.streams[owner].name, 1)
        return self._pin(Key(kind, owner), self._end(kind, owner), 1)

    def _end(self, kind: str, wire: int) -> str:
        return (
            self._wires[wire].target if kind.startswith("take") else self._wires[wire].source
        ).name

    def _value(self, key: Key) -> list[Term]:
        type_, name = self._wires[key.owner].type, self._end(key.kind, key.owner)
        return self.netlist.unpack(name, type_, self._pin(key, name, sum(type_.widths)))

    def _free(self, key: Key) -> list[Term]:
        name, type_, is_constant, span = self._network.frees[key.owner]
        signal = self.netlist.signal(name, sum(type_.widths))
        declared = sized(signal.value, signal.width)
        lines = [
            comment(f"Free, {place(self._network, span)}. Only a formal tool tries every value."),
            "`ifdef FORMAL",
            f"(* {'anyconst' if is_constant else 'anyseq'} *) reg {declared};",
            "`else",
            f"wire {declared} = {number(0, signal.width)};",
            "`endif",
        ]
        text = "\n".join(lines).replace("{", "{{").replace("}", "}}")
        self.netlist.items.append(Line(text, (), signal))
        return self.netlist.unpack(name, type_, signal)

    def _history(self, key: Key) -> list[Term]:
        netlist, network = self.netlist, self._network
        if key.kind == "past":
            past = network.pasts[key.owner]
            registers = [netlist.register("past", 1, 0, f"past, {quoted(network, past.span)}")]
            self._waiting.append((registers, [past.term]))
            return registers
        name, type_, initial, update, _, span, _ = network.ghosts[key.owner]
        leaves = zip(type_.leaf_names, type_.widths, initial, strict=True)
        note = f"ghost, {place(network, span)}"
        registers = [
            netlist.register(name + part, width, start, note) for part, width, start in leaves
        ]
        self._waiting.append((registers, update))
        return registers
