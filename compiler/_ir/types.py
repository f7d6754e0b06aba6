"""Hume's types, and how a value is laid out.

Every value is a flat sequence of *leaves*, each an unsigned integer of a fixed width:

- an integer is one leaf, in two's complement if it is signed; so are `char` and `bool`;
- a tuple, record or vector is the leaves of its items, in order;
- a `data` value is its constructor's number, then the fields of every constructor. Those of the
  other constructors are zero, so two values are equal exactly when their leaves are;
- a `string` is one leaf of width 0: only the simulator knows its text.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


@dataclass(frozen=True)
class Type:
    """`alias` is the user's name for the type. It shows in messages and never affects equality."""

    alias: str | None = field(default=None, compare=False, kw_only=True)

    @cached_property
    def widths(self) -> tuple[int, ...]:
        """The width of each leaf."""
        return self._widths()

    def _widths(self) -> tuple[int, ...]:
        raise NotImplementedError

    @cached_property
    def leaf_names(self) -> tuple[str, ...]:
        """What follows a value's name in that of each leaf: `.pc`, `[3]`, `.tag` or nothing."""
        parts = self._parts()
        names = [name + rest for name, part in parts for rest in part.leaf_names]
        return tuple(names) if parts else ("",) * len(self.widths)

    def _parts(self) -> list[tuple[str, Type]]:
        return []

    @cached_property
    def depth(self) -> int:
        """How deeply other types nest in this one."""
        return max((inner.depth + 1 for inner in self.inner_types()), default=0)

    def inner_types(self) -> tuple[Type, ...]:
        return ()

    def spelling(self) -> str:
        """The type as Hume source, ignoring its own alias."""
        raise NotImplementedError

    def __str__(self) -> str:
        return self.alias or self.spelling()


@dataclass(frozen=True)
class IntType(Type):
    width: int
    signed: bool = False

    @property
    def lowest(self) -> int:
        return -(1 << (self.width - 1)) if self.signed else 0

    @property
    def highest(self) -> int:
        return (1 << (self.width - self.signed)) - 1

    def _widths(self) -> tuple[int, ...]:
        return (self.width,)

    def spelling(self) -> str:
        return f"{'int' if self.signed else 'word'} {self.width}"


@dataclass(frozen=True)
class PlainType(Type):
    """`bool`, `char` or `string`."""

    name: str
    width: int

    def _widths(self) -> tuple[int, ...]:
        return (self.width,)

    def spelling(self) -> str:
        return self.name


BOOL = PlainType("bool", 1)
CHAR = PlainType("char", 8)
STRING = PlainType("string", 0)


def has_text(type_: Type) -> bool:
    """Whether a stream prints its values as they are, with no spaces or line ends added."""
    return type_ in (CHAR, STRING) or any(map(has_text, type_.inner_types()))


@dataclass(frozen=True)
class TupleType(Type):
    """A record is a tuple with the names of its `fields`."""

    items: tuple[Type, ...]
    fields: tuple[str, ...] = ()

    def _widths(self) -> tuple[int, ...]:
        return tuple([width for item in self.items for width in item.widths])

    def inner_types(self) -> tuple[Type, ...]:
        return self.items

    def _parts(self) -> list[tuple[str, Type]]:
        names = self.fields or range(1, len(self.items) + 1)
        return [(f".{name}", item) for name, item in zip(names, self.items, strict=True)]

    def spelling(self) -> str:
        if self.fields:
            pairs = zip(self.fields, self.items, strict=True)
            return f"{{{', '.join(f'{name} :: {item}' for name, item in pairs)}}}"
        return f"({', '.join(map(str, self.items))})"


@dataclass(frozen=True)
class VectorType(Type):
    length: int
    item: Type
    first: int = 1
    """The index of its first item."""

    @property
    def items(self) -> tuple[Type, ...]:
        return (self.item,) * self.length

    def _widths(self) -> tuple[int, ...]:
        return self.item.widths * self.length

    def inner_types(self) -> tuple[Type, ...]:
        return (self.item,)

    def _parts(self) -> list[tuple[str, Type]]:
        return [(f"[{self.first + position}]", self.item) for position in range(self.length)]

    def spelling(self) -> str:
        extent = self.length if self.first == 1 else f"{self.first}..{self.first + self.length - 1}"
        return f"vector {extent} of {self.item}"


class Constructor(NamedTuple):
    """`offset` is the position of its first field among the leaves of the whole value."""

    name: str
    fields: tuple[Type, ...]
    offset: int


@dataclass(frozen=True)
class DataType(Type):
    name: str
    constructors: tuple[Constructor, ...] = field(compare=False)

    def _widths(self) -> tuple[int, ...]:
        tag = max(1, (len(self.constructors) - 1).bit_length())
        return (tag, *(width for each in self.inner_types() for width in each.widths))

    def inner_types(self) -> tuple[Type, ...]:
        return tuple(each for constructor in self.constructors for each in constructor.fields)

    def _parts(self) -> list[tuple[str, Type]]:
        parts = [
            (f".{name}.{number}" if len(fields) > 1 else f".{name}", each)
            for name, fields, _ in self.constructors
            for number, each in enumerate(fields, 1)
        ]
        return [(".tag", IntType(self.widths[0])), *parts] if parts else []

    def spelling(self) -> str:
        return self.name
