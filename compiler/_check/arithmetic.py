"""Integer operators: wrapping at a type's width, or exact."""

from __future__ import annotations

from humec._check.values import Integer, Unsized, Value
from humec._ir.graph import Graph
from humec._ir.terms import Term
from humec._syntax.limits import MAX_INTEGER_BITS


class TooLarge(Exception):
    """An exact result could need more than MAX_INTEGER_BITS."""


def integer_type(value: Value) -> Integer:
    assert isinstance(value.type, Integer)
    return value.type


def wrapping(graph: Graph, operator: str, a: Term, b: Term) -> Term:
    return {"+": graph.add, "-": graph.sub}[operator](a, b)


def exact(graph: Graph, operator: str, a: Value, b: Value) -> Value:
    """Wrapping arithmetic, at a width where nothing can wrap."""
    x, y = integer_type(a), integer_type(b)
    if operator == "+":
        result = bounded(x.lowest + y.lowest, x.highest + y.highest)
    else:
        result = bounded(x.lowest - y.highest, x.highest - y.lowest)
    left, right = (
        graph.resize(a.term, result.width, x.signed),
        graph.resize(b.term, result.width, y.signed),
    )
    return Value(result, (wrapping(graph, operator, left, right),))


def bounded(lowest: int, highest: int) -> Unsized:
    result = Unsized(lowest, highest)
    if result.width > MAX_INTEGER_BITS:
        raise TooLarge
    return result


def compare(graph: Graph, operator: str, a: Value, b: Value) -> Term:
    """Compare two values of one type."""
    if operator in ("==", "!="):
        equal = graph.all([graph.eq(x, y) for x, y in zip(a.leaves, b.leaves, strict=True)])
        return equal if operator == "==" else graph.not_(equal)
    less = graph.slt if isinstance(a.type, Integer) and a.type.signed else graph.ult
    holds = less(a.term, b.term) if operator in ("<", ">=") else less(b.term, a.term)
    return holds if operator in ("<", ">") else graph.not_(holds)
