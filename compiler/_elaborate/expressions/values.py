"""Typed values while an expression is being checked, and conversions between their types."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from ..._ir.graph import Graph
from ..._ir.terms import FALSE, TRUE, Term, to_signed
from ..._ir.types import BOOL, CHAR, DataType, IntType, PlainType, TupleType, Type, VectorType
from .effects import NO_EFFECTS, Effects


@dataclass(frozen=True)
class Unsized(Type):
    """A literal, or the result of exact arithmetic. Its leaf is just wide enough for its range."""

    lowest: int
    highest: int

    @property
    def signed(self) -> bool:
        return self.lowest < 0

    @property
    def width(self) -> int:
        magnitude = max(self.highest, ~self.lowest, 0).bit_length()
        return max(1, magnitude + self.signed)

    def _widths(self) -> tuple[int, ...]:
        return (self.width,)

    def spelling(self) -> str:
        return "a number"


@dataclass(frozen=True)
class Truncated(Unsized):
    """A number too long to hold, of which the leaf has at least the low `KEPT_BITS`."""


KEPT_BITS = 64


class NeedsHighBits(Exception):
    """An operation depends on the bits that a `Truncated` number has lost."""


def require_all_bits(type_: Type) -> None:
    if isinstance(type_, Truncated):
        raise NeedsHighBits
    if not isinstance(type_, DataType):
        for inner in type_.inner_types():
            require_all_bits(inner)


def low_bits(graph: Graph, value: Value, width: int) -> Term:
    """A scalar, cut or extended to a width."""
    if width > KEPT_BITS:
        require_all_bits(value.type)
    return graph.resize(value.term, width, isinstance(value.type, Integer) and value.type.signed)


UNIT = PlainType("()", 1)
"""The type of the argument in `f ()`."""


@dataclass(frozen=True)
class Omissible(Type):
    """A port's result, which may be `*`. Its first leaf says whether it is there."""

    item: Type | None

    def _widths(self) -> tuple[int, ...]:
        return (1, *(self.item.widths if self.item else ()))

    def inner_types(self) -> tuple[Type, ...]:
        return (self.item,) if self.item else ()

    def spelling(self) -> str:
        return str(self.item) if self.item else "`*`"


Integer = IntType | Unsized


class Value(NamedTuple):
    """`pending` is empty, or has the effects that reading each leaf will have."""

    type: Type
    leaves: tuple[Term, ...]
    pending: Sequence[Effects] = ()

    def effects(self) -> Sequence[Effects]:
        """Those of each leaf."""
        return self.pending or (NO_EFFECTS,) * len(self.leaves)

    @property
    def term(self) -> Term:
        """The leaf of a scalar."""
        return self.leaves[0]

    def split(self, types: Sequence[Type], offset: int = 0) -> list[Value]:
        """The consecutive values of these types that start at leaf `offset`."""
        pieces = []
        for each in types:
            start, offset = offset, offset + len(each.widths)
            pieces.append(Value(each, self.leaves[start:offset], self.pending[start:offset]))
        return pieces

    def number(self) -> int | None:
        """What an integer comes to, if that is known at compile time."""
        if not isinstance(self.type, Integer) or self.term.op != "const":
            return None
        return to_signed(self.term.value, self.term.width) if self.type.signed else self.term.value


class Fixed(Value):
    """A loop's index or a template's parameter. In a pattern it is a constant, not a variable."""


class TypeArgument(Fixed):
    """A type that was given to a template. It has no leaves."""


Scope = Mapping[str, Value]


@dataclass(frozen=True)
class _InstancePath(Type):
    path: str


def instance_scope(path: str) -> dict[str, Value]:
    """The scope of a network's body holds the instance, under a key that no name can be."""
    return {"": Value(_InstancePath(path), ())}


def instance_of(scope: Scope) -> str | None:
    """The path of the instance whose body this is the scope of."""
    return scope[""].type.path if "" in scope else None  # type: ignore[attr-defined]


OMITTED = Value(Omissible(None), (FALSE,))


def truth(term: Term) -> Value:
    return Value(BOOL, (term,))


def literal(graph: Graph, number: int) -> Value:
    type_ = _exactly(number)
    return Value(type_, (graph.const(number, type_.widths[0]),))


