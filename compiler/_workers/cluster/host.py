"""The process that runs one client's searches on one Dask worker, with a local executor."""

from __future__ import annotations

import gc
import pickle
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from multiprocessing.connection import Connection
from time import monotonic
from typing import Any

from ..._source.diagnostic import HumecError
from ..._tools.resources import memory_share
from ..codec import Codec
from ..executor import Done, Lost, Question, Send, Worker
from ..local import LocalExecutor
from .messages import Command, Ready, Report, Setup, Started, Unfit

_BEAT_SECONDS = 0.2
_IDLE_BEATS = 10
_BEATS_PER_CENSUS = 5  # Finding the tools of a worker means listing every process.


def serve(client: Connection) -> None:
    """Until the connection ends."""
    gc.set_threshold(200_000, 50, 100)  # As the command has it.
    with suppress(EOFError, OSError):
        setup: Setup = client.recv()
        try:
            codec = pickle.loads(setup.unpack)()
        except HumecError as error:
            client.send(Unfit(str(error)))
        except Exception as error:
            client.send(Unfit(f"cannot load a plugin: {error}"))
        else:
            client.send(Ready(memory_share(1)))
            with LocalExecutor([codec], setup.threads) as executor:
                _Host(client, executor, codec).serve()


class _Host:
    """It passes on what it cannot read: only its workers load designs, and run plugins' passes."""

    def __init__(self, client: Connection, executor: LocalExecutor, codec: Codec) -> None:
        self._client, self._executor, self._codec = client, executor, codec
        self._workers: dict[int, Worker] = {}
        self._messages: list[tuple[int, object]] = []

    def serve(self) -> None:
        beats, beaten = count(), monotonic()
        while True:
            while self._client.poll():
                self._obey(self._client.recv())
            self._collect()
            if monotonic() - beaten > _BEAT_SECONDS * (1 if self._workers else _IDLE_BEATS):
                beaten = monotonic()
                self._report(set(self._workers), with_tools=next(beats) % _BEATS_PER_CENSUS == 0)
            elif self._messages:
                self._report({number for number, _ in self._messages}, with_tools=False)

    def _obey(self, command: Command) -> None:
        number, action, arguments = command
        if action == "submit":
            try:
                work = partial(_work, self._codec, arguments[0])
                self._workers[number] = self._executor.submit(work)
            except HumecError as error:
                self._messages.append((number, Lost(f"failed: {error}")))
        elif worker := self._workers.get(number):  # Its last message may have crossed the command.
            getattr(worker, action)(*arguments)
            if action == "kill":
                del self._workers[number]

    def _collect(self) -> None:
        numbers = {worker: number for number, worker in self._workers.items()}
        for worker, message in self._executor.receive(_BEAT_SECONDS, or_until=self._client):
            if isinstance(message, Done | Lost):
                del self._workers[numbers[worker]]
            sent = message.data if isinstance(message, _Asked) else message
            self._messages.append((numbers[worker], sent))

    def _report(self, numbers: set[int], *, with_tools: bool) -> None:
        workers = {n: self._workers[n] for n in numbers if n in self._workers}
        own = {n: each.megabytes() for n, each in workers.items()}
        whole = {n: each.megabytes(with_tools=True) for n, each in workers.items() if with_tools}
        self._client.send(Report(self._messages, own, whole))
        self._messages = []


@dataclass
class _Asked(Question):
    data: bytes


def _work(codec: Codec, data: Any, send: Send) -> bytes:
    def send_encoded(message: object) -> Any:
        if isinstance(message, Question):
            return codec.loads(send(_Asked(codec.dumps(message))))
        return send(codec.dumps(message))

    try:
        work = codec.loads(data)
    except HumecError as error:
        return codec.dumps(HumecError(f"the design does not load: {error}"))
    send(Started())
    return codec.dumps(work(send_encoded))
