"""Type-checks an expression and turns it into terms, in one walk."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from humec._check import operators
from humec._check.effects import NO_EFFECTS, Effects
from humec._check.program import Program
from humec._check.reporter import Abandoned
from humec._check.type_names import limited
from humec._check.values import (
    OMITTED,
    Integer,
    Mismatch,
    Omissible,
    Unsized,
    Value,
    convert,
    is_settled,
    joined,
    literal,
)
from humec._diagnostics.diagnostic import Label
from humec._diagnostics.source import Span
from humec._ir.terms import TRUE, Term
from humec._ir.types import BOOL, CHAR, TupleType, Type
from humec._syntax import nodes
from humec._syntax.limits import MAX_EVALUATION_DEPTH

Scope = Mapping[str, Value]


class Evaluator:
    """Expressions in rules. `effects` gathers what evaluation has done so far.

    A `hint` is the type that the context will want, if it knows: literals take it.
    """

    exact = False
    """Whether integers are unbounded, as in a condition."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.graph = program.graph
        self.reporter = program.reporter
        self.effects = NO_EFFECTS
        self._depth = 0

    def evaluate(self, node: nodes.Expression, scope: Scope, hint: Type | None = None) -> Value:
        if self._depth > MAX_EVALUATION_DEPTH:
            message = f"this expands to more than {MAX_EVALUATION_DEPTH:,} levels"
            raise self.reporter.error("E0105", message, node.span)
        self._depth += 1
        try:
            return self._dispatch(node, scope, hint)
        finally:
            self._depth -= 1

    def _dispatch(self, node: nodes.Expression, scope: Scope, hint: Type | None) -> Value:
        match node:
            case nodes.Literal():
                return self._literal(node)
            case nodes.Name():
                return self.lookup(node, scope)
            case nodes.Group():
                return self.evaluate(node.inner, scope, hint)
            case nodes.Tuple():
                return self._tuple(node, scope, item_of(hint))
            case nodes.Unary():
                return operators.prefix(self, node, scope, item_of(hint))
            case nodes.Binary():
                return operators.infix(self, node, scope, item_of(hint))
            case nodes.Wildcard(symbol="*"):
                return OMITTED
            case nodes.Wildcard():
                message = f"`{node.symbol}` is only for patterns"
                raise self.reporter.error("E0214", message, node.span, fix="`*` writes nothing")
        return self.observe(node, scope)

    def expect(self, node: nodes.Expression, scope: Scope, wanted: Type) -> Value:
        return self.convert(self.evaluate(node, scope, wanted), wanted, node.span)

    def isolate(
        self, node: nodes.Expression, scope: Scope, hint: Type | None = None
    ) -> tuple[Value, Effects]:
        """Evaluate, and hand back the effects instead of adding them."""
        outer, self.effects = self.effects, NO_EFFECTS
        try:
            return self.evaluate(node, scope, hint), self.effects
        finally:
            self.effects = outer

    def perform(self, effects: Effects, condition: Term = TRUE) -> None:
        self.effects = self.effects.then(self.graph, effects, condition)

    def test(self, node: nodes.Expression, scope: Scope, reached: Term = TRUE) -> Term:
        """A `bool` that is evaluated only if `reached`."""
        value, effects = self.isolate(node, scope)
        return self.decide(self.convert(value, BOOL, node.span).term, effects, reached)

    def decide(self, term: Term, effects: Effects, reached: Term = TRUE) -> Term:
        """Where a truth value has been worked out. Conditions deal with absence here."""
        self.perform(effects, reached)
        return term

    def lookup(self, name: nodes.Name, scope: Scope) -> Value:
        if name.text not in scope:
            raise self.unknown(name, scope)
        return scope[name.text]

    def unknown(self, name: nodes.Name, known: Iterable[str]) -> Abandoned:
        return self.reporter.unknown("name", name.text, name.span, known)

    def observe(self, node: nodes.Expression, scope: Scope) -> Value:
        fix = "a rule sees only the variables that its pattern binds"
        raise self.reporter.error("E0301", "this belongs in a property", node.span, fix=fix)

    def _literal(self, node: nodes.Literal) -> Value:
        if node.kind == "char":
            return Value(CHAR, (self.graph.const(node.value, CHAR.width),))
        return literal(self.graph, node.value)

    def _tuple(self, node: nodes.Tuple, scope: Scope, hint: Type | None) -> Value:
        if isinstance(hint, TupleType) and len(hint.items) == len(node.items) and is_settled(hint):
            pairs = zip(node.items, hint.items, strict=True)
            return joined(hint, [self.expect(item, scope, wanted) for item, wanted in pairs])
        items = [self.evaluate(item, scope) for item in node.items]
        type_ = TupleType(tuple([item.type for item in items]))
        return joined(limited(self.reporter, type_, node.span), items)

    def convert(self, value: Value, wanted: Type, span: Span) -> Value:
        try:
            return convert(self.graph, value, wanted, exact=self.exact)
        except Mismatch as mismatch:
            raise self._mismatch(mismatch.found, mismatch.wanted, span) from None

    def _mismatch(self, found: Type, wanted: Type, span: Span) -> Abandoned:
        if isinstance(found, Unsized) and isinstance(wanted, Integer):
            outside = found.lowest if found.lowest < wanted.lowest else found.highest
            label = Label(span, f"{wanted} holds {wanted.lowest} to {wanted.highest}")
            return self.reporter.error("E0211", f"{outside} does not fit in {wanted}", label)
        if isinstance(found, Omissible):
            return self.reporter.error(
                "E0214", "`*` can only stand for a port's whole result", span
            )
        fix = None
        if wanted == BOOL and isinstance(found, Integer):
            fix = f"compare it, as in `{self.program.source.excerpt(span, 40)} == 1`"
        return self.reporter.error("E0212", f"expected {wanted}, found {found}", span, fix=fix)


def item_of(hint: Type | None) -> Type | None:
    return hint.item if isinstance(hint, Omissible) else hint
