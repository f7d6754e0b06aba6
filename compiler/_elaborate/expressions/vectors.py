"""Making, indexing and summing up vectors."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ..._ir.graph import Graph
from ..._ir.terms import TRUE, Term
from ..._ir.types import BOOL, TupleType, Type, VectorType
from ..._source.source import Span
from ..._syntax import nodes
from . import arithmetic
from .effects import Effects
from .evaluator import Evaluator
from .indexed import Indexed, indexed
from .type_names import vector_of
from .values import (
    Fixed,
    Scope,
    Value,
    aligned,
    common_type,
    is_settled,
    joined,
    literal,
    simplified,
)

_LEAVES_PER_STEP = 4


def construct(
    evaluator: Evaluator, node: nodes.Vector | nodes.Comprehension, scope: Scope, hint: Type | None
) -> Value:
    wanted = hint.item if isinstance(hint, VectorType) and is_settled(hint) else None

    def item(expression: nodes.Expression, inner: Scope) -> Value:
        if wanted:
            return evaluator.expect(expression, inner, wanted)
        return evaluator.delay(expression, inner)

    if isinstance(node, nodes.Vector):
        items = [item(each, scope) for each in node.items]
        return vector(evaluator, items, [each.span for each in node.items], node.span)
    index, first, last = node.range
    low, high = (evaluator.number(each, scope, "a bound") for each in (first, last))
    if high < low:
        message = f"a vector needs at least one item, and {low} to {high} gives none"
        raise evaluator.reporter.error("E0217", message, node.span)
    vector_of(evaluator.reporter, high - low + 1, wanted or BOOL, node.span)
    items = []
    for number in range(low, high + 1):
        inner = {**scope, index.text: Fixed(*literal(evaluator.graph, number))}
        with evaluator.reporter.inside(index.span, f"when {index.text} = {number}"):
            items.append(item(node.item, inner))
    return vector(evaluator, items, [node.item.span] * len(items), node.span)


def vector(evaluator: Evaluator, items: list[Value], spans: list[Span], whole: Span) -> Value:
    shared = items[0].type
    for each in items:
        shared = common_type(shared, each.type, exact=evaluator.exact)
    type_ = vector_of(evaluator.reporter, len(items), shared, whole)
    evaluator.program.spend(len(type_.widths) // 16, whole)
    return joined(
        type_, [evaluator.convert(v, shared, at) for v, at in zip(items, spans, strict=True)]
    )


def subject_of(
    evaluator: Evaluator, node: nodes.Expression, scope: Scope, hint: Type | None = None
) -> tuple[Value, VectorType]:
    value = evaluator.delay(node, scope, hint)
    if not isinstance(value.type, VectorType):
        raise evaluator.reporter.error("E0212", f"expected a vector, found {value.type}", node.span)
    return value, value.type


def position_of(evaluator: Evaluator, index: Value, first: int, length: int, span: Span) -> Term:
    """An index, counted from 0. If it is out of range, that is a run-time error."""
    graph = evaluator.graph
    outside = arithmetic.outside(graph, index, first, first + length - 1)
    evaluator.fail_if(outside, f"the index is not from {first} to {first + length - 1}", span)
    width = max(1, (length - 1).bit_length())
    return graph.sub(arithmetic.widened(graph, index, width), graph.const(first, width))


def element(evaluator: Evaluator, node: nodes.Binary, scope: Scope) -> Value:
    graph, (value, type_) = evaluator.graph, subject_of(evaluator, node.left, scope)
    index = evaluator.integer(evaluator.evaluate(node.right, scope), node.right.span)
    position = position_of(evaluator, index, type_.first, type_.length, node.span)
    size = len(type_.item.widths)
    if position.op == "const":
        number = min(position.value, type_.length - 1)
        if isinstance(pending := value.pending, Indexed) and pending.length == type_.length:
            leaves = value.leaves[number * size : (number + 1) * size]
            item = Value(type_.item, leaves, tuple(pending.at(pending.position(number))))
        else:
            item = value.split([type_.item], number * size)[0]
        return simplified(graph, item)
    if effects := indexed(graph, value.pending, type_.length, size):
        evaluator.program.spend(len(value.leaves) // _LEAVES_PER_STEP, node.span)
        leaves = _chosen_leaves(graph, position, value.leaves, size)
        return Value(type_.item, leaves, tuple(effects.at(position)) if value.pending else ())
    evaluator.program.spend(len(value.leaves), node.span)
    level = value.split(type_.items)
    for bit in range(position.width):
        odd = graph.slice(position, bit, 1)
        pairs = zip(level[::2], level[1::2], strict=False)
        chosen = [evaluator.select(odd, b, a) for a, b in pairs]
        level = chosen + level[2 * len(chosen) :]
    return level[0]


def _chosen_leaves(
    graph: Graph, position: Term, leaves: Sequence[Term], size: int
) -> tuple[Term, ...]:
    """The same tree as for a short vector, without a Value for each node."""
    for bit in range(position.width):
        odd, paired = graph.slice(position, bit, 1), len(leaves) - len(leaves) % (2 * size)
        evens = (leaf for leaf in range(paired) if leaf % (2 * size) < size)
        leaves = [*[graph.ite(odd, leaves[n + size], leaves[n]) for n in evens], *leaves[paired:]]
    return tuple(leaves)


def update(evaluator: Evaluator, node: nodes.Call, scope: Scope, hint: Type | None) -> Value:
    graph, (subject, index, replacement) = evaluator.graph, node.arguments
    value, type_ = subject_of(evaluator, subject, scope, hint)
    number = evaluator.integer(evaluator.evaluate(index, scope), index.span)
    position = position_of(evaluator, number, type_.first, type_.length, node.span)
    is_widened = evaluator.exact and isinstance(type_.item, TupleType | VectorType)
    wanted = type_.item if is_settled(type_) and not is_widened else None
    new = aligned(evaluator.delay(replacement, scope, wanted), type_.item)
    item = common_type(type_.item, new.type, exact=evaluator.exact)
    new = evaluator.convert(new, item, replacement.span)
    value = evaluator.convert(
        value,
        type_ if item == type_.item else VectorType(type_.length, item, type_.first),
        subject.span,
    )
    if effects := indexed(graph, value.pending, type_.length, len(new.leaves)):
        evaluator.program.spend(len(value.leaves) // _LEAVES_PER_STEP, node.span)
        return _long_update(evaluator, value, effects, position, new)
    evaluator.program.spend(len(value.leaves), node.span)
    items = [
        evaluator.select(graph.equals(position, each), new, old)
        for each, old in enumerate(value.split([item] * type_.length))
    ]
    return joined(value.type, items)


def _long_update(
    evaluator: Evaluator, value: Value, effects: Indexed, position: Term, new: Value
) -> Value:
    graph, old, leaves = evaluator.graph, iter(value.leaves), []
    for each in range(effects.length):
        is_written = graph.equals(position, each)
        for leaf in new.leaves:
            leaves.append(graph.ite(is_written, leaf, next(old)))

    def at(index: Term) -> list[Effects]:
        choice = partial(evaluator.program.effects.choice, graph.eq(position, index))
        return [*map(choice, new.effects(), effects.at(index))]

    pending = effects.derived(at, position) if value.pending or new.pending else ()
    return Value(value.type, tuple(leaves), pending)


def length(evaluator: Evaluator, node: nodes.Call, scope: Scope, _hint: Type | None) -> Value:
    _, type_ = subject_of(evaluator, node.arguments[0], scope)
    return literal(evaluator.graph, type_.length)


def items_of(evaluator: Evaluator, node: nodes.Expression, scope: Scope) -> list[Value]:
    value, type_ = subject_of(evaluator, node, scope)
    evaluator.program.spend(type_.length, node.span)
    return value.split(type_.items)


def all_or_any(evaluator: Evaluator, node: nodes.Call, scope: Scope, _hint: Type | None) -> Value:
    (subject,) = node.arguments
    graph, items = evaluator.graph, []
    for each in items_of(evaluator, subject, scope):
        term = evaluator.convert(each, BOOL, subject.span).term
        items.append(evaluator.decide("test", term, each.effects()[0]))
    is_all, truths = node.function.text == "vecall", [each.term for each in items]
    term = graph.all(truths) if is_all else graph.any(truths)
    return evaluator.connect("vecall" if is_all else "vecany", term, items, [TRUE] * len(items))
