"""A worker process of the server. It runs calls in order, and drops those that are cancelled.

The main thread works. Another reads the socket, and interrupts it with a signal.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import socket
import struct
import sys
import threading
import time
import traceback
from functools import partial
from queue import SimpleQueue
from types import FrameType
from typing import Any

from .._source.diagnostic import HumecError

HEADER = struct.Struct("!qQ")
"""The number of a call, and the length of the pickle that follows. No pickle cancels the call."""
_RETRY_SECONDS = 0.02
_GRACE_SECONDS = 3
_COLLECTIONS_PER_FULL = 30


class _Cancelled(KeyboardInterrupt):
    """It unwinds just as Ctrl-C does, so a search ends its tools."""


def packed(number: int, message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(number, len(body)) + body


def is_importing(frame: FrameType | None) -> bool:
    """A module that was interrupted would be run twice, and a grammar would get its rules twice."""
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def collect_garbage() -> None:
    """These collections keep the automatic ones from running, so some must be full ones."""
    gc.collect(1 if gc.get_count()[2] < _COLLECTIONS_PER_FULL else 2)


class _Child:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._calls: SimpleQueue[tuple[int, bytes] | None] = SimpleQueue()
        self._wanted: set[int] = set()
        self._running: int | None = None
        """The call that may be interrupted now."""

    def serve(self) -> None:
        signal.signal(signal.SIGALRM, self._interrupt)
        sys.unraisablehook = self._swallowed
        threading.Thread(target=self._listen, daemon=True).start()
        while call := self._calls.get():
            number, body = call
            try:
                self._send(number, self._run(number, body))
            except _Cancelled:
                continue
            finally:
                self._wanted.discard(number)
            if self._calls.empty():
                collect_garbage()  # Now, rather than while someone waits.

    def _run(self, number: int, body: bytes) -> tuple[str, object]:
        try:
            function, arguments, reports = pickle.loads(body)
            first = [partial(self._report, number)] if reports else []
            try:
                self._allow_interrupt(number)
                return "result", function(*first, *arguments)
            finally:
                self._running = None
        except HumecError as error:
            return "refusal", str(error)
        except Exception as error:
            traceback.print_exc(limit=-20)
            return "failure", f"{type(error).__name__}: {error}"

    def _report(self, number: int, value: object) -> None:
        self._running = None  # Half a message would spoil the stream.
        self._send(number, ("report", value))
        self._allow_interrupt(number)

    def _send(self, number: int, message: tuple[str, object]) -> None:
        try:
            self._connection.sendall(packed(number, message))
        except OSError:
            raise _Cancelled from None

    def _allow_interrupt(self, number: int) -> None:
        self._running = number
        self._interrupt(signal.SIGALRM, None)

    def _interrupt(self, _signal: int, frame: FrameType | None) -> None:
        if self._running is None or self._running in self._wanted:
            return
        if is_importing(frame):
            signal.setitimer(signal.ITIMER_REAL, _RETRY_SECONDS)
        else:
            number, self._running = self._running, None
            raise _Cancelled(number)

    def _swallowed(self, report: sys.UnraisableHookArgs) -> None:
        """No exception gets out of a finalizer, so the call must be interrupted again."""
        if isinstance(report.exc_value, _Cancelled):
            (self._running,) = report.exc_value.args
            signal.setitimer(signal.ITIMER_REAL, _RETRY_SECONDS)
        else:
            sys.__unraisablehook__(report)

    def _listen(self) -> None:
        main: Any = threading.main_thread().ident
        while header := self._receive(HEADER.size):
            number, size = HEADER.unpack(header)
            if size:
                self._wanted.add(number)
                self._calls.put((number, self._receive(size)))
            else:
                self._wanted.discard(number)
                signal.pthread_kill(main, signal.SIGALRM)
        # The server has gone, or has no more use for us. The tools' guards clean up if we cannot.
        self._wanted.clear()
        self._calls.put(None)
        signal.pthread_kill(main, signal.SIGALRM)
        time.sleep(_GRACE_SECONDS)
        os._exit(1)

    def _receive(self, size: int) -> bytes:
        data = bytearray()
        try:
            while len(data) < size and (part := self._connection.recv(size - len(data))):
                data += part
        except OSError:
            return b""
        return bytes(data) if len(data) == size else b""


if __name__ == "__main__":
    gc.set_threshold(200_000, 50, 100)
    _Child(socket.socket(fileno=int(sys.argv[1]))).serve()
    os._exit(0)
