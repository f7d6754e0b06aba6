"""A trace as a table of cycles."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice

from .._ir.network import Network
from .._ir.properties import Check
from .._simulate.simulator import Frame
from .._source.render import Styled, printable
from .._traces.reading import Subject
from .._traces.trace import Trace
from .blocks import GAP, Column, Group, lay_out
from .causes import suspects_in
from .columns import Columns
from .display import Display, Names

_UNFOLDED, _HEAD, _TAIL, _AROUND_LOOP = 40, 8, 14, 4
_MAX_EQUAL = 7
_MAX_WATCHED, _MAX_NEW_RULES = 8, 6
_MAX_FILLED, _LEAST_COLUMN = 100, 5
_MAX_LISTED, _MAX_NAMED, _MAX_VALUE = 12, 3, 200
_NUMBER = re.compile(r"-?([0-9]+|0x[0-9a-f]+|0b[01]+)")


def _usual_rows(trace: Trace) -> set[int]:
    length = len(trace.cycles)
    if length <= _UNFOLDED:
        return set(range(length))
    rows = {*range(_HEAD), *range(length - _TAIL, length)}
    if trace.loop is not None:
        rows.update(
            range(max(0, trace.loop - _AROUND_LOOP), min(length, trace.loop + _AROUND_LOOP))
        )
    return rows


def _new_rules(frames: Sequence[Frame], boxes: Iterable[int], shown: set[int]) -> Iterator[int]:
    """Where a box first takes a rule, and the cycle after: a rare rule is a likely bug."""
    firsts: set[int] = set()
    for box in islice(dict.fromkeys(boxes), _MAX_WATCHED):
        rows = {frames[row].fired[box]: row for row in reversed(range(len(frames)))}
        firsts.update(row for rule, row in rows.items() if rule is not None)
    for row in sorted(firsts - shown)[-_MAX_NEW_RULES:]:
        yield from (row, row + 1)


def _without_repeats(rows: Sequence[int], columns: Sequence[Sequence[str]]) -> Iterator[int]:
    """By position. Of many cycles in a row that look the same, the first and the last are left."""
    for _, same in groupby(range(len(rows)), lambda n: (rows[n] - n, [c[n] for c in columns])):
        stretch = list(same)
        yield from stretch if len(stretch) <= _MAX_EQUAL else (stretch[0], stretch[-1])


def abridged(value: str, limit: int) -> str:
    """A long number keeps both its ends."""
    if len(value) > limit and _NUMBER.fullmatch(value):
        return f"{value[: limit // 2]}…{value[limit // 2 + 1 - limit :]}"
    return printable(value if len(value) <= limit else value[: limit - 1] + "…")


def cycle_table(
    network: Network,
    trace: Trace,
    check: Check | None,
    at_fault: Sequence[int],
    last_mark: str,
    width: int,
    display: Display,
) -> Iterator[Styled]:
    """`at_fault` are boxes whose ports deserve a column. `last_mark` labels the last cycle."""
    usual, frames, last = _usual_rows(trace), trace._frames, len(trace.cycles) - 1
    cycles = {row: trace.cycles[row] for row in usual}
    suspects = suspects_in(
        network, check, at_fault, cycles.values(), frames[-1] if frames else None
    )
    names = Names(network) if display.show else None
    asked = [each for pattern in display.show if names for each in names.matching(pattern)]
    watched = [each.owner for each in asked if isinstance(each, Subject)]
    usual |= set(_new_rules(frames, [*watched, *suspects.nearest, *suspects.further], usual))
    rows = sorted(usual | {row + 1 for row in usual if row + 2 in usual})
    columns = Columns(
        network,
        suspects,
        [cycles.get(row) or trace.cycles[row] for row in rows],
        [frames[row] for row in rows if frames],
        display.radix,
    )
    groups = [*columns.first_input(), *columns.own(check), *columns.asked(asked)]
    # Nothing went wrong in a run that reaches a cover, so it gets no more blocks than it must.
    is_cover = trace.kind == "cover"
    groups += () if is_cover else columns.context()
    left_out = list(dict.fromkeys(columns.left_out))
    digits = max(len("cycle"), len(str(last + 1)))
    marks = [_mark(row, last, trace.loop, last_mark) for row in rows]
    room = min(width, _MAX_FILLED) - digits - GAP - max(map(len, marks))
    room -= sum(each.width for each in groups)
    for group in chain(columns.context() if is_cover else (), columns.spare()):
        if room < _LEAST_COLUMN:
            break
        if group.width <= room:
            groups.append(group)
            room -= group.width

    kept = [*_without_repeats(rows, [marks, *(c.cells for each in groups for c in each.columns)])]
    folds = {n: rows[kept[n]] for n in range(1, len(kept)) if rows[kept[n]] > rows[kept[n - 1]] + 1}

    def folded(cells: Sequence[str], fillers: Iterable[str] = ()) -> list[str]:
        texts, filler = [cells[n] for n in kept], iter(fillers)
        for count, position in enumerate(folds):
            texts.insert(position + count, next(filler, ""))
        return texts

    def style(row: int, _: str) -> str:
        if row == len(kept) + len(folds) - 1 and trace.loop is None and last_mark:
            return "bold green" if is_cover else "bold red"
        return ""

    numbers = folded([str(row + 1) for row in rows], "⋮" * len(folds))
    in_loop = ("│" * (trace.loop is not None and row > trace.loop) for row in folds.values())
    yield from lay_out(
        Column(["cycle".rjust(digits)], [each.rjust(digits) for each in numbers]),
        (Group([Column(t, folded(c)) for t, c in each], heading) for each, heading in groups),
        width,
        style,
        folded(marks, in_loop),
    )
    if columns.in_part:
        yield printable(f"In cycle {last + 1}: {listed(columns.in_part)}.") + "\n", ""
    if left_out:
        more = f" and {len(left_out) - _MAX_NAMED:,} more" * (len(left_out) > _MAX_NAMED)
        text = f"Left out: {', '.join(left_out[:_MAX_NAMED])}{more}; --show NAME adds one."
        yield printable(text) + "\n", "dim"


def listed(values: Mapping[str, str]) -> str:
    shown = [
        f"{name} = {value[:_MAX_VALUE]}…"
        if len(value) > _MAX_VALUE and not _NUMBER.fullmatch(value)
        else f"{name} = {value}"
        for name, value in islice(values.items(), _MAX_LISTED)
    ]
    more = len(values) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def _mark(row: int, last: int, loop: int | None, last_mark: str) -> str:
    if loop is None:
        return f"◀ {last_mark}" if row == last and last_mark else ""
    if row == loop:
        return "↺ loop" if row == last else "┐ loop"
    return "" if row < loop else "┘" if row == last else "│"
