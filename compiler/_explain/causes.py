"""Where to look in a trace: what its check reads, and which boxes are at fault."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .._ir.network import Network
from .._ir.properties import Check
from .._simulate.simulator import Frame
from .._traces.reading import Subject, subjects_read
from .._traces.trace import Cycle, Trace
from .deadlock import Deadlock, Starved
from .evaluation import deciding


def read_by(network: Network, check: Check | None) -> dict[Subject, set[int]]:
    return subjects_read(network, check.conditions()) if check else {}


def deadlock_in(
    network: Network, trace: Trace, check: Check | None, radix: int | None = None
) -> Deadlock | None:
    """Why boxes have stopped, if that is what the trace shows."""
    if check and check.watched_box is not None:
        return Starved(network, trace, check.watched_box, radix)
    if trace.is_stuck and (trace.kind == "deadlock" or trace.loop is not None):
        last = trace.cycles[-1]
        return Deadlock(network, {**last.state, **last.waiting}, last.blocked, radix)
    return None


def culprits(trace: Trace, stopped: Deadlock | None) -> list[int]:
    if error := trace.error:
        return [] if error.box is None else [error.box]
    return stopped.culprits() if stopped else []


class Suspects(NamedTuple):
    """The leaves that a check has `read`, and those `deciding` it in the last cycle.

    The `nearest` boxes are those `at_fault`, and those that the deciding values come from. The
    `further` ones sent them messages, at any remove, or have other values that the check reads.
    """

    read: dict[Subject, set[int]]
    deciding: dict[Subject, set[int]]
    at_fault: Sequence[int]
    nearest: list[int]
    further: list[int]


def suspects_in(
    network: Network,
    check: Check | None,
    at_fault: Sequence[int],
    cycles: Iterable[Cycle],
    last: Frame | None,
) -> Suspects:
    read = read_by(network, check)
    decisive = deciding(network, check, last) if check and last else {}
    nearest = dict.fromkeys([*at_fault, *_boxes_of(network, decisive)])
    nearest = nearest or dict.fromkeys(_boxes_of(network, read))
    written = {name for cycle in cycles for name in cycle.ports}
    found: dict[int, None] = {}
    for seeds in (nearest, _boxes_of(network, read)):
        queue = [box for box in dict.fromkeys(seeds) if box not in found]
        found |= dict.fromkeys(queue)
        for box in queue:  # Breadth first: it grows as it is read.
            for wire in network.boxes[box].inputs:
                sender, port, name = network.wires[wire].source
                if port is not None and name in written and sender not in found:
                    found[sender] = None
                    queue.append(sender)
    return Suspects(read, decisive, at_fault, list(nearest), list(found)[len(nearest) :])


def _boxes_of(network: Network, subjects: Iterable[Subject]) -> Iterator[int]:
    for kind, owner in subjects:
        if kind in ("fired", "blocked"):
            yield owner
        elif kind not in ("ghost", "free"):
            wire = network.wires[owner]
            ends = [wire.target, wire.source] if kind in ("take", "peek") else [wire.source]
            yield from (end.owner for end in ends if end.port is not None)
