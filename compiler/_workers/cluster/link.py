"""The connection to a Dask scheduler. It has a thread of its own, and no other touches Dask."""

from __future__ import annotations

import asyncio
import logging
import warnings
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from time import monotonic
from typing import Any, NamedTuple

import dask.config
import distributed
from dask.utils import parse_timedelta
from distributed.comm.addressing import get_address_host_port, normalize_address
from distributed.versions import VersionMismatchWarning

from ..._source.diagnostic import UsageError
from . import relay

_THREAD = "humec-cluster"
_CENSUS_SECONDS = 0.5
_CONNECT_SECONDS = 10.0  # Dask's own 30 are long to wait after a slip in the address.
_CLOSE_SECONDS = 2.0

_dask: Any = distributed


class Heard(NamedTuple):
    """From the relay of a `host`, on the Dask worker at `address`."""

    host: str
    address: str
    kind: str
    value: Any
    time: float


class Census(NamedTuple):
    """The threads of each Dask worker, by address."""

    threads: dict[str, int]


class Vacated(NamedTuple):
    """A seat's task has ended, or never will run."""

    seat: str


class Refused(NamedTuple):
    """`why` completes "the worker ..."."""

    address: str
    why: str


class Broken(NamedTuple):
    """The last event."""

    why: str


def require_address(address: str) -> None:
    try:
        host, port = get_address_host_port(normalize_address(address))
        if host and 0 < port < 2**16:
            return
    except (ValueError, NotImplementedError):
        pass
    raise UsageError(f"`{address}` is not the address of a Dask scheduler, such as tcp://HOST:8786")


