"""The C simulator's streams: on files, and on Python values.

Whatever is unusual is left to the readers that the Python simulator uses. One that reads ahead
keeps an error to itself until the simulator has used all the values before it.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any

from .._ir.network import Network
from .._runtime.driver import Program, World
from .._runtime.paths import DEVICES, StreamError, StreamInfo
from .._runtime.values import Shape, Value, bounds, from_python, to_python
from .native import Session, Streams
from .packing import unpack
from .random_inputs import nothing_accepted

_LEAVES_AT_ONCE = 1 << 14
_REMEMBERED_VALUES = 1 << 14


class FileOutputs(Streams):
    """The outputs are on files, and the simulator draws its own inputs."""

    def __init__(self, network: Network, program: Program, world: World) -> None:
        super().__init__(network, program, world)
        assert world.files
        tags: dict[Hashable, int] = {}
        paths = [DEVICES.get(each.path, each.path) for each in self.outputs]
        for stream, path in zip(self.outputs, paths, strict=True):
            write = world.files.destination(stream)
            if (tag := tags.setdefault(write, len(tags))) == len(self.receivers):
                self.receivers.append(partial(_write, write))
            # The standard streams and the log may all go to one place, so they keep their order.
            self.routes.append((0 if path in ("std_out", "std_err") else tag + 1, tag))
        self.is_prompt = {"std_out", "std_err"} <= set(paths)

    def supply(self, session: Session, number: int) -> None:
        raise nothing_accepted(self.inputs[number].name)


class FileStreams(FileOutputs):
    """The inputs are on files too."""

    def __init__(self, network: Network, program: Program, world: World) -> None:
        super().__init__(network, program, world)
        assert world.files
        self._texts = [world.files.source(each) for each in self.inputs]
        self.sources = [self._texts.index(each) for each in self._texts]
        self._errors: dict[int, StreamError] = {}

    def supply(self, session: Session, number: int) -> None:
        if number in self._errors:
            raise self._errors[number]
        stream, text, source = self.inputs[number], self._texts[number], self.sources[number]
        text.take_back(*session.recall(source))
        read, is_alone = self.world.readers[stream.name], self.sources.count(source) == 1
        # With this much at hand, a further value is sure not to keep an earlier answer waiting.
        plenty = 1024 + 16 * sum(self.widths[stream.name])
        values, lines = [read()], b""
        try:
            while values[-1] is not None and not (lines := text.lend(session.count_bare_lines)):
                if not (is_alone and text.spare() > plenty):
                    break
                values.append(read())
        except StreamError as error:
            self._errors[number] = error
        has_ended = values[-1] is None
        session.give(number, values[:-1] if has_ended else values, has_ended)
        if lines:
            session.lend(source, lines)


def _write(write: Callable[[str], object], data: bytes) -> None:
    write(data.decode(errors="surrogatepass"))


class ValueStreams(Streams):
    """`lists` has the whole of some inputs. The outputs are added to `kept`."""

    is_packed = True

    def __init__(
        self,
        network: Network,
        program: Program,
        world: World,
        lists: Mapping[str, Sequence[Any]],
        kept: dict[str, list[Any]],
    ) -> None:
        super().__init__(network, program, world)
        self._lists = lists
        self.routes = [(n + 1, n) for n in range(len(self.outputs))]
        self.receivers = [self._keeper(s, kept.setdefault(s.name, [])) for s in self.outputs]

    def _keeper(self, stream: StreamInfo, values: list[Any]) -> Callable[[bytes], None]:
        shape, widths = stream.shape, self.widths[stream.name]
        if _word_shapes(shape):
            return lambda data: values.extend(unpack(widths, data))
        convert = lru_cache(_REMEMBERED_VALUES // shape.size)(partial(to_python, shape))
        return lambda data: values.extend(map(convert, unpack(widths, data)))

    def start(self, read: Sequence[int]) -> None:
        self._positions = list(read)

    def supply(self, session: Session, number: int) -> None:
        name, _, _, shape = self.inputs[number]
        if name not in self._lists:
            value = self.world.readers[name]()
            session.give(number, [] if value is None else [value], value is None)
            return
        start = self._positions[number]
        items = self._lists[name][start : start + max(1, _LEAVES_AT_ONCE // shape.size)]
        values = items if _are_leaves(shape, items) else _converted(shape, items)
        self._positions[number] += len(values)
        session.give(number, values, not values)


def _word_shapes(shape: Shape) -> Sequence[Shape]:
    """The shape of each leaf, if a Python value is the same as what a wire holds."""
    if shape.kind == "word":
        return [shape]
    is_flat = shape.kind in ("tuple", "vector") and not shape.fields and shape.size > 1
    is_plain = is_flat and all(each.kind == "word" for each in shape.items)
    return shape.items * shape.length if is_plain else ()


def _are_leaves(shape: Shape, items: Sequence[Any]) -> bool:
    if not (items and (words := _word_shapes(shape))):
        return False
    if shape.size > 1:
        if not ({*map(type, items)} <= {tuple, list} and {*map(len, items)} == {shape.size}):
            return False
        items = list(chain.from_iterable(items))
    columns = ((word, items[n :: shape.size]) for n, word in enumerate(words))
    return {*map(type, items)} == {int} and all(
        0 <= min(column) <= max(column) <= bounds(word)[1] for word, column in columns
    )


def _converted(shape: Shape, items: Sequence[Any]) -> list[Value]:
    """Up to the first bad one, which raises ValueError if it is the first."""
    items = list(items)  # So that each stays alive, and keeps its identity.
    values: list[Value] = []
    known: dict[int, Value] = {}
    try:
        for item in items:
            if id(item) not in known:
                known[id(item)] = from_python(shape, item)
            values.append(known[id(item)])
    except ValueError:
        if not values:
            raise
    return values
