"""A host and its workers, as the client sees them."""

from __future__ import annotations

import json
import pickle
from collections import deque
from collections.abc import Callable, Iterator
from itertools import count
from time import monotonic
from typing import Any

from ..._digest import code_digest
from ..._version import __version__
from ..codec import Codec
from ..executor import Done, Lost, Work
from .messages import Action, Command, Ready, Report, Setup, Started, Unfit

_MEGABYTE = 2**20


class RemoteHost:
    """It has no slots until it `is_ready`, and never will if there is an `objection` to it."""

    def __init__(
        self, address: str, send: Callable[[bytes | None], None], codec: Codec, unpack: bytes
    ) -> None:
        self.name = address
        self.send = send
        self.codec = codec
        self.workers: dict[int, RemoteWorker] = {}
        self.seats: dict[str, float] = {}
        """When each ends, the oldest first."""
        self.threads = 0
        self.is_ready = False
        self.objection: str | None = None
        self.heard = monotonic()
        self.silences = self.absences = 0
        """The censuses since it was last heard, and since it was last counted."""
        self._unpack = unpack
        self._is_checked = False
        self._megabytes = 2**40
        self._numbers = count()

    @property
    def slots(self) -> int:
        return len(self.seats) if self.is_ready else 0

    @property
    def lag(self) -> float:
        return monotonic() - self.heard

    def megabytes_for_each(self) -> int:
        return max(1, self._megabytes // self.threads)

    def megabytes_for_paused(self) -> int:
        return self._megabytes // 2

    def submit(self, work: Work) -> RemoteWorker:
        number = next(self._numbers)
        worker = self.workers[number] = RemoteWorker(self, number)
        worker.command("submit", self.codec.dumps(work))
        return worker

    def describe(self, threads: int, memory_limit: int | None) -> None:
        """As its Dask worker is set up. Like a machine, it keeps half of its memory free."""
        is_news, self.threads = not self.threads, threads
        if memory_limit:
            self._megabytes = min(self._megabytes, memory_limit // _MEGABYTE // 2)
        if is_news:
            self._set_up()

    def read(self, frame: bytes) -> None:
        if self.objection:
            return
        if not self._is_checked:
            self._is_checked, self.objection = True, _objection(json.loads(frame))
            self._set_up()
            return
        match pickle.loads(frame):
            case Unfit(why):
                self.objection = why
            case Ready(megabytes):
                self.is_ready, self._megabytes = True, min(self._megabytes, megabytes)
            case Report(messages, own, with_tools):
                for number, message in messages:
                    if worker := self.workers.get(number):
                        worker.backlog.append(message)
                for number in own.keys() & self.workers:
                    self.workers[number].measured(own[number], with_tools.get(number))

    def _set_up(self) -> None:
        if self._is_checked and self.threads and not self.objection:
            self.send(pickle.dumps(Setup(self._unpack, self.threads)))


def _objection(found: dict[str, str]) -> str | None:
    if "version" not in found:
        return f"has no humec: {found['error']}"
    if found["version"] != __version__:
        return f"has humec {found['version']}, and this is {__version__}"
    if found.get("digest") != code_digest():
        return f"has another build of humec {__version__}"
    return f"cannot start humec: {found['error']}" if "error" in found else None


class RemoteWorker:
    """What it sent just before it was paused waits in the `backlog`."""

    def __init__(self, host: RemoteHost, number: int) -> None:
        self.is_starting = True
        self.backlog: deque[Any] = deque()
        self._host, self._number = host, number
        self._is_paused = False
        self._own = self._tools = 0.0

    def command(self, action: Action, *arguments: object) -> None:
        self._host.send(pickle.dumps(Command(self._number, action, arguments)))

    def reply(self, value: object) -> None:
        self.command("reply", self._host.codec.dumps(value))

    def pause(self) -> None:
        self._is_paused = True
        self.command("pause")

    def resume(self, charged: float) -> None:
        self._is_paused = False
        self.command("resume", charged)

    def kill(self) -> None:
        self._forget()
        self.command("kill")

    def megabytes(self, *, with_tools: bool = False) -> float:
        return self._own + self._tools * with_tools

    def measured(self, own: float, with_tools: float | None) -> None:
        self._own = own
        if with_tools is not None:
            self._tools = max(0, with_tools - own)

    def messages(self) -> Iterator[object]:
        while self.backlog and not self._is_paused:
            match self.backlog.popleft():
                case Started():
                    self.is_starting = False
                case Done(value):
                    self._forget()
                    yield Done(self._host.codec.loads(value))
                case Lost(how):
                    yield self.lost(f"had a process that {how}")
                case message:
                    yield self._host.codec.loads(message)

    def lost(self, how: str) -> Lost:
        self._forget()
        return Lost(how, may_recover=True)

    def _forget(self) -> None:
        self.backlog.clear()
        self._host.workers.pop(self._number, None)
