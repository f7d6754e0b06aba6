"""`pre` and `post`: as clauses about a box's ports, and as checks on each instance."""

from __future__ import annotations

from collections.abc import Iterator

from humec._check.effects import NO_EFFECTS, Effects
from humec._check.evaluator import Evaluator
from humec._check.program import Program
from humec._check.values import Scope, Value, has_string
from humec._diagnostics.diagnostic import Label
from humec._diagnostics.source import Span
from humec._ir.graph import Graph
from humec._ir.network import Box, Contract, Input, Port, Produced, Rule, may_apply
from humec._ir.properties import NO_FAULT, Check, Condition, Fault, Formula, Premise, Signal
from humec._ir.terms import FALSE, Term, ordered
from humec._ir.types import BOOL
from humec._syntax import nodes


class _ContractEvaluator(Evaluator):
    """Notes in `named` which ports a clause reads. A local name may hide a port's."""

    exact = True
    mode = "contract"

    def __init__(
        self, program: Program, inputs: tuple[Port, ...], outputs: tuple[Port, ...]
    ) -> None:
        super().__init__(program)
        self.ports: dict[str, Value] = {}
        self.named: dict[str, Span] = {}
        for variable, ports in ((Input, inputs), (Produced, outputs)):
            for position, (name, type_, _) in enumerate(ports):
                widths = enumerate(type_.widths)
                leaves = [self.graph.var(variable(position, leaf), w) for leaf, w in widths]
                self.ports[name] = Value(type_, tuple(leaves))

    def lookup(self, node: nodes.Name, scope: Scope) -> Value:
        name, value = self.spell(node, scope), super().lookup(node, scope)
        if value is self.ports.get(name):
            if has_string(value.type):
                message = "a contract cannot see a string's text"
                raise self.reporter.error("E0216", message, node.span)
            self.named.setdefault(name, node.span)
        return value

    def observe(self, node: nodes.Expression, scope: Scope) -> Value:
        fix = "name the box's own ports, without the box's name; an `invariant` can see more"
        raise self.reporter.error("E0308", "a contract is about one firing", node.span, fix=fix)


def check_contract(
    program: Program,
    node: nodes.Contract,
    inputs: tuple[Port, ...],
    outputs: tuple[Port, ...],
    scope: Scope,
) -> Contract:
    evaluator = _ContractEvaluator(program, inputs, outputs)
    value, effects = evaluator.isolate(node.condition, {**scope, **evaluator.ports})
    consumed, produced = (
        tuple([position for position, port in enumerate(ports) if port.name in evaluator.named])
        for ports in (inputs, outputs)
    )
    if node.is_pre and produced:
        name, _, span = outputs[produced[0]]
        label = Label(span, "an output")
        raise program.reporter.error(
            "E0308", "`pre` names only inputs", evaluator.named[name], label, fix="use `post`"
        )
    return Contract(
        "pre" if node.is_pre else "post",
        evaluator.convert(value, BOOL, node.condition.span).term,
        effects.fault,
        consumed,
        produced,
        node.condition.span,
    )


def contract_checks(graph: Graph, position: int, box: Box) -> Iterator[Check]:
    for kind in ("pre", "post"):
        clauses = [each for each in box.behaviour.contracts if each.kind == kind]
        if not clauses:
            continue
        met, effects, premises = [], NO_EFFECTS, []
        for clause in clauses:
            if not any(may_apply(clause, rule) for rule in box.behaviour.rules):
                premises.append(_never_applies(clause))
            for applies, term, fault in _cases(graph, position, box, clause):
                met.append(graph.implies(applies, term))
                effects = effects.then(graph, Effects(fault), applies)
        span = Span(clauses[0].span.start, clauses[-1].span.end)
        condition = Condition(graph.all(met), effects.fault, span)
        yield Check(f"{box.name}.{kind}", clauses[0].kind, span, condition, None, tuple(premises))


def _never_applies(clause: Contract) -> Premise:
    """The rules alone show it. Asking a model checker more could hold up Boogie's proof."""
    never = Formula("eventually", (Formula("atom", atom=Condition(FALSE, NO_FAULT, clause.span)),))
    return Premise(never, "no rule has a value for every port that this clause names", clause.span)


def _cases(
    graph: Graph, position: int, box: Box, clause: Contract
) -> Iterator[tuple[Term, Term, Fault]]:
    """When the clause applies, and what it then says, in terms of the cycle's signals."""

    def consumed(variable: Term) -> Term:
        port, leaf = variable.value
        return graph.var(Signal("take_value", box.inputs[port], leaf), variable.width)

    def case(applies: Term, rule: Rule | None) -> tuple[Term, Term, Fault]:
        results = [rule.results[port] for port in clause.outputs] if rule else []
        roots = [term for result in results for term in (result.written, *result.leaves)]
        given = graph.substitute(ordered(roots), consumed)

        def read(variable: Term) -> Term:
            if rule and isinstance(variable.value, Produced):
                return given[rule.results[variable.value.port].leaves[variable.value.leaf]]
            return consumed(variable)

        copies = graph.substitute(ordered([clause.term, *clause.fault]), read)
        applies = graph.all([applies, *taken, *(given[result.written] for result in results)])
        return applies, copies[clause.term], Fault(*(copies[each] for each in clause.fault))

    taken = [graph.var(Signal("take", box.inputs[port]), 1) for port in clause.inputs]
    if not clause.outputs:
        yield case(graph.var(Signal("fired", position), 1), None)
        return
    # A blocked box has produced its results before it writes them, so no wire shows them yet.
    for number, rule in enumerate(box.behaviour.rules):
        if may_apply(clause, rule):
            yield case(graph.var(Signal("chosen", position, number), 1), rule)
