"""Hume's types as C's, and the way to each leaf of a value."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from humec._ir.memories import MemoryType
from humec._ir.types import DataType, TupleType, Type, VectorType

from .syntax import Names, comment, joined, number

NATIVE_WIDTH = 64
LIMB_WIDTH = 32


class Place(NamedTuple):
    """An lvalue."""

    text: str
    type: Type


class Member(NamedTuple):
    name: str
    type: Type
    first_leaf: int


def is_compound(type_: Type) -> bool:
    return isinstance(type_, TupleType | VectorType | DataType)


def limbs(value: int, width: int) -> str:
    """The initialiser of a wide word."""
    count = max(1, -(-min(width, value.bit_length()) // LIMB_WIDTH))
    parts = (number(value >> LIMB_WIDTH * n & 0xFFFFFFFF) for n in range(count))
    return f"{{{{{', '.join(parts)}}}}}"


class Types:
    """Each type is defined when it is first named, so `definitions` is in a valid order."""

    def __init__(self, prefix: str, names: Names) -> None:
        self.definitions: list[str] = []
        self._prefix = prefix
        self._globals = names
        self._names: dict[Type | int, str] = {}
        self._members: dict[Type, list[Member]] = {}

    def word(self, width: int) -> str:
        """The type that stores a leaf."""
        if width == 0:
            return "hume_text"
        if width <= NATIVE_WIDTH:
            return f"uint{max(8, 1 << (width - 1).bit_length())}_t"
        count = -(-width // LIMB_WIDTH)
        if count not in self._names:
            name = self._names[count] = self._new(f"wide{count * LIMB_WIDTH}")
            self.definitions += [f"typedef struct {{ uint32_t limb[{count}]; }} {name};", ""]
        return self._names[count]

    def _new(self, stem: str) -> str:
        return self._globals.unique(joined(self._prefix, stem, "t"))

    def name(self, type_: Type) -> str:
        if isinstance(type_, MemoryType):
            return "unsigned"
        if not is_compound(type_):
            return self.word(type_.widths[0])
        if type_ not in self._names:
            self._define(type_)
        return self._names[type_]

    def _define(self, type_: Type) -> None:
        if isinstance(type_, VectorType):
            fields, stem = [f"{self.name(type_.item)} at[{type_.length}];"], "vector"
        else:
            fields = [f"{self.name(each.type)} {each.name};" for each in self.members(type_)]
            stem = type_.name if isinstance(type_, DataType) else "tuple"
        name = self._names[type_] = self._new(type_.alias or stem)
        lines = [comment(type_.spelling()[:90])]
        if isinstance(type_, DataType):
            fields.insert(0, f"{self.word(type_.widths[0])} tag;")
            tags = [self._globals.unique(joined(name[:-2], c.name)) for c in type_.constructors]
            lines += _enclosed("enum", [*(f"{each}," for each in tags[:-1]), tags[-1]], ";")
        lines += _enclosed("typedef struct", fields or ["char nothing;"], f" {name};")
        self.definitions += [*lines, ""]

    def members(self, type_: Type) -> list[Member]:
        """Of a tuple, or the fields of every constructor."""
        if type_ not in self._members:
            if isinstance(type_, DataType):
                stems = [
                    each.name + (f"_{n + 1}" if len(each.fields) > 1 else "")
                    for each in type_.constructors
                    for n in range(len(each.fields))
                ]
            else:
                assert isinstance(type_, TupleType)
                stems = [*type_.fields] or [f"item{n + 1}" for n in range(len(type_.items))]
            leaf = int(isinstance(type_, DataType))
            members, names = [], Names(["tag"] * leaf)
            for stem, inner in zip(stems, type_.inner_types(), strict=True):
                members.append(Member(names.new(stem), inner, leaf))
                leaf += len(inner.widths)
            self._members[type_] = members
        return self._members[type_]

    def parts(self, place: Place) -> Iterator[tuple[Place, int]]:
        """The direct parts of a compound value but for a tag, each with its first leaf."""
        text, type_ = place
        if isinstance(type_, VectorType):
            size = len(type_.item.widths)
            yield from (
                (Place(f"{text}.at[{n}]", type_.item), n * size) for n in range(type_.length)
            )
        else:
            yield from ((Place(f"{text}.{n}", t), leaf) for n, t, leaf in self.members(type_))

    def around(self, place: Place, leaf: int) -> Iterator[tuple[Place, int]]:
        """The parts that hold a leaf, outermost first, each with the leaf's position in it."""
        while True:
            yield place, leaf
            text, type_ = place
            if isinstance(type_, VectorType):
                item, leaf = divmod(leaf, len(type_.item.widths))
                place = Place(f"{text}.at[{item}]", type_.item)
            elif not is_compound(type_) or (isinstance(type_, DataType) and not leaf):
                return
            else:
                members = self.members(type_)
                member = members[bisect_right(members, leaf, key=lambda m: m.first_leaf) - 1]
                place, leaf = Place(f"{text}.{member.name}", member.type), leaf - member.first_leaf

    def leaf(self, place: Place, leaf: int) -> str:
        *_, (inner, _) = self.around(place, leaf)
        return f"{inner.text}.tag" if isinstance(inner.type, DataType) else inner.text

    def initialiser(self, type_: Type, leaves: Sequence[int], start: int = 0) -> str:
        if not is_compound(type_):
            width = type_.widths[0]
            return limbs(leaves[start], width) if width > NATIVE_WIDTH else number(leaves[start])
        items = [str(leaves[start])] if isinstance(type_, DataType) else []
        items += [
            self.initialiser(part.type, leaves, start + first)
            for part, first in self.parts(Place("", type_))
        ]
        text = f"{{{', '.join(items) or 0}}}"
        return f"{{{text}}}" if isinstance(type_, VectorType) else text


def _enclosed(head: str, items: list[str], tail: str) -> list[str]:
    line = f"{head} {{ {' '.join(items)} }}{tail}"
    return [line] if len(line) <= 100 else [f"{head} {{", *(f"    {i}" for i in items), f"}}{tail}"]
