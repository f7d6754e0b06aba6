"""The Machine's registers as the user knows them: wires, held results, state and ghosts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Literal, NamedTuple

from humec._ir import register_names
from humec._ir.machine import Machine
from humec._ir.network import Network, Wire
from humec._ir.terms import Term
from humec._ir.types import BOOL, DataType, TupleType, Type, VectorType

from .evidence import BOOLEANS, Evidence, Word

Kind = Literal["state", "held", "wire", "ghost", "other"]


class Place(NamedTuple):
    """It has a value where `occupied` is true. A leaf that no goal depends on is None."""

    kind: Kind
    name: str
    type: Type | None
    occupied: Word
    leaves: Sequence[Word | None]
    box: int | None = None
    """The box that writes it."""

    @property
    def owner(self) -> str:
        """The box of some state, or the instance of a ghost."""
        return self.name.rpartition(".")[0]

    def cells(self) -> list[Place]:
        """The items of a vector, and none for any other type."""
        if not isinstance(self.type, VectorType):
            return []
        item, size = self.type.item, len(self.type.item.widths)
        return [
            self._replace(
                name=f"{self.name}@{index + self.type.first}",
                type=item,
                leaves=self.leaves[index * size : (index + 1) * size],
            )
            for index in range(self.type.length)
        ]

    @property
    def words(self) -> list[Word]:
        return [leaf for leaf in self.leaves if leaf]


def find_places(
    evidence: Evidence, network: Network, monitored: Machine, machine: Machine
) -> list[Place]:
    """Goes by the registers' names. One that it doesn't know is a place by itself."""
    return list(_Finder(evidence, network, machine).places(monitored))


def registers_of(places: Iterable[Place]) -> list[Word]:
    words = (word for place in places for word in (place.occupied, *place.words))
    return list({word.term: word for word in words if word.term.op == "var"}.values())


def item_at(
    evidence: Evidence, items: Sequence[Place], index: Term, name: str
) -> list[Word | None]:
    """The leaves of one of the items, counting from 0."""
    graph, leaves = evidence.graph, list[Word | None]()
    for column in zip(*(item.leaves for item in items), strict=True):
        words = [word for word in column if word][: 1 << index.width]
        if not words or not all(column):
            leaves.append(None)
            continue
        term = words[0].term
        for position, word in enumerate(words[1:], 1):
            term = graph.ite(graph.equals(index, position), word.term, term)
        text = name + words[0].text.removeprefix(items[0].name)
        leaves.append(evidence.word(term, text, words[0].labels))
    return leaves


class _Finder:
    def __init__(self, evidence: Evidence, network: Network, machine: Machine) -> None:
        self._evidence = evidence
        self._network = network
        self._variables = {r.variable.value: r.variable for r in machine.registers}
        self._unknown = dict(self._variables)

    def places(self, monitored: Machine) -> Iterator[Place]:
        always = self._evidence.always
        for wire in self._network.wires:
            yield from (p for p in self._of_wire(wire) if p.words or p.occupied is not always)
        names = register_names.by_monitor(monitored)
        ghosts = {ghost.name: ghost.type for ghost in self._network.ghosts}
        for name, type_ in (
            ghosts | {free.name: free.type for free in self._network.frees}
        ).items():
            leaves = self._leaves(names[name], name, type_)
            if any(leaves):
                yield Place("ghost", name, type_, always, leaves)
        for name, variable in self._unknown.items():
            word = self._evidence.word(variable, f"`{name}`", BOOLEANS * (variable.width == 1))
            yield Place("other", name, None, always, [word])

    def _of_wire(self, wire: Wire) -> Iterator[Place]:
        source, target, type_, always = wire.source, wire.target, wire.type, self._evidence.always
        name, box = source.name, None if source.port is None else source.owner
        full = self._take(register_names.full(wire), f"full({name})", BOOLEANS)
        pending, contents = self._pending(wire), register_names.contents(wire)
        is_loop = box is not None and target.port is not None and target.owner == box
        if is_loop and not full:
            leaves = self._leaves(contents, target.name, type_)
            yield Place("state", target.name, type_, always, leaves, box)
        else:
            leaves = self._leaves(contents, f"peek({name})", type_)
            yield Place("wire", name, type_, full or always, leaves, box)
        held = self._leaves(register_names.held(wire), f"held({name})", type_)
        vacant = always.lanes ^ full.lanes if full else 0
        if not any(held) and _set_in(leaves, vacant):  # One register serves for both.
            held = leaves
        filled = _set_in(held, vacant if held is leaves else always.lanes)
        if occupied := pending or self._shared_flag(box, filled):
            yield Place("held", f"held({name})", type_, occupied, held, box)

    def _shared_flag(self, box: int | None, filled: int) -> Word | None:
        """Results that are written together are held under the flag of the first."""
        if box is None or not filled:
            return None
        flags = [self._pending(self._network.wires[w]) for w in self._network.boxes[box].outputs]
        fitting = [flag for flag in flags if flag and flag.lanes & filled == filled]
        return min(fitting, key=lambda flag: flag.lanes.bit_count(), default=None)

    def _pending(self, wire: Wire) -> Word | None:
        text = f"present(held({wire.source.name}))"
        return self._take(register_names.pending(wire), text, BOOLEANS)

    def _leaves(self, registers: Sequence[str], text: str, type_: Type) -> list[Word | None]:
        paths = zip(registers, _paths(text, type_), strict=False)
        return [self._take(register, *path) for register, path in paths]

    def _take(self, register: str, text: str, labels: Sequence[str]) -> Word | None:
        self._unknown.pop(register, None)
        variable = self._variables.get(register)
        return self._evidence.word(variable, text, labels) if variable else None


def _set_in(leaves: Sequence[Word | None], lanes: int) -> int:
    """Those of the lanes in which some leaf is not zero."""
    return lanes & reduce(or_, (plane for leaf in leaves if leaf for plane in leaf.planes), 0)


def _paths(text: str, type_: Type) -> Iterator[tuple[str, Sequence[str]]]:
    """What to call each leaf, and its values."""
    if isinstance(type_, VectorType):
        for index, item in enumerate(type_.items, type_.first):
            yield from _paths(f"{text}@{index}", item)
    elif isinstance(type_, TupleType):
        for position, item in enumerate(type_.items):
            field = type_.fields[position] if type_.fields else position + 1
            yield from _paths(f"{text}.{field}", item)
    elif isinstance(type_, DataType):
        yield text, [constructor.name for constructor in type_.constructors]
        for name, fields, _ in type_.constructors:
            for position, item in enumerate(fields, 1):
                yield from _paths(f"{text}.{name}.{position}", item)
    else:
        yield text, BOOLEANS if type_ == BOOL else ()
