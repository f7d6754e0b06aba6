"""The values of `run --random`. backends/c/runtime/stimulus.c draws the very same ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from .._ir.network import Network, Stream
from .._ir.stimulus import (
    FIRST_TRIES,
    LATER_TRIES,
    Drawn,
    constants_of,
    drawn_leaves,
    special_words,
)
from .._runtime.driver import Program
from .._runtime.paths import StreamError
from .._runtime.values import Value
from .simulator import acceptor, as_value

_MASK = (1 << 64) - 1
_UNIFORM, _SHORT, _TINY, _SPECIAL, _MIXED = range(5)
_MIX = (_UNIFORM,) * 4 + (_SHORT, _TINY, _SPECIAL, _SPECIAL)


def with_random_inputs(program: Program, network: Network, seed: int) -> Program:
    """Each input has a sequence of its own, which does not depend on when it is read."""
    specials = cache(partial(special_words, constants=constants_of(network)))
    inputs = [stream for stream in network.streams if stream.is_input]
    first = next(_splitmix(abs(seed)))
    readers = {
        stream.name: partial(next, _values(network, stream, first + number, specials))
        for number, stream in enumerate(inputs)
    }
    return program._replace(
        simulate=lambda world, cycles: program.simulate(world._replace(readers=readers), cycles),
        streams=[stream for stream in program.streams if not stream.is_input],
        circuit=None,
    )


def nothing_accepted(name: str) -> StreamError:
    return StreamError(
        f"none of {FIRST_TRIES:,} random values for `{name}` meets its assumptions; "
        "drop --random, and give it values"
    )


def _splitmix(state: int) -> Iterator[int]:
    while True:
        state = state + 0x9E3779B97F4A7C15 & _MASK
        word = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        word = (word ^ word >> 27) * 0x94D049BB133111EB & _MASK
        yield word ^ word >> 31


def _values(
    network: Network, stream: Stream, seed: int, specials: Callable[[int], Sequence[int]]
) -> Iterator[Value]:
    leaves, accepts = drawn_leaves(network.wires[stream.wire].type), acceptor(stream)
    seeds, value = _splitmix(seed), None
    while True:
        for attempt in range(FIRST_TRIES if value is None else LATER_TRIES):
            style = attempt % (_MIXED + 1) if attempt else _MIXED
            numbers = _splitmix(next(seeds))
            words: list[int] = []
            for leaf in leaves:
                is_live = _is_live(leaf, leaves, words)
                words.append(_word(leaf, style, numbers, specials(leaf.width)) if is_live else 0)
            if accepts(words):
                value = as_value(words)
                break
        if value is None:
            raise nothing_accepted(stream.name)
        yield value


def _is_live(leaf: Drawn, leaves: Sequence[Drawn], words: Sequence[int]) -> bool:
    while leaf.parent >= 0 and words[leaf.parent] == leaf.tag:
        leaf = leaves[leaf.parent]
    return leaf.parent < 0


def _word(leaf: Drawn, style: int, numbers: Iterator[int], specials: Sequence[int]) -> int:
    pick, mix = divmod(next(numbers) >> 29, len(_MIX))
    style = _MIX[mix] if style == _MIXED else style
    if leaf.limit or leaf.width <= 2:
        return pick * (leaf.limit or 1 << leaf.width) >> 32
    if style == _SPECIAL:
        return specials[pick * len(specials) >> 32]
    bits = {_UNIFORM: leaf.width, _TINY: 3, _SHORT: 1 + (pick * leaf.width >> 32)}[style]
    return sum(next(numbers) << low for low in range(0, bits, 64)) % (1 << bits)
