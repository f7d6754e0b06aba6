"""build-machine: the program as registers, and the signals that say what each cycle did."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from humec._ir import register_names
from humec._ir.graph import Graph
from humec._ir.machine import Machine, Occupancy, Register, Sharing, dump_machine
from humec._ir.network import Mirror, Network, Wire
from humec._ir.properties import Signal, SignalKind
from humec._ir.terms import FALSE, TRUE, Term
from humec._pipeline.compilation import Context, Pass
from humec._pipeline.keys import EVERY_RULE, NETWORK, OCCUPANCY, PROGRAM_MACHINE, SHARING

from .cycle.cycle import Leaves, ValueCycle
from .cycle.turn import Turns


class BuildMachine(Pass[Machine]):
    name = "build-machine"
    description = "turn one cycle of the program into one step of a transition system"
    needs = (NETWORK, OCCUPANCY, SHARING, EVERY_RULE)
    gives = PROGRAM_MACHINE

    def run(self, context: Context) -> Machine:
        facts = context[OCCUPANCY], context[SHARING]
        return _Builder(context[NETWORK], *facts, context[EVERY_RULE]).build()

    def dump(self, result: Machine, context: Context) -> str:
        return dump_machine(result)


class _Builder:
    """An empty place holds zero, so that equal situations are equal states."""

    def __init__(
        self, network: Network, occupancy: Occupancy, sharing: Sharing, every_rule: bool
    ) -> None:
        self._sharing = sharing
        self._network = network
        self._occupancy = occupancy
        self._graph = Graph()
        self._cycle = ValueCycle(self._graph, network, Turns(), occupancy.never_block, every_rule)
        self._registers: list[Register] = []

    def build(self) -> Machine:
        network, cycle, graph = self._network, self._cycle, self._graph
        state, exclusive = self._sharing
        shared = state | exclusive
        wires = [i for i in range(len(network.wires)) if i not in self._occupancy.empty_wires]
        cycle.start_flags(self._occupancy, state)
        full, pending = list(cycle.full), list(cycle.pending)
        outputs = [wire for box in network.boxes for wire in box.outputs]
        outputs = [wire for wire in outputs if pending[wire] is not FALSE]
        for wire in wires:
            cycle.contents[wire] = self._leaves(register_names.contents, wire)
        for wire in outputs:
            cycle.held[wire] = (
                cycle.contents[wire] if wire in shared else self._leaves(register_names.held, wire)
            )
        for wire in sorted(exclusive):
            # Induction may start where both flags are set, and must not see two values there.
            cycle.full[wire] = graph.without(full[wire], pending[wire])
        for mirror in network.mirrors:
            self._expose(mirror)
        contents, held = list(cycle.contents), list(cycle.held)
        cycle.run()
        for wire in wires:
            initial = network.wires[wire].initial
            if wire in state:
                fired = cycle.fired[network.wires[wire].source.owner]
                following = cycle.select(fired, cycle.held[wire], contents[wire])
                self._add_leaves(contents[wire], initial, TRUE, following)
                continue
            occupied = TRUE if wire in self._occupancy.full_wires else cycle.full[wire]
            self._add(full[wire], initial is not None, occupied)
            following = cycle.contents[wire]
            if wire in exclusive:
                following = cycle.select(cycle.pending[wire], cycle.held[wire], following)
                occupied = graph.or_(occupied, cycle.pending[wire])
            self._add_leaves(contents[wire], initial, occupied, following)
        for wire in outputs:
            self._add(pending[wire], 0, cycle.pending[wire])
            if wire not in shared:
                self._add_leaves(held[wire], None, cycle.pending[wire], cycle.held[wire])
        registers = {register.variable: register for register in self._registers}
        return Machine(tuple(registers.values()), (), _Signals(cycle))

    def _expose(self, mirror: Mirror) -> None:
        """Give a mirror's leaves as signals, so that the monitors need no copy of them."""
        cycle, graph, (kind, ghost, wire) = self._cycle, self._graph, mirror
        widths = enumerate(cycle.network.wires[wire].type.widths)
        pending, held = cycle.pending[wire], cycle.held[wire]
        if kind == "state":
            held = cycle.select(pending, held, cycle.contents[wire])
        leaves = [(held and held[leaf]) or graph.const(0, width) for leaf, width in widths]
        if kind != "state":
            leaves = [pending, *(graph.masked(pending, leaf) for leaf in leaves)]
        cycle.signals.update((Signal("ghost", ghost, n), leaf) for n, leaf in enumerate(leaves))

    def _leaves(self, names: Callable[[Wire], list[str]], position: int) -> Leaves:
        wire = self._network.wires[position]
        leaves = zip(names(wire), wire.type.widths, strict=True)
        return [self._graph.var(name, width) if width else None for name, width in leaves]

    def _add(self, variable: Term, initial: int, following: Term) -> None:
        if variable.op == "var":
            self._registers.append(Register(variable, int(initial), following))

    def _add_leaves(
        self, before: Leaves, initial: Sequence[int] | None, occupied: Term, after: Leaves
    ) -> None:
        for leaf, (variable, value) in enumerate(zip(before, after, strict=False)):
            if variable and value:
                self._add(
                    variable, initial[leaf] if initial else 0, self._graph.masked(occupied, value)
                )


class _Signals(Mapping[Signal, Term]):
    """A view of the finished cycle: a large program has far more signals than anyone reads."""

    def __init__(self, cycle: ValueCycle) -> None:
        self._cycle = cycle
        self._flags: dict[SignalKind, Sequence[Term]] = {
            "put": cycle.put,
            "take": cycle.taken,
            "full": cycle.full,
            "fired": cycle.fired,
            "blocked": cycle.holding,
            "ready": cycle.ready,
            "active": [cycle.graph.any(cycle.activity)],
            "fault": [cycle.graph.any(cycle.failures)],
        }

    def __getitem__(self, signal: Signal) -> Term:
        cycle, (kind, owner, leaf) = self._cycle, signal
        if kind in self._flags:
            return self._flags[kind][owner]
        if kind not in ("put_value", "take_value", "peek"):
            return cycle.signals[signal]
        leaves = cycle.held[owner] if kind == "put_value" else cycle.contents[owner]
        if kind == "take_value":
            leaves = cycle.read.get(owner, leaves)
        width = cycle.network.wires[owner].type.widths[leaf]
        return (leaves and leaves[leaf]) or cycle.graph.const(0, width)

    def __iter__(self) -> Iterator[Signal]:
        for kind, terms in self._flags.items():
            yield from (Signal(kind, owner) for owner in range(len(terms)))
        for position, wire in enumerate(self._cycle.network.wires):
            for kind in ("put_value", "take_value", "peek"):
                widths = enumerate(wire.type.widths)
                yield from (Signal(kind, position, leaf) for leaf, width in widths if width)
        yield from self._cycle.signals

    def __len__(self) -> int:
        return sum(1 for _ in self)
