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

_LOGICAL = TEMPORAL | CONNECTIVES
_Context = tuple[str | Formula, ...]
"""The way down to a subformula: temporal operators, and the left sides of `implies`."""


class Premises:
    def __init__(self, conditions: ConditionEvaluator, formulas: Formulas) -> None:
        self._conditions = conditions
        self._formulas = formulas
        self._shared: dict[Term, Formula] = {}
        self._found: list[Premise] = []
        self._visited: dict[tuple[str, _Context], Term] = {}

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
        """The left side of each `implies`, and that some comparison ever has its values."""
        self._found, self._visited = [], {}
        live = self._visit(node, scope, ("eventually",) if in_every_cycle else ())
        return [*self._found[:_MAX_PREMISES], *self.together(live, node.span)]

    def _visit(self, node: nodes.Expression, scope: Scope, context: _Context) -> Term:
        """Whether, in one cycle, all the values of at least one conclusion are present."""
        node, defines = nodes.ungrouped(node), self._conditions.observed.defines
        if len(self._found) >= _MAX_PREMISES:
            return TRUE
        name = self._conditions.spell(node, scope) if isinstance(node, nodes.Name) else ""
        if name in defines and name not in scope:
            if (name, context) not in self._visited:
                definition, its_scope = defines[name]
                self._visited[name, context] = self._visit(definition.value, its_scope, context)
            return self._visited[name, context]
        if not isinstance(node, nodes.Unary | nodes.Binary) or node.operator not in _LOGICAL:
            return self._conditions.condition(node, scope)[1].complete
        if isinstance(node, nodes.Binary) and node.operator == "implies":
            left = self._formulas.formula(node.left, scope)
            self._add(left, context, node.left.span)
            return self._visit(node.right, scope, (*context, left))
        if node.operator in TEMPORAL:
            # `next` and `eventually` commute, and one `eventually` does for two.
            rest = context[:-1] if context[-1:] == ("eventually",) else context
            is_next = node.operator == "next"
            context = (*rest, "next", *context[len(rest) :]) if is_next else (*rest, "eventually")
        operands = [node.operand if isinstance(node, nodes.Unary) else node.right]
        if isinstance(node, nodes.Binary) and node.operator != "within":
            operands.insert(0, node.left)
        return self._conditions.graph.any([self._visit(each, scope, context) for each in operands])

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
