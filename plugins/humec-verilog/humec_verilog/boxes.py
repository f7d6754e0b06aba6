"""The module for a box: its rules, its state, and the wires that it writes."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from humec.ir import FALSE, TRUE, Behaviour, Memories, Network, Rule, Term
from humec_verilog.memories import Column, Vectors
from humec_verilog.netlist import PROBE, Key, Netlist
from humec_verilog.rules import Inputs, RuleLogic
from humec_verilog.state import State
from humec_verilog.syntax import place, quoted
from humec_verilog.wires import Buffer, Loop, Storage

BOX_SIGNALS = ("fired", "blocked", "turn", "fits", "chosen")


class Shape(NamedTuple):
    """All that a box's module depends on. In its keys, a wire is the position of its port, with
    the outputs after the inputs. `readies` says which inputs' writers want a `ready`.
    """

    behaviour: Behaviour
    loops: tuple[Loop, ...]
    readies: tuple[bool, ...]
    storage: tuple[Storage, ...]
    columns: tuple[Column, ...]
    can_block: bool
    probes: tuple[Key, ...]


def box_module(
    network: Network, shape: Shape, memories: Memories, clears_memories: bool
) -> Netlist:
    vectors = Vectors(shape.behaviour, shape.loops, shape.columns, memories)
    return _Box(network, shape, vectors, clears_memories).netlist


class _Box:
    def __init__(self, network: Network, shape: Shape, vectors: Vectors, clears: bool) -> None:
        self._network, self._shape, self._behaviour = network, shape, shape.behaviour
        self.netlist = netlist = Netlist()
        self._graph = graph = netlist.graph
        self._rules, self._offset = shape.behaviour.rules, len(shape.behaviour.inputs)
        self._pins: dict[Key, Term] = {}
        self._facts: dict[Key, Term] = {}
        """The value of each key that the box can give."""
        looped = {loop.output for loop in shape.loops}
        self._outputs = [port for port in range(len(shape.storage)) if port not in looped]
        self._ports()
        netlist.heading("State.")
        self._state = {
            each.input: State(netlist, network, vectors, each, clears) for each in shape.loops
        }
        netlist.heading("A box that could not write its results holds them, and does not fire.")
        self._pending = self._pending_flags()
        self._idle = netlist.wire("idle", graph.not_(graph.any(self._pending.values())))
        netlist.heading("The parts of the inputs.")
        inputs = Inputs(netlist, network, vectors, self._pins, self._state)
        self._logic: list[RuleLogic] = []
        self._fires: list[Term] = []
        self._choose(inputs)
        self._fired = netlist.wire("fires", graph.any(self._fires))
        self._consume()
        self._advance()
        self._blocked = self._write()
        netlist.heading("Status.")
        netlist.summarise("fault", [each for logic in self._logic for each in logic.faults])
        netlist.summarise(
            "active", [self._fired, graph.without(graph.not_(self._idle), self._blocked)]
        )
        self._probe()

    def _ports(self) -> None:
        netlist, pins, behaviour = self.netlist, self._pins, self._behaviour
        looped = {loop.input for loop in self._shape.loops}
        inputs = [port for port in range(self._offset) if port not in looped]
        for position in (*inputs, *(self._offset + port for port in self._outputs)):
            is_input = position < self._offset
            name, type_, _ = (behaviour.inputs + behaviour.outputs)[position]
            along, against = (
                (netlist.input, netlist.output) if is_input else (netlist.output, netlist.input)
            )
            pins[Key("valid", position)] = along(Key("valid", position), name, 1)
            if (
                self._shape.readies[position]
                if is_input
                else self._shape.storage[position - self._offset].full is not FALSE
            ):
                pins[Key("ready", position)] = against(Key("ready", position), name, 1)
            pins[Key("data", position)] = along(
                Key("data", position), name, sum(type_.widths), f"a value of {type_!s:.60}"
            )

    def _written(self, port: int) -> tuple[Term, ...]:
        return tuple(rule.results[port].written for rule in self._rules)

    def _pending_flags(self) -> dict[int, Term]:
        """Outputs that are written under one condition are also held under one."""
        flags: dict[tuple[Term, ...], Term] = {}
        pending = dict.fromkeys(self._outputs, FALSE)
        for port in self._outputs if self._shape.can_block else ():
            if set(written := self._written(port)) != {FALSE}:
                if written not in flags:
                    flags[written] = self.netlist.register(
                        f"{self._behaviour.outputs[port].name}_pending", 1, 0
                    )
                pending[port] = flags[written]
        return pending

    def _choose(self, inputs: Inputs) -> None:
        netlist, graph, behaviour = self.netlist, self._graph, self._behaviour
        is_fair, tried, fits = behaviour.fair and behaviour.has_rivals, self._idle, []
        for number, rule in enumerate(self._rules):
            netlist.heading(f"Rule {number + 1}, {quoted(self._network, rule.span)}")
            if number and behaviour.has_rivals and not is_fair:
                tried = netlist.wire(
                    f"rule{number + 1}_tried", graph.without(tried, self._fires[-1])
                )
            self._logic.append(logic := RuleLogic(inputs, number))
            fits.append(
                netlist.alias(f"{logic.name}_{'fits' if is_fair else 'fires'}", logic.fits(tried))
            )
            self._facts[Key("fits", 0, number)] = fits[-1]
            logic.compute(self._outputs)
            if not is_fair:
                self._fires.append(fits[-1])
        if is_fair:
            self._arbitrate(fits)
        for number, (logic, fires) in enumerate(zip(self._logic, self._fires, strict=True)):
            self._facts[Key("chosen", 0, number)] = fires
            logic.fails_if(fires)
        netlist.heading("What the box takes.")

    def _arbitrate(self, fits: Sequence[Term]) -> None:
        """Bit j of a rule's register says that the rule j + 1 places after it is the staler."""
        netlist, graph, tried = self.netlist, self._graph, TRUE
        netlist.heading("Of the rules that fit, the least recently taken fires.")
        rivals, registers = netlist.wire("later_fits", netlist.pack(fits[:0:-1])), {}
        for number, (rule, wins) in enumerate(zip(self._rules, fits, strict=True)):
            name, later = f"rule{number + 1}", self._rules[number + 1 :]
            if number:
                tried = netlist.wire(f"{name}_tried", graph.without(tried, self._fires[-1]))
            if not all(_are_disjoint(rule, other) for other in later):
                note = "which later rules have waited longer"
                staler = registers[number] = netlist.register(f"{name}_staler", len(later), 0, note)
                ahead = graph.and_(graph.slice(rivals, number, len(later)), staler)
                wins = graph.and_(wins, graph.equals(ahead, 0))
            self._fires.append(netlist.alias(f"{name}_fires", graph.and_(tried, wins)))
        taken = netlist.wire("later_fires", netlist.pack(self._fires[:0:-1]))
        for number, staler in registers.items():
            kept = graph.without(staler, graph.slice(taken, number, staler.width))
            netlist.update(
                staler, TRUE, graph.ite(self._fires[number], graph.const(-1, staler.width), kept)
            )

    def _when(self, conditions: Sequence[Term]) -> Term:
        """The rule that fires has a true one."""
        if set(conditions) == {TRUE}:
            return self._fired
        return self._graph.any(map(self._graph.and_, self._fires, conditions))

    def _consume(self) -> None:
        for port in range(self._offset):
            ready = self._when(
                [FALSE if rule.patterns[port].mode == "ignore" else TRUE for rule in self._rules]
            )
            if pin := self._pins.get(Key("ready", port)):
                self.netlist.assign(pin, ready)
            self._facts[Key("take", port)] = self._graph.and_(
                ready, self._pins.get(Key("valid", port), TRUE)
            )
            if port not in self._state:
                self._facts[Key("take_value", port)] = self._pins[Key("data", port)]

    def _advance(self) -> None:
        self.netlist.heading("The next state.")
        for logic, fires in zip(self._logic, self._fires, strict=True):
            for register, value in logic.changes.items():
                self.netlist.update(register, fires, value)
        for state in self._state.values():
            for column, ram in state.rams.items():
                # Only one rule fires, so the rules share the memory's ports.
                for writes in zip_longest(*(logic.writes[column] for logic in self._logic)):
                    when = self._when([each[0] if each else FALSE for each in writes])
                    index, value = (
                        self._chosen([each[n] if each else None for each in writes]) for n in (1, 2)
                    )
                    ram.write(when, index, value)

    def _chosen(self, values: Sequence[Term | None], width: int = 1) -> Term:
        """That of the rule that fires, if it has one."""
        givers = defaultdict(list)
        for value, fires in zip(values, self._fires, strict=True):
            if value:
                givers[value].append(fires)
        result, *others = reversed(list(givers) or [self._graph.const(0, width)])
        for value in others:
            result = self._graph.ite(self._graph.any(givers[value]), value, result)
        return result

    def _write(self) -> Term:
        """Gives the condition that the box is blocked as the cycle ends."""
        netlist, graph, shape = self.netlist, self._graph, self._shape
        buffers, offers, values, readies = {}, {}, {}, {}
        for port in self._outputs:
            name, _, span = self._behaviour.outputs[port]
            storage, pending = shape.storage[port], self._pending[port]
            netlist.heading(f"Output {name}, {place(self._network, span)}.")
            buffers[port] = buffer = Buffer(netlist, name, storage)
            readies[port] = self._pins.get(Key("ready", self._offset + port), TRUE)
            writes = netlist.wire(
                f"{name}_given", self._when([each.written[port] for each in self._logic])
            )
            fresh = netlist.wire(
                f"{name}_result",
                self._chosen([each.results.get(port) for each in self._logic], storage.width),
            )
            held = (
                buffer.kept
                if storage.is_shared
                else netlist.register(f"{name}_held", storage.width, None)
            )
            netlist.update(held, writes, fresh)
            offers[port] = netlist.wire(f"{name}_offered", graph.or_(pending, writes))
            values[port] = netlist.wire(f"{name}_value", graph.ite(pending, held, fresh))
        netlist.heading(
            "The box writes all its results, or none."
            if shape.can_block
            else "What the box writes. It is never blocked."
        )
        crowded = [
            graph.and_(offers[port], buffers[port].occupied(readies[port]))
            for port in self._outputs
        ]
        blocked = netlist.wire("blocked", graph.any(crowded) if shape.can_block else FALSE)
        for flag, port in {
            flag: port for port, flag in self._pending.items() if flag is not FALSE
        }.items():
            netlist.update(flag, TRUE, graph.and_(offers[port], blocked))
        for port in self._outputs:
            put = netlist.wire(
                f"{self._behaviour.outputs[port].name}_put", graph.without(offers[port], blocked)
            )
            for kind, value in buffers[port].write(put, values[port], readies[port]).items():
                key = Key(kind, self._offset + port)
                self._facts[key] = value
                if key in self._pins:
                    netlist.assign(self._pins[key], value)
        return blocked

    def _follow(self, loop: Loop) -> None:
        """The state's wire is empty while the box holds its next value. Only probes ask."""
        netlist, graph, written = self.netlist, self._graph, self._written(loop.output)
        has_flag, pending = FALSE in written and self._shape.can_block, graph.not_(self._idle)
        if has_flag:
            pending = netlist.register(f"{self._behaviour.outputs[loop.output].name}_pending", 1, 0)
        offered = graph.or_(pending, self._when(written))
        held, position = graph.and_(offered, self._blocked), self._offset + loop.output
        if has_flag:
            netlist.update(pending, TRUE, held)
        self._facts[Key("put", position)] = graph.without(offered, self._blocked)
        self._facts[Key("full", position)] = graph.not_(held)

    def _probe(self) -> None:
        netlist, facts, behaviour = self.netlist, self._facts, self._behaviour
        facts |= {Key("fired"): self._fired, Key("blocked"): self._blocked, Key("turn"): self._idle}
        netlist.heading("For the assertions.")
        for loop in self._shape.loops:
            self._follow(loop)
        netlist.guard = PROBE
        next_state = {self._offset + each.loop.output: each for each in self._state.values()}
        changes = [
            (fires, each.changes) for fires, each in zip(self._fires, self._logic, strict=True)
        ]
        for key in self._shape.probes:
            if key in facts:
                value = facts[key]
            elif key.kind == "take_value":
                value = self._state[key.owner].before()
            else:
                value = next_state[key.owner].after(changes)
            stem = (
                ""
                if key.kind in BOX_SIGNALS
                else (behaviour.inputs + behaviour.outputs)[key.owner].name
            )
            netlist.assign(netlist.output(key, stem, value.width, is_probe=True), value)


def _are_disjoint(one: Rule, other: Rule) -> bool:
    return any(
        None not in pair and pair[0] != pair[1]
        for ours, theirs in zip(one.patterns, other.patterns, strict=True)
        for pair in zip(ours.constants, theirs.constants, strict=True)
    )
