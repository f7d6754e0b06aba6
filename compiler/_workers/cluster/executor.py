"""The client's side: which hosts there are, and what to say when there are none."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from queue import Empty
from time import monotonic
from typing import Self

import cloudpickle

from ..._source.diagnostic import UsageError
from ..._tools.workspace import how_it_ended
from ..codec import Codec
from ..executor import Host, Unavailable
from .link import Broken, Census, Heard, Link, Refused, Vacated, require_address
from .messages import Unpack
from .remote import RemoteHost, RemoteWorker
from .seats import Seats

_MAX_SILENCES = 60  # Censuses, of which there are two a second.
_MAX_ABSENCES = 1  # A census may be older than the host.
_PING_SECONDS = 10.0
_PATIENCE_SECONDS = 5.0
_EMPTY_PATIENCE_SECONDS = 1.0
_MAX_NAMED = 3


class ClusterExecutor:
    """It connects when a slot is first wanted. `warn` is told of waits, and of unfit workers."""

    def __init__(
        self, address: str, codec: Codec, unpack: Unpack, warn: Callable[[str], object]
    ) -> None:
        require_address(address)
        try:
            self._unpack: bytes = cloudpickle.dumps(unpack)
        except Exception as error:
            advice = "give the path of its file instead"
            raise UsageError(f"a plugin cannot be sent to the cluster: {error}; {advice}") from None
        self._address, self._codec, self._warn = address, codec, warn
        self._link: Link | None = None
        self._hosts: dict[str, RemoteHost] = {}
        self._dropped: set[str] = set()
        self._orphans: deque[tuple[RemoteHost, str]] = deque()
        self._threads: dict[str, int] | None = None
        self._unfit: dict[str, str] = {}
        self._failure: str | None = None
        self._said: set[str] = set()
        self._wanted = 0
        self._pinged = self._served = monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._link:
            self._link.close()

    @property
    def hosts(self) -> list[RemoteHost]:
        return [] if self._failure else [each for each in self._hosts.values() if each.is_ready]

    def want(self, slots: int) -> None:
        self._wanted = slots

    def dismiss(self, host: Host, why: str) -> bool:
        if not (self._threads or {}).keys() - {host.name, *self._unfit}:
            return False
        for name, each in [*self._hosts.items()]:
            if each is host:
                self._unfit[each.name] = why
                self._drop(name, why)
                self._say_unfit()
        return True

    def receive(self, seconds: float) -> Iterator[tuple[RemoteWorker, object]]:
        if self._link is None:
            self._link = Link(self._address)
            self._seats, self._served = Seats(self._link), monotonic()
        if not self._failure:
            self._take_events(self._link, seconds)
        for host in [*self._hosts.values()]:
            for worker in [*host.workers.values()]:
                for message in worker.messages():
                    yield worker, message
        while self._orphans:
            host, how = self._orphans.popleft()
            while host.workers:
                worker = next(iter(host.workers.values()))
                yield worker, worker.lost(how)
        if self._failure:
            raise Unavailable(self._failure)
        self._keep_hosts()

    def _take_events(self, link: Link, seconds: float) -> None:
        events = []
        with suppress(Empty):
            events.append(link.events.get(timeout=seconds))
        for event in (*events, *(link.events.get() for _ in range(link.events.qsize()))):
            match event:
                case Heard():
                    self._hear(link, event)
                case Census(threads):
                    self._count(threads)
                case Vacated(seat):
                    self._seats.forget(seat)
                case Refused(address, why):
                    self._unfit[address] = why
                case Broken(why):
                    self._failure = self._failure or why

    def _hear(self, link: Link, event: Heard) -> None:
        name, address, kind, value, time = event
        if name in self._dropped:
            return
        if name not in self._hosts:
            self._hosts[name] = RemoteHost(
                address, partial(link.send, name), self._codec, self._unpack
            )
            for other in [n for n, each in self._hosts.items() if each.name == address][:-1]:
                self._drop(other, "was restarted")
        host = self._hosts[name]
        host.heard = time
        if kind == "seat":
            seat, held, threads, memory_limit = value
            host.describe(threads, memory_limit)
            self._seats.taken(host, seat, held, time)
        elif kind == "frames":
            host.silences = 0
            for frame in value:
                host.read(frame)
        elif host.is_ready:
            self._drop(name, f"had a process that {how_it_ended(value or 1)}")
        elif value > 0:
            host.objection = f"cannot start humec, which {how_it_ended(value)}; see its log"
        else:
            self._drop(name, "is closing")
        if host.objection:
            self._unfit[address] = host.objection
            self._drop(name, host.objection)

    def _count(self, threads: dict[str, int]) -> None:
        for address in (self._threads or {}).keys() - threads:
            self._unfit.pop(address, None)  # Another may come to have its address.
        if threads and not self._threads:
            self._served = monotonic()  # One wait is over, and any other starts now.
        self._threads = threads
        for name, host in [*self._hosts.items()]:
            host.absences = 0 if host.name in threads else host.absences + 1
            host.silences += host.is_ready
            if host.absences > _MAX_ABSENCES:
                self._drop(name, "left the cluster")
            elif host.silences > _MAX_SILENCES:
                self._unfit[host.name] = "has stopped answering"
                self._drop(name, "stopped answering")

    def _drop(self, name: str, how: str) -> None:
        self._dropped.add(name)
        host = self._hosts.pop(name)
        host.send(None)
        host.seats.clear()
        self._orphans.append((host, how))

    def _keep_hosts(self) -> None:
        if self._threads is not None:
            fit = {address: n for address, n in self._threads.items() if address not in self._unfit}
            if self._threads and not fit:
                lines = [f"the worker {name} {why}" for name, why in sorted(self._unfit.items())]
                lines[_MAX_NAMED:] = ["and so on"] * (len(lines) > _MAX_NAMED)
                self._failure = "\n".join([f"no worker at {self._address} can be used", *lines])
                return
            self._seats.use(fit, only=bool(self._unfit))
            self._seats.keep(self._hosts.values(), self._wanted)
        if monotonic() - self._pinged > _PING_SECONDS:
            self._pinged = monotonic()
            for host in self._hosts.values():
                host.send(b"")
        self._explain()

    def _say_unfit(self) -> None:
        for address, why in self._unfit.items():
            self._say(f"the worker {address} {why}; going on without it")

    def _explain(self) -> None:
        if self.hosts:
            self._say_unfit()
        if any(host.slots for host in self._hosts.values()):
            self._served = monotonic()
        waited = monotonic() - self._served
        if self._threads == {} and waited > _EMPTY_PATIENCE_SECONDS:
            self._say(f"the cluster at {self._address} has no workers; waiting for one to join")
        elif self._threads and waited > _PATIENCE_SECONDS:
            if any(not host.is_ready for host in self._hosts.values()):
                self._say(f"waiting for humec to start on the workers at {self._address}")
            else:
                self._say(f"the cluster at {self._address} is busy; waiting for a free thread")

    def _say(self, words: str) -> None:
        if words not in self._said:
            self._said.add(words)
            self._warn(words)