class Link:
    """No method but `close` waits. The first of the `events` is a Census, or Broken."""

    def __init__(self, address: str) -> None:
        self.events: SimpleQueue[Heard | Census | Vacated | Refused | Broken] = SimpleQueue()
        self._address = address
        self._source = Path(relay.__file__).read_text(encoding="utf-8")
        self._client: Any = None
        self._inbox: Any = None
        self._seats: dict[str, asyncio.Task[None]] = {}
        self._outboxes: dict[str, asyncio.Queue[bytes | None]] = {}
        self._living: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._closing = asyncio.Event()
        _silence_thread()
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._loop.set_exception_handler(lambda *_: None)
        self._thread = Thread(target=self._run, name=_THREAD, daemon=True)
        self._thread.start()

    def request(self, seat: str, seconds: float, rank: int, among: Sequence[str] | None) -> None:
        """Ask for a thread of one of these workers, or of any. A lower `rank` is served first."""

        def submit() -> None:
            self._seats[seat] = self._spawn(self._occupy(seat, seconds, rank, among))

        self._call(submit)

    def withdraw(self, seat: str) -> None:
        self._call(lambda: seat in self._seats and self._seats[seat].cancel())

    def send(self, host: str, frame: bytes | None) -> None:
        """An empty frame only shows that the client is there, and None ends the host."""
        self._call(lambda: self._outbox(host).put_nowait(frame))

    def close(self) -> None:
        """The hosts get a moment to clean up. Any that miss it see that the client has gone."""
        self._call(self._closing.set)
        self._thread.join(3 * _CLOSE_SECONDS)

    def _call(self, function: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(function)

    def _run(self) -> None:
        with self._runner:
            self._runner.run(self._live())

    async def _live(self) -> None:
        connecting = self._spawn(self._connect())
        await self._closing.wait()
        for each in (connecting, *self._seats.values()):
            each.cancel()
        for host in self._living:
            self._outbox(host).put_nowait(None)
        ends = monotonic() + _CLOSE_SECONDS
        while self._living and monotonic() < ends:
            await asyncio.sleep(0.01)
        if self._inbox:  # Or the scheduler would wait for ever to answer our `get`.
            with suppress(Exception):
                await asyncio.wait_for(self._inbox.put(None), _CLOSE_SECONDS)
        for each in self._tasks:
            each.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        with suppress(Exception):
            await asyncio.wait_for(self._client.close(), _CLOSE_SECONDS)

    def _spawn(self, coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := self._loop.create_task(coroutine))
        task.add_done_callback(self._reap)
        return task

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            cause = "" if isinstance(error, OSError) else f": {error!r}"
            self._break(f"lost the connection to the scheduler at {self._address}{cause}")

    def _break(self, why: str) -> None:
        self.events.put(Broken(why))
        self._living.clear()
        self._inbox = None
        self._closing.set()

    async def _connect(self) -> None:
        timeout = dask.config.get("distributed.comm.timeouts.connect")
        try:
            seconds = _CONNECT_SECONDS if timeout == "30s" else _seconds(timeout)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", VersionMismatchWarning)  # No task is pickled code.
                self._client = _dask.Client(
                    self._address, timeout=seconds, asynchronous=True, set_as_default=False
                )
                await self._client
            self._inbox = await _dask.Queue(self._client.id, self._client)
        except Exception as error:
            self._break(f"no Dask scheduler answers at {self._address}{_cause(error)}")
            return
        for topic in ("print", "warn"):  # They are for other clients' tasks.
            self._client.subscribe_topic(topic, lambda _: None)
        self._spawn(self._listen(self._inbox))
        patience = _seconds(dask.config.get("distributed.comm.timeouts.tcp"))
        while True:
            self.events.put(Census(await asyncio.wait_for(self._client.nthreads(), patience)))
            await asyncio.sleep(_CENSUS_SECONDS)

    async def _listen(self, inbox: Any) -> None:
        try:
            while True:
                items = await inbox.get(), *await inbox.get(batch=True)
                for host, address, kind, value in filter(None, items):
                    if kind == "ended":
                        self._living.discard(host)
                        self._outbox(host).put_nowait(None)
                    elif host not in self._outboxes:
                        self._living.add(host)
                        self._outbox(host)
                    self.events.put(Heard(host, address, kind, value, monotonic()))
                if None in items:
                    return
        finally:
            inbox.close()

    def _outbox(self, host: str) -> asyncio.Queue[bytes | None]:
        if host not in self._outboxes:
            self._outboxes[host] = asyncio.Queue()
            self._spawn(self._post(host, self._outboxes[host]))
        return self._outboxes[host]

    async def _post(self, host: str, outbox: asyncio.Queue[bytes | None]) -> None:
        queue = await _dask.Queue(host, self._client)
        try:
            while True:
                frames = [await outbox.get(), *(outbox.get_nowait() for _ in range(outbox.qsize()))]
                if None in frames:
                    break
                await queue.put([each for each in frames if each])
            if not self._closing.is_set():  # It may be dead, so `close` will not wait for it.
                self._living.discard(host)
            await queue.put(relay.CLOSE)
        finally:
            queue.close()

    async def _occupy(
        self, seat: str, seconds: float, rank: int, among: Sequence[str] | None
    ) -> None:
        call = f"take_seat({self._client.id!r}, {seat!r}, {seconds!r})"
        task = partial(exec, self._source + call, {"__name__": "humec_relay"})
        # In a group of its own, a task is never held back in the scheduler, out of its rank.
        future = self._client.submit(task, key=(seat, 0), priority=-rank, workers=among)
        try:
            if error := await future.exception():
                self._failed(error)
        finally:
            future.release()
            del self._seats[seat]
            self.events.put(Vacated(seat))

    def _failed(self, error: BaseException) -> None:
        match error:
            case RuntimeError(args=(str(address), str(cause))):
                self.events.put(Refused(address, f"cannot start humec: {cause}"))
            case _ if not isinstance(error, _dask.KilledWorker):
                self._break(f"the cluster at {self._address} cannot run humec's tasks: {error!r}")


def _seconds(duration: str | float) -> float:
    return float(parse_timedelta(duration))


def _cause(error: BaseException) -> str:
    """The first, without the names of Dask's objects, if it adds anything."""
    while cause := error.__cause__:
        error = cause
    if isinstance(real := getattr(error, "real_error", None), BaseException):
        error = real
    if isinstance(error, TimeoutError | asyncio.CancelledError | ConnectionRefusedError):
        return ""
    if isinstance(error, MemoryError | OverflowError):  # Dask took its first bytes for a length.
        return ": something else does, such as the dashboard"
    return f": {getattr(error, 'strerror', None) or str(error) or type(error).__name__}"


def _is_from_elsewhere(record: logging.LogRecord) -> bool:
    return record.threadName != _THREAD


def _silence_thread() -> None:
    """What goes wrong there becomes an event. The caller's own use of Dask is logged as before."""
    for name in [*logging.root.manager.loggerDict]:
        if name.partition(".")[0] in ("distributed", "tornado", "asyncio"):
            logging.getLogger(name).addFilter(_is_from_elsewhere)
