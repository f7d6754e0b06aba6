"""The server's end of a worker process.

No design is read in the server itself, so none can make it wait, crash or run out of memory.
"""

from __future__ import annotations

import asyncio
import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from threading import Thread
from typing import Any, TypeVar

from .._source.diagnostic import HumecError, UsageError
from . import child

T = TypeVar("T")
_Listener = Callable[[Any], None]
_PLAIN_TEXT = {"COLUMNS": "100", "TERM": "dumb", "NO_COLOR": "1"}


class Worker:
    """Its process starts when first needed, and again after a crash. It ends with the server."""

    def __init__(self) -> None:
        self._numbers = count()
        self._calls: dict[int, tuple[asyncio.Future[Any], _Listener | None]] = {}
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._session: asyncio.Task[None] | None = None

    async def call(
        self, function: Callable[..., T], *arguments: object, listener: _Listener | None = None
    ) -> T:
        """With a `listener`, the function's first argument sends it reports.

        Raises UsageError if the function refuses, and HumecError if it or the process fails.
        """
        self._session = self._session or asyncio.create_task(self._run())
        number = next(self._numbers)
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._calls[number] = future, listener
        self._outbox.put_nowait(child.packed(number, (function, arguments, bool(listener))))
        try:
            return await future
        finally:
            del self._calls[number]
            if future.cancelled():
                self._outbox.put_nowait(child.HEADER.pack(number, 0))

    def close(self) -> None:
        if self._session:
            self._session.cancel()

    async def _run(self) -> None:
        try:
            await self._converse()
        except (OSError, EOFError, pickle.PickleError):
            self._session, self._outbox = None, asyncio.Queue()
            for future, _ in self._calls.values():
                if not future.done():
                    future.set_exception(
                        HumecError("its process ended; it may have run out of memory")
                    )

    async def _converse(self) -> None:
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                # `-P` keeps the current folder, which is the user's workspace, off the import path.
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", child.__name__, str(theirs.fileno())],
                    stdin=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    env={**os.environ, **_PLAIN_TEXT},
                    start_new_session=True,
                )
            Thread(target=process.wait, daemon=True).start()
            reader, writer = await asyncio.open_connection(sock=ours)
            sending = asyncio.create_task(self._send(writer))
            try:
                while True:
                    number, size = child.HEADER.unpack(await reader.readexactly(child.HEADER.size))
                    self._deliver(number, *pickle.loads(await reader.readexactly(size)))
            finally:
                sending.cancel()
                writer.transport.abort()
                with suppress(OSError):
                    await writer.wait_closed()

    async def _send(self, writer: asyncio.StreamWriter) -> None:
        while True:
            writer.write(await self._outbox.get())

    def _deliver(self, number: int, kind: str, value: Any) -> None:
        future, listener = self._calls.get(number, (None, None))
        if future is None or future.done():
            return
        if kind == "report" and listener:
            try:
                listener(value)
            except Exception as error:  # It is the call that fails, and not the connection.
                future.set_exception(error)
        elif kind == "result":
            future.set_result(value)
        else:
            future.set_exception(UsageError(value) if kind == "refusal" else HumecError(value))
