"""The cache on disk: a file for each key, which appears whole or not at all."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..._files import make_folder, write_file
from ..._source.diagnostic import UsageError
from .cones import digest


class Folder:
    """A file's first line is a checksum, of its key too, so that a renamed file is of no use."""

    def __init__(self, path: str, warn: Callable[[str], object]) -> None:
        """Raises UsageError."""
        make_folder(path, "--cache")
        self._path = Path(path)
        self._warn = warn
        self._is_writable = True

    def read(self, key: str) -> Any:
        """None if the entry is missing or damaged."""
        path = self._path / key
        with suppress(OSError, ValueError):
            checksum, _, text = path.read_text("ascii").partition("\n")
            if checksum == digest(key, text):
                with suppress(OSError):
                    os.utime(path)  # So that entries can be pruned by age.
                return json.loads(text)
        return None

    def write(self, key: str, value: object) -> None:
        text = json.dumps(value) + "\n"
        try:
            write_file(self._path / key, f"{digest(key, text)}\n{text}")
        except UsageError as error:
            if self._is_writable:
                self._warn(f"a verdict was not kept in the cache: {error}")
            self._is_writable = False
