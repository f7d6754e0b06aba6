"""Source text, and places in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from .imports import Imports


class Span(NamedTuple):
    """Character offsets, which start at 0 in a program's first file. `end` is exclusive."""

    start: int
    end: int

    def shifted(self, by: int) -> Span:
        return Span(self.start + by, self.end + by)


class Source:
    """A named text whose lines end in a plain newline.

    The files of one program share a source map, in which offsets run on from file to file. So a
    span alone says which file it is in, and any of the files can place it.
    """

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.start = 0
        self.imported_at: Span | None = None
        self.imports = Imports()
        """Of the main file, it has the others as they were read."""
        self._files = [self]

    def _unread(self) -> Source:
        """With no other file in its map yet. It will get the same ones, whatever is on disk."""
        source = Source(self.name, self.text)
        source.imports = self.imports
        return source

    @property
    def files(self) -> tuple[Source, ...]:
        """All the files of its program, the main one first."""
        return tuple(self._files)

    def add_file(self, name: str, text: str, imported_at: Span | None = None) -> Source:
        """Another file of the same program."""
        last, file = self._files[-1], Source(name, text)
        file.imported_at = imported_at
        # The gap leaves room for a span that points just past the end of a file.
        file.start, file._files = last.start + len(last.text) + 2, self._files
        self._files.append(file)
        return file

    def locate(self, offset: int) -> tuple[Source, int]:
        """The file that an offset is in, and the index into its `text`."""
        file = self._files[bisect_right(self._files, offset, 1, key=lambda each: each.start) - 1]
        return file, offset - file.start

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both counted from 1."""
        file, offset = self.locate(offset)
        line = bisect_right(file._line_starts, offset)
        return line, offset - file._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        """A line of this file. For a span's line, `locate` its file first."""
        if number > len(self._line_starts):
            return ""
        start = self._line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start:] if end < 0 else self.text[start:end]

    def location(self, span: Span) -> str:
        line, column = self.position(span.start)
        return f"{self.locate(span.start)[0].name}:{line}:{column}"

    def excerpt(self, span: Span, limit: int = 100) -> str:
        """The text of a span on one line, cut to about `limit` characters."""
        file, start = self.locate(span.start)
        text = " ".join(file.text[start : start + min(span.end - span.start, 20 * limit)].split())
        return text if len(text) <= limit else text[: limit - 3] + "..."
