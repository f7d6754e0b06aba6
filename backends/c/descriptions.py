"""Tables that describe a program's types, ports and state to the run-time. See runtime/tables.h."""

from __future__ import annotations

from collections.abc import Sequence

from humec._ir.memories import Slots
from humec._ir.shapes import shape_of
from humec._ir.types import DataType, TupleType, Type, VectorType, has_text
from humec._runtime.paths import DEVICES
from humec._runtime.values import expectation

from ..simulation.rules import has_choice
from .storage import Storage
from .syntax import string, utf8
from .types import Place


def _offset(lvalue: str) -> str:
    return f"offsetof(hume_design, {lvalue.removeprefix('s->')})"


def _array(head: str, rows: Sequence[Sequence[object]]) -> list[str]:
    return [
        f"static const {head}[] = {{",
        *(f"    {{{', '.join(map(str, r))}}}," for r in rows),
        "};",
    ]


class Descriptions:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._types = storage, storage.types
        self._lines: list[str] = []
        self._names: dict[tuple[Type, str], str] = {}

    def lines(self) -> list[str]:
        storage, network, layout = self._storage, self._storage.original, self._storage.layout
        wires, prefix = network.wires, storage.prefix
        tables: dict[str, list[Sequence[object]]] = {"inputs": [], "outputs": []}
        for port, stream in zip(storage.ports, network.streams, strict=True):
            path = stream.path if stream.is_input else DEVICES.get(stream.path, stream.path)
            ready = _offset(f"{port}.ready") if stream.is_input else 0
            tables["inputs" if stream.is_input else "outputs"].append(
                [
                    *(string(stream.name), string(path), self._type(wires[stream.wire].type)),
                    *(_offset(f"{port}.value"), _offset(f"{port}.valid"), ready),
                    storage.links.get(stream.wire, -1),
                ]
            )
        tables["links"] = [
            [
                n,
                string(f"{wires[n].source.name} -> {wires[n].target.name}"),
                self._type(wires[n].type),
            ]
            for n in storage.links
        ]
        tables["slots"] = self._slots()
        history = 0 if network.frees else len(network.ghosts) + len(network.pasts)
        settings = {name.upper(): len(rows) for name, rows in tables.items()} | {
            "CHOOSES": sum(has_choice(box.behaviour) for box in storage.network.boxes),
            "MEMORIES": len(storage.lowered.wires) + len(storage.lowered.ghosts),
            "DRAWS": len(network.frees),
            "STATE_COST": len(wires) + len(layout.results) + history + 8,
        }
        lines = [f"#define HUME_{name} {value}" for name, value in settings.items()]
        lines += [
            f"#define HUME_{each.upper()} {prefix}_{each}" for each in ("reset", "step", "release")
        ]
        lines += ["", f"typedef {prefix}_state hume_design;", "", *self._lines]
        for (name, rows), kind in zip(
            tables.items(), ("port", "port", "link", "slot"), strict=True
        ):
            head = f"hume_{kind} hume_{name}"
            # C has no empty arrays.
            lines += [
                "",
                *(
                    _array(head, rows)
                    if rows
                    else [f"static const {head}[1] = {{{{.name = NULL}}}};"]
                ),
            ]
        return lines

    def _slots(self) -> list[Sequence[object]]:
        storage, network, lowered = self._storage, self._storage.original, self._storage.lowered
        rows: list[Sequence[object]] = []
        for wire, slot in storage.lasting():
            name = (
                string(network.wires[wire].target.name) if slot is storage.wires[wire] else "NULL"
            )
            value = self._value(slot.value, network.wires[wire].type, lowered.wires.get(wire))
            rows.append([name, wire, _offset(slot.full), *value])
        rows += [
            [string(network.boxes[box].name), -1, _offset(held.flag), "NULL", 0, 0, "NULL"]
            for box, held in storage.held.items()
            if storage.layout.can_block(box)
        ]
        # What remembers a free variable might never repeat.
        if not network.frees:
            for number, (place, ghost) in enumerate(
                zip(storage.ghosts, network.ghosts, strict=True)
            ):
                rows.append(
                    ["NULL", -1, 0, *self._value(place, ghost.type, lowered.ghosts.get(number))]
                )
            rows += [["NULL", -1, _offset(each), "NULL", 0, 0, "NULL"] for each in storage.pasts]
        return rows

    def _value(self, place: Place, original: Type, slots: Slots | None) -> list[object]:
        if not slots:
            return [self._type(original), _offset(place.text), 0, "NULL"]
        pools, pieces = self._storage.pools, []
        memories = pools.within(place.type)
        for (part, leaf), origin in zip(self._types.parts(place), slots, strict=True):
            leaves = origin if isinstance(origin, range) else range(origin, origin + 1)
            pool = pools.pool(memories[leaf]) if leaf in memories else None
            buffers = (_offset(pool.field), f"sizeof({pool.buffer})") if pool else (0, 0)
            width = part.type.widths[0]
            pieces.append(
                [leaves.start, leaves.step, len(leaves), width, _offset(part.text), *buffers]
            )
        name = f"hume_pieces{len(self._lines)}"
        self._lines += _array(f"hume_piece {name}", pieces)
        return [self._type(original), 0, len(pieces), name]

    def _type(self, type_: Type) -> str:
        if (key := (type_, str(type_))) not in self._names:
            self._names[key] = self._describe(type_)
        return self._names[key]

    def _describe(self, type_: Type) -> str:
        c_type = self._types.name(type_)
        if isinstance(type_, VectorType):
            item = ["NULL", 0, 0, self._type(type_.item)]
            return self._define("VECTOR", type_, [item], type_.length)
        if not isinstance(type_, TupleType | DataType):
            return self._define(shape_of(type_).kind.upper(), type_, [])
        members = self._types.members(type_)
        names = type_.fields if isinstance(type_, TupleType) else ()
        rows: list[Sequence[object]] = [
            [
                string(names[n]) if names else "NULL",
                0,
                f"offsetof({c_type}, {m.name})",
                self._type(t),
            ]
            for n, (m, t) in enumerate(zip(members, type_.inner_types(), strict=True))
        ]
        if isinstance(type_, TupleType):
            return self._define("TUPLE", type_, rows)
        constructors: list[Sequence[object]] = []
        for name, fields, _ in type_.constructors:
            own, rows = rows[: len(fields)], rows[len(fields) :]
            tuple_ = self._define("TUPLE", type_, own) if own else "&hume_no_fields"
            constructors.append([string(name), len(utf8(name)), 0, tuple_])
        return self._define("DATA", type_, constructors)

    def _define(
        self, kind: str, type_: Type, members: Sequence[Sequence[object]], count: int = 0
    ) -> str:
        name = f"hume_type{len(self._lines)}"
        self._lines += _array(f"hume_member {name}_members", members) if members else []
        is_leaf = kind not in ("TUPLE", "VECTOR")
        fields = [
            *(f"HUME_{kind}", int(has_text(type_)), type_.widths[0] if is_leaf else 0),
            *(f"sizeof({self._types.name(type_)})", count or len(members)),
            f"{name}_members" if members else "NULL",
            string(expectation(shape_of(type_))) if is_leaf else "NULL",
        ]
        self._lines.append(f"static const hume_type {name} = {{{', '.join(map(str, fields))}}};")
        return f"&{name}"
