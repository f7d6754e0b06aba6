"""Property declarations to checks."""

from __future__ import annotations

from humec._check.conditions import ConditionEvaluator
from humec._check.formulas import Formulas
from humec._check.values import Scope
from humec._diagnostics.source import Span
from humec._ir.properties import Check, Condition
from humec._syntax import nodes

_BUILT_IN_CHECKS = ("deadlock", "runtime")


class Properties:
    def __init__(self, conditions: ConditionEvaluator) -> None:
        self._conditions = conditions
        self._reporter = conditions.reporter
        self._spans: dict[str, Span] = {}
        self.formulas = Formulas(conditions)
        self.checks: list[Check] = []

    def add(self, name: str, node: nodes.Property, scope: Scope) -> None:
        if name in _BUILT_IN_CHECKS:
            message = f"`{name}` is the name of a check that humec makes by itself"
            raise self._reporter.error("E0202", message, node.name.span, fix=f"try `no_{name}`")
        if name in self._spans:
            raise self._reporter.duplicate("property", name, node.name.span, self._spans[name])
        self._spans[name] = node.name.span
        span = Span(node.name.span.start, node.value.span.end)
        match node.kind:
            case "invariant":
                check = Check(name, "invariant", span, self._invariant(node.value, scope))
            case "progress":
                check = Check(
                    name, "progress", span, self._conditions.condition(node.value, scope)[0]
                )
            case _:
                check = self._temporal(name, node, scope, span)
        self.checks.append(check)

    def _invariant(self, node: nodes.Expression, scope: Scope) -> Condition:
        """Without `implies`, it applies whenever every value that it reads is present."""
        condition, effects = self._conditions.condition(node, scope)
        if effects.has_implies:
            return condition
        graph = self._conditions.graph
        fault = condition.fault._replace(fails=graph.and_(effects.complete, condition.fault.fails))
        return Condition(graph.implies(effects.complete, condition.term), fault, condition.span)

    def _temporal(self, name: str, node: nodes.Property, scope: Scope, span: Span) -> Check:
        formula = self.formulas.temporal(node.value, scope)
        if formula is None:
            self._conditions.condition(node.value, scope)
            text = self._conditions.program.source.excerpt(node.value.span, 60)
            fix = f"write `eventually ({text})`"
            if node.kind == "property":
                fix = f"write `always ({text})`, or make it an `invariant`"
            message = f"this `{node.kind}` has no temporal operator, so it would check only cycle 1"
            raise self._reporter.error("E0303", message, node.value.span, fix=fix)
        return Check(name, "never" if node.kind == "never" else "property", span, formula=formula)
