"""A command's signals and standard streams, any of which may be closed or broken."""

from __future__ import annotations

import errno
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

_FLUSH_SECONDS = 1
_REPEAT_SECONDS = 0.05


class Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP, whose number is the argument. It unwinds just as Ctrl-C does."""


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Clean up before dying of a signal. A second signal must not cut that short."""
    usual: dict[int, Any] = {signal.SIGINT: signal.default_int_handler}
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            usual[getattr(signal, name)] = signal.SIG_DFL
    is_main = threading.current_thread() is threading.main_thread()
    ours = {n: each for n, each in usual.items() if is_main and signal.getsignal(n) == each}

    def unwind(number: int, _frame: object) -> None:
        for each in ours:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt if number == signal.SIGINT else Terminated(number)

    def listen() -> None:
        for number in ours:
            signal.signal(number, unwind)

    def repeat(report: Any) -> None:
        """Python drops an exception that is raised in a finalizer, so the signal is sent again."""
        error = report.exc_value
        if not (ours and isinstance(error, KeyboardInterrupt)):
            usual_hook(report)
            return
        number = error.args[0] if isinstance(error, Terminated) else signal.SIGINT
        listen()
        timers.append(threading.Timer(_REPEAT_SECONDS, os.kill, (os.getpid(), number)))
        timers[-1].start()

    timers: list[threading.Timer] = []
    usual_hook, sys.unraisablehook = sys.unraisablehook, repeat
    listen()
    try:
        try:
            yield
        finally:
            sys.unraisablehook = usual_hook
            for timer in timers:
                timer.cancel()
            for number, handler in ours.items():
                signal.signal(number, handler)
    except Terminated as caught:
        # A reader that has stopped reading must not keep the process alive.
        flushing = threading.Thread(target=_flush_standard_streams, daemon=True)
        flushing.start()
        flushing.join(_FLUSH_SECONDS)
        signal.raise_signal(caught.args[0])
        raise


def _flush_standard_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()


def reason(error: OSError) -> str:
    return "it is closed" if error.errno == errno.EBADF else str(error.strerror)


class StandardOutput(io.FileIO):
    """Standard output or error. It notes a `failure`, and raises it only while `is_strict`."""

    failure: OSError | None = None
    is_strict = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.failure = error
            if self.is_strict:
                raise
            return len(data)


def _raw(stream: TextIO) -> StandardOutput | None:
    raw = getattr(getattr(stream, "buffer", None), "raw", None)
    return raw if isinstance(raw, StandardOutput) else None


def output_failure() -> OSError | None:
    raw = _raw(sys.stdout)
    return raw.failure if raw else None


@contextmanager
def stopping_on_failure(stream: TextIO, is_strict: bool = True) -> Iterator[None]:
    """Say whether a failed write to a standard stream raises an error, or only loses the text."""
    raw = _raw(stream)
    if raw is None:
        yield
        return
    before, raw.is_strict = raw.is_strict, is_strict
    try:
        yield
    finally:
        raw.is_strict = before


def take_standard_streams() -> None:
    """Call it before opening any file, which would get the number of a closed stream."""
    # Each is opened the wrong way round, so that to use it is still an error. Messages may be lost.
    for name, flags in (("stdin", os.O_WRONLY), ("stdout", os.O_RDONLY), ("stderr", os.O_WRONLY)):
        if getattr(sys, name) is None:
            mode = "r" if name == "stdin" else "w"
            setattr(sys, name, open(os.open(os.devnull, flags), mode, closefd=False))  # noqa: SIM115
    for name in ("stdout", "stderr"):
        old = getattr(sys, name)
        raw = StandardOutput(old.fileno(), "w", closefd=False)
        by_line = old.line_buffering or old.write_through
        new = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "backslashreplace", None, by_line)
        setattr(sys, name, new)
