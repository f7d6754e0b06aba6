"""Laying out a table in a given width. Nothing is dropped: columns go on in further blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from textwrap import wrap
from typing import NamedTuple

from rich.cells import cell_len

from .._source.render import Styled

GAP = 2
_LEAST_ROOM = 12
_DITTO = "(same)"


class Column(NamedTuple):
    """`titles` are the lines of its header. All its text must be printable."""

    titles: Sequence[str]
    cells: Sequence[str]

    @property
    def width(self) -> int:
        return max(map(cell_len, [*self.titles, *self.cells]), default=0)


class Group(NamedTuple):
    """Columns that stay in one block if they can. A `heading` spans them."""

    columns: Sequence[Column]
    heading: str = ""

    @property
    def width(self) -> int:
        """With the gap before it."""
        spanned = sum(GAP + each.width for each in self.columns)
        return spanned and max(spanned, GAP + cell_len(self.heading))


def lay_out(
    key: Column,
    groups: Iterable[Group],
    width: int,
    style: Callable[[int, str], str] = lambda row, text: "",
    marks: Sequence[str] = (),
    ruled: bool = True,
) -> Iterator[Styled]:
    """Each block has `key` on its left. `style` is for one text in a row.

    The rows' `marks` go on the right: whole in the first block, and then only their first sign.
    """
    margins = [[Column((), marks)], [Column((), [each[:1] for each in marks])]]
    margins = margins if any(marks) else [[], []]
    key_width = min(key.width, max(_LEAST_ROOM, width * 2 // 3))
    rooms = [max(_LEAST_ROOM, width - key_width - Group(each).width) for each in margins]
    for number, block in enumerate(_blocks(groups, *rooms)):
        right, room = margins[number > 0], rooms[number > 0]
        columns = [key, *block, *right]
        widths = [key_width, *(min(each.width, room - GAP) for each in block)]
        widths += (each.width for each in right)
        if number:
            yield "\n", ""
        headings = [
            [line for title in column.titles for line in _wrapped(title, limit)]
            for column, limit in zip(columns, widths, strict=True)
        ]
        height = max(map(len, headings))
        for texts in zip(*([""] * (height - len(each)) + each for each in headings), strict=True):
            yield from _line(texts, widths, ["bold" * ruled] * len(texts))
        if ruled:
            yield "─" * (sum(widths) + GAP * (len(widths) - 1)) + "\n", ""
        for row in range(len(key.cells)):
            cells = [_cell(each, row, limit) for each, limit in zip(columns, widths, strict=True)]
            styles = [style(row, each.cells[row]) for each in columns]
            for texts in zip_longest(*cells, fillvalue=""):
                yield from _line(texts, widths, styles)


def _blocks(groups: Iterable[Group], first_room: int, room: int) -> list[list[Column]]:
    blocks: list[list[Column]] = [[]]
    left = first_room
    for group in groups:
        for piece in _pieces(group, room if blocks[0] else first_room):
            if piece.width > left and blocks[-1]:
                blocks.append([])
                left = room
            blocks[-1] += [_joined(piece)] if piece.heading else piece.columns
            left -= piece.width
    return blocks


def _pieces(group: Group, room: int) -> Iterator[Group]:
    """Each is one column, or fits the room."""
    columns: list[Column] = []
    left = room
    for column in group.columns:
        if GAP + column.width > left and columns:
            yield Group(columns, group.heading)
            columns, left = [], room
        columns.append(column)
        left -= GAP + column.width
    if columns:
        yield Group(columns, group.heading)


def _joined(group: Group) -> Column:
    widths = [each.width for each in group.columns]

    def joined(texts: Sequence[str]) -> str:
        return "".join(text for text, _ in _line(texts, widths, [""] * len(texts)))[:-1]

    titles = zip(*(each.titles for each in group.columns), strict=True)
    rows = zip(*(each.cells for each in group.columns), strict=True)
    return Column([group.heading, *map(joined, titles)], [*map(joined, rows)])


def _cell(column: Column, row: int, width: int) -> list[str]:
    text = column.cells[row]
    if row and cell_len(text) > width and text == column.cells[row - 1]:
        return [_DITTO]
    return _wrapped(text, width)


def _wrapped(text: str, width: int) -> list[str]:
    return [text] if cell_len(text) <= width else wrap(text, width, break_on_hyphens=False)


def _line(texts: Sequence[str], widths: Sequence[int], styles: Sequence[str]) -> Iterator[Styled]:
    padding = 0
    for text, width, style in zip(texts, widths, styles, strict=True):
        if text:
            yield " " * padding + text, style
            padding = 0
        padding += width - cell_len(text) + GAP
    yield "\n", ""