@lru_cache(maxsize=4096)
def _exactly(number: int) -> Unsized:
    return Unsized(number, number)


def zero(graph: Graph, type_: Type) -> Value:
    return Value(type_, tuple([graph.const(0, width) for width in type_.widths]))


def unknown(graph: Graph, type_: Type, name: Hashable) -> Value:
    """Any value at all of a type."""
    leaves = [graph.var((name, leaf), width) for leaf, width in enumerate(type_.widths)]
    return Value(type_, tuple(leaves))


def joined(type_: Type, pieces: Sequence[Value]) -> Value:
    leaves = tuple([leaf for piece in pieces for leaf in piece.leaves])
    if not any(piece.pending for piece in pieces):
        return Value(type_, leaves)
    return Value(type_, leaves, tuple([each for piece in pieces for each in piece.effects()]))


def simplified(graph: Graph, value: Value) -> Value:
    """A number with no type that turns out to be constant becomes a literal."""
    number = value.number() if type(value.type) is Unsized else None
    return value if number is None else literal(graph, number)._replace(pending=value.pending)


def is_settled(type_: Type) -> bool:
    """Whether every integer in it has a width."""
    return not isinstance(type_, Unsized) and (
        isinstance(type_, DataType) or all(map(is_settled, type_.inner_types()))
    )


def has_string(type_: Type) -> bool:
    return 0 in type_.widths


def has_omission(type_: Type) -> bool:
    if isinstance(type_, DataType):
        return False
    return isinstance(type_, Omissible) or any(map(has_omission, type_.inner_types()))


class Mismatch(Exception):
    """A value of type `found` cannot be one of type `wanted`."""

    def __init__(self, found: Type, wanted: Type) -> None:
        self.found = found
        self.wanted = wanted


def convert(graph: Graph, value: Value, wanted: Type, *, exact: bool = False) -> Value:
    """An `aligned` value, as another type. With `exact`, any integer type that fits will do."""
    found = value.type
    if found is wanted or found == wanted:
        return Value(wanted, value.leaves)
    if isinstance(found, Integer) and isinstance(wanted, Integer):
        fits = wanted.lowest <= found.lowest and found.highest <= wanted.highest
        if fits and (exact or isinstance(found, Unsized)):
            if isinstance(wanted, IntType):
                require_all_bits(found)
            return Value(wanted, (graph.resize(value.term, wanted.width, found.signed),))
    elif isinstance(wanted, Omissible) and wanted.item:
        written, item = TRUE, value
        if isinstance(found, Omissible):
            written = value.term
            item = Value(found.item, value.leaves[1:]) if found.item else zero(graph, wanted.item)
        return Value(wanted, (written, *convert(graph, item, wanted.item, exact=exact).leaves))
    elif same_shape(found, wanted):
        assert isinstance(found, TupleType | VectorType)
        assert isinstance(wanted, TupleType | VectorType)
        pairs = zip(value.split(found.items), wanted.items, strict=True)
        return joined(wanted, [convert(graph, item, to, exact=exact) for item, to in pairs])
    raise Mismatch(found, wanted)


def common_type(a: Type, b: Type, *, exact: bool = False) -> Type:
    """The type that both can be converted to, if there is one; otherwise `a`."""
    if a is b or a == b:
        return a
    if isinstance(a, Integer) and isinstance(b, Integer):
        sized = b if isinstance(a, Unsized) else a
        kind = Truncated if Truncated in (type(a), type(b)) else Unsized
        both = kind(min(a.lowest, b.lowest), max(a.highest, b.highest))
        is_wider = kind is Truncated or (both.lowest, both.highest) != (sized.lowest, sized.highest)
        return both if is_wider and (exact or isinstance(sized, Unsized)) else sized
    if isinstance(a, Omissible) or isinstance(b, Omissible):
        x, y = (each.item if isinstance(each, Omissible) else each for each in (a, b))
        return Omissible(common_type(x, y, exact=exact) if x and y else x or y)
    if isinstance(a, TupleType) and isinstance(b, TupleType) and same_shape(a, b):
        pairs = zip(a.items, _items_in_order(b, a), strict=True)
        return TupleType(tuple([common_type(x, y, exact=exact) for x, y in pairs]), a.fields)
    if isinstance(a, VectorType) and isinstance(b, VectorType) and same_shape(a, b):
        first = b.first if a.first == 1 else a.first  # `<<...>>` takes the other's indices.
        return VectorType(a.length, common_type(a.item, b.item, exact=exact), first)
    return a


