"""Comparing output with a golden file, and saying how they differ."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from difflib import unified_diff
from itertools import islice

_SHOWN_LINES = 80
_COMPARED_LINES = 1000
_CONTEXT = 3
_WIDTH = 400


def is_same(golden: bytes, actual: str | bytes) -> bool:
    """Text may have been given other line ends, or a byte order mark, since it was recorded."""
    if isinstance(actual, bytes):
        return golden == actual
    return golden == actual.encode() or _decoded(golden) == actual.replace("\r\n", "\n")


def _decoded(golden: bytes) -> str:
    return golden.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def difference(golden: bytes, actual: str | bytes, name: str) -> list[str]:
    if isinstance(actual, bytes):
        place = _common_length(golden, actual)
        return [f"{len(golden)} bytes expected, {len(actual)} found; they differ at byte {place}"]
    old, new = _lines(_decoded(golden)), _lines(actual.replace("\r\n", "\n"))
    # difflib is quadratic, so it gets only a window that starts at the first difference.
    start = max(0, _common_length(old, new) - _CONTEXT)
    window = slice(start, start + _COMPARED_LINES)
    diff = unified_diff(old[window], new[window], name, "actual", n=_CONTEXT)
    shown = []
    for line in islice(diff, _SHOWN_LINES):
        shown.append(_renumbered(line, start) if line.startswith("@@") else _visible(line))
        if not line.endswith("\n"):
            shown.append("\\ No newline at end of file")
    if next(diff, None) or old[window.stop :] != new[window.stop :]:
        shown.append("... and more")
    return shown


def _common_length(old: Sequence[object], new: Sequence[object]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [f"{line}\n" for line in whole] + ([rest] if rest else [])


def _renumbered(header: str, offset: int) -> str:
    ranges = (each.partition(",") for each in header.split()[1:3])
    return f"@@ {' '.join(f'{a[0]}{int(a[1:]) + offset}{b}{c}' for a, b, c in ranges)} @@"


def _visible(line: str) -> str:
    line = line.removesuffix("\n")
    line = line if len(line) <= _WIDTH else f"{line[:_WIDTH]}..."
    return "".join(
        ascii(c)[1:-1] if c != "\t" and unicodedata.category(c)[0] == "C" else c for c in line
    )
