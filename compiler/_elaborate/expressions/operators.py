"""The types and meaning of prefix and infix operators."""

from __future__ import annotations

from typing import cast

from ..._ir.terms import TRUE, Term
from ..._ir.types import CHAR, IntType, Type
from ..._source.diagnostic import Label
from ..._source.source import Span
from ..._syntax import nodes
from ..._syntax.limits import MAX_INTEGER_BITS
from . import arithmetic, strings, vectors
from .effects import Connective, Effects
from .evaluator import Evaluator
from .values import (
    Scope,
    Unsized,
    Value,
    brief,
    common_type,
    has_omission,
    has_string,
    is_settled,
    literal,
    low_bits,
    range_of,
)

TEMPORAL = frozenset(["always", "eventually", "until", "weakuntil", "release", "next", "within"])
CONNECTIVES = frozenset(["not", "&&", "||", "implies", "<->"])
COMPARISONS = frozenset(["==", "!=", "<", "<=", ">", ">="])


def prefix(evaluator: Evaluator, node: nodes.Unary, scope: Scope, hint: Type | None) -> Value:
    _refuse_temporal(evaluator, node)
    if node.operator == "not":
        operand = evaluator.test(node.operand, scope)
        return evaluator.connect("not", evaluator.graph.not_(operand.term), [operand], [TRUE])
    operand = evaluator.integer(evaluator.evaluate(node.operand, scope, hint), node.operand.span)
    spans = node.span, node.operand.span
    if node.operator == "-":
        return calculate(evaluator, "-", literal(evaluator.graph, 0), operand, spans, hint)
    return invert(evaluator, sized(evaluator, [operand], hint, node.span)[0])


def invert(evaluator: Evaluator, value: Value) -> Value:
    if evaluator.exact or isinstance(value.type, Unsized):
        return arithmetic.exact(evaluator.graph, "-", literal(evaluator.graph, -1), value)
    return Value(value.type, (evaluator.graph.not_(value.term),))


def infix(evaluator: Evaluator, node: nodes.Binary, scope: Scope, hint: Type | None) -> Value:
    _refuse_temporal(evaluator, node)
    if node.operator in CONNECTIVES:
        return _connective(evaluator, node, scope)
    if node.operator in COMPARISONS:
        # No hint reaches into a comparison, so an operand that is tried again need not redo it.
        key = id(node), id(scope)
        if key not in evaluator.comparisons:
            evaluator.comparisons[key] = (*_comparison(evaluator, node, scope), scope)
        return evaluator.decide("comparison", *evaluator.comparisons[key][:2])
    if node.operator == "@":
        return vectors.element(evaluator, node, scope)
    if node.operator == "++":
        return strings.join(evaluator, node, scope)
    if node.operator == "**":
        return _power(evaluator, node, scope, hint)
    left, right, effects = _operands(evaluator, node, scope, hint)
    evaluator.perform(effects)
    evaluator.integer(left, node.left.span)
    evaluator.integer(right, node.right.span)
    if node.operator in ("^&", "^|", "^"):
        left, right = (
            _as_mask(evaluator, left, node.left, right),
            _as_mask(evaluator, right, node.right, left),
        )
    if node.operator in ("div", "mod"):
        evaluator.warn_if_wrapped(node.left, scope, left)
        evaluator.warn_if_wrapped(node.right, scope, right)
    return calculate(evaluator, node.operator, left, right, (node.left.span, node.right.span), hint)


def _as_mask(evaluator: Evaluator, mask: Value, node: nodes.Expression, other: Value) -> Value:
    """`~1` or `lshl 1 n` that was named before it met a type has bits to spare. Drop them."""
    type_, number = other.type, mask.number()
    if evaluator.exact or not isinstance(mask.type, Unsized) or not isinstance(type_, IntType):
        return mask
    if isinstance(node, nodes.Literal) or (
        number is not None and not -(1 << type_.width) <= number < 0
    ):
        return mask
    return Value(type_, (low_bits(evaluator.graph, mask, type_.width),))


