"""Streams as text: reading them lazily, and writing them promptly."""

from __future__ import annotations

import codecs
import io
import os
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain
from operator import getitem, length_hint
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import Any, TextIO

from .paths import DEVICES, StreamError, StreamInfo, file_identity
from .process import reason
from .rows import LEXEME, PUNCTUATION_TO_SPACES, TOKEN, Rows
from .values import BadValue, Shape, Value, leaf_shapes, parse_leaf, quoted, read_value, stream_text

PIECE = 1 << 16
"""A longer line is read in pieces of this many characters."""
REMEMBERED_LITERALS = 1 << 16
LONGEST_REMEMBERED = 99


class _Literals(dict[str, int]):
    """The leaf for each literal of one type, parsed when it is first met."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape

    def __missing__(self, token: str) -> int:
        leaf = parse_leaf(self._shape, token)
        if len(self) < REMEMBERED_LITERALS and len(token) <= LONGEST_REMEMBERED:
            self[token] = leaf
        return leaf


class InputText:
    """One file's text, which all the streams on it take turns to read.

    It calls `before_read` whenever reading may have to wait.
    """

    def __init__(
        self, name: str, file: Any, before_read: Callable[[], None], shapes: Sequence[Shape]
    ) -> None:
        self._name = name
        self._file, self._before_read = file, before_read
        self._unread, self._has_ended = b"", False
        utf8 = codecs.getincrementaldecoder("utf-8-sig")("replace")
        self._decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
        self._hold("")
        self._line, self._lines_lent = 1, 0
        self._line_ended = False
        self._piece, self._position = "", 0
        self._rows = Rows(shapes)
        self._char_streams = [shape.kind == "char" for shape in shapes]
        self._literals: Iterator[str] = iter(())
        """What is left of the latest line."""
        self._tokens = (
            self._single_tokens() if any(self._char_streams) else chain.from_iterable(self._lines())
        )

    def _hold(self, text: str) -> None:
        self._text = text
        self._offset = self._next_loan = 0

    def _fetch(self, size: int) -> bytes:
        self._before_read()
        data: bytes = b"" if self._has_ended else self._file.read1(size)
        self._has_ended = not data
        return data

    def spare(self) -> int:
        """How many characters can be read without waiting."""
        return len(self._text) - self._offset

    def lend(self, count_bare_lines: Callable[[bytes], int]) -> bytes:
        """Between two values: text at hand with nothing unusual in it, for a quicker reader.

        Call `take_back` before reading on. The counter gives -1 if there is any punctuation.
        """
        start = self._offset
        if all(self._char_streams):
            self._lines_lent = self._text.count("\n", start)
            return self._text[start:].encode()
        is_between_lines = self._line_ended and not length_hint(self._literals)
        if any(self._char_streams) or not is_between_lines or start < self._next_loan:
            return b""
        for size in (PIECE, PIECE // 16):
            lines = self._text[start : self._text.rfind("\n", start, start + size) + 1].encode()
            if lines and self._rows.are_plain(lines, (count := count_bare_lines(lines)) >= 0):
                self._lines_lent = count if count >= 0 else lines.count(b"\n")
                return lines
        self._next_loan = start + PIECE // 32
        return b""

    def take_back(self, lent: bytes, used: int) -> None:
        """The other reader has read so many bytes, and stopped after a value."""
        end = used if all(self._char_streams) else lent.rfind(b"\n", 0, used) + 1
        if end:
            self._offset += end if lent.isascii() else len(lent[:end].decode())
            self._line += self._line_ended + self._lines_lent - lent.count(b"\n", end - 1)
            self._line_ended = lent[end - 1 : end] == b"\n"
        for _ in lent[end:used].translate(PUNCTUATION_TO_SPACES).split():
            next(self._tokens)

    def read_batches(self, take: Callable[[bytes], bool], size: int) -> None:
        """Before any other reading, offer `take` the lines at hand, until it refuses some."""
        while True:
            with self._reading():
                self._unread += self._fetch(size)
            lines = self._unread[: self._unread.rfind(b"\n") + 1]
            has_lone_return = b"\r" in lines.replace(b"\r\n", b"")
            if not lines or has_lone_return or not take(lines):
                return
            self._unread = self._unread[len(lines) :]
            self._line += lines.count(b"\n") - 1 + self._line_ended
            self._line_ended = True
            self._rows.count += sum(bool(line.strip()) for line in lines.split(b"\n", 2))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise StreamError(f"cannot go on with {self._name}: {reason(error)}") from None

    def _read(self, limit: int) -> str:
        piece, has_more = "", True
        while True:
            start, end = self._offset, min(self._offset + limit - len(piece), len(self._text))
            self._offset = self._text.find("\n", start, end) + 1 or end
            piece += self._text[start : self._offset]
            if piece[-1:] == "\n" or len(piece) == limit or not has_more:
                break
            data, self._unread = self._unread or self._fetch(PIECE), b""
            self._hold(self._decoder.decode(data, final=not data))
            has_more = bool(data)
        if piece:
            self._line += self._line_ended
            self._line_ended = piece[-1] == "\n"
        return piece

    def _lines(self) -> Iterator[Iterable[str]]:
        carried, split = "", self._rows.split
        while piece := self._read(PIECE):
            is_cut = not self._line_ended and len(piece) == PIECE
            piece, carried = carried + piece, ""
            if is_cut:
                ends = LEXEME.finditer(piece)
                start = next((each.start() for each in ends if each.end() > len(piece) - 8), 0)
                piece, carried = piece[: start or None], piece[start or len(piece) :]
            self._literals = iter(split(piece, not is_cut))
            yield self._literals
        yield split(carried, True)

    def _single_tokens(self) -> Iterator[str]:
        """Tokens that leave what follows them for a stream of `char`."""
        while True:
            found = TOKEN.search(self._piece, self._position)
            if not found or (not self._line_ended and found.end() > len(self._piece) - 8):
                kept = self._piece[found.start() :] if found else ""
                if len(kept) < PIECE and (more := self._read(PIECE)):
                    self._piece, self._position = kept + more, 0
                    continue
            if not found:
                self._piece = ""
                return
            self._position = found.end()
            yield found[0]

    def _characters(self, shape: Shape) -> Iterator[int]:
        while character := self._piece[self._position : self._position + 1] or self._read(1):
            self._position += 1
            if ord(character) > 255:
                raise BadValue(shape, quoted(character))
            yield ord(character)

    def _flat_values(self, parts: list[Shape]) -> Iterator[Value]:
        shared = {part: _Literals(part) for part in parts}
        literals = [shared[part] for part in parts]
        if len(parts) == 1:
            yield from map(literals[0].__getitem__, self._tokens)
            return
        while leaves := tuple(map(getitem, literals, self._tokens)):
            if len(leaves) < len(parts):
                raise BadValue(parts[len(leaves)], "the end of the input")
            yield leaves

    def _varying_values(self, shape: Shape) -> Iterator[Value]:
        def take(first: list[str], part: Shape) -> str:
            token = first.pop() if first else next(self._tokens, None)
            if token is None:
                raise BadValue(part, "the end of the input")
            return token

        for token in self._tokens:
            yield read_value(shape, partial(take, [token]))

    def values(self, stream: StreamInfo) -> Iterator[Value]:
        shape, parts = stream.shape, leaf_shapes(stream.shape)
        try:
            with self._reading():
                if shape.kind == "char":
                    yield from self._characters(shape)
                elif len(parts) == shape.size:
                    yield from self._flat_values(parts)
                else:
                    yield from self._varying_values(shape)
        except BadValue as error:
            whole = f" (a value is {shape.name})" if shape.size > 1 else ""
            place = f"{self._name}, line {self._line}"
            message = f"{place}: stream `{stream.name}`{whole}: {error}"
            if error.is_prose and self._rows.count == 1:
                message += "; if this line is a header or title, remove it"
            elif error.is_prose and self._rows.count and shape.kind != "data":
                message += "; the input takes only values, with no header, total or comment"
            raise StreamError(message) from None


class Files(ExitStack):
    """The open files behind a program's streams, as a reader or writer for each stream."""

    def __init__(self) -> None:
        super().__init__()
        self._inputs: dict[str, InputText] = {}
        self._outputs: dict[Hashable, TextIO] = {}
        self._drafts: list[tuple[TextIO, TextIO]] = []
        self._files: list[TextIO] = []

    def readers(self, streams: Sequence[StreamInfo]) -> dict[str, Callable[[], Value]]:
        """Each gives its stream's next value, or None after the last."""
        inputs = [stream for stream in streams if stream.is_input]
        shapes: dict[str, list[Shape]] = {}
        for stream in inputs:
            shapes.setdefault(_identity(stream.path), []).append(stream.shape)
        readers: dict[str, Callable[[], Value]] = {}
        for stream in inputs:
            key = _identity(stream.path)
            if key not in self._inputs:
                is_standard = stream.path == "std_in"
                file = sys.stdin.buffer if is_standard else self._open(stream, "rb")
                name = "standard input" if is_standard else stream.path
                self._inputs[key] = InputText(name, file, self.flush, shapes[key])
            readers[stream.name] = partial(next, self._inputs[key].values(stream), None)
        return readers

    def source(self, stream: StreamInfo) -> InputText:
        return self._inputs[_identity(stream.path)]

    def writers(self, streams: Sequence[StreamInfo]) -> dict[str, Callable[[Value], object]]:
        return {
            stream.name: _printer(stream.shape, self.destination(stream))
            for stream in streams
            if not stream.is_input
        }

    def destination(self, stream: StreamInfo) -> Callable[[str], object]:
        path = DEVICES.get(stream.path, stream.path)
        if path in ("std_out", "std_err"):
            return standard_writer(path)
        key = file_identity(path) or path
        if key not in self._outputs:
            file = self._open(stream, "a", encoding="utf-8", newline="")
            self._files.append(file)
            key = file_identity(path) or path  # A new file has only now been given one.
            if os.path.isfile(stream.path) and os.path.getsize(stream.path):
                # What is there stays until the run is known not to have failed on its input.
                draft = self.enter_context(TemporaryFile("w+", encoding="utf-8", newline=""))  # noqa: SIM115
                self._drafts.append((draft, file))
                file = draft
            self._outputs[key] = file
        return self._outputs[key].write

    def _open(self, stream: StreamInfo, mode: str, **options: Any) -> Any:
        try:
            return self.enter_context(open(stream.path, mode, **options))
        except OSError as error:
            verb = "read" if stream.is_input else "write"
            message = f"stream `{stream.name}` cannot {verb} {stream.path}: {error.strerror}"
            raise StreamError(message) from None

    def flush(self) -> None:
        for file in (*self._files, sys.stdout, sys.stderr):
            file.flush()

    @contextmanager
    def running(self) -> Iterator[None]:
        """The run's output replaces what its files held, unless the run fails on its streams."""
        try:
            yield
            self._keep()
        except (KeyboardInterrupt, BrokenPipeError):
            self._keep()  # That is how an endless run ends. It also redoes a copy cut short.
            for file in self._files:
                if not file.seekable():
                    with suppress(OSError):  # A named pipe's reader may never take the rest.
                        os.set_blocking(file.fileno(), False)
                        file.close()
            raise
        except StreamError:
            self.flush()
            raise
        self.flush()

    def _keep(self) -> None:
        for draft, file in self._drafts:
            draft.seek(0)
            file.truncate(0)
            copyfileobj(draft, file)
            file.flush()


def standard_writer(path: str) -> Callable[[str], object]:
    standard = sys.stdout if path == "std_out" else sys.stderr
    if isinstance(standard, io.TextIOWrapper):
        standard.reconfigure(encoding="utf-8", errors=standard.errors, write_through=False)
    return standard.write


def _identity(path: str) -> str:
    if "\0" in path:
        raise StreamError(f"{path!r} is not a file's path")
    return path if path == "std_in" else os.path.realpath(path)


def _printer(shape: Shape, write: Callable[[str], object]) -> Callable[[Value], object]:
    parts = leaf_shapes(shape)
    if all(part.kind == "word" for part in parts):
        pattern = " ".join(["%d"] * len(parts)) + "\n"
        return lambda value: write(pattern % value)
    return lambda value: write(stream_text(shape, value))
