"""Running the C simulator. It returns here for input, with output, and many times a second."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Callable, Iterator, Mapping, Sequence
from time import perf_counter

from .._ir.network import Network
from .._runtime.driver import Ending, Program, World
from .._runtime.values import Value
from .building import Library
from .packing import pack, unpack

_STATUSES = "limit", "finished", "deadlock", "invariant", "contract", "fault", "no memory"
"""In the order of `hume_status`."""
_TURN_SECONDS = 0.01
_LONGEST_TURN = 1 << 20
_FOR_EVER = (1 << 64) - 1


class Streams:
    """What is at the ends of a program's streams. Inputs and outputs are each numbered from 0."""

    is_packed = False
    """Whether output is packed values, and not stream text."""
    is_prompt = False

    def __init__(self, network: Network, program: Program, world: World) -> None:
        self.network, self.world = network, world
        self.inputs = [each for each in program.streams if each.is_input]
        self.outputs = [each for each in program.streams if not each.is_input]
        self.widths = {each.name: network.wires[each.wire].type.widths for each in network.streams}
        self.sources = list(range(len(self.inputs)))
        """For each input, the number of the text that it reads."""
        self.routes: list[tuple[int, int]] = []
        """For each output, a channel, which keeps its order, and a position in `receivers`."""
        self.receivers: list[Callable[[bytes], object]] = []

    def start(self, read: Sequence[int]) -> None:
        """Says how many values each input has given already."""

    def supply(self, session: Session, number: int) -> None:
        """Give an input at least one value, or its end."""
        raise NotImplementedError


class Session:
    def __init__(
        self, library: Library, streams: Streams, silent: int, is_endless: bool, seed: int
    ) -> None:
        self._library, self._streams = library, streams
        lows = range(0, max(1, seed.bit_length()), 32)
        key = array("I", [0, *(abs(seed) >> low & 0xFFFFFFFF for low in lows)])
        routes = array("i", [*streams.sources, *(n for route in streams.routes for n in route), 0])
        self._handle = library.open(
            *(key.buffer_info()[0], len(lows), is_endless, silent),
            *(streams.is_packed, streams.is_prompt, routes.buffer_info()[0]),
        )
        if not self._handle:
            raise MemoryError
        self._report = (ctypes.c_int64 * (3 + 4 * (len(streams.outputs) + 1)))()
        self._given: dict[int, bytes] = {}
        self._lent: dict[int, bytes] = {}
        self.cycle, self.awaited, self.site = 0, -1, 0

    def close(self) -> None:
        self._library.close(self._handle)

    def give(self, number: int, values: Sequence[Value], are_last: bool = False) -> None:
        widths = self._streams.widths[self._streams.inputs[number].name]
        data = self._given[number] = pack(widths, values)
        self._library.give(self._handle, number, data, len(data), are_last)

    def lend(self, source: int, text: bytes) -> None:
        self._lent[source] = text
        self._library.lend(self._handle, source, text, len(text))

    def count_bare_lines(self, text: bytes) -> int:
        return int(self._library.count_bare_lines(text, len(text)))

    def recall(self, source: int) -> tuple[bytes, int]:
        """The text that was lent, if any, and how much of it has been read."""
        if not (text := self._lent.pop(source, b"")):
            return text, 0
        return text, len(text) - self._library.lend(self._handle, source, b"", 0)

    def go(self, until: int, log: Callable[[int, int, Value], object]) -> str:
        status = _STATUSES[self._library.go(self._handle, until, self._report)]
        if status == "no memory":
            raise MemoryError
        self.cycle, self.awaited, self.site, *buffers = self._report[:]
        for tag, data in _segments(buffers):
            if tag >= 0:
                self._streams.receivers[tag](data)
                continue
            widths = self._streams.network.wires[-1 - tag].type.widths
            for cycle, *leaves in unpack((64, *widths), data):
                log(cycle, -1 - tag, leaves[0] if len(leaves) == 1 else tuple(leaves))
        return status

    def ending(self, status: str) -> Ending:
        network = self._streams.network
        if status == "deadlock":
            names = (ctypes.c_char_p * len(network.boxes))()
            wires: list[Value] = [None] * len(network.wires)
            self._library.examine(self._handle, names)
            self.go(0, lambda _, wire, value: wires.__setitem__(wire, value))
            blocked = [name.decode() for name in names if name]
            return Ending(status, self.cycle, wires=tuple(wires), blocked=blocked)
        subject = (self._library.subject(self._handle) or b"").decode()
        if status == "contract":
            return Ending("invariant", self.cycle, subject, is_contract=True)
        return Ending(status, self.cycle, subject, self.site)


def _segments(buffers: list[int]) -> Iterator[tuple[int, bytes]]:
    for first in range(0, len(buffers), 4):
        address, length, *marks = buffers[first : first + 4]
        if length:
            words = array("q", ctypes.string_at(*marks))
            for tag, start, end in zip(
                words[::2], words[1::2], [*words[3::2], length], strict=True
            ):
                yield tag, ctypes.string_at(address + start, end - start)


def run(
    library: Library,
    streams: Streams,
    records: Mapping[str, list[Value]],
    done: int,
    cycles: int | None,
    seed: int,
) -> Ending:
    """The first `done` cycles have been run before, on the values in `records`."""
    session = Session(library, streams, done, cycles is None, seed)
    try:
        streams.start([len(records[each.name]) for each in streams.inputs])
        for number, stream in enumerate(streams.inputs):
            session.give(number, records[stream.name])
            records[stream.name].clear()
        limit, turn = min(_FOR_EVER if cycles is None else cycles, _FOR_EVER), 64
        while True:
            until, start = min(limit, session.cycle + turn), perf_counter()
            status = session.go(until, streams.world.log)
            if status != "limit" or session.cycle == limit:
                return session.ending(status)
            seconds = perf_counter() - start
            if seconds > 4 * _TURN_SECONDS:
                turn = max(1, turn // 2)
            elif seconds < _TURN_SECONDS and session.cycle == until:
                turn = min(2 * turn, _LONGEST_TURN)
            if session.awaited < 0:
                streams.world.flush()
            else:
                streams.supply(session, session.awaited)
    finally:
        session.close()