def with_omissions(wanted: Type, found: Type) -> Type:
    """`wanted`, with room for a `*` wherever `found` may have one."""
    if isinstance(found, Omissible) or isinstance(wanted, Omissible):
        x, y = item_of(wanted), item_of(found)
        return Omissible(with_omissions(x, y) if x and y else x or y)
    if not (has_omission(found) and same_shape(wanted, found)):
        return wanted
    if isinstance(wanted, VectorType) and isinstance(found, VectorType):
        return replace(wanted, item=with_omissions(wanted.item, found.item), alias=None)
    assert isinstance(wanted, TupleType)
    assert isinstance(found, TupleType)
    items = map(with_omissions, wanted.items, _items_in_order(found, wanted))
    return TupleType(tuple(items), wanted.fields)


def same_shape(a: Type, b: Type) -> bool:
    if isinstance(a, TupleType) and isinstance(b, TupleType):
        return len(a.items) == len(b.items) and sorted(a.fields) == sorted(b.fields)
    return isinstance(a, VectorType) and isinstance(b, VectorType) and a.length == b.length


def _items_in_order(record: TupleType, model: TupleType) -> Sequence[Type]:
    by_name = dict(zip(record.fields, record.items, strict=False))
    return [by_name[name] for name in model.fields] if model.fields else record.items


def aligned(value: Value, wanted: Type) -> Value:
    """The same value, with the order of fields and the indices of vectors that `wanted` has."""
    found = value.type
    if found is wanted or not _has_labels(found) or found == wanted:
        return value
    if isinstance(wanted, Omissible) and wanted.item:
        if not (isinstance(found, Omissible) and found.item):
            return aligned(value, wanted.item)
        written, item = value.split([BOOL, found.item])
        item = aligned(item, wanted.item)
        return joined(Omissible(item.type), [written, item])
    if not same_shape(found, wanted):
        return value
    assert isinstance(found, TupleType | VectorType)
    assert isinstance(wanted, TupleType | VectorType)
    items = value.split(found.items)
    if isinstance(found, TupleType) and isinstance(wanted, TupleType) and wanted.fields:
        by_name = dict(zip(found.fields, items, strict=True))
        items = [by_name[name] for name in wanted.fields]
    items = list(map(aligned, items, wanted.items))
    if isinstance(wanted, VectorType):
        return joined(replace(wanted, item=items[0].type, alias=None), items)
    return joined(TupleType(tuple([item.type for item in items]), wanted.fields), items)


def _has_labels(type_: Type) -> bool:
    """Whether it has a record in it, or a vector that does not start at 1."""
    if isinstance(type_, TupleType) and type_.fields:
        return True
    if isinstance(type_, VectorType) and type_.first != 1:
        return True
    return (
        bool(type_.depth)
        and not isinstance(type_, DataType)
        and any(map(_has_labels, type_.inner_types()))
    )


def item_of(hint: Type | None) -> Type | None:
    return hint.item if isinstance(hint, Omissible) else hint


def is_scalar(type_: Type) -> bool:
    """Whether `as` can make a number of it."""
    is_enumeration = isinstance(type_, DataType) and len(type_.widths) == 1
    return isinstance(type_, Integer) or type_ in (BOOL, CHAR) or is_enumeration


def brief(number: int) -> str:
    """For messages. A wide number's digits would fill a page."""
    if (bits := number.bit_length()) <= 2 * KEPT_BITS + 1:
        return str(number)
    return f"a {'negative ' * (number < 0)}number of {bits:,} bits"


def range_of(type_: Integer) -> str:
    """For messages. A wide type's bounds would fill a page."""
    if type_.width <= KEPT_BITS or isinstance(type_, Unsized):
        return f"{type_} holds {brief(type_.lowest)} to {brief(type_.highest)}"
    power = f"2 ** {type_.width - type_.signed}"
    return f"{type_} holds {f'-({power})' if type_.signed else 0} to {power} - 1"
