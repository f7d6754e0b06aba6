"""What to draw for a random value: its leaves, and the special words that each may take."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .network import Network
from .terms import Term, ordered, to_signed
from .types import DataType, Type, VectorType

FIRST_TRIES, LATER_TRIES = 10_000, 100
"""For a value that an input accepts. After the later ones, it repeats its last value."""

_MAX_CONSTANTS = 256
_MAX_CONSTANT_BITS = 1 << 14


class Drawn(NamedTuple):
    """A leaf. If it is a tag, it stays below `limit`.

    In a constructor's field, it is zero unless the leaf at position `parent` has the value `tag`.
    """

    width: int
    limit: int = 0
    parent: int = -1
    tag: int = 0


def drawn_leaves(type_: Type) -> list[Drawn]:
    leaves: list[Drawn] = []

    def add(type_: Type, parent: int, tag: int) -> None:
        if isinstance(type_, DataType):
            own = len(leaves)
            leaves.append(Drawn(type_.widths[0], len(type_.constructors), parent, tag))
            for number, constructor in enumerate(type_.constructors):
                for field in constructor.fields:
                    add(field, own, number)
        elif items := type_.items if isinstance(type_, VectorType) else type_.inner_types():
            for item in items:
                add(item, parent, tag)
        else:
            leaves.extend(Drawn(width, 0, parent, tag) for width in type_.widths)

    add(type_, -1, 0)
    return leaves


def constants_in(roots: Iterable[Term]) -> list[int]:
    """Each read as unsigned and as signed. Those that are compared come first."""
    terms = ordered(roots)
    compared = [arg for term in terms if term.op in ("eq", "ult", "slt") for arg in term.args]
    words = (term for term in (*compared, *terms) if term.op == "const" and term.width > 1)
    return [*dict.fromkeys(n for t in words for n in (t.value, to_signed(t.value, t.width)))]


def constants_of(network: Network) -> list[int]:
    behaviours = dict.fromkeys(box.behaviour for box in network.boxes)
    rules = [rule for behaviour in behaviours for rule in behaviour.rules]

    def roots() -> Iterator[Term]:
        yield from (stream.accepts for stream in network.streams)
        yield from (condition.term for condition in network.conditions())
        for rule in rules:
            yield rule.guard
            yield from (term for each in rule.results for term in (each.written, *each.leaves))

    matched = (n for rule in rules for each in rule.patterns for n in each.constants if n)
    filtered = constants_in(each.term for each in network.filters)
    return [*dict.fromkeys([*filtered, *matched, *constants_in(roots())])]


def special_words(width: int, constants: Iterable[int]) -> list[int]:
    """The corners of a word's range, and the constants that fit it, with their neighbours."""
    size, half = 1 << width, 1 << width >> 1
    fitting = dict.fromkeys(n % size for n in constants if -half <= n < size and n not in (0, 1))
    kept = [*fitting][: min(_MAX_CONSTANTS, 8 + _MAX_CONSTANT_BITS // max(1, width))]
    near = (n + step for n in kept for step in (0, 0, -1, 1))
    return [n % size for n in (0, 0, 1, -1, -1, -2, half, half - 1, *near)]
