"""Which files of a folder are parts of others, and so need not make sense alone."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile

from .._source.diagnostic import CompileError
from .._source.imports import Imports
from .._source.reading import read_source
from .._syntax import literals
from .._syntax.lexer import scan
from .imports import LIBRARY_PATH


def text_on_disk(path: str) -> str | None:
    try:
        return read_source(path).text
    except CompileError:
        return None


class Importers:
    """A plain `import` may supply wires and names that a file lacks. One with `as` cannot."""

    def __init__(
        self, paths: Sequence[str], read: Callable[[str], str | None] = text_on_disk
    ) -> None:
        self._paths = paths
        self._read = read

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
    def _edges(self) -> dict[str, list[tuple[str, bool]]]:
        """For each file, those that import it directly, and whether they do so without `as`."""
        found: dict[str, list[tuple[str, bool]]] = {}
        for path in self._paths:
            imports = Imports()
            for written, is_plain in _imports_in(self._read(path) or ""):
                identity = str(LIBRARY_PATH.resolve())
                if written is not None:
                    identity = imports.identity(imports.name(path, written))
                found.setdefault(identity, []).append((path, is_plain))
        return found


def _imports_in(text: str) -> Iterator[tuple[str | None, bool]]:
    """By its tokens alone, which is quick, and works in a file with syntax errors."""
    last = text.rfind("import")
    for token in takewhile(lambda each: each.lexpos <= last, scan(text)):
        if token.value == "import":
            what, *after = [*islice(scan(text, token.lexpos), 1, 3)] or [token]
            if what.type == "STRING":
                yield literals.path(what).value, not (after and after[0].value == "as")
            elif what.value == "std":
                yield None, False
