"""What conditions read, in a designer's terms: state and held results, not their mirror ghosts."""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter
from typing import Literal, NamedTuple

from .._ir.components import reachable
from .._ir.network import Mirror, Network
from .._ir.properties import Condition
from .._ir.state import all_state_wires
from .._ir.terms import Term

Kind = Literal["put", "take", "peek", "state", "held", "ghost", "free", "fired", "blocked"]
_KINDS: dict[str, Kind] = {
    "put": "put", "put_value": "put", "take": "take", "take_value": "take", "full": "peek",
    "peek": "peek", "ghost": "ghost", "free": "free", "fired": "fired", "blocked": "blocked",
}  # fmt: skip
_WITH_LEAVES = ("put_value", "take_value", "peek", "ghost", "free")


class Subject(NamedTuple):
    """`owner` is a ghost, a free variable, a box for "fired" and "blocked", or else a wire."""

    kind: Kind
    owner: int


def user_ghosts(network: Network) -> list[int]:
    mirrors = {each.ghost for each in network.mirrors}
    return [number for number in range(len(network.ghosts)) if number not in mirrors]


def mirror_updates(network: Network) -> dict[Term, tuple[Mirror, int]]:
    """A condition that speaks of the cycle's end has a mirror's update written out in it."""
    return {
        term: (mirror, leaf)
        for mirror in network.mirrors
        for leaf, term in enumerate(network.ghosts[mirror.ghost].update)
        if term.args
    }


def subjects_read(network: Network, conditions: Iterable[Condition]) -> dict[Subject, set[int]]:
    return subjects_of(network, [t for each in conditions for t in (each.term, each.fault.fails)])


def subjects_of(
    network: Network, roots: Iterable[Term], *, indirectly: bool = True
) -> dict[Subject, set[int]]:
    """The leaves that are read of each: directly, then through ghosts and `past`."""
    state, mirrors = all_state_wires(network), {each.ghost: each for each in network.mirrors}
    found: dict[Subject, set[int]] = {}

    def note(kind: Kind, owner: int, leaf: int) -> None:
        found.setdefault(Subject(kind, owner), set()).update([leaf] * (leaf >= 0))

    updates, terms = mirror_updates(network), list(roots)
    seen: set[Term] = set()
    while terms:
        fresh = set(reachable(terms, lambda t: () if t in updates or t in seen else t.args)) - seen
        seen.update(fresh)
        terms = []
        for term in sorted(fresh, key=attrgetter("serial")):
            if term in updates:
                mirror, leaf = updates[term]
                is_held = mirror.kind == "held"
                note("held" if is_held else "peek", mirror.wire, leaf - is_held)
            if term.op != "var":
                continue
            kind, owner, leaf = term.value
            if kind == "past":
                terms += network.pasts[owner].term, network.pasts[owner].fault.fails
            elif kind == "ghost" and owner in mirrors:
                mirror = mirrors[owner]
                note(mirror.kind, mirror.wire, leaf - (mirror.kind == "held"))
            elif kind == "chosen":  # A postcondition reads this, where its source has `n'`.
                box = network.boxes[owner]
                for port in (port for each in box.behaviour.contracts for port in each.outputs):
                    if box.outputs[port] in state:
                        note("peek", box.outputs[port], -1)
            elif kind in _KINDS:
                is_state = _KINDS[kind] == "take" and owner in state
                note(
                    "state" if is_state else _KINDS[kind],
                    owner,
                    leaf if kind in _WITH_LEAVES else -1,
                )
                if kind == "ghost":
                    terms += network.ghosts[owner].update[leaf], network.ghosts[owner].fault.fails
        if not indirectly:
            break
    return found
