"""The types and meaning of prefix and infix operators."""

from __future__ import annotations

from typing import TYPE_CHECKING

from humec._check import arithmetic
from humec._check.effects import NO_EFFECTS, Effects
from humec._check.values import Integer, Unsized, Value, common_type, is_settled, literal, truth
from humec._diagnostics.source import Span
from humec._ir.types import CHAR, IntType, Type
from humec._syntax import nodes
from humec._syntax.limits import MAX_INTEGER_BITS

if TYPE_CHECKING:
    from humec._check.evaluator import Evaluator, Scope

TEMPORAL = frozenset(["always", "eventually", "until"])
CONNECTIVES = frozenset(["not", "&&", "||", "implies", "<->"])
_COMPARISONS = frozenset(["==", "!=", "<", "<=", ">", ">="])


def prefix(evaluator: Evaluator, node: nodes.Unary, scope: Scope, hint: Type | None) -> Value:
    _refuse_temporal(evaluator, node)
    if node.operator == "not":
        return truth(evaluator.graph.not_(evaluator.test(node.operand, scope)))
    operand = integer(evaluator, evaluator.evaluate(node.operand, scope, hint), node.operand.span)
    spans = node.span, node.operand.span
    return calculate(evaluator, "-", literal(evaluator.graph, 0), operand, spans, hint)


def infix(evaluator: Evaluator, node: nodes.Binary, scope: Scope, hint: Type | None) -> Value:
    _refuse_temporal(evaluator, node)
    if node.operator in CONNECTIVES:
        return _connective(evaluator, node, scope)
    if node.operator in _COMPARISONS:
        return _comparison(evaluator, node, scope)
    left, right, effects = _operands(evaluator, node, scope, hint)
    evaluator.perform(effects)
    integer(evaluator, left, node.left.span)
    integer(evaluator, right, node.right.span)
    return calculate(evaluator, node.operator, left, right, (node.left.span, node.right.span), hint)


def _refuse_temporal(evaluator: Evaluator, node: nodes.Unary | nodes.Binary) -> None:
    if node.operator in TEMPORAL:
        raise evaluator.reporter.error(
            "E0302",
            f"`{node.operator}` speaks of a whole run, but this must be about one cycle",
            node.span,
            fix="temporal operators go in a `property` or `never`, outside any comparison",
        )


def _connective(evaluator: Evaluator, node: nodes.Binary, scope: Scope) -> Value:
    graph = evaluator.graph
    left = evaluator.test(node.left, scope)
    if node.operator == "<->":
        return truth(graph.not_(graph.xor(left, evaluator.test(node.right, scope))))
    if node.operator == "||":
        return truth(graph.or_(left, evaluator.test(node.right, scope, graph.not_(left))))
    right = evaluator.test(node.right, scope, left)
    if node.operator == "&&":
        return truth(graph.and_(left, right))
    evaluator.perform(Effects(has_implies=True))
    return truth(graph.implies(left, right))


def _operands(
    evaluator: Evaluator, node: nodes.Binary, scope: Scope, hint: Type | None
) -> tuple[Value, Value, Effects]:
    """Both sides, each given the other's type as a hint, since literals take it."""

    def hint_from(value: Value) -> Type | None:
        return value.type if is_settled(value.type) and not evaluator.exact else hint

    left, first = evaluator.isolate(node.left, scope, hint)
    right, second = evaluator.isolate(node.right, scope, hint_from(left))
    if not is_settled(left.type) and hint_from(right) != hint:
        left, first = evaluator.isolate(node.left, scope, right.type)
    return left, right, NO_EFFECTS.then(evaluator.graph, first).then(evaluator.graph, second)


def _comparison(evaluator: Evaluator, node: nodes.Binary, scope: Scope) -> Value:
    left, right, effects = _operands(evaluator, node, scope, None)
    left, right = unify(evaluator, left, right, (node.left.span, node.right.span))
    if node.operator not in ("==", "!=") and left.type != CHAR:
        integer(evaluator, left, node.left.span)
    holds = arithmetic.compare(evaluator.graph, node.operator, left, right)
    return truth(evaluator.decide(holds, effects))


def unify(
    evaluator: Evaluator, a: Value, b: Value, spans: tuple[Span, Span]
) -> tuple[Value, Value]:
    shared = common_type(a.type, b.type, exact=evaluator.exact)
    return evaluator.convert(a, shared, spans[0]), evaluator.convert(b, shared, spans[1])


def integer(evaluator: Evaluator, value: Value, span: Span) -> Value:
    if not isinstance(value.type, Integer):
        raise evaluator.reporter.error("E0212", f"expected a number, found {value.type}", span)
    return value


def calculate(
    evaluator: Evaluator,
    operator: str,
    a: Value,
    b: Value,
    spans: tuple[Span, Span],
    hint: Type | None,
) -> Value:
    """An arithmetic operator on two integers."""
    whole = Span(spans[0].start, spans[1].end)
    a, b = sized(evaluator, [a, b], hint, whole)
    if evaluator.exact or (isinstance(a.type, Unsized) and isinstance(b.type, Unsized)):
        try:
            return arithmetic.exact(evaluator.graph, operator, a, b)
        except arithmetic.TooLarge:
            message = f"this could need more than {MAX_INTEGER_BITS:,} bits"
            raise evaluator.reporter.error("E0105", message, whole) from None
    a, b = unify(evaluator, a, b, spans)
    return Value(a.type, (arithmetic.wrapping(evaluator.graph, operator, a.term, b.term),))


def sized(evaluator: Evaluator, values: list[Value], hint: Type | None, span: Span) -> list[Value]:
    """Give literals the hinted type if they all fit. If not, `DEPTH - 1` is worked out exactly."""
    if evaluator.exact or not isinstance(hint, IntType):
        return values
    for value in values:
        type_ = value.type
        if (
            not isinstance(type_, Unsized)
            or type_.lowest < hint.lowest
            or type_.highest > hint.highest
        ):
            return values
    return [evaluator.convert(value, hint, span) for value in values]
