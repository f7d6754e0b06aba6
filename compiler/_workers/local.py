"""An executor that forks its workers from this process.

A fork starts in a millisecond or two with the designs already loaded, and with plugins that could
not be pickled. A worker is used again, so that what the passes made there serves many searches.
"""

from __future__ import annotations

import gc
import os
import signal
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from mmap import mmap
from multiprocessing.connection import Connection, Pipe, wait
from threading import Lock
from time import monotonic, sleep
from typing import Any, NoReturn, Self

from .._source.diagnostic import HumecError
from .._tools.budget import CLOCK
from .._tools.resources import memory_share
from .._tools.workspace import Workspace, how_it_ended, release_guards
from .codec import Codec
from .executor import Done, Host, Lost, Question, Work

_MAX_MESSAGES = 1000
_REAPING_SECONDS = 0.5
_forking = Lock()  # Or a worker could inherit the pipes that another thread is setting up.


class LocalExecutor:
    """Messages refer to the `shared` objects, and copy none. It is its own one host."""

    name = None
    lag = 0.0

    def __init__(self, shared: Sequence[object], slots: int) -> None:
        self.hosts = [self]
        self.slots = slots
        self._codec = Codec([shared])
        self._share = memory_share(slots)
        self._idle: list[_Worker] = []
        self._busy: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with ExitStack() as stack:
            for worker in (*self._idle, *self._busy):
                stack.callback(worker.kill)

    def want(self, slots: int) -> None:
        pass

    def dismiss(self, host: Host, why: str) -> bool:
        return False

    def megabytes_for_each(self) -> int:
        return self._share

    def megabytes_for_paused(self) -> int:
        return memory_share(2)

    def submit(self, work: Work) -> _Worker:
        # The latest to finish is the likeliest to have what this work needs.
        worker = self._idle.pop() if self._idle else _Worker(self._codec)
        self._busy.append(worker)
        worker.is_busy = True
        worker.reply(work)
        return worker

    def receive(
        self, seconds: float, or_until: Connection | None = None
    ) -> Iterator[tuple[_Worker, object]]:
        self._busy = [each for each in self._busy if each.is_busy]
        # A paused worker may be half way through a message.
        running = [each for each in self._busy if each.paused_at is None]
        wait([*(each.connection for each in running), *filter(None, [or_until])], seconds)
        for worker in running:
            # All of a backlog, or work that is done might seem to have run out of time.
            for message in islice(iter(worker.receive, None), _MAX_MESSAGES):
                if isinstance(message, Done):
                    self._retire(worker)
                yield worker, message

    def _retire(self, worker: _Worker) -> None:
        worker.is_busy = False
        self._busy.remove(worker)
        self._idle.append(worker)
        if len(self._idle) > self.slots:
            self._idle.pop(0).kill()


