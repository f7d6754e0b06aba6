"""Run-time errors: the terms that find them, and how they are reported."""

from __future__ import annotations

from pathlib import PurePath

from humec._ir.network import Network
from humec._ir.properties import Condition, Fault
from humec._ir.reads import Part, signals_read
from humec._ir.terms import FALSE, Term


def fault_terms(fault: Fault) -> list[Term]:
    return [] if fault.fails is FALSE else [fault.fails, fault.site]


def fault_places(network: Network) -> list[tuple[str, str]]:
    """The message of each run-time error, and its file, line and column."""
    places = []
    for message, span in network.fault_sites:
        line, column = network.source.position(span.start)
        file = PurePath(network.source.locate(span.start)[0].name).name
        places.append((message, f"{file}:{line}:{column}"))
    return places


def needs_assumptions(network: Network, part: Part) -> bool:
    """Random values may break an assumption. What reads them means nothing from then on."""
    if not network.frees:
        return False
    condition = part if isinstance(part, Condition) else Condition(FALSE, part.fault, part.span)
    return any(each.kind == "free" for each in signals_read(network, [condition]))
