"""Terms: a shared graph of operations on unsigned words. A condition is a word of width 1.

| op | args | meaning, modulo 2 ** width |
|---|---|---|
| const | | `value` |
| var | | the variable that `value` names |
| choice | care | any word, afresh each cycle. Where `care` is 0, trying only 0 loses no run |
| not, and, or, xor | 1 or 2 | bit by bit |
| add, sub, mul | 2 | wrapping |
| udiv, urem | 2 | unsigned; by zero they give all ones, and the dividend |
| shl, lshr, ashr | word, amount | an amount (of any width) past the end shifts everything out |
| eq, ult, slt | 2 | equal, less (unsigned), less (two's complement); the width is 1 |
| ite | condition, then, else | |
| slice | word | `width` bits, from bit `value` up |
| zext, sext | word | widened with zeros, or with copies of the top bit |
| concat | high, low | |
| text, join, show | 0, 2, 1 | strings, of width 0: the literal `value`; two joined; a word |
| | | written as `value` says: "unsigned", "signed" or "char" |

Every operation is total. Run-time errors are separate conditions (`properties.Fault`).
Build terms with `graph.Graph`. Graphs get deep, so walk them with `ordered`, never by recursion.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from operator import add, and_, attrgetter, eq, lt, mul, or_, sub, xor
from typing import Any, Literal

from .components import reachable

Op = Literal[
    "const", "var", "choice", "not", "and", "or", "xor", "add", "sub", "mul", "udiv", "urem",
    "shl", "lshr", "ashr", "eq", "ult", "slt", "ite", "slice", "zext", "sext", "concat",
    "text", "join", "show",
    "read", "table", "items", "contents",  # Only for those who ask: see `memories.py`.
]  # fmt: skip

_PYTHON_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "and": and_, "or": or_, "xor": xor, "add": add, "sub": sub, "mul": mul, "eq": eq, "ult": lt,
}  # fmt: skip
_serial_numbers = count()


class Term:
    """One node. Terms compare by identity; `serial` is greater than that of any argument."""

    __slots__ = ("args", "op", "serial", "value", "width")

    def __init__(self, op: Op, width: int, args: tuple[Term, ...] = (), value: Any = None) -> None:
        self.op = op
        self.width = width
        self.args = args
        self.value = value
        self.serial = next(_serial_numbers)

    def __repr__(self) -> str:
        return f"<{self.op}:{self.width}{'' if self.value is None else f' {self.value}'}>"


FALSE = Term("const", 1, value=0)
TRUE = Term("const", 1, value=1)


def ordered(roots: Iterable[Term]) -> list[Term]:
    """Every term under the roots, once, with arguments before their users."""
    return sorted(reachable(roots, attrgetter("args")), key=attrgetter("serial"))


def variables(roots: Iterable[Term]) -> list[Term]:
    return [term for term in ordered(roots) if term.op == "var"]


def to_signed(word: int, width: int) -> int:
    return word - (1 << width) if word >> (width - 1) else word


def compute(op: Op, width: int, args: Sequence[Term], value: Any, words: Sequence[int]) -> int:
    """The result of one operation, given the words that its `args` came to."""
    a, b = words[0], words[-1]
    match op:
        case "not":
            result = ~a
        case "and" | "or" | "xor" | "add" | "sub" | "mul" | "eq" | "ult":
            result = _PYTHON_OPERATORS[op](a, b)
        case "ite":
            result = words[1] if a else b
        case "udiv":
            result = a // b if b else -1
        case "urem":
            result = a % b if b else a
        case "shl":
            result = a << min(b, width)
        case "lshr":
            result = a >> min(b, width)
        case "ashr":
            result = to_signed(a, width) >> min(b, width)
        case "slt":
            result = to_signed(a, args[0].width) < to_signed(b, args[0].width)
        case "slice":
            result = a >> value
        case "zext":
            result = a
        case "sext":
            result = to_signed(a, args[0].width)
        case "concat":
            result = a << args[1].width | b
        case _:
            raise ValueError(f"{op} does not compute a word")
    return result & ((1 << width) - 1)


def evaluate(terms: Iterable[Term], read: Callable[[Term], int]) -> dict[Term, int]:
    """The word of each of `terms`, which are `ordered`. `read` gives variables and choices."""
    words: dict[Term, int] = {}
    for term in terms:
        if term.op == "const":
            words[term] = term.value
        elif term.op in ("var", "choice"):
            words[term] = read(term)
        elif term.width == 0:
            words[term] = 0
        else:
            operands = [words[arg] for arg in term.args]
            words[term] = compute(term.op, term.width, term.args, term.value, operands)
    return words


def constant_values(roots: Sequence[Term]) -> tuple[int | str, ...]:
    """The word or the string of each term, where none reads a variable."""
    terms = ordered(roots)
    values: dict[Term, Any] = evaluate(terms, lambda _: 0)
    for term in terms:
        operands = [values[arg] for arg in term.args]
        match term.op, term.value:
            case "text", text:
                values[term] = text
            case "join", _:
                values[term] = "".join(operands)
            case "show", "char":
                values[term] = chr(operands[0])
            case "show", style:
                word, width = operands[0], term.args[0].width
                values[term] = str(to_signed(word, width) if style == "signed" else word)
            case "ite", _:
                values[term] = operands[1 if operands[0] else 2]
    return tuple(values[root] for root in roots)
