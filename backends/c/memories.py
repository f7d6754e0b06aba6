"""Memories. A value holds only the number of a buffer, in a pool for memories of that type.

Every wire, held result and ghost owns a buffer for each of its memories, so to move one is to
exchange two numbers. A result is made in a spare buffer that is its own, so that no buffer which
a condition may still read is written before the next cycle.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from humec._ir.memories import MemoryType
from humec._ir.types import TupleType, Type

from .syntax import Names, braced, function, joined, number
from .types import NATIVE_WIDTH, Place, Types, limbs


@dataclass
class Pool:
    field: str
    buffer: str
    """The type of each buffer."""
    size: int = 0
    store: str = ""


class Pools:
    """With `has_digests`, a buffer keeps up a hash of its items once it has been asked for one."""

    def __init__(self, types: Types, names: Names, prefix: str, has_digests: bool) -> None:
        self.functions: list[str] = []
        self._types, self._globals, self._prefix = types, names, prefix
        self._has_digests = has_digests
        self._pools: dict[MemoryType, Pool] = {}
        self._spares: dict[str, tuple[str, MemoryType]] = {}
        self._tables: dict[tuple[int, tuple[int, ...]], str] = {}

    def within(self, type_: Type) -> dict[int, MemoryType]:
        """The memories in a value, by leaf."""
        items = type_.items if isinstance(type_, TupleType) else ()
        return {leaf: item for leaf, item in enumerate(items) if isinstance(item, MemoryType)}

    def pool(self, type_: MemoryType) -> Pool:
        if type_ not in self._pools:
            field = f"memories{len(self._pools) + 1}"
            buffer = self._globals.unique(joined(self._prefix, "memory", "t"))
            items = f"{self._types.word(type_.width)} at[{type_.length}];"
            self._types.definitions += [
                f"typedef struct {{ hume_digest digest; {items} }} {buffer};",
                "",
            ]
            self._pools[type_] = Pool(field, buffer)
        return self._pools[type_]

    def buffer(self, type_: MemoryType, handle: str) -> str:
        return f"s->{self.pool(type_).field}[{handle}]"

    def spare(self, target: str, type_: MemoryType) -> str:
        return self._spares.setdefault(target, (f"s->spares[{len(self._spares)}]", type_))[0]

    def table(self, values: tuple[int, ...], width: int) -> str:
        if (width, values) not in self._tables:
            name = self._tables[width, values] = self._globals.unique("table")
            items = (limbs(v, width) if width > NATIVE_WIDTH else number(v) for v in values)
            head = f"static const {self._types.word(width)} {name}[{len(values)}]"
            self.functions += [*braced(head, items), ""]
        return self._tables[width, values]

    def store(self, type_: MemoryType, buffer: str, index: str, value: str) -> str:
        if not self._has_digests:
            return f"{buffer}.at[{index}] = {value};"
        pool = self.pool(type_)
        if not pool.store:
            pool.store = self._globals.unique("store_item")
            toggle = f"hume_toggle(&m->digest, i, &m->at[i], {type_.width});"
            toggle = f"if (m->digest.is_known) {toggle}"
            item = self._types.word(type_.width)
            head = f"static void {pool.store}({pool.buffer} *m, size_t i, {item} item)"
            self.functions += function(head, [toggle, "m->at[i] = item;", toggle])
        return f"{pool.store}(&{buffer}, {index}, {value});"

    def filling(self, type_: MemoryType, buffer: str, item: str) -> list[str]:
        """`item` may read the index `i`."""
        loop = f"for (size_t i = 0; i < {type_.length}; i++) {buffer}.at[i] = {item};"
        return [loop, f"{buffer}.digest.is_known = 0;"]

    def numbering(self, owners: Sequence[Place]) -> list[str]:
        """Statements that hand out the buffers. Call it once, when every spare is known."""
        handles = [
            (self._types.leaf(place, leaf), type_)
            for place in owners
            for leaf, type_ in self.within(place.type).items()
        ]
        lines = []
        for handle, type_ in (*handles, *self._spares.values()):
            lines.append(f"{handle} = {self.pool(type_).size};")
            self.pool(type_).size += 1
        return lines

    def fields(self) -> list[str]:
        lines = [f"unsigned spares[{len(self._spares)}];"] if self._spares else []
        return lines + [f"{p.buffer} {p.field}[{p.size}];" for p in self._pools.values()]
