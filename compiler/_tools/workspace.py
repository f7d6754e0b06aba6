"""Running external tools within a budget, and leaving nothing behind."""

from __future__ import annotations

import os
import re
import selectors
import signal
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, Popen, TimeoutExpired
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple, Self
from weakref import WeakSet

from . import guard
from .budget import Budget, LimitReached
from .tool import Tool, ToolError, require_posix

if TYPE_CHECKING:
    from .processes import StallDetector

_POLL_SECONDS = 0.05
_SAMPLE_SECONDS = 0.2
_CHUNK_BYTES = 2**16
_LONGEST_LINE = 2**20
_VERSION_SECONDS = 10


_guards: WeakSet[Popen[bytes]] = WeakSet()


def release_guards() -> None:
    """For a forked process, whose copies of their pipes would hide its parent's death from them."""
    for each in _guards:
        assert each.stdin
        each.stdin.close()


class Finished(NamedTuple):
    """`status` is negative after a signal. `tail` is the last few lines that were not blank."""

    name: str
    status: int
    tail: tuple[str, ...]

    def failure(self) -> ToolError:
        how = how_it_ended(self.status) if self.status else "printed something unexpected"
        said = (re.sub(r"\x1b\[[0-9;]*m", "", line)[:300] for line in self.tail)
        return ToolError("\n".join([f"{self.name} {how}", *said]))


def how_it_ended(status: int) -> str:
    if status > 0:
        return f"failed with exit status {status}"
    cause = ", perhaps because the system ran out of memory" * (-status == signal.SIGKILL)
    return f"was ended by signal {-status} ({signal.strsignal(-status)}){cause}"


class _Monitor:
    """Holds the tools in one process group to a budget."""

    def __init__(self, name: str, group: int, budget: Budget, may_stall: bool) -> None:
        self._name, self._group, self._budget, self._may_stall = name, group, budget, may_stall
        self._sampled = monotonic()
        self._stalls: StallDetector | None = None

    def check(self) -> None:
        budget = self._budget
        budget.check()
        if monotonic() - self._sampled < _SAMPLE_SECONDS:
            return
        from .processes import StallDetector, megabytes, members

        self._sampled, pids = monotonic(), members(self._group)
        if budget.megabytes is not None and megabytes(pids) > budget.megabytes:
            raise budget.out_of_memory()
        self._stalls = self._stalls or StallDetector()
        if self._may_stall and self._stalls.has_stalled(pids):
            cause = "a program that it started may have been killed, or have run out of memory"
            raise ToolError(f"{self._name} has stalled; {cause}")


