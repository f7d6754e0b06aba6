"""Building terms, with sharing and local simplification."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from .terms import FALSE, TRUE, Op, Term, compute


class Graph:
    """Makes each distinct term once. It may build on another graph's terms, but not share them.

    A constant of width 1 is always `TRUE` or `FALSE`, in every graph.
    """

    def __init__(self) -> None:
        self._terms: dict[tuple[Any, ...], Term] = {
            ("const", 1, (), 0): FALSE,
            ("const", 1, (), 1): TRUE,
        }

    def __len__(self) -> int:
        return len(self._terms)

    def _intern(self, op: Op, width: int, args: tuple[Term, ...], value: Any = None) -> Term:
        key = (op, width, args, value)
        term = self._terms.get(key)
        if term is None:
            term = self._terms[key] = Term(op, width, args, value)
        return term

    def _fold(self, op: Op, width: int, args: tuple[Term, ...], value: Any = None) -> Term:
        if args[0].op == "const" and args[-1].op == "const":
            return self.const(compute(op, width, args, value, [arg.value for arg in args]), width)
        return self._intern(op, width, args, value)

    def const(self, number: int, width: int) -> Term:
        """`number` modulo 2 ** width. At width 0 that is the empty string."""
        if width == 0:
            return self.text("")
        return self._intern("const", width, (), number & ((1 << width) - 1))

    def var(self, name: Hashable, width: int) -> Term:
        # Named tuples of different classes can be equal, and must not be one variable.
        key = (type(name), name, width)
        term = self._terms.get(key)
        if term is None:
            term = self._terms[key] = Term("var", width, (), name)
        return term

    def choice(self, name: Hashable, width: int, care: Term = TRUE) -> Term:
        if care is FALSE:
            return self.const(0, width)
        return self._intern("choice", width, (care,), name)

    def not_(self, a: Term) -> Term:
        if a is FALSE or a is TRUE:  # Conditions come here very often.
            return TRUE if a is FALSE else FALSE
        return a.args[0] if a.op == "not" else self._fold("not", a.width, (a,))

    def and_(self, a: Term, b: Term) -> Term:
        return self._lattice("and", "or", a, b, 0)

    def or_(self, a: Term, b: Term) -> Term:
        return self._lattice("or", "and", a, b, (1 << a.width) - 1)

    def _lattice(self, op: Op, dual: Op, a: Term, b: Term, absorbing: int) -> Term:
        if a is b:
            return a
        a, b = _commuted(a, b)
        if b.op == "const":
            if b.value == absorbing:
                return b
            if b.value ^ absorbing == (1 << a.width) - 1:
                return a
            return self._fold(op, a.width, (a, b))
        if _opposite(a, b):
            return self.const(absorbing, a.width)
        # Only the later term can contain the earlier one.
        if b.op == op:
            if a in b.args:
                return b
            if _opposite(a, b.args[0]) or _opposite(a, b.args[1]):
                return self.const(absorbing, a.width)
        elif b.op == dual and a in b.args:
            return a
        elif b.op == "not" and a.op == op and b.args[0] in a.args:
            return self.const(absorbing, a.width)
        return self._intern(op, a.width, (a, b))

    def all(self, conditions: Iterable[Term]) -> Term:
        return _balanced(self.and_, conditions, TRUE)

    def any(self, conditions: Iterable[Term]) -> Term:
        return _balanced(self.or_, conditions, FALSE)

    def without(self, a: Term, b: Term) -> Term:
        """`a` and not `b`."""
        return self.and_(a, self.not_(b))

    def implies(self, a: Term, b: Term) -> Term:
        return self.or_(self.not_(a), b)

    def xor(self, a: Term, b: Term) -> Term:
        if a is b:
            return self.const(0, a.width)
        a, b = _commuted(a, b)
        if b.op == "const" and b.value in (0, (1 << a.width) - 1):
            return self.not_(a) if b.value else a
        return self._fold("xor", a.width, (a, b))

    def add(self, a: Term, b: Term) -> Term:
        if a.width == 1:
            return self.xor(a, b)
        a, b = _commuted(a, b)
        if b.op == "const":
            if b.value == 0:
                return a
            if a.op == "add" and a.args[1].op == "const":
                return self.add(a.args[0], self.add(a.args[1], b))
        return self._fold("add", a.width, (a, b))

    def sub(self, a: Term, b: Term) -> Term:
        if a is b or a.width == 1:
            return self.xor(a, b)
        if b.op == "const":
            return self.add(a, self.const(-b.value, a.width))
        return self._intern("sub", a.width, (a, b))

    def mul(self, a: Term, b: Term) -> Term:
        a, b = _commuted(a, b)
        if b.op == "const" and b.value.bit_count() <= 1:
            return self.shl(a, self.const(b.value.bit_length() - 1, 32)) if b.value else b
        return self._fold("mul", a.width, (a, b))

    def udiv(self, a: Term, b: Term) -> Term:
        if b.op == "const" and b.value.bit_count() == 1:
            return self.lshr(a, self.const(b.value.bit_length() - 1, 32))
        return self._fold("udiv", a.width, (a, b))

    def urem(self, a: Term, b: Term) -> Term:
        if b.op == "const" and b.value.bit_count() == 1:
            return self.and_(a, self.const(b.value - 1, a.width))
        return self._fold("urem", a.width, (a, b))

    def shl(self, a: Term, amount: Term) -> Term:
        return self._shift("shl", a, amount)

    def lshr(self, a: Term, amount: Term) -> Term:
        return self._shift("lshr", a, amount)

    def ashr(self, a: Term, amount: Term) -> Term:
        return self._shift("ashr", a, amount)

    def _shift(self, op: Op, a: Term, amount: Term) -> Term:
        if amount.op == "const":
            if amount.value == 0:
                return a
            if amount.value >= a.width and op != "ashr":
                return self.const(0, a.width)
        return self._fold(op, a.width, (a, amount))

    def eq(self, a: Term, b: Term) -> Term:
        if a is b:
            return TRUE
        a, b = _commuted(a, b)
        if b.op == "const":
            if a.width == 1:
                return a if b.value else self.not_(a)
            if a.op == "zext":
                narrow = a.args[0]
                if b.value >> narrow.width:
                    return FALSE
                return self.eq(narrow, self.const(b.value, narrow.width))
        return self._fold("eq", 1, (a, b))

    def equals(self, a: Term, number: int) -> Term:
        return self.eq(a, self.const(number, a.width))

    def ult(self, a: Term, b: Term) -> Term:
        if a is b or (b.op == "const" and b.value == 0):
            return FALSE
        if a.op == "const" and a.value == (1 << a.width) - 1:
            return FALSE
        return self._fold("ult", 1, (a, b))

    def slt(self, a: Term, b: Term) -> Term:
        return FALSE if a is b else self._fold("slt", 1, (a, b))

    def ite(self, condition: Term, then: Term, otherwise: Term) -> Term:
        if condition is TRUE or then is otherwise:
            return then
        if condition is FALSE:
            return otherwise
        if condition.op == "not":
            condition, then, otherwise = condition.args[0], otherwise, then
        if then.width == 1:
            if then is TRUE or then is condition:
                return self.or_(condition, otherwise)
            if then is FALSE:
                return self.without(otherwise, condition)
            if otherwise is FALSE or otherwise is condition:
                return self.and_(condition, then)
            if otherwise is TRUE:
                return self.implies(condition, then)
            if _opposite(then, otherwise):
                return self.xor(condition, otherwise)
        return self._intern("ite", then.width, (condition, then, otherwise))

    def masked(self, condition: Term, a: Term) -> Term:
        """`a` if the condition holds, else zero."""
        return self.ite(condition, a, self.const(0, a.width))

    def slice(self, a: Term, low: int, width: int) -> Term:
        if width == a.width:
            return a
        if a.op == "slice":
            return self.slice(a.args[0], low + a.value, width)
        if a.op in ("zext", "sext", "concat") and low + width <= a.args[-1].width:
            return self.slice(a.args[-1], low, width)
        if a.op == "zext" and low >= a.args[0].width:
            return self.const(0, width)
        return self._fold("slice", width, (a,), low)

    def resize(self, a: Term, width: int, signed: bool = False) -> Term:
        """Truncate, or extend as a signed or unsigned number."""
        if width <= a.width:
            return self.slice(a, 0, width)
        if a.op == "zext" or (a.op == "sext" and signed):
            return self._intern(a.op, width, a.args)
        return self._fold("sext" if signed else "zext", width, (a,))

    def concat(self, high: Term, low: Term) -> Term:
        if high.op == "const" and high.value == 0:
            return self.resize(low, high.width + low.width)
        return self._fold("concat", high.width + low.width, (high, low))

    def text(self, literal: str) -> Term:
        return self._intern("text", 0, (), literal)

    def join(self, a: Term, b: Term) -> Term:
        return self._intern("join", 0, (a, b))

    def show(self, a: Term, style: str) -> Term:
        return self._intern("show", 0, (a,), style)

    def rebuild(self, term: Term, args: Sequence[Term]) -> Term:
        """The operation of `term` on other arguments."""
        binary = _BINARY.get(term.op)
        if binary:
            return binary(self, args[0], args[1])
        match term.op:
            case "not":
                return self.not_(args[0])
            case "ite":
                return self.ite(args[0], args[1], args[2])
            case "slice":
                return self.slice(args[0], term.value, term.width)
            case "zext" | "sext":
                return self.resize(args[0], term.width, term.op == "sext")
            case "var":
                return self.var(term.value, term.width)
            case "choice":
                return self.choice(term.value, term.width, args[0])
        return self._intern(term.op, term.width, tuple(args), term.value)

    def substitute(
        self, terms: Iterable[Term], replace: Callable[[Term], Term]
    ) -> dict[Term, Term]:
        """A copy in this graph of each of `terms`, which are `ordered`, with variables replaced."""
        copies: dict[Term, Term] = {}
        for term in terms:
            if term.op == "var":
                copies[term] = replace(term)
            else:
                copies[term] = self.rebuild(term, [copies[arg] for arg in term.args])
        return copies


_BINARY: dict[str, Callable[[Graph, Term, Term], Term]] = {
    "and": Graph.and_, "or": Graph.or_, "xor": Graph.xor, "add": Graph.add, "sub": Graph.sub,
    "mul": Graph.mul, "udiv": Graph.udiv, "urem": Graph.urem, "shl": Graph.shl,
    "lshr": Graph.lshr, "ashr": Graph.ashr, "eq": Graph.eq, "ult": Graph.ult, "slt": Graph.slt,
    "concat": Graph.concat,
}  # fmt: skip


def _commuted(a: Term, b: Term) -> tuple[Term, Term]:
    """A constant last; otherwise the earlier term first."""
    if a.op == "const" or (b.op != "const" and b.serial < a.serial):
        return b, a
    return a, b


def _opposite(a: Term, b: Term) -> bool:
    return (a.op == "not" and a.args[0] is b) or (b.op == "not" and b.args[0] is a)


def _balanced(combine: Callable[[Term, Term], Term], terms: Iterable[Term], unit: Term) -> Term:
    """Combine pairwise, so that the depth is logarithmic."""
    level = [term for term in dict.fromkeys(terms) if term is not unit]
    while len(level) > 1:
        pairs = [combine(a, b) for a, b in zip(level[::2], level[1::2], strict=False)]
        level = pairs + level[len(pairs) * 2 :]
    return level[0] if level else unit
