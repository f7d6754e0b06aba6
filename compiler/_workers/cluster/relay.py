"""What runs inside a Dask worker: the tasks that hold its threads, and a relay to a host process.

The client sends this file's text, which needs only Dask. So a worker without humec can say so, and
an upgrade needs no restart. Dask's workers have threads, and must not fork: the host does that.
"""

from __future__ import annotations

import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from subprocess import DEVNULL, Popen, TimeoutExpired
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any

import distributed

CLOSE = "close"
_WATCH_SECONDS = 0.5
_FORSAKEN_SECONDS = 60
_EXIT_SECONDS = 5
_MAX_FRAMES = 100
_START_HOST = """
import json, sys
from multiprocessing.connection import Connection
_, descriptor, *sys.path = sys.argv
connection, found = Connection(int(descriptor)), {}
try:
    import humec
    found["version"] = humec.__version__
    from humec._digest import code_digest
    found["digest"] = code_digest()
    from humec._workers.cluster.host import serve
except Exception as error:
    found["error"] = str(error)
try:
    connection.send_bytes(json.dumps(found).encode())
except OSError:
    sys.exit()
if "error" not in found:
    serve(connection)
"""

_dask: Any = distributed


def take_seat(client: str, seat: str, seconds: float) -> None:
    """Hold one of the worker's threads for the client. It does no harm to run this twice."""
    worker = _dask.get_worker()
    try:
        # The module is made afresh for each task, so the worker keeps what they share.
        lock, relays = vars(worker).setdefault("_humec_relays", (Lock(), {}))
        with lock:
            for name in [name for name, each in relays.items() if each.closed.is_set()]:
                del relays[name]
            if (relay := relays.get(client)) is None:
                relay = relays[client] = _Relay(worker, client)
        relay.hold(seat, seconds)
    except Exception as error:
        if not _is_closing(worker):
            raise RuntimeError(worker.address, repr(error)) from error


def _is_closing(worker: Any) -> bool:
    return worker.status.name in ("closing", "closed", "failed")


class _Relay:
    """Between one client's queues and its host. When either goes, the other is told."""

    def __init__(self, worker: Any, client: str) -> None:
        self.closed = Event()
        self._worker, self._client, self._name = worker, client, f"humec-{os.urandom(16).hex()}"
        self._seats: set[str] = set()
        self._heard = monotonic()
        self._dask = _dask.get_client()
        self._outbox = _dask.Queue(client, self._dask)
        self._inbox = _dask.Queue(self._name, self._dask)
        self._socket, theirs = socket.socketpair()
        with theirs:
            descriptor = theirs.fileno()
            self._host = Popen(
                [sys.executable, "-P", "-c", _START_HOST, str(descriptor), *sys.path],
                stdin=DEVNULL,
                pass_fds=[descriptor],
                start_new_session=True,
            )
        for loop in (self._pass_up, self._pass_down):
            Thread(target=self._until_it_fails, args=[loop], daemon=True).start()
        Thread(target=self._watch, daemon=True).start()

    def hold(self, seat: str, seconds: float) -> None:
        self._seats.add(seat)
        try:
            threads, memory = self._worker.state.nthreads, self._worker.memory_manager.memory_limit
            self._say("seat", [seat, [*self._seats], threads, memory])
            self.closed.wait(seconds)
        finally:
            self._seats.discard(seat)

    def _say(self, kind: str, value: object) -> None:
        self._outbox.put([self._name, self._worker.address, kind, value])

    def _until_it_fails(self, loop: Callable[[Connection], None]) -> None:
        with suppress(Exception), Connection(os.dup(self._socket.fileno())) as host:
            loop(host)
        self._close()

    def _pass_up(self, host: Connection) -> None:
        while True:
            frames = [host.recv_bytes()]
            with suppress(EOFError, OSError):
                while len(frames) < _MAX_FRAMES and host.poll():
                    frames.append(host.recv_bytes())
            self._say("frames", frames)

    def _pass_down(self, host: Connection) -> None:
        while (frames := self._inbox.get()) != CLOSE:
            self._heard = monotonic()
            for frame in frames:
                with suppress(OSError):  # What it said before it ended has yet to go up.
                    host.send_bytes(frame)

    def _close(self) -> None:
        """At the end of its input, the host ends its searches and removes their folders."""
        self.closed.set()
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _watch(self) -> None:
        with suppress(Exception):
            while not self.closed.wait(_WATCH_SECONDS) and self._is_wanted():
                pass
        self._close()
        with suppress(TimeoutExpired):
            self._host.wait(_EXIT_SECONDS)
        self._host.kill()
        status = self._host.wait()
        self._socket.close()
        with suppress(Exception):
            self._say("ended", status)
            self._inbox.put(CLOSE)  # A `get` with a timeout would fill the scheduler's log.
            self._inbox.close()
            self._outbox.close()

    def _is_wanted(self) -> bool:
        if _is_closing(self._worker) or monotonic() - self._heard > _FORSAKEN_SECONDS:
            return False
        events = self._dask.get_events(self._client)
        return not any(event.get("action") == "remove-client" for _, event in events)