class Workspace:
    """A fresh folder, and a process group for the tools that run in it, one at a time.

    Both are gone when the `with` block ends, or else soon after humec does, however it dies.
    Each thread needs a workspace of its own.
    """

    def __enter__(self) -> Self:
        require_posix("verifying")
        try:
            self.folder = Path(tempfile.gettempdir(), f"humec-{os.urandom(8).hex()}")
            self._start_group()
            try:
                self.folder.mkdir(mode=0o700)
            except BaseException:
                self._end_group()
                raise
        except OSError as error:
            raise ToolError(f"cannot set up a temporary folder for the tools: {error}") from None
        return self

    def __exit__(self, *_: object) -> None:
        # The guard goes last, in case we are killed first. A stray tool may write until then.
        guard.remove_folder(str(self.folder))
        self._end_group()
        guard.remove_folder(str(self.folder))

    def write(self, name: str, content: str | bytes) -> None:
        path = self.folder / name
        try:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        except OSError as error:
            raise ToolError(f"cannot write {path}: {error.strerror}") from None

    def run(
        self,
        command: Sequence[str],
        budget: Budget,
        on_line: Callable[[str], object] = lambda line: None,
        environment: Mapping[str, str] | None = None,
        *,
        may_stall: bool = False,
    ) -> Finished:
        """Run a tool to its end, and give `on_line` each line of its output and its errors.

        Raises LimitReached when the budget is spent. That, or whatever `on_line` raises, ends the
        tool and all that it started; the workspace can still be used. If the tool `may_stall`, a
        long time in which it does no work raises ToolError.
        """
        budget.check()
        name = Path(command[0]).name
        tail: deque[str] = deque(maxlen=6)

        def take(raw: bytes) -> None:
            line = raw.decode(errors="replace").rstrip()
            if line:
                tail.append(line)
            on_line(line)

        process = self._launch(command, PIPE, environment)
        with process:
            try:
                self._follow(process, _Monitor(name, self._group, budget, may_stall).check, take)
            except BaseException:
                self._end_group()
                process.kill()  # In case it has left the group.
                self._start_group()
                raise
        return Finished(name, process.returncode, tuple(tail))

    def _launch(
        self, command: Sequence[str], output: int, environment: Mapping[str, str] | None = None
    ) -> Popen[bytes]:
        settings = {**(environment or {}), "TMPDIR": str(self.folder), "LC_ALL": "C"}
        try:
            return Popen(
                command,
                cwd=self.folder,
                env={**os.environ, **settings},
                stdin=DEVNULL,
                stdout=output,
                stderr=STDOUT,
                process_group=self._group,
            )
        except OSError as error:
            raise ToolError(f"cannot run {self.folder / command[0]}: {error.strerror}") from None

    def _follow(
        self,
        process: Popen[bytes],
        keep_to_budget: Callable[[], None],
        take: Callable[[bytes], None],
    ) -> None:
        assert process.stdout
        unfinished = b""
        with selectors.DefaultSelector() as selector:
            selector.register(process.stdout, selectors.EVENT_READ)
            while True:
                keep_to_budget()
                had_ended = process.poll() is not None
                if not selector.select(_POLL_SECONDS):
                    if had_ended:
                        break  # Only something that it left running holds the pipe open.
                    continue
                chunk = os.read(process.stdout.fileno(), _CHUNK_BYTES)
                if not chunk:
                    break
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                unfinished = unfinished[:_LONGEST_LINE]
                for line in lines:
                    take(line)
        if unfinished:
            take(unfinished)
        while process.returncode is None:
            keep_to_budget()
            with suppress(TimeoutExpired):
                process.wait(_POLL_SECONDS)

    def _start_group(self) -> None:
        # If humec dies while a tool is paused, the group gets SIGHUP. The guard must outlive that.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
        try:
            self._guard = Popen(
                [sys.executable, "-I", "-S", guard.__file__, self.folder],
                stdin=PIPE,
                stdout=DEVNULL,
                stderr=DEVNULL,
                process_group=0,
            )
            self._group = self._guard.pid
            _guards.add(self._guard)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)

    def _end_group(self) -> None:
        # The group's number can't be reused until its leader has been waited for.
        if self._guard.returncode is None:
            with self._guard, suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, signal.SIGKILL)


class BackgroundWorkspace(Workspace):
    """One whose tool runs while its caller does other work."""

    _process: Popen[bytes] | None = None

    def start(self, command: Sequence[str]) -> None:
        self._name = Path(command[0]).name
        self.write("output", "")
        with (self.folder / "output").open("wb") as output:
            self._process = self._launch(command, output.fileno())

    def finished(self, *, waits: bool) -> Finished | None:
        assert self._process
        if (status := self._process.wait() if waits else self._process.poll()) is None:
            return None
        lines = (self.folder / "output").read_text(errors="replace").splitlines()
        return Finished(self._name, status, tuple(filter(None, lines))[-6:])

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if self._process:
            self._process.kill()  # In case it has left the group.
            self._process.wait()


def version_of(tool: Tool) -> str | None:
    """None if it is missing, or does not run."""
    path, asking = tool.find(), tool.version_arguments
    if not path:
        return None
    return asking(path) if callable(asking) else first_line([os.path.abspath(path), *asking])


def first_line(command: Sequence[str]) -> str | None:
    """How a quick command such as `cc --version` answers, or None if it fails."""
    lines: list[str] = []

    def take(line: str) -> None:
        if line and not lines:
            lines.append(line)

    with Workspace() as workspace:
        try:
            finished = workspace.run(command, Budget(_VERSION_SECONDS), take)
        except (ToolError, LimitReached):
            return None
    return lines[0] if lines and finished.status == 0 else None
