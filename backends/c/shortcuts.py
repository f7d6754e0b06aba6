"""Straight-line code for the stream text of small, flat types. It is twice as fast as the tables.

Each function gives NULL for what it does not handle, and the general code then starts afresh.
"""

from __future__ import annotations

from collections.abc import Iterator

from humec._ir.types import BOOL, DataType, IntType, TupleType, Type, VectorType

from ..simulation.text import indented
from .storage import Storage
from .syntax import function, number, string, utf8
from .types import NATIVE_WIDTH, Place

_MAX_LEAVES = 32
_MAX_NAMES = 32
_MAX_NAME_BYTES = 8
"""So that a name fits in a word. runtime/library.c leaves room for what these limits allow."""


def shortcuts(storage: Storage) -> list[str]:
    scans: list[str] = []
    formats: list[str] = []
    counts = {True: 0, False: 0}
    for port, stream in zip(storage.ports, storage.network.streams, strict=True):
        whole = Place(f"s->{port}.value", storage.network.wires[stream.wire].type)
        parts = [*_scalars(storage, whole)] if len(whole.type.widths) <= _MAX_LEAVES else []
        if parts and all(_is_plain(each.type) for each in parts):
            write, cases = (_scan, scans) if stream.is_input else (_format, formats)
            body = [
                line for part in parts for line in write(storage.types.leaf(part, 0), part.type)
            ]
            body += ["return at;"] if stream.is_input else ["at[-1] = '\\n';", "return at;"]
            cases += [f"if (port == {counts[stream.is_input]}) {{", *indented(body), "}"]
        counts[stream.is_input] += 1
    return [
        *function(
            "static inline const char *hume_scan(hume_design *s, int port, const char *at)",
            ["uint64_t n;", *scans, "return NULL;"],
        ),
        *function(
            "static inline char *hume_format(hume_design *s, int port, char *at)",
            [*formats, "return NULL;"],
        ),
    ]


def _scalars(storage: Storage, place: Place) -> Iterator[Place]:
    if isinstance(place.type, TupleType | VectorType):
        for part, _ in storage.types.parts(place):
            yield from _scalars(storage, part)
    else:
        yield place


def _names(type_: Type) -> list[str]:
    if isinstance(type_, DataType) and len(type_.widths) == 1:
        return [each.name for each in type_.constructors]
    return ["false", "true"] if type_ == BOOL else []


def _is_plain(type_: Type) -> bool:
    if isinstance(type_, IntType):
        return type_.width <= NATIVE_WIDTH
    names = _names(type_)
    return 0 < len(names) <= _MAX_NAMES and all(len(utf8(n)) <= _MAX_NAME_BYTES for n in names)


def _scan(leaf: str, type_: Type) -> list[str]:
    if isinstance(type_, IntType):
        test = f"!(at = hume_scan_word(at, &n)) || n > {number(type_.highest)}"
        return [f"if ({test}) return NULL;", f"{leaf} = n;"]
    keys = [number(int.from_bytes(utf8(name))) for name in _names(type_)]
    position = " + ".join(f"(n == {key}) * {tag + 1}" for tag, key in enumerate(keys))
    test = f"!(at = hume_scan_name(at, &n)) || !(n = {position})"
    return [f"if ({test}) return NULL;", f"{leaf} = n - 1;"]


def _format(leaf: str, type_: Type) -> list[str]:
    if isinstance(type_, IntType):
        text = f"hume_decimal(at, {leaf}, {type_.width}, {int(type_.signed)})"
        return [f"at = {text};", "*at++ = ' ';"]
    names = _names(type_)
    return [
        "{",
        f"    static const char names[][16] = {{{', '.join(string(f'{n} ') for n in names)}}};",
        f"    static const char lengths[] = {{{', '.join(str(len(utf8(n)) + 1) for n in names)}}};",
        f"    at = (char *)memcpy(at, names[{leaf}], 16) + lengths[{leaf}];",
        "}",
    ]
