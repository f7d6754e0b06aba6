"""The files as the editor has them: its buffers, and behind those the disk."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from .._hooks.components import LoadOptions
from .._hooks.registry import Registry
from .._resolve.importers import Edge, Importers, imports_in, text_on_disk
from .._source.imports import Imports
from .._source.source import Source
from .._syntax.memory import Memory
from .._syntax.parser import Tree, parse_partly

Json = dict[str, Any]
Reads = dict[str, tuple[str, str | None]]
"""For each path that a program read: the real path, and the text if there was one."""

MAX_ENTRIES = 100_000
"""Files and folders in a workspace, among which importers are sought."""
_NOT_SEARCHED = frozenset(["node_modules", "__pycache__", "site-packages"])

_memory = Memory()


@dataclass(frozen=True)
class Buffer:
    uri: str
    path: str
    text: str
    """Its lines end in a plain newline, which changes no line or column."""
    version: int | None = None
    newline: str = "\n"

    @cached_property
    def identity(self) -> str:
        return identity_of(self.path)

    @cached_property
    def import_lines(self) -> list[str]:
        """Enough of the text to tell, without parsing, that its imports may have changed."""
        return re.findall(r"(?m)^.*import\b[^;]*", self.text)


class Files(NamedTuple):
    """All that a worker needs to know of one moment. The last buffer is the latest to change."""

    buffers: tuple[Buffer, ...] = ()
    folders: tuple[str, ...] = ()
    encoding: str = "utf-16"
    options: LoadOptions = LoadOptions()
    plugins: tuple[str, ...] = ()
    epoch: int = 0
    """It changes whenever files may have come or gone."""

    @property
    def registry(self) -> Registry:
        return _registry(self.plugins)

    def is_hume(self, path: str) -> bool:
        suffix = Path(path).suffix.lower()
        others = [each for each in self.registry.frontends.all() if each.name != "hume"]
        return suffix == ".hume" or not any(suffix in each.suffixes for each in others)

    def buffer(self, path: str) -> Buffer | None:
        """The one that is open by this name, or else by another name of the same file."""
        latest = self.buffers[::-1]
        if found := next((each for each in latest if each.path == path), None):
            return found
        identity = identity_of(path)
        return next((each for each in latest if each.identity == identity), None)

    def buffer_at(self, uri: str) -> Buffer | None:
        if found := next((each for each in self.buffers if each.uri == uri), None):
            return found
        return self.buffer(path) if (path := path_of(uri)) else None

    def own_uri(self, uri: str) -> str:
        """A file has many URIs, and only the editor's own will do for one that is open."""
        return buffer.uri if (buffer := self.buffer_at(uri)) else uri

    def text(self, path: str) -> str | None:
        if buffer := self.buffer(path):
            return buffer.text
        return text_on_disk(path) if os.path.isfile(path) else None

    def uri(self, path: str) -> str:
        if buffer := self.buffer(path):
            return buffer.uri
        plain, identity = os.path.normpath(path), identity_of(path)
        return Path(plain if identity_of(plain) == identity else identity).as_uri()

    def read(self, path: str) -> tuple[str, str | None]:
        return identity_of(path), self.text(path)

    def still_has(self, reads: Reads) -> bool:
        return all(self.read(path) == found for path, found in reads.items())

    def source(self, path: str) -> tuple[Source, Reads]:
        """The main file of a program, and a record that grows as its imports are read."""
        reads = {path: self.read(path)}
        source = Source(os.path.basename(path), reads[path][1] or "")
        source.imports = _Overlay(self, os.path.dirname(path), reads)
        return source, reads

    def near(self, path: str) -> tuple[list[str], bool]:
        """The Hume files that might import this one, and whether the search was complete."""
        found, is_complete = _listing(self.folders, os.path.dirname(path), self.epoch)
        opened = [each.path for each in self.buffers if self.is_hume(each.path)]
        return [*dict.fromkeys([*sorted(opened), *found])], is_complete

    def importers(self, path: str) -> Importers:
        opened = {each.identity for each in self.buffers}

        def imports_of(file: str) -> list[Edge]:
            identity, edges = _on_disk(file, _stamp(file), self.epoch)
            return imports_in(file, self.text(file)) if identity in opened else edges

        return Importers(self.near(path)[0], imports_of)

    @property
    def import_state(self) -> object:
        """It changes whenever a file may have gained an importer."""
        return self.epoch, {each.uri: each.import_lines for each in self.buffers}


class _Overlay(Imports):
    def __init__(self, files: Files, folder: str, reads: Reads) -> None:
        super().__init__(folder)
        self.parse = parse
        self._files = files
        self._reads = reads

    def text(self, name: str, read: Callable[[str], str]) -> str:
        if (path := self.path(name)) not in self._reads:
            self._reads[path] = self._files.read(path)
        text = self._reads[path][1]
        return read(path) if text is None else text  # `read` says why there is none.


def parse(source: Source) -> Tree:
    return _parse(source.name, source.text)


@lru_cache(maxsize=32)
def _parse(name: str, text: str) -> Tree:
    return parse_partly(Source(name, text), _memory)


def identity_of(path: str) -> str:
    return os.path.realpath(path.replace("\0", ""))


def path_of(uri: str) -> str | None:
    """None for what is no file, such as an untitled buffer."""
    parts = urlsplit(uri)
    is_file = parts.scheme == "file" and parts.path.startswith("/")
    return unquote(parts.path, errors="surrogateescape") if is_file else None


def stand_in_path(uri: str, language: str, folder: str) -> str:
    """For a buffer with no file: its imports are sought in `folder`."""
    return os.path.join(folder, f"<{quote(uri, safe=':')}>.{quote(language, safe='')}")


@cache
def _registry(plugins: tuple[str, ...]) -> Registry:
    return Registry(plugins, lambda message: print(message, file=sys.stderr))


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return (status.st_ctime_ns, status.st_size) if S_ISREG(status.st_mode) else None


@lru_cache(maxsize=MAX_ENTRIES)
def _on_disk(path: str, stamp: tuple[int, int] | None, epoch: int) -> tuple[str, list[Edge]]:
    """Its identity and imports. Each keystroke in a file with an error asks for all of these."""
    return identity_of(path), imports_in(path, text_on_disk(path)) if stamp else []


@lru_cache(maxsize=8)
def _listing(folders: tuple[str, ...], beside: str, epoch: int) -> tuple[list[str], bool]:
    found, entries = [], 0
    for top in (beside, *folders):
        for folder, inner, names in os.walk(top):
            own = [each for each in names if each.lower().endswith(".hume") and each[0] != "."]
            found += [os.path.join(folder, each) for each in sorted(own)]
            if (entries := entries + len(inner) + len(names)) > MAX_ENTRIES:
                return found, False
            wanted = {each for each in inner if each[0] != "." and top in folders}
            inner[:] = sorted(wanted - _NOT_SEARCHED)
    return found, True
