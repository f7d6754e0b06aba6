"""`humec verify --watch`."""

from __future__ import annotations

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from time import monotonic, sleep, strftime
from typing import NoReturn

from .._hooks.registry import Registry
from .._resolve.imports import Loader
from .._source.diagnostic import HumecError, UsageError, plural
from .._source.reading import read_source
from .._source.render import printable
from .._tools.tool import require_posix
from .._tools.workspace import Workspace
from .common import report, show, warn

_POLL_SECONDS = 0.1
_Stamp = tuple[int, int, int] | None
Poll = Callable[[], None]


class _Saved(BaseException):
    """It unwinds a search as Ctrl-C does, so no handler of errors may catch it."""


def watch(arguments: Namespace, verify: Callable[[Namespace, Registry, Poll], object]) -> NoReturn:
    """`verify` calls its last argument as it works."""
    require_posix("verifying")
    for path in (*arguments.files, *arguments.never):
        if path == "-" or not os.path.isfile(path):
            raise UsageError(f"--watch needs files that can be saved, and `{path}` is not one")
    files = _Files(arguments)
    with Workspace() as workspace:
        if arguments.cache is None:
            arguments.cache = str(workspace.folder)
        while True:
            files.take_stamps()
            try:
                try:
                    verify(arguments, Registry(arguments.plugin, warn), files.poll)
                except HumecError as error:
                    report(error)
                _say(f"watching {plural(len(files), 'file')}; Ctrl-C stops")
                gc.collect()  # The command seldom does, and each round leaves its designs behind.
                while True:
                    sleep(_POLL_SECONDS)
                    files.poll()
            except _Saved as saved:
                _say(f"{strftime('%H:%M:%S')}  {saved} changed, so the verdicts above are void")


def _say(words: str) -> None:
    sys.stdout.flush()
    show([(f"\n── {printable(words)}\n", "bold cyan")])


class _Files:
    """It asks for their times, since change notices fail on network and WSL drives."""

    def __init__(self, arguments: Namespace) -> None:
        self._arguments = arguments
        self._stamps: dict[str, _Stamp] = {}
        self._polled = 0.0

    def __len__(self) -> int:
        return len(self._stamps)

    def take_stamps(self) -> None:
        """Each file is stamped before it is read, so no save goes unseen."""
        while True:
            stamps = {path: _stamp(path) for path in self._stamps}
            sleep(_POLL_SECONDS if stamps else 0)  # An editor may take several steps to save.
            self._stamps = {path: _stamp(path) for path in self._paths()}
            if self._stamps == stamps:
                return

    def poll(self) -> None:
        if monotonic() - self._polled >= _POLL_SECONDS:
            self._polled = monotonic()
            for path, stamp in self._stamps.items():
                if _stamp(path) != stamp:
                    raise _Saved(path)

    def _paths(self) -> Iterator[str]:
        arguments = self._arguments
        yield from (*arguments.files, *arguments.never, *arguments.plugin)
        for path in arguments.files:
            with suppress(HumecError):
                yield from Loader(read_source(path)).source.imports.sought()


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
