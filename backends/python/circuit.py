"""A program with no state as gates, which the run-time evaluates for many cycles at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from humec._ir.machine import Machine, Occupancy
from humec._ir.network import Network
from humec._ir.properties import Signal
from humec._ir.shapes import shape_of
from humec._ir.terms import Term, ordered, variables
from humec._logic.blast import Bits, Gates, blast
from humec._runtime.batches import BATCH_WIDTH, Circuit
from humec._runtime.values import leaf_shapes

from ..simulation.rules import has_choice

_MAX_WIRES = 4_000
_MAX_STEPS = 30_000
"""Past these, making the gates would slow a short run by more than a few tenths of a second."""


class _TooLarge(Exception):
    pass


class _GateList(Gates):
    def __init__(self, input_bits: int) -> None:
        self.first = 2 + 2 * input_bits
        self.made: dict[tuple[int, int], int] = {}
        self._steps = 0

    def and_(self, a: int, b: int) -> int:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise _TooLarge
        a, b = min(a, b), max(a, b)
        if a == 0 or a == b ^ 1:
            return 0
        if a in (1, b):
            return b
        return self.made.setdefault((a, b), self.first + 2 * len(self.made))


def circuit_of(
    network: Network, occupancy: Occupancy, machine: Callable[[], Machine]
) -> Circuit | None:
    """None unless the program is a function from one stream of words to another."""
    inputs = [each.wire for each in network.streams if each.is_input]
    outputs = [each.wire for each in network.streams if not each.is_input]
    if not (len(inputs) == len(outputs) == 1 and _is_stateless(network, occupancy)):
        return None
    shapes = (shape_of(network.wires[wire].type) for wire in (*inputs, *outputs))
    leaves = (leaf for shape in shapes for leaf in leaf_shapes(shape))
    if any(leaf.kind != "word" or leaf.width > BATCH_WIDTH for leaf in leaves):
        return None
    try:
        return _blasted(network, machine(), inputs[0], outputs[0])
    except _TooLarge:
        return None


def _is_stateless(network: Network, occupancy: Occupancy) -> bool:
    return (
        len(occupancy.empty_wires) == len(network.wires) <= _MAX_WIRES
        and len(occupancy.never_block) == len(network.boxes)
        and not (network.ghosts or network.pasts or network.frees)
        and not any(wire.traced for wire in network.wires)
        and not any(has_choice(box.behaviour) for box in network.boxes)
    )


def _blasted(network: Network, machine: Machine, source: int, target: int) -> Circuit:
    widths = network.wires[source].type.widths
    gates = _GateList(sum(widths))
    numbers = iter(range(2, gates.first, 2))
    leaves = [[next(numbers) for _ in range(width)] for width in widths]

    def chosen(term: Term) -> Bits:
        kind, _, leaf, _ = term.value
        return leaves[leaf] if kind == "value" else [int(kind == "arrive")]

    def signal(name: Signal) -> Bits:
        return done[machine.signals[name]]

    def truths(terms: Sequence[Term]) -> list[int]:
        bits = blast(gates, ordered(terms), lambda variable: signal(variable.value))
        return [bits[term][0] for term in terms]

    printed = range(len(network.wires[target].type.widths))
    values = [Signal("take_value", target, leaf) for leaf in printed]
    events = [Signal("put", source), Signal("take", target), Signal("fault")]
    checks = [check for check in network.checks if check.is_invariant]
    invariants = [each.term for check in checks for each in check.conditions()]
    faults = [each.fault.fails for each in network.conditions()]
    read = [*values, *events, *(each.value for each in variables([*invariants, *faults]))]
    done = blast(gates, ordered(machine.signals[name] for name in read), chosen)
    arrives, prints, fails = (signal(event)[0] for event in events)
    ordinary = gates.all(
        [arrives, prints, fails ^ 1, *truths(invariants), *(bit ^ 1 for bit in truths(faults))]
    )
    return Circuit(widths, list(gates.made), [list(signal(each)) for each in values], ordinary)
