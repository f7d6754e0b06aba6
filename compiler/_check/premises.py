"""What must be able to happen for a proof to say anything."""

from __future__ import annotations

from humec._check.conditions import ConditionEvaluator
from humec._check.formulas import Formulas
from humec._check.operators import CONNECTIVES, TEMPORAL
from humec._check.values import Scope
from humec._diagnostics.source import Span
from humec._ir.properties import NO_FAULT, Check, Condition, Formula, Ghost, Premise
from humec._ir.terms import TRUE, Term, variables
from humec._syntax import nodes

_MAX_PREMISES = 32
"""For one property. Each costs a search."""

_Context = tuple[str | Formula, ...]
"""The way down to a subformula: temporal operators, and the left sides of `implies`."""


class Premises:
    def __init__(self, conditions: ConditionEvaluator, formulas: Formulas) -> None:
        self._conditions = conditions
        self._formulas = formulas
        self._shared: dict[Term, Formula] = {}
        self._found: list[Premise] = []
        self._visited: set[str] = set()

    def sometime(self, term: Term, complaint: str, span: Span) -> list[Premise]:
        if term is TRUE:
            return []
        if term not in self._shared:
            atom = Formula("atom", atom=Condition(term, NO_FAULT, span))
            self._shared[term] = Formula("eventually", (atom,))
        return [Premise(self._shared[term], complaint, span)]

    def together(self, complete: Term, span: Span) -> list[Premise]:
        several = len(variables([complete])) > 1
        complaint = (
            "these values are never present together" if several else "this value is never present"
        )
        return self.sometime(complete, complaint, span)

    def of(self, node: nodes.Expression, scope: Scope, *, in_every_cycle: bool) -> list[Premise]:
        """The left side of each `implies`, and each comparison of one port with another."""
        self._found, self._visited = [], set()
        self._visit(node, scope, ("eventually",) if in_every_cycle else ())
        return self._found[:_MAX_PREMISES]

    def _visit(self, node: nodes.Expression, scope: Scope, context: _Context) -> None:
        node, defines = nodes.ungrouped(node), self._conditions.observed.defines
        if len(self._found) >= _MAX_PREMISES:
            return
        if isinstance(node, nodes.Name):
            name = self._conditions.spell(node, scope)
            if name in defines and name not in scope and name not in self._visited:
                self._visited.add(name)
                self._visit(defines[name][0].value, defines[name][1], context)
        elif isinstance(node, nodes.Binary) and node.operator == "implies":
            left = self._formulas.formula(node.left, scope)
            self._add(left, context, node.left.span)
            self._visit(node.right, scope, (*context, left))
        elif (
            isinstance(node, nodes.Unary | nodes.Binary) and node.operator in TEMPORAL | CONNECTIVES
        ):
            step = "next" if node.operator == "next" else "eventually"
            if node.operator in TEMPORAL and context[-1:] != ("eventually",):
                context = (*context, step)
            if isinstance(node, nodes.Binary) and node.operator != "within":
                self._visit(node.left, scope, context)
            self._visit(
                node.operand if isinstance(node, nodes.Unary) else node.right, scope, context
            )
        elif isinstance(node, nodes.Binary):
            complete = self._conditions.condition(node, scope)[1].complete
            if len(variables([complete])) > 1:
                self._found += self.together(complete, node.span)

    def _add(self, formula: Formula, context: _Context, span: Span) -> None:
        complaint = "the left side of `implies` never happens"
        for step in reversed(context):
            if isinstance(step, Formula) and step.atom and formula.atom:
                both = self._conditions.graph.and_(step.atom.term, formula.atom.term)
                formula = Formula("atom", atom=Condition(both, NO_FAULT, span))
            elif isinstance(step, Formula):
                formula = Formula("and", (step, formula))
            else:
                formula = Formula("next" if step == "next" else "eventually", (formula,))
        if formula.op == "eventually" and formula.args[0].atom:
            self._found += self.sometime(formula.args[0].atom.term, complaint, span)
        else:
            self._found.append(Premise(formula, complaint, span))

    def of_ghosts(self, check: Check, ghosts: list[Ghost], pasts: list[Condition]) -> list[Premise]:
        """That each ghost which the check reads, however indirectly, is ever updated."""
        found: list[Premise] = []
        terms = [condition.term for condition in check.conditions()]
        seen: set[tuple[str, int]] = set()
        while fresh := sorted({each.value[:2] for each in variables(terms)} - seen):
            seen.update(fresh)
            terms = [pasts[owner].term for kind, owner in fresh if kind == "past"]
            for ghost in (ghosts[owner] for kind, owner in fresh if kind == "ghost"):
                terms += ghost.update
                found += self.sometime(
                    ghost.updated, f"the ghost `{ghost.name}` is never updated", ghost.span
                )
        return found
