"""find-memories: say which leaves of each wire and ghost may be kept as a memory."""

from __future__ import annotations

from collections.abc import Iterator

from humec._ir.memories import Memories
from humec._ir.recognise import SHORTEST_MEMORY
from humec._ir.types import TupleType, Type, VectorType
from humec._pipeline.compilation import Context, Pass
from humec._pipeline.keys import ANALYSES, MEMORIES, NETWORK


class FindMemories(Pass[Memories]):
    name = "find-memories"
    description = "let simulators, induction and back ends treat long vectors as memories"
    needs = (NETWORK, ANALYSES)
    gives = MEMORIES

    def run(self, context: Context) -> Memories:
        if not context[ANALYSES]:
            return self.skip(context)
        network = context[NETWORK]
        wires = {n: tuple(_memories(each.type)) for n, each in enumerate(network.wires)}
        ghosts = {n: tuple(_memories(each.type)) for n, each in enumerate(network.ghosts)}
        return Memories(
            {n: each for n, each in wires.items() if each},
            {n: each for n, each in ghosts.items() if each},
            tables=True,
        )

    def skip(self, context: Context) -> Memories:
        return Memories({}, {}, tables=False)

    def dump(self, result: Memories, context: Context) -> str:
        network = context[NETWORK]
        places = [(network.wires[n].source.name, each) for n, each in result.wires.items()]
        places += [(network.ghosts[n].name, each) for n, each in result.ghosts.items()]
        return "".join(
            f"{name}: {len(leaves)} items, from leaf {leaves.start} in steps of {leaves.step}\n"
            for name, memories in places
            for leaves in memories
        )


def _memories(type_: Type, start: int = 0) -> Iterator[range]:
    """Where vectors nest, they run along the longest."""
    if _longest(type_) < SHORTEST_MEMORY:
        return
    if isinstance(type_, VectorType) and type_.length >= _longest(type_.item):
        widths, stop = type_.item.widths, start + len(type_.widths)
        yield from (range(start + n, stop, len(widths)) for n, bits in enumerate(widths) if bits)
    elif isinstance(type_, TupleType | VectorType):
        for item in type_.items:
            yield from _memories(item, start)
            start += len(item.widths)


def _longest(type_: Type) -> int:
    if isinstance(type_, VectorType):
        return max(type_.length, _longest(type_.item))
    return max(map(_longest, type_.items)) if isinstance(type_, TupleType) else 0
