"""Memories: long vectors, seen whole rather than as leaves, by those who ask.

A memory holds one leaf of each item of a vector, so a vector of records is several memories.
`recognise.Recogniser` gives terms with these further operations:

| op | args | meaning |
|---|---|---|
| read | memory, index | an item. The index counts from 0, and is always below the length, `value` |
| table | | a memory that holds the constants in `value` |
| items | 1, or one an item | a memory that holds these words, or this one word throughout |

As a `memory`, the variable of an item 0 stands for the whole. A `read` is of that, or of a `table`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from . import register_names
from .machine import Machine, Register
from .network import Network
from .terms import Term
from .types import Type


class Load(NamedTuple):
    when: Term
    memory: Term


class Write(NamedTuple):
    """If `when` is true, `index` is below the length."""

    when: Term
    index: Term  # type: ignore[assignment]
    value: Term


class Contents(NamedTuple):
    """A memory's new contents: those of the one load whose `when` is true, then the writes in turn.

    All its terms read the memories as they were before.
    """

    loads: tuple[Load, ...]
    writes: tuple[Write, ...]

    def terms(self) -> list[Term]:
        return [term for step in (*self.loads, *self.writes) for term in step]


def copied(contents: Contents, copy: Callable[[Term], Term]) -> Contents:
    return Contents(
        tuple([Load(*map(copy, load)) for load in contents.loads]),
        tuple([Write(*map(copy, write)) for write in contents.writes]),
    )


class Memories(NamedTuple):
    """The vectors that may be memories. Each range has the leaves of one, in a wire or a ghost."""

    wires: Mapping[int, tuple[range, ...]]
    ghosts: Mapping[int, tuple[range, ...]]
    tables: bool
    """Whether to look for vectors of constants too."""

    def registers(self, network: Network, machine: Machine) -> Iterator[list[Register]]:
        """The registers of each memory, in a Machine that has not been sliced."""
        by_name = {each.variable.value: each for each in machine.registers}
        monitors = register_names.by_monitor(machine)
        places = [
            (names(network.wires[wire]), memories)
            for wire, memories in self.wires.items()
            for names in (register_names.contents, register_names.held)
        ]
        places += [(monitors[network.ghosts[n].name], each) for n, each in self.ghosts.items()]
        for names, memories in places:
            for leaves in memories:
                if leaves[-1] < len(names) and all(names[leaf] in by_name for leaf in leaves):
                    yield [by_name[names[leaf]] for leaf in leaves]


@dataclass(frozen=True)
class MemoryType(Type):
    """In a `Lowered` network, one leaf that is a whole memory."""

    width: int
    length: int

    def _widths(self) -> tuple[int, ...]:
        return (self.width,)

    def spelling(self) -> str:
        return f"memory {self.length} of word {self.width}"


class Update(NamedTuple):
    """The `value` of a `contents` term, which gives a memory leaf in a `Lowered` network.

    The term's arguments are those of `contents`. `home` is the variable among its loads, if any,
    that nothing reads once this rule or ghost is done, so that its storage can be taken over.
    """

    contents: Contents
    length: int
    home: Term | None


Slots = tuple[int | range, ...]
"""For each leaf of a lowered value, the leaf or leaves of the original that it stands for."""


class Lowered(NamedTuple):
    """A Network for simulators, in which each memory is one leaf. Positions are the original's.

    Such a leaf has a `MemoryType`, and a tuple for its initial value. The other leaves of its
    value keep only their widths. Bindings and contracts are not lowered, and mean nothing here.
    """

    network: Network
    wires: Mapping[int, Slots]
    ghosts: Mapping[int, Slots]
    """Only those with a memory in them."""
