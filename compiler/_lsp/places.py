"""Spans to the protocol's lines and columns, and back."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, takewhile
from typing import NamedTuple

from .._resolve.imports import LIBRARY_PATH
from .._source.imports import STANDARD_LIBRARY
from .._source.source import Source, Span
from .files import Files, Json, identity_of

_CODE_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
LIBRARY = identity_of(str(LIBRARY_PATH))
START: Json = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}

Position = tuple[int, int]
"""A line and a column in code units, both counted from 0."""


class Place(NamedTuple):
    """An offset in a file. It is the same in every program that has the file."""

    identity: str
    offset: int


class Places:
    """Those of one program, whose main file is `source`, at `path`."""

    def __init__(self, files: Files, path: str, source: Source) -> None:
        self.source = source
        self._files = files
        self._path = path
        self._uris: dict[Source, str] = {}
        self._codec, self._size = _CODE_UNITS[files.encoding]

    def width(self, text: str) -> int:
        if text.isascii():
            return len(text)
        return len(text.encode(self._codec, "surrogatepass")) // self._size

    def file(self, span: Span) -> Source:
        return self.source.locate(span.start)[0]

    def text(self, span: Span) -> str:
        file = self.file(span)
        return file.text[span.start - file.start : span.end - file.start]

    def path(self, file: Source) -> str:
        if file is self.source:
            return self._path
        return LIBRARY if file.name == STANDARD_LIBRARY else self.source.imports.path(file.name)

    def identity(self, file: Source) -> str:
        return LIBRARY if file.name == STANDARD_LIBRARY else self.source.imports.identity(file.name)

    def copies(self, path: str) -> list[Source]:
        """A file that is imported in two ways is in a program twice."""
        identity = identity_of(path)
        return [each for each in self.source.files if self.identity(each) == identity]

    def place(self, span: Span) -> Place:
        file, offset = self.source.locate(span.start)
        return Place(self.identity(file), offset)

    def uri(self, span: Span) -> str:
        if (file := self.file(span)) not in self._uris:
            self._uris[file] = self._files.uri(self.path(file))
        return self._uris[file]

    def range(self, span: Span) -> Json:
        file = self.file(span)
        start, end = (self._position(file, offset) for offset in span)
        return {"start": start, "end": end}

    def location(self, span: Span) -> Json:
        return {"uri": self.uri(span), "range": self.range(span)}

    def edit(self, span: Span, text: str) -> Json:
        if "\n" in text and (buffer := self._files.buffer(self.path(self.file(span)))):
            text = text.replace("\n", buffer.newline)
        return {"range": self.range(span), "newText": text}

    def _position(self, file: Source, offset: int) -> Json:
        line, column = file.position(offset := min(offset, file.start + len(file.text)))
        end = offset - file.start
        return {"line": line - 1, "character": self.width(file.text[end - column + 1 : end])}

    def offset(self, file: Source, position: Position) -> int:
        """A position past the end of a line, or of the file, means that end."""
        number, column = position
        *before, line = file.text.split("\n", number + 1)[: number + 1]
        if len(before) < number:
            return file.start + len(file.text)
        if not line.isascii():
            sizes = accumulate(map(self.width, line))
            column = sum(1 for _ in takewhile(lambda size: size <= position[1], sizes))
        return file.start + sum(map(len, before)) + number + min(column, len(line))


def shared_length(a: Sequence[str], b: Sequence[str]) -> int:
    """Of the characters or lines that both start with."""
    return sum(1 for _ in takewhile(bool, map(str.__eq__, a, b)))
