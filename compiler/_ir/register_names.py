"""How a Machine's registers are named, which alone says what each stands for.

A wire's registers start with the name of its source. Only a monitor's have a colon.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection

from .machine import Machine
from .network import Wire

_SUFFIXES = re.compile(r"(\[\d+\]| value| full| pending| held|:\d*)+$")
ENDED_BY_ERROR, STOPPED = "ended by an error", "stopped"
"""The monitors that say that a run has met a run-time error, or has been idle."""


def full(wire: Wire) -> str:
    return f"{wire.source.name} full"


def pending(wire: Wire) -> str:
    """The flag that says that the wire's box holds a result for it."""
    return f"{wire.source.name} pending"


def contents(wire: Wire) -> list[str]:
    """One for each leaf of the value on the wire."""
    return _leaves(wire.source.name, wire)


def held(wire: Wire) -> list[str]:
    """One for each leaf of the result that is held for the wire."""
    return _leaves(f"{wire.source.name} held", wire)


def _leaves(prefix: str, wire: Wire) -> list[str]:
    count = len(wire.type.widths)
    return [f"{prefix} value"] if count == 1 else [f"{prefix}[{leaf}]" for leaf in range(count)]


def monitor(name: str, taken: Collection[str] = ()) -> str:
    """A new register for the ghost or other monitor of this name."""
    return f"{name}:{len(taken)}" if f"{name}:" in taken else f"{name}:"


def is_monitor(register: str) -> bool:
    return ":" in register


def marks_end_of_run(register: str) -> bool:
    return register.startswith((monitor(ENDED_BY_ERROR), monitor(STOPPED)))


def by_monitor(machine: Machine) -> defaultdict[str, list[str]]:
    """Each monitor's registers. Until the Machine is sliced, a ghost's are its leaves in order."""
    found = defaultdict(list)
    for variable, *_ in machine.registers:
        found[variable.value.rpartition(":")[0]].append(variable.value)
    return found


def owner(register: str) -> str:
    """The name of its monitor, or of its wire's source."""
    return _SUFFIXES.sub("", register)


def title(register: str) -> str:
    """What to call it in a table."""
    return register.rstrip(":")