def _power(evaluator: Evaluator, node: nodes.Binary, scope: Scope, hint: Type | None) -> Value:
    base = evaluator.integer(evaluator.evaluate(node.left, scope, hint), node.left.span)
    exponent = evaluator.number(node.right, scope, "an exponent", at_least=0)
    spans = node.left.span, node.right.span
    base = sized(evaluator, [base], hint, node.span)[0]
    if exponent == 0:
        one = literal(evaluator.graph, 1)
        return (
            one if isinstance(base.type, Unsized) else evaluator.convert(one, base.type, node.span)
        )
    number = base.number() if type(base.type) is Unsized else None
    if number is not None and number.bit_length() * exponent < MAX_INTEGER_BITS:
        return literal(evaluator.graph, number**exponent)
    result = base
    for bit in f"{exponent:b}"[1:]:
        result = calculate(evaluator, "*", result, result, spans, None)
        if bit == "1":
            result = calculate(evaluator, "*", result, base, spans, None)
    return result


def _refuse_temporal(evaluator: Evaluator, node: nodes.Unary | nodes.Binary) -> None:
    if node.operator in TEMPORAL:
        raise evaluator.reporter.error(
            "E0302",
            f"`{node.operator}` speaks of a whole run, but this must be about one cycle",
            node.span,
            fix="temporal operators go in a `property` or `never`, outside any comparison",
        )


def _connective(evaluator: Evaluator, node: nodes.Binary, scope: Scope) -> Value:
    graph, kind = evaluator.graph, cast(Connective, node.operator)
    left = evaluator.test(node.left, scope)
    reached = TRUE if kind == "<->" else graph.not_(left.term) if kind == "||" else left.term
    right = evaluator.test(node.right, scope, reached)
    if kind == "<->":
        term = graph.not_(graph.xor(left.term, right.term))
    else:
        term = {"&&": graph.and_, "||": graph.or_}.get(kind, graph.implies)(left.term, right.term)
    span = node.left.span if kind == "implies" else None
    return evaluator.connect(kind, term, [left, right], [TRUE, reached], span)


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
    return left, right, evaluator.program.effects.then(first, second)


def _comparison(evaluator: Evaluator, node: nodes.Binary, scope: Scope) -> tuple[Term, Effects]:
    left, right, effects = _operands(evaluator, node, scope, None)
    evaluator.warn_if_wrapped(node.left, scope, left)
    evaluator.warn_if_wrapped(node.right, scope, right)
    _warn_if_out_of_range(evaluator, node, left, right)
    left, right = unify(evaluator, left, right, (node.left.span, node.right.span))
    if has_string(left.type):
        raise evaluator.reporter.error(
            "E0216", "a string can be printed, but not compared", node.span
        )
    if has_omission(left.type):
        raise evaluator.reporter.error("E0214", "`*` cannot be compared", node.span)
    if node.operator not in ("==", "!=") and left.type != CHAR:
        evaluator.integer(left, node.left.span)
    evaluator.program.spend(len(left.leaves), node.span)
    return arithmetic.compare(evaluator.graph, node.operator, left, right), effects


def unify(
    evaluator: Evaluator, a: Value, b: Value, spans: tuple[Span, Span]
) -> tuple[Value, Value]:
    shared = common_type(a.type, b.type, exact=evaluator.exact)
    return evaluator.convert(a, shared, spans[0]), evaluator.convert(b, shared, spans[1])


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
    if operator in ("div", "mod"):
        evaluator.fail_if(evaluator.graph.equals(b.term, 0), "division by zero", whole)
    if evaluator.exact or (isinstance(a.type, Unsized) and isinstance(b.type, Unsized)):
        return arithmetic.exact(evaluator.graph, operator, a, b)
    a, b = unify(evaluator, a, b, spans)
    signed = arithmetic.integer_type(a).signed
    return Value(a.type, (arithmetic.wrapping(evaluator.graph, operator, a.term, b.term, signed),))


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


def _warn_if_out_of_range(
    evaluator: Evaluator, node: nodes.Binary, left: Value, right: Value
) -> None:
    """In a condition a mistyped constant is no type error, and could make a proof of nothing."""
    if not evaluator.exact or node.operator not in ("==", "!="):
        return
    for value, side, other in ((left, node.left, right), (right, node.right, left)):
        number, type_ = value.number(), other.type
        if (
            number is not None
            and isinstance(type_, IntType)
            and not type_.lowest <= number <= type_.highest
        ):
            label = Label(side.span, range_of(type_))
            evaluator.reporter.warn("W0302", f"the other side can never be {brief(number)}", label)
