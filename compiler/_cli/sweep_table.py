"""The table that ends a sweep: each check's verdict at each size."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from .._design.loaded import LoadedDesign
from .._explain.blocks import Column, Group, lay_out
from .._reports.wording import status
from .._source.diagnostic import HumecError, plural
from .._source.render import Styled, printable
from .._verify.outcome import Combination, Outcome, spelled

STYLES = {"holds": "green", "violated": "bold red", "unknown": "yellow"}
_ERROR, _NO_CHECK = "error", "-"
_CELL_STYLES = STYLES | {"vacuous": "yellow", _ERROR: "bold red", _NO_CHECK: "dim"}
_LEGEND = {_ERROR: "it does not compile at that size", _NO_CHECK: "no such check at that size"}
_MAX_CHECKS = 30


def sweep_tables(outcome: Outcome, width: int) -> Iterator[Styled]:
    """One for each file."""
    verdicts: dict[LoadedDesign, dict[str, str]] = defaultdict(dict)
    for design, result in outcome.results:
        verdicts[design][result.name] = status(result)
    for file, sizes in outcome.sizes.items():
        if rows := _rows(sizes, verdicts):
            yield "\n", ""
            yield printable(f"Sweep of {file}") + "\n", "bold"
            yield from _table(list(sizes), rows, width)


def _rows(
    sizes: Mapping[Combination, LoadedDesign | HumecError],
    verdicts: Mapping[LoadedDesign, Mapping[str, str]],
) -> dict[str, list[str]]:
    columns = [None if isinstance(each, HumecError) else verdicts[each] for each in sizes.values()]
    # The size with the most checks has those of one loop together.
    fullest_first = sorted(filter(None, columns), key=len, reverse=True)
    names = dict.fromkeys(name for column in fullest_first for name in column)
    return {
        name: [_ERROR if column is None else column.get(name, _NO_CHECK) for column in columns]
        for name in names or ["(any)"] * (None in columns)
    }


def _table(
    sizes: Sequence[Combination], rows: dict[str, list[str]], width: int
) -> Iterator[Styled]:
    rows = _folded(rows) if len(rows) > _MAX_CHECKS else rows
    checks = Column(["check"], [*map(printable, rows)])
    by_size = [
        Column([printable(spelled((each,))) for each in size], cells)
        for size, cells in zip(sizes, zip(*rows.values(), strict=True), strict=True)
    ]
    layouts = [(checks, by_size)]
    if checks.width + Group(by_size).width > width:
        by_check = [Column([printable(name)], cells) for name, cells in rows.items()]
        layouts.append((Column(["size"], [printable(spelled(each)) for each in sizes]), by_check))
    tables = (list(lay_out(key, [Group(columns)], width, _style)) for key, columns in layouts)
    yield from min(tables, key=lambda table: sum(text.count("\n") for text, _ in table))
    for cell, meaning in _LEGEND.items():
        if any(cell in cells for cells in rows.values()):
            yield f"`{cell}`: {meaning}\n", "dim"


def _style(_: int, cell: str) -> str:
    return _CELL_STYLES.get(cell, "")


def _folded(rows: dict[str, list[str]]) -> dict[str, list[str]]:
    """The checks that hold wherever they are verified become one row."""
    good = {name: cells for name, cells in rows.items() if {*cells} <= {"holds", *_LEGEND}}
    if len(good) < 2:
        return rows
    others = {name: cells for name, cells in rows.items() if name not in good}
    title = f"({plural(len(good), 'other check' if others else 'check')})"
    merged = ["holds" if "holds" in each else each[0] for each in zip(*good.values(), strict=True)]
    return others | {title: merged}
