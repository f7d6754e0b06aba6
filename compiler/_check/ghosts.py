"""Ghosts: memory for properties, which the program never sees."""

from __future__ import annotations

from humec._check import arithmetic
from humec._check.conditions import ConditionEvaluator
from humec._check.effects import NO_EFFECTS, Effects
from humec._check.evaluator import Evaluator
from humec._check.type_names import resolve_type
from humec._check.values import Integer, Scope, Value, has_string, joined, same_shape
from humec._diagnostics.source import Span
from humec._ir.properties import Ghost, Signal
from humec._ir.terms import TRUE, Term
from humec._ir.types import IntType, TupleType, Type, VectorType
from humec._syntax import nodes


class Ghosts(ConditionEvaluator):
    """In an update, absence makes no comparison false: it leaves the ghost as it was."""

    mode = "ghost"

    def __init__(self, conditions: ConditionEvaluator) -> None:
        super().__init__(conditions.program, conditions.observed)
        self._conditions = conditions
        self.checked: list[Ghost] = []

    def decide(self, term: Term, effects: Effects, reached: Term = TRUE) -> Term:
        return Evaluator.decide(self, term, effects, reached)

    def past(self, node: nodes.Past, scope: Scope) -> Value:
        return self._conditions.past(node, scope)

    def declare(self, node: nodes.Ghost, scope: Scope) -> None:
        name, position = self.spell(node.name, scope), len(self.observed.ghosts.spans)
        self.claim(name, node.name.span)

        def current() -> Value:
            type_ = resolve_type(self.for_rules(), node.type, scope)
            if has_string(type_):
                raise self.reporter.error("E0216", "a ghost cannot hold a string", node.type.span)
            widths = enumerate(type_.widths)
            return Value(
                type_, tuple([self.graph.var(Signal("ghost", position, i), w) for i, w in widths])
            )

        self.observed.ghosts.declare(name, node.name.span, current)

    def check(self, node: nodes.Ghost, scope: Scope) -> None:
        name, graph, plain = self.spell(node.name, scope), self.graph, self.for_rules()
        if self.observed.ghosts.spans.get(name) != node.name.span:
            return  # Its name was taken, and that has been reported.
        type_, own = self.observed.ghosts.get(name, node.name.span)
        start = plain.constant(node.initial, scope, "an initial value", type_)
        initial = tuple(
            [leaf.value for leaf in plain.convert(start, type_, node.initial.span).leaves]
        )
        self.effects = NO_EFFECTS
        value = self._fitted(self.evaluate(node.update, scope), type_, name, node.update.span)
        fault, absent = self.effects.fault, self.effects.absent
        update = tuple([graph.ite(absent, a, b) for a, b in zip(own, value.leaves, strict=True)])
        self.checked.append(
            Ghost(name, type_, initial, update, fault, node.name.span, graph.not_(absent))
        )

    def _fitted(self, value: Value, wanted: Type, name: str, span: Span) -> Value:
        found = value.type
        if isinstance(found, Integer) and isinstance(wanted, IntType):
            outside = arithmetic.outside(self.graph, value, wanted.lowest, wanted.highest)
            self.fail_if(outside, f"the new value of `{name}` does not fit in {wanted}", span)
            return Value(wanted, (arithmetic.widened(self.graph, value, wanted.width),))
        if found != wanted and same_shape(found, wanted):
            assert isinstance(found, TupleType | VectorType)
            assert isinstance(wanted, TupleType | VectorType)
            pairs = zip(value.split(found.items), wanted.items, strict=True)
            return joined(wanted, [self._fitted(item, type_, name, span) for item, type_ in pairs])
        return self.convert(value, wanted, span)
