"""What can be known of a cycle in which a box meets a run-time error."""

from __future__ import annotations

from .network import Network
from .properties import Check, Signal
from .terms import ordered, variables


def is_judged_despite_error(network: Network, assumption: Check) -> bool:
    """Whether no box's error can affect what it reads in the same cycle.

    Any other assumption must not excuse the error, as it may be false only because of it.
    """
    fed: set[int] = set()
    for number, box in enumerate(network.boxes if network.schedule == "sequential" else ()):
        if box.behaviour.can_fail or number in fed:
            ends = (network.wires[wire].target for wire in box.outputs)
            fed.update(end.owner for end in ends if end.port is not None and end.owner > number)

    def is_unaffected(signal: Signal) -> bool:
        if signal.kind in ("put", "put_value"):
            return network.wires[signal.owner].source.port is None
        if signal.kind in ("take", "take_value"):
            reader = network.wires[signal.owner].target
            return reader.port is not None and reader.owner not in fed
        if signal.kind == "fired":
            return signal.owner not in fed
        return signal.kind in ("ghost", "past", "free")

    terms = [term for each in assumption.conditions() for term in (each.term, each.fault.fails)]
    # What a box stores as the cycle ends is written out from its rules, which may be what fails.
    stored = {t for each in network.mirrors for t in network.ghosts[each.ghost].update if t.args}
    return stored.isdisjoint(ordered(terms)) and all(
        is_unaffected(v.value) for v in variables(terms)
    )
