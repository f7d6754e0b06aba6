"""The files that a program imports: where each is, what to call it, and its text."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import Any

STANDARD_LIBRARY = "<std>"
"""Its path would make generated text differ from one installation to the next."""
TOP = "top"
"""The name of the instance that `--top` makes."""
_STANDARD_INPUT = re.compile(r"/dev/stdin|/(?:dev|proc/self)/fd/[0-9]+")


class Imports:
    """It asks the disk each question once, and travels with the program's main file.

    So a design that is loaded again, later or in another process, is still the same design.
    A file's name is its path from `folder`.
    """

    parse: Callable[[Any], Any] | None = None
    """In the place of the parser. An editor's remembers what it has read."""

    def __init__(self, folder: str = "") -> None:
        self._folder = folder
        self._identities: dict[str, str] = {}
        self._names: dict[tuple[str, str], str] = {}
        self._texts: dict[str, str] = {}

    def path(self, name: str) -> str:
        return os.path.join(self._folder, name)

    def identity(self, name: str) -> str:
        """The same for every name of one file."""
        if name not in self._identities:
            self._identities[name] = os.path.realpath(self.path(name).replace("\0", ""))
        return self._identities[name]

    def name(self, importer: str, written: str) -> str:
        """What `import "written"` stands for in the file `importer`."""
        if (importer, written) not in self._names:
            self._names[importer, written] = self._find(importer, written)
        return self._names[importer, written]

    def sought(self) -> list[str]:
        """The path of each file that an import has named, whether or not it was there."""
        return [self.path(name) for name in self._names.values()]

    def _find(self, importer: str, written: str) -> str:
        if _STANDARD_INPUT.fullmatch(importer):
            importer = "<stdin>"  # It has no folder, so it gets the current one.
        # Through a symbolic link, a file still finds what lies beside its real self.
        target = os.path.join(os.path.dirname(self.identity(importer)), written)
        plain = os.path.normpath(os.path.join(os.path.dirname(importer), written))
        if self.identity(plain) == (real := self.identity(target)):
            return plain
        return real if os.path.isabs(importer) else os.path.relpath(real, self.identity("."))

    def text(self, name: str, read: Callable[[str], str]) -> str:
        """`read` gets the file's path, the first time."""
        if name not in self._texts:
            self._texts[name] = read(self.path(name))
        return self._texts[name]
