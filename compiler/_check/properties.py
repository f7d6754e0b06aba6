"""Property declarations to checks."""

from __future__ import annotations

from dataclasses import replace

from humec._check.assumptions import Assumptions
from humec._check.conditions import ConditionEvaluator
from humec._check.contracts import contract_checks
from humec._check.formulas import Formulas
from humec._check.ghosts import Ghosts
from humec._check.premises import Premises
from humec._check.values import Scope
from humec._diagnostics.source import Span
from humec._ir.network import Network, Stream
from humec._ir.properties import Check, Condition, Signal
from humec._syntax import nodes

_BUILT_IN_CHECKS = ("deadlock", "runtime")


class Properties:
    def __init__(self, conditions: ConditionEvaluator, streams: tuple[Stream, ...]) -> None:
        self._conditions = conditions
        self._reporter = conditions.reporter
        self._spans: dict[str, Span] = {}
        self.formulas = Formulas(conditions)
        self.ghosts = Ghosts(conditions)
        self._premises = Premises(conditions, self.formulas)
        self._assumptions = Assumptions(conditions, streams)
        self._finals: list[Condition] = []
        self._checks: list[Check] = []

    def add(self, node: nodes.Property, scope: Scope) -> None:
        name = self._conditions.spell(node.name, scope)
        if name in _BUILT_IN_CHECKS:
            message = f"`{name}` is the name of a check that humec makes by itself"
            raise self._reporter.error("E0202", message, node.name.span, fix=f"try `no_{name}`")
        if name in self._spans:
            raise self._reporter.duplicate("property", name, node.name.span, self._spans[name])
        self._spans[name] = node.name.span
        span = Span(node.name.span.start, node.value.span.end)
        match node.kind:
            case "assume":
                self._assumptions.add(node.value, scope)
            case "final":
                self._finals.append(self._conditions.condition(node.value, scope)[0])
            case "invariant":
                self._checks.append(self._invariant(name, node.value, scope, span))
            case "progress" | "cover":
                condition = self._conditions.condition(node.value, scope)[0]
                self._checks.append(
                    Check(name, "cover" if node.kind == "cover" else "progress", span, condition)
                )
            case _:
                self._checks.append(self._temporal(name, node, scope, span))

    def add_claims(self, files: tuple[tuple[str, str], ...]) -> None:
        from humec._check.claims import claim_checks

        taken = [*_BUILT_IN_CHECKS, *(check.name for check in self._checks)]
        self._checks += claim_checks(files, self._conditions, self.formulas, taken)

    def _invariant(self, name: str, node: nodes.Expression, scope: Scope, span: Span) -> Check:
        """Without `implies`, it applies whenever every value that it reads is present."""
        graph, (condition, effects) = (
            self._conditions.graph,
            self._conditions.condition(node, scope),
        )
        if effects.has_implies:
            premises = self._premises.of(node, scope, in_every_cycle=True)
        else:
            fails = graph.and_(effects.complete, condition.fault.fails)
            term = graph.implies(effects.complete, condition.term)
            condition = Condition(term, condition.fault._replace(fails=fails), condition.span)
            premises = self._premises.together(effects.complete, node.span)
        return Check(name, "invariant", span, condition, premises=tuple(premises))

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
        premises = tuple(self._premises.of(node.value, scope, in_every_cycle=False))
        return Check(
            name, "never" if node.kind == "never" else "property", span, None, formula, premises
        )

    def complete(self, network: Network) -> Network:
        """The network with all of these, and with the checks that every program gets."""
        conditions, ghosts = self._conditions, self.ghosts.checked
        pasts = [condition for _, condition in conditions.observed.pasts.values()]
        self._checks[:0] = [
            check
            for position, box in enumerate(network.boxes)
            if box.behaviour.contracts
            for check in contract_checks(conditions.graph, position, box)
        ]
        network = replace(
            network,
            streams=tuple(self._assumptions.streams),
            checks=tuple(self._checks),
            fault_sites=tuple(conditions.program.fault_sites),
            ghosts=tuple(ghosts),
            pasts=tuple(pasts),
            finals=tuple(self._finals),
        )
        checks = [Check("deadlock", "deadlock")]
        if network.boxes_can_fail or network.other_failures:
            checks.append(Check("runtime", "runtime"))
        general = [
            premise
            for stream, span in self._assumptions.undecided
            for premise in self._premises.sometime(
                conditions.graph.var(Signal("put", stream.wire), 1),
                f"no value of `{stream.name}` that meets this `assume` ever arrives",
                span,
            )
        ]

        def with_all_premises(check: Check) -> Check:
            if check.kind == "cover":
                return check
            more = self._premises.of_ghosts(check, ghosts, pasts) if ghosts else []
            return replace(check, premises=(*general, *more, *check.premises))

        return replace(network, checks=tuple(map(with_all_premises, checks + self._checks)))
