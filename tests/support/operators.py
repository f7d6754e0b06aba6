"""Every operator as Hume source, beside its meaning on plain Python integers."""

import operator
import random
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from support.flat import awkward

WIDTHS = (1, 2, 7, 8, 9, 16, 31, 32, 33, 63, 64)


class Int(NamedTuple):
    width: int
    signed: bool

    def __str__(self):
        return f"{'int' if self.signed else 'word'} {self.width}"

    @property
    def name(self):
        return str(self).replace(" ", "")

    @property
    def lowest(self):
        return -(2 ** (self.width - 1)) if self.signed else 0

    @property
    def highest(self):
        return self.lowest + 2**self.width - 1

    def wrap(self, number):
        return (number - self.lowest) % 2**self.width + self.lowest


def types_of(*widths):
    """`int 1` is `word 1`, so it is left out."""
    return [Int(w, signed) for w in widths for signed in (False, True) if w > 1 or not signed]


COMPILED_TYPES = (Int(7, True), Int(32, False))
"""The C compiler takes minutes over all types, so engines get one narrow and one wide."""


class Operation(NamedTuple):
    """`text` reads x and y, of one type, and s, an `int 8`. `gives` is None for `bool`."""

    text: str
    gives: Int | None
    meaning: Callable


@cache
def operand_rows(type_, count):
    """Values of x, y and s: the corners first, then seeded ones near carries and signs."""
    rng = random.Random(type_.name)
    low, high, width = type_.lowest, type_.highest, type_.width
    pairs = [(low, -1), (high, high), (-1, 0), (low, low), (high, 1), (low, high), (-7, 2), (7, -2)]
    pairs += [(awkward(rng, width), awkward(rng, width)) for _ in range(count - len(pairs))]
    amounts = [1, width - 1, width, -1, 0, width + 1, 127, -128]
    amounts += [rng.randrange(width + 1) for _ in range(count - len(amounts))]
    return [(type_.wrap(x), type_.wrap(y), s) for (x, y), s in zip(pairs, amounts, strict=True)]


ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "^&": operator.and_,
    "^|": operator.or_,
    "^": operator.xor,
}
DIVISIONS = {"div": operator.floordiv, "mod": operator.mod}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def _bit_functions(type_, exact):
    width = type_.width

    def bits(x):
        return x % 2**width

    def left(x, n):
        return x << n if n >= 0 and (exact or n < width) else 0

    def right(x, n):
        return type_.wrap((x if exact else Int(width, True).wrap(x)) >> (n if n >= 0 else width))

    def rotated(x, n):
        return type_.wrap(bits(x) << n % width | bits(x) >> (width - n % width))

    def mask(n):
        return 1 << n if 0 <= n < width else 0

    return {
        "lshl": left,
        "ashl": left,
        "lshr": lambda x, n: type_.wrap(bits(x) >> n) if 0 <= n < width else 0,
        "ashr": right,
        "rotl": rotated,
        "rotr": lambda x, n: rotated(x, -n),
        "bittest": lambda x, n: bool(x & mask(n)),
        "bitset": lambda x, n: type_.wrap(x | mask(n)),
        "bitclr": lambda x, n: type_.wrap(x & ~mask(n)),
    }


def _operand(spelling):
    """An operand's source and value, from its name or its number."""
    if isinstance(spelling, str):
        return spelling, lambda row: row["xys".index(spelling)]
    return f"({spelling})", lambda row: spelling


def operations(type_, *, constants, exact=False):
    """On wires alone, or with `constants` for one operand. `exact` is as in a condition."""
    rng = random.Random(f"{type_.name} constants")
    found = []

    def add(text, gives, meaning, *operands):
        spelt, readers = zip(*map(_operand, operands), strict=True)

        def value(row):
            result = meaning(*(read(row) for read in readers))
            return result if exact or gives is None else gives.wrap(result)

        found.append(Operation(text.format(*spelt), gives, value))

    def pairs():
        first, second = (type_.wrap(awkward(rng, type_.width)) or 1 for _ in range(2))
        return [("x", first), (second, "y")] if constants else [("x", "y")]

    for symbol, meaning in {**ARITHMETIC, **COMPARISONS}.items():
        for pair in pairs():
            add(f"{{}} {symbol} {{}}", type_ if symbol in ARITHMETIC else None, meaning, *pair)
    for symbol, divide in DIVISIONS.items():
        for pair in pairs():
            text = f"if {{1}} == 0 then {{0}} else {{0}} {symbol} {{1}}"
            add(text, type_, lambda a, b, divide=divide: divide(a, b) if b else a, *pair)
    for name, meaning in _bit_functions(type_, exact).items():
        amounts = ["s"] if exact else ["s", "y"]
        if constants:
            amounts = [rng.randrange(type_.width), rng.choice([0, type_.width, type_.width + 1])]
        for amount in amounts:
            add(f"{name} {{}} {{}}", None if name == "bittest" else type_, meaning, "x", amount)
    if constants:
        for exponent in (0, 1, 2) if exact else (0, 1, 3):
            add(f"{{}} ** {exponent}", type_, lambda x, n=exponent: x**n, "x")
        add("<<{}, {}>> @ 2", type_, lambda x, y: y, "x", "y")
        add("vecsum (update <<{0}, {0}>> 1 {1})", type_, operator.add, "x", "y")
        return found
    add("-{}", type_, operator.neg, "x")
    add("~{}", type_, operator.invert, "x")
    for target in types_of(*rng.sample(WIDTHS, 2), type_.width):
        add(f"{{}} as {target}", target, target.wrap, "x")
    _add_vector_operations(add, type_)
    return found


def _add_vector_operations(add, type_):
    vector, index = "<<{0}, {1}, {1}>>", "({2} mod 3 + 1)"
    add(f"{vector} @ {index}", type_, lambda x, y, s: [x, y, y][s % 3], *"xys")
    add(f"(update {vector} {index} {{0}}) @ 2", type_, lambda x, y, s: [y, x, y][s % 3], *"xys")
    add(f"vecsum {vector}", type_, lambda x, y: x + y + y, *"xy")
    add(f"length {vector}", Int(8, False), lambda x, y: 3, *"xy")
    for name, meaning in [("vecall", all), ("vecany", any)]:
        text = f"{name} <<{{0}} >= {{1}}, {{2}} > 0>>"
        add(text, None, lambda x, y, s, meaning=meaning: meaning([x >= y, s > 0]), *"xys")


def source_box(type_, rows, extra=""):
    """Box `gen<type>`, which gives a row a cycle. `extra` is the type of a fourth column."""
    name, fields = type_.name, f"{type_}, {type_}, int 8" + (extra and f", {extra}")
    rules = " | ".join(f"{n} -> ({n + 1}, {row})" for n, row in enumerate(rows))
    return f"""
type Row{name} = ({fields});
box gen{name} in (n :: word 8) out (n' :: word 8, row :: Row{name}) match {rules};
wire gen{name}.n' to gen{name}.n initially 0;
"""
