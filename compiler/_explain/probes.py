"""One named value of a trace, or a field or item of one, to follow from cycle to cycle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from .._ir.network import Network
from .._ir.properties import Define
from .._ir.shapes import shape_of
from .._ir.state import all_state_wires
from .._ir.types import TupleType, Type, VectorType
from .._runtime.values import Shape, spell
from .._traces.reading import Subject
from .._traces.trace import Cycle

_FEW_ITEMS = 4
_LEAST_IN_HEX = 1 << 64
_MOST_BITS_IN_DECIMAL = 14_000
"""Python spells at most 4,300 digits, which an exact sum in a `define` can pass."""


def shown(shape: Shape, value: Any, radix: int | None = None) -> str:
    """As Hume source. Unless a `radix` is given, only a wide word is in hexadecimal."""
    return spell(shape, _with_numerals(shape, value, radix))


def _with_numerals(shape: Shape, value: Any, radix: int | None) -> Any:
    if shape.kind in ("word", "int"):
        if radix is None:  # Nobody reads the bits of a wide word from its decimal digits.
            return hex(value) if abs(value) >= _LEAST_IN_HEX else value
        return numeral(value, radix, shape.width)
    if not isinstance(value, tuple):
        return value
    shapes = shape.items * shape.length
    if shape.kind == "data":
        shapes = next((each, *each.items) for each in shapes if each.name == value[0])
    return tuple([_with_numerals(*pair, radix) for pair in zip(shapes, value, strict=True)])


def numeral(number: int, radix: int, bits: int) -> str:
    """In binary or hexadecimal it has digits for all the `bits`, so that they line up."""
    if radix == 10 and number.bit_length() <= _MOST_BITS_IN_DECIMAL:
        return str(number)
    form, digits = ("b", bits) if radix == 2 else ("x", -(-bits // 4))
    return f"{'-' * (number < 0)}0{form}{abs(number):0{digits}{form}}"


def part_names(type_: Type) -> Sequence[str]:
    """The fields of a record, the indices of a vector, or the places in a tuple."""
    if isinstance(type_, VectorType):
        return [str(type_.first + each) for each in range(type_.length)]
    if isinstance(type_, TupleType):
        return type_.fields or [str(each + 1) for each in range(len(type_.items))]
    return ()


def _names_its_parts(type_: Type) -> bool:
    if isinstance(type_, VectorType):
        return type_.first != 1 or _names_its_parts(type_.item)
    return isinstance(type_, TupleType) and any([type_.fields, *map(_names_its_parts, type_.items)])


class Probe(NamedTuple):
    """It reads `name` in one `group` of a Cycle, and follows `path` to the leaves from `offset`.

    The last of `titles` is its own, and any others are ports of networks that stand for it.
    """

    titles: tuple[str, ...]
    group: str
    name: str
    type: Type
    shape: Shape
    path: tuple[int, ...] = ()
    offset: int = 0

    @property
    def leaves(self) -> range:
        return range(self.offset, self.offset + self.shape.size)

    def has_any(self, leaves: Collection[int]) -> bool:
        return any(each in leaves for each in self.leaves)

    def changes(self, cycles: Sequence[Cycle]) -> bool:
        return len({*map(self.value, cycles)} - {None}) > 1

    def value(self, cycle: Cycle) -> Any:
        """None if it is absent."""
        return self.within(getattr(cycle, self.group).get(self.name))

    def within(self, value: Any) -> Any:
        for position in () if value is None else self.path:
            value = value[position]
        return value

    def text(self, cycle: Cycle, radix: int | None = None) -> str | None:
        value = self.value(cycle)
        return None if value is None else shown(self.shape, value, radix)

    def parts(self, *, plain_too: bool = False) -> list[Probe]:
        """A plain tuple or vector on a wire is one value to its reader, and as a rule has none."""
        type_, offset, parts = self.type, self.offset, []
        if not isinstance(type_, TupleType | VectorType):
            return []
        if not (plain_too or self.group == "state" or _names_its_parts(type_)):
            return []
        mark = "@" if isinstance(type_, VectorType) else "."
        members = zip(
            part_names(type_), type_.items, self.shape.items * self.shape.length, strict=True
        )
        for position, (name, item, shape) in enumerate(members):
            titles = tuple([f"{title}{mark}{name}" for title in self.titles])
            path = (*self.path, position)
            parts.append(Probe(titles, self.group, self.name, item, shape, path, offset))
            offset += shape.size
        return parts

    def narrowed(self, leaves: Collection[int]) -> Iterator[Probe]:
        """The parts that have these leaves; or itself, if that is all or many of them."""
        parts = self.parts()
        read = [part for part in parts if part.has_any(leaves)]
        is_whole = all(each in leaves for each in self.leaves)
        if is_whole or not read or self.are_many(read):
            yield self
        else:
            yield from (each for part in read for each in part.narrowed(leaves))

    def are_many(self, parts: Sequence[Probe]) -> bool:
        return isinstance(self.type, VectorType) and len(parts) > _FEW_ITEMS


class Probes:
    def __init__(self, network: Network) -> None:
        self._network = network
        self.state = all_state_wires(network)
        self._ports: dict[tuple[str, int], list[str]] = defaultdict(list)
        for instance in network.instances:
            for kind, ports in (("take", instance.inputs), ("put", instance.outputs)):
                for port, wire in ports:
                    for each in (kind, "peek"):
                        self._ports[each, wire].append(f"{instance.name}.{port}")

    def of(self, subject: Subject, *, with_ports: bool = False) -> Probe:
        """For anything but a box. `with_ports` adds the names that networks have for it."""
        kind, owner = subject
        if kind == "ghost":
            name, type_ = self._network.ghosts[owner][:2]
            return Probe((name,), "ghosts", name, type_, shape_of(type_))
        if kind == "free":
            name, type_ = self._network.frees[owner][:2]
            return Probe((name,), "free", name, type_, shape_of(type_))
        wire = self._network.wires[owner]
        is_given = kind in ("put", "held") and owner not in self.state
        _, port, name = wire.source if is_given else wire.target
        group = {
            "put": "inputs" if port is None else "ports",
            "take": "outputs" if port is None else "ports",
            "peek": "waiting",
        }.get(kind, kind)
        names = [*self._ports.get(subject, ()), name] if with_ports else [name]
        titles = tuple([f"{kind}({each})" if kind in ("peek", "held") else each for each in names])
        return Probe(titles, group, name, wire.type, shape_of(wire.type))

    def of_define(self, define: Define) -> Probe:
        """A Cycle has no defines. Whoever works one out puts it among the ghosts."""
        return Probe((define.name,), "ghosts", define.name, define.type, shape_of(define.type))

    def at_input(self, wire: int) -> Probe:
        """What a box consumes there, or its state."""
        return self.of(Subject("state" if wire in self.state else "take", wire))
