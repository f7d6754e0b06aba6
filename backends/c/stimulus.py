"""The tables from which runtime/stimulus.c draws random values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import count

from humec._ir.stimulus import (
    FIRST_TRIES,
    LATER_TRIES,
    Drawn,
    constants_of,
    drawn_leaves,
    special_words,
)
from humec._ir.terms import TRUE, Term

from .expressions import Block, Definitions
from .storage import Storage
from .syntax import braced, function, number
from .types import LIMB_WIDTH, Place

TRIES = f"#define HUME_FIRST_TRIES {FIRST_TRIES}\n#define HUME_LATER_TRIES {LATER_TRIES}"


class Stimulus:
    """Values that are drawn into a struct of the type `base`."""

    def __init__(self, definitions: Definitions, base: str, constants: Sequence[int]) -> None:
        self._definitions, self._base, self._constants = definitions, base, constants
        self._lines: list[str] = []
        self._leaves: list[str] = []
        self._values: list[str] = []
        self._counts: dict[int, int] = {}

    def add(
        self, leaves: Mapping[int, Drawn], field: Callable[[int], str], accepts: Term = TRUE
    ) -> None:
        """`leaves` go by position in the value, and `field` gives the member for a position."""
        test = "NULL"
        if accepts is not TRUE:
            test = f"hume_accepts{len(self._values)}"
            block = Block(self._definitions, [accepts], lambda v: f"s->{field(v.detail)}", count(1))
            result = block[accepts]
            body = [f"const {self._base} *s = base;", *block.lines, f"return {result};"]
            self._lines += function(f"static int {test}(const void *base)", body)
        self._values.append(f"{{hume_leaves + {len(self._leaves)}, {len(leaves)}, {test}}}")
        rows = {position: row for row, position in enumerate(leaves)}
        for position, (width, limit, parent, tag) in leaves.items():
            back = rows[position] - rows[parent] if parent >= 0 else 0
            self._leaves.append(
                f"{{offsetof({self._base}, {field(position)}), {width}, {limit}, {back}, {tag}, "
                f"{self._specials(width)}}}"
            )

    def _specials(self, width: int) -> str:
        name = f"hume_specials{width}"
        if width not in self._counts:
            words = special_words(width, self._constants)
            self._counts[width] = len(words)
            lows = range(0, width, LIMB_WIDTH)
            limbs = (number(word >> low & 0xFFFFFFFF) for word in words for low in lows)
            self._lines += braced(f"static const uint32_t {name}[]", limbs)
        return f"{self._counts[width]}, {name}"

    def lines(self) -> list[str]:
        def table(head: str, rows: Iterable[str]) -> list[str]:
            return braced(f"static const {head}[]", [*rows, "{0}"])

        leaves = table("hume_leaf hume_leaves", self._leaves)
        return [*self._lines, *leaves, *table("hume_drawn hume_drawns", self._values)]


def random_inputs(storage: Storage) -> list[str]:
    """For runtime/library.c, which then draws each input's values itself."""
    network = storage.original
    stimulus = Stimulus(storage, "hume_design", constants_of(network))
    for port, stream in zip(storage.ports, network.streams, strict=True):
        if stream.is_input:
            place = Place(f"{port}.value", network.wires[stream.wire].type)
            leaves = dict(enumerate(drawn_leaves(place.type)))
            stimulus.add(leaves, partial(storage.types.leaf, place), stream.accepts)
    return ["#define HUME_RANDOM_INPUTS", *stimulus.lines()]
