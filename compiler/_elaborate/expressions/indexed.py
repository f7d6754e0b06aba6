"""The pending effects of a long vector, as a function of the index.

After `update`, each item has effects of its own. Written out, they would make even the question
whether the vector is present as large as the vector.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any

from ..._ir.graph import Graph
from ..._ir.terms import Term
from .effects import NO_EFFECTS, Effects

LONGEST_WRITTEN_OUT = 16
_MAX_WRITES = 8


class Indexed(Sequence[Effects]):
    """`at` gives those of one item's leaves. All items are alike, but for those at `written`."""

    def __init__(
        self,
        graph: Graph,
        length: int,
        size: int,
        at: Callable[[Term], Sequence[Effects]],
        written: tuple[Term, ...] = (),
    ) -> None:
        self._graph, self.length, self.size = graph, length, size
        self.at = cache(at)
        self.written = written

    def __len__(self) -> int:
        return self.length * self.size

    def __getitem__(self, key: Any) -> Any:
        return self._written_out[key]

    def __iter__(self) -> Iterator[Effects]:
        return iter(self._written_out)

    @cached_property
    def _written_out(self) -> tuple[Effects, ...]:
        return tuple([each for k in range(self.length) for each in self.at(self.position(k))])

    def position(self, number: int) -> Term:
        return self._graph.const(number, (self.length - 1).bit_length())

    def derived(self, at: Callable[[Term], Sequence[Effects]], *written: Term) -> Indexed:
        positions = tuple(dict.fromkeys([*self.written, *written]))
        return Indexed(self._graph, self.length, self.size, at, positions)

    def merged(self, other: Indexed, merge: Callable[[Effects, Effects], Effects]) -> Indexed:
        return self.derived(lambda k: [*map(merge, self.at(k), other.at(k))], *other.written)

    def samples(self) -> list[Effects]:
        """Reading these in turn is the same as reading every leaf in turn.

        Among the first items is one that was not written. The written ones follow, sorted.
        """
        graph, last = self._graph, self.position(self.length - 1)
        ascending: list[Term] = []
        for each in self.written:
            larger = graph.ite(graph.ult(last, each), last, each)
            for place, other in enumerate(ascending):
                is_less = graph.ult(larger, other)
                ascending[place] = graph.ite(is_less, larger, other)
                larger = graph.ite(is_less, other, larger)
            ascending.append(larger)
        first = map(self.position, range(min(self.length, len(ascending) + 1)))
        return [each for position in (*first, *ascending) for each in self.at(position)]


def indexed(graph: Graph, pending: Sequence[Effects], length: int, size: int) -> Indexed | None:
    """None if the vector is short, or its items differ in some other way."""
    if isinstance(pending, Indexed):
        fits = (pending.length, pending.size) == (length, size)
        return pending if fits and len(pending.written) < _MAX_WRITES else None
    item = tuple(pending[:size]) or (NO_EFFECTS,) * size
    if length <= LONGEST_WRITTEN_OUT or (pending and item * length != pending):
        return None
    return Indexed(graph, length, size, lambda _: item)


def in_turn(pending: Sequence[Effects]) -> Sequence[Effects]:
    """What reading a whole value amounts to."""
    return pending.samples() if isinstance(pending, Indexed) else pending