class _Worker:
    """It lives in a Workspace, whose guard ends it and removes its files if humec is killed."""

    is_starting = False

    def __init__(self, codec: Codec) -> None:
        self.is_busy = False
        self.paused_at: float | None = None
        self._codec = codec
        self._paused_seconds = memoryview(mmap(-1, 8)).cast("d")
        self._status: int | None = None
        with _forking, ExitStack() as stack:
            self._workspace = stack.enter_context(Workspace())
            self.connection, theirs = Pipe()
            stack.callback(self.connection.close)
            # In the child, a signal must not unwind the parent's frames.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, _ending_signals())
            try:
                with theirs:
                    self._pid = os.fork() or self._serve(theirs)
                    with suppress(OSError):
                        os.setpgid(self._pid, self._workspace._group)
            except OSError as error:
                raise HumecError(f"cannot start a worker process: {error.strerror}") from None
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            self._cleanup = stack.pop_all()

    def _serve(self, connection: Connection) -> NoReturn:
        _inherited = sys.stdout, sys.stderr  # Kept alive, or their buffers are written twice.
        try:
            gc.freeze()  # A collection would touch, and so copy, all of the parent's memory.
            os.setpgid(0, self._workspace._group)
            release_guards()
            _forking.release()  # An engine may call `verify` in its turn.
            self.connection.close()
            for number in _ending_signals():
                signal.signal(number, signal.SIG_DFL)
            signal.signal(signal.SIGUSR1, _reap_and_exit)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _ending_signals())
            os.dup2(2, 1)
            sys.stdout = sys.stderr = open(2, "w", 1, "utf-8", "backslashreplace")  # noqa: SIM115
            tempfile.tempdir = os.environ["TMPDIR"] = str(self._workspace.folder)
            CLOCK.paused_seconds, sending = self._paused_seconds, Lock()

            def send(message: object) -> Any:
                with sending:
                    connection.send_bytes(self._codec.dumps(message))
                    if isinstance(message, Question):
                        return self._codec.loads(connection.recv_bytes())
                    return None

            while True:
                value = self._codec.loads(connection.recv_bytes())(send)
                sys.stderr.flush()
                send(Done(value))
        except BaseException as error:
            if os.environ.get("HUMEC_TRACEBACK") and not isinstance(error, EOFError):
                sys.excepthook(type(error), error, error.__traceback__)
        finally:
            os._exit(1)

    def receive(self) -> object:
        """Its next message, or None."""
        if not self.is_busy or self.paused_at is not None:
            return None
        with suppress(EOFError, OSError):
            if self.connection.poll():
                return self._codec.loads(self.connection.recv_bytes())
            # Something that it started may hold the pipe open after its death.
            if not self._has_ended(os.WNOHANG):
                return None
        self.kill()
        return Lost(how_it_ended(self._status or 1))

    def reply(self, value: object) -> None:
        with suppress(OSError):  # If it has died, `receive` says so.
            self.connection.send_bytes(self._codec.dumps(value))

    def pause(self) -> None:
        self.paused_at = monotonic()
        self._signal(signal.SIGSTOP)

    def resume(self, charged: float) -> None:
        assert self.paused_at is not None
        self._paused_seconds[0] += monotonic() - self.paused_at - charged
        self.paused_at = None
        self._signal(signal.SIGCONT)

    def kill(self) -> None:
        with self._cleanup:
            if self._status is None and self.is_busy:
                self._kill_tools()
            if self._status is None:
                with suppress(ProcessLookupError):
                    os.kill(self._pid, signal.SIGKILL)
                self._has_ended(0)
            self.is_busy = False

    def megabytes(self, *, with_tools: bool = False) -> float:
        from .._tools.processes import descendants, megabytes

        return megabytes([self._pid, *(descendants(self._pid) if with_tools else ())])

    def _signal(self, number: int) -> None:
        """First to the worker, so that it starts no more tools while they are being listed."""
        from .._tools.processes import descendants, groups_of

        _signal_group(self._workspace._group, number)
        for group in groups_of(descendants(self._pid)):
            _signal_group(group, number)

    def _kill_tools(self) -> None:
        """The worker gets a moment to wait for them, as a container may have no init to do so."""
        from .._tools.processes import descendants, groups_of

        _signal_group(self._workspace._group, signal.SIGSTOP)
        if groups := groups_of(descendants(self._pid)) - {self._workspace._group}:
            for group in groups:
                _signal_group(group, signal.SIGKILL)
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGUSR1)
                os.kill(self._pid, signal.SIGCONT)
                ends = monotonic() + _REAPING_SECONDS
                while monotonic() < ends and not self._has_ended(os.WNOHANG):
                    sleep(0.002)

    def _has_ended(self, flags: int) -> bool:
        try:
            pid, status = os.waitpid(self._pid, flags)
        except ChildProcessError:  # The host ignores SIGCHLD, so the system keeps no status.
            pid, status = self._pid, 0
        if pid:
            self._status = os.waitstatus_to_exitcode(status)
        return bool(pid)


def _reap_and_exit(*_: object) -> NoReturn:
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(1)


def _ending_signals() -> list[int]:
    return [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]  # Not a constant: Windows has no SIGHUP.


def _signal_group(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)
        os.kill(group, signal.SIGCONT)  # The leader is a guard, which must stay awake.
