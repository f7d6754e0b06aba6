"""Symbols, and tables that find them by name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .._source.source import Span
from .._syntax import nodes

Kind = Literal[
    "type", "constructor", "constant", "function", "template", "box", "port", "stream",
    "condition", "ghost", "property", "parameter", "index", "variable", "pattern variable",
    "network", "state", "checker", "free variable",
]  # fmt: skip

_DIGITS = re.compile("[0-9]+")


@dataclass(eq=False, slots=True)
class Symbol:
    """One declared name. `add{i}` in a loop is one symbol for all the names that it makes."""

    kind: Kind
    name: nodes.Name
    members: Table | None = None
    """What may follow it and a dot: ports, state, and all that a network holds."""
    origin: Symbol | None = None
    """The type of a constructor, or the template or box that an instance is made from."""


class Table:
    """One namespace.

    Spliced numbers are not known before elaboration. So `add{i}` matches `add3`, and any other
    name that differs from it only in its numbers.
    """

    def __init__(self) -> None:
        self._exact: dict[str, list[Symbol]] = {}
        self._numbered: dict[str, list[Symbol]] = {}
        self._spliced: dict[str, list[Symbol]] = {}

    def add(self, symbol: Symbol) -> None:
        name = symbol.name
        outline = outline_of(name)
        if name.splices:
            self._spliced.setdefault(outline, []).append(symbol)
        else:
            self._exact.setdefault(name.text, []).append(symbol)
        self._numbered.setdefault(outline, []).append(symbol)

    def find(self, name: nodes.Name) -> Sequence[Symbol]:
        if name.splices:
            return self._numbered.get(outline_of(name), ())
        return self._exact.get(name.text) or self._spliced.get(outline_of(name), ())

    def __iter__(self) -> Iterator[str]:
        return iter(self._exact)

    def symbols(self) -> list[Symbol]:
        return [symbol for each in self._numbered.values() for symbol in each]


def outline_of(name: nodes.Name) -> str:
    """The name with a 0 for each number in it."""
    return _DIGITS.sub("0", "0".join([name.text, *(each.tail for each in name.splices or ())]))


class Unknown(NamedTuple):
    """A name that nothing declares, with the namespaces in which it was sought."""

    what: str
    name: nodes.Name
    sought_in: Sequence[Table]
    built_in: Iterable[str]
    scope: Mapping[str, Symbol]
    boxes: Table | None
    """Those with which a path may start there."""


@dataclass
class Resolution:
    symbols: dict[Span, Symbol] = field(default_factory=dict)
    """By the span of the name in the declaration."""
    references: dict[Span, Sequence[Symbol]] = field(default_factory=dict)
    """What every other name stands for: one symbol, several if it is spliced, none if built in."""
    redeclarations: set[Span] = field(default_factory=set)
    """References that are no use: signatures, later clauses, and a ghost in its own update."""
    unknown: list[Unknown] = field(default_factory=list)
