"""Terms as Python expressions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from humec._ir.memories import Update
from humec._ir.properties import Fault
from humec._ir.terms import FALSE, TRUE, Term, ordered

_MAX_DEPTH = 8
"""A deeper expression gets a variable: Python's compiler recurses, and so do readers."""

_TEMPORARY = re.compile(r"t\d+")
_BITWISE = {"and": "&", "or": "|", "xor": "^"}
_WRAPPING = {"add": "+", "sub": "-", "mul": "*"}


class Expressions:
    """The text of each of `roots`, which is valid once the statements in `lines` have run.

    The statements in `writes` change memories in place, so they must follow every use of a text.
    `constant` names a value that is made once.
    """

    def __init__(
        self,
        roots: Sequence[Term],
        variable: Callable[[Any], str],
        constant: Callable[[str], str],
    ) -> None:
        self.lines: list[str] = []
        self.writes: list[str] = []
        self._texts: dict[Term, str] = {}
        terms = ordered(roots)
        uses = Counter(roots)
        for term in terms:
            uses.update(term.args)
            if term.op in ("udiv", "urem"):
                uses.update(term.args)
        depths: dict[Term, int] = {}
        for term in terms:
            depth = max((depths[arg] + 1 for arg in term.args), default=0)
            if term.op == "var":
                text = variable(term.value)
            elif term.op == "table":
                text = constant(leaf_text(term.value))
            elif term.op == "items":  # Never named, so that it is made only when it is loaded.
                text, depth = f"[{', '.join(self[arg] for arg in term.args)}]", 0
            elif term.op == "contents":
                text, depth = self._updated(term.value), 0
            else:
                text = _operation(term, [self._texts[arg] for arg in term.args])
            if depth and (uses[term] > 1 or depth >= _MAX_DEPTH):
                text, depth = self._named(text), 0
            self._texts[term], depths[term] = text, depth

    def _named(self, text: str) -> str:
        name = f"t{len(self.lines) + 1}"
        self.lines.append(f"{name} = {bare(text)}")
        return name

    def _updated(self, update: Update) -> str:
        (loads, writes), name = update.contents, f"t{len(self.lines) + 1}"
        for when, memory in loads:
            if memory is update.home:
                text = self[memory]
            elif memory.op == "items":
                text = self[memory] + (f" * {update.length}" if len(memory.args) == 1 else "")
            else:
                text = f"{self[memory]}.copy()"
            self.lines += _guarded(when, self[when], f"{name} = {text}")
        for write in writes:
            test, index, value = map(self._settled, write)
            self.writes += _guarded(write.when, test, f"{name}[{index}] = {value}")
        return name

    def _settled(self, term: Term) -> str:
        """A text whose value no assignment to a wire, and no write, can change."""
        text = self[term]
        return text if term.op == "const" or _TEMPORARY.fullmatch(text) else self._named(text)

    def __getitem__(self, term: Term) -> str:
        return self._texts[term]

    def value(self, leaves: Iterable[Term]) -> str:
        return packed([self[leaf] for leaf in leaves])

    def raising(self, fault: Fault, subject: str, box: int | None = None) -> list[str]:
        if fault.fails is FALSE:
            return []
        arguments = f"{bare(self[fault.site])}, {subject!r}" + ("" if box is None else f", {box}")
        return [f"if {bare(self[fault.fails])}:", f"    raise Fault({arguments})"]


def _guarded(when: Term, test: str, statement: str) -> list[str]:
    return [statement] if when is TRUE else [f"if {bare(test)}:", f"    {statement}"]


def leaf_text(leaf: int | tuple[int, ...]) -> str:
    """A constant word, or a new list for a memory."""
    if not isinstance(leaf, tuple):
        return repr(leaf)
    return f"[{leaf[0]}] * {len(leaf)}" if len(set(leaf)) == 1 else repr(list(leaf))


def packed(leaves: Sequence[str]) -> str:
    """A value as a wire holds it: one leaf by itself, more in a tuple."""
    return leaves[0] if len(leaves) == 1 else tuple_of(leaves)


def tuple_of(items: Iterable[str]) -> str:
    texts = list(items)
    return f"({texts[0]},)" if len(texts) == 1 else f"({', '.join(texts)})"


def bare(text: str) -> str:
    """An operation's or a variable's text without its outer brackets."""
    return text[1:-1] if text.startswith("(") else text


def comment(text: str) -> str:
    return "# " + "".join(each if each.isprintable() else " " for each in text)


def _signed(text: str, width: int) -> str:
    sign = hex(1 << (width - 1))
    return f"(({text} ^ {sign}) - {sign})"


def _operation(term: Term, args: list[str]) -> str:
    """Every result is an atom, or is wholly inside one pair of brackets."""
    op, width = term.op, term.width
    if op == "const":
        return str(term.value) if width <= 64 else hex(term.value)
    if op == "text":
        return ascii(term.value)
    a, b, mask = args[0], args[-1], hex((1 << width) - 1)
    if width == 1 and op in ("and", "or"):
        return f"({a} {op} {b})"
    if op in _BITWISE:
        return f"({a} {_BITWISE[op]} {b})"
    if op in _WRAPPING:
        return f"(({a} {_WRAPPING[op]} {b}) & {mask})"
    operand = term.args[0].width
    is_constant = term.args[-1].op == "const"
    match op:
        case "read":
            return f"({a}[{bare(b)}])"
        case "not":
            return f"(not {a})" if width == 1 else f"({a} ^ {mask})"
        case "udiv":
            return f"({a} // {b} if {b} else {mask})"
        case "urem":
            return f"({a} % {b} if {b} else {a})"
        case "shl":
            amount = min(term.args[1].value, width) if is_constant else f"min({b}, {width})"
            return f"(({a} << {amount}) & {mask})"
        case "lshr":
            return f"({a} >> {b})"
        case "ashr":
            return f"(({_signed(a, width)} >> {b}) & {mask})"
        case "eq":
            return f"({a} == {b})"
        case "ult":
            return f"({a} < {b})"
        case "slt":
            return f"({_signed(a, operand)} < {_signed(b, operand)})"
        case "ite":
            return f"({args[1]} if {a} else {b})"
        case "slice":
            return f"(({a} >> {term.value}) & {mask})" if term.value else f"({a} & {mask})"
        case "zext":
            return a
        case "sext":
            return f"({_signed(a, operand)} & {mask})"
        case "concat":
            return f"(({a} << {term.args[1].width}) | {b})"
        case "join":
            return f"({a} + {b})"
        case "show" if term.value == "char":
            return f"chr({a})"
        case "show":
            return f"('%d' % {_signed(a, operand) if term.value == 'signed' else a})"
    raise ValueError(f"a Network has no `{op}` terms")
