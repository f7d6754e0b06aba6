"""Values as the bytes that pass to and from the C simulator; see backends/c/runtime/library.c."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from itertools import chain

from .._runtime.values import Value
from .simulator import as_leaves, as_value

_UNIT = 64
_MASK = (1 << _UNIT) - 1


def _are_native(widths: Sequence[int]) -> bool:
    return bool(widths) and 0 < min(widths) <= max(widths) <= _UNIT


def pack(widths: Sequence[int], values: Sequence[Value]) -> bytes:
    """An input has no strings."""
    if _are_native(widths):
        return array("Q", values if len(widths) == 1 else chain.from_iterable(values)).tobytes()
    units = (
        leaf >> low & _MASK
        for value in values
        for leaf, width in zip(as_leaves(value), widths, strict=True)
        for low in range(0, width, _UNIT)
    )
    return array("Q", units).tobytes()


def unpack(widths: Sequence[int], data: bytes) -> Iterator[Value]:
    if not _are_native(widths):
        return _unpack_slowly(widths, data)
    leaves = iter(array("Q", data))
    return leaves if len(widths) == 1 else zip(*[leaves] * len(widths), strict=True)


def _unpack_slowly(widths: Sequence[int], data: bytes) -> Iterator[Value]:
    end = 0
    while end < len(data):
        leaves: list[int | str] = []
        for width in widths:
            start, end = end, end + 8 * max(1, -(-width // _UNIT))
            word = sum(unit << _UNIT * n for n, unit in enumerate(array("Q", data[start:end])))
            if not width:
                start, end = end, end + word
            leaves.append(word if width else data[start:end].decode(errors="surrogatepass"))
        yield as_value(leaves)
