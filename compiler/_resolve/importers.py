"""Which files of a folder are parts of others, and so need not make sense alone."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile

from .._source.diagnostic import CompileError
from .._source.imports import Imports
from .._source.reading import read_source
from .._syntax import literals
from .._syntax.lexer import scan
from .imports import LIBRARY_PATH

Edge = tuple[str, bool]
"""The file at the other end of an import, and whether that is a plain one, without `as`."""


def text_on_disk(path: str) -> str | None:
    try:
        return read_source(path).text
    except CompileError:
        return None


def imports_in(path: str, text: str | None) -> list[Edge]:
    """By its tokens alone, which is quick, and works in a file with syntax errors."""
    imports, library = Imports(), str(LIBRARY_PATH.resolve())
    return [
        (library if written is None else imports.identity(imports.name(path, written)), is_plain)
        for written, is_plain in _as_written(text or "")
    ]


class Importers:
    """A plain `import` may supply wires and names that a file lacks. One with `as` cannot."""

    def __init__(
        self,
        paths: Sequence[str],
        imports_of: Callable[[str], list[Edge]] = lambda path: imports_in(path, text_on_disk(path)),
    ) -> None:
        self._paths = paths
        self._imports_of = imports_of

    def importer_of(self, path: str) -> str | None:
        """A file that has all of this one in it, and is no part of another."""
        seen: dict[str, str] = {}
        identity = os.path.realpath(path)
        while identity in self._importers:
            if identity in seen:
                return None  # A cycle of imports is nobody's part.
            seen[identity] = importer = self._importers[identity]
            identity = os.path.realpath(importer)
        return next(reversed(seen.values()), None)

    def all_of(self, path: str) -> list[str]:
        """The files that import this one in any way, directly or not. The nearest come first."""
        found = {os.path.realpath(path): path}
        waiting = [*found]
        for identity in waiting:
            for importer, _ in self._edges.get(identity, ()):
                if (real := os.path.realpath(importer)) not in found:
                    found[real] = importer
                    waiting.append(real)
        return [*found.values()][1:]

    @cached_property
    def _importers(self) -> dict[str, str]:
        return {
            identity: path
            for identity, edges in self._edges.items()
            for path, is_plain in reversed(edges)
            if is_plain
        }

    @cached_property
    def _edges(self) -> dict[str, list[Edge]]:
        """For each file, those that import it directly."""
        found: dict[str, list[Edge]] = {}
        for path in self._paths:
            for identity, is_plain in self._imports_of(path):
                found.setdefault(identity, []).append((path, is_plain))
        return found


def _as_written(text: str) -> Iterator[tuple[str | None, bool]]:
    last = max((each.start() for each in re.finditer(r"import\b", text)), default=-1)
    for token in takewhile(lambda each: each.lexpos <= last, scan(text)):
        if token.value == "import":
            what, *after = [*islice(scan(text, token.lexpos), 1, 3)] or [token]
            if what.type == "STRING":
                yield literals.path(what).value, not (after and after[0].value == "as")
            elif what.value == "std":
                yield None, False
