"""Where reports go: checked before the work starts, and replaced only when whole."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from .._files import replacing, reporting_errors
from .._runtime.paths import PROGRAM_SUFFIXES, FileUses, StreamError
from .._source.diagnostic import UsageError


@contextmanager
def writing(path: str | Path) -> Iterator[IO[str]]:
    with (
        reporting_errors(path),
        replacing(path) as draft,
        draft.open("w", encoding="utf-8") as file,
    ):
        yield file


def require_writable(path: str | Path, option: str, uses: FileUses) -> None:
    """Raises UsageError. `--junit a.hume b.hume` is an easy slip, so it must not cost a program."""
    target = Path(path)
    with reporting_errors(path):
        if target.is_dir():
            raise UsageError(f"cannot write {path}: it is a folder")
        try:
            uses.write(os.fspath(path), option)
        except StreamError as error:
            raise UsageError(str(error)) from None
        if target.suffix.lower() in PROGRAM_SUFFIXES:
            raise UsageError(f"cannot write {path}: that names a program")
        if target.is_file() or not target.exists():
            TemporaryFile(dir=os.path.dirname(os.path.realpath(target))).close()
