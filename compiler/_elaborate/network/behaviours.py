"""The ports and rules of a box."""

from __future__ import annotations

from ..._ir.network import Behaviour, Label, Pattern, Port
from ..._source.source import Span
from ..._syntax import nodes
from ..expressions.dispatch import RuleEvaluator
from ..expressions.labels import Labels
from ..expressions.program import Program
from ..expressions.reporter import Abandoned
from ..expressions.type_names import declared_names
from ..expressions.values import Scope, has_string
from .contracts import check_contract
from .rules import RuleChecker


def check_behaviour(program: Program, body: nodes.Body, scope: Scope, template: str) -> Behaviour:
    """A wrong rule is reported and left out, so that the box's wiring can still be checked."""
    evaluator, reporter = RuleEvaluator(program), program.reporter
    seen: dict[str, Span] = {}
    sides = []
    for groups in (body.inputs, body.outputs, body.state):
        with reporter:
            sides.append(declared_names(evaluator, groups, scope, "port", seen))
    if len(sides) < 3:
        raise Abandoned
    inputs, outputs, state = (tuple([Port(*each[:3]) for each in side]) for side in sides)
    for ports, what in [(inputs, "an input"), (state, "state")]:
        for port in ports:
            if has_string(port.type):
                fix = "a `string` port must be an output that is wired to an output stream"
                raise reporter.error("E0216", f"{what} cannot hold a string", port.span, fix=fix)
    if not (state or (inputs and outputs)):
        message = "a box with no state needs at least one input and one output"
        raise reporter.error("E0213", message, body.span)
    initial = tuple(
        [evaluator.initial(each.group.initial, each.scope, each.type) for each in sides[2]]
    )
    if body.within:
        reporter.warn("W0205", "humec does not check `within`", body.within)
    checker, rules, is_whole = RuleChecker(program, inputs, outputs, state), [], True
    program.labels = Labels()
    for rule in body.rules:
        if rule.unfair and not body.fair:
            fix = "under `match` the first fitting rule is always taken; write `fair`"
            reporter.error("E0305", "only a `fair` box has `unfair` rules", rule.span, fix=fix)
        made = None
        with reporter:
            made = [checker.check(rule, inner) for inner in evaluator.turns(rule.loops, scope)]
        rules += made or []
        is_whole &= made is not None
    if is_whole and not rules:
        reporter.error("E0213", "these loops leave the box with no rule", body.rules[0].span)
    labels = program.labels.by_term()
    inputs += state
    outputs += tuple([port._replace(name=_primed(port.name, seen)) for port in state])
    contracts = []
    for contract in body.contracts:
        with reporter:
            for inner in evaluator.turns(contract.loops, scope):
                contracts.append(check_contract(program, contract, inputs, outputs, inner))
    return Behaviour(
        inputs,
        outputs,
        body.fair,
        tuple(rules),
        body.span,
        None,
        tuple(contracts),
        initial,
        template,
        labels,
    )


def _primed(name: str, taken: dict[str, Span]) -> str:
    """The name of a state variable's output: `n'`, unless a port has that name."""
    span = taken[name]
    while name in taken:
        name += "'"
    taken[name] = span
    return name


def shifted(behaviour: Behaviour, shift: int) -> Behaviour:
    """What the same text gives further on in the source, provided that it cannot fail."""
    assert not behaviour.contracts  # The parser repeats no body that has a `;` inside.
    inputs, outputs = (
        tuple([Port(name, type_, span.shifted(shift)) for name, type_, span in ports])
        for ports in (behaviour.inputs, behaviour.outputs)
    )
    rules = [
        rule._replace(
            patterns=tuple(
                [Pattern(*each[:-1], each.span.shifted(shift)) for each in rule.patterns]
            ),
            span=rule.span.shifted(shift),
        )
        for rule in behaviour.rules
    ]
    span = behaviour.span.shifted(shift)
    labels = {term: Label(name, at.shifted(shift)) for term, (name, at) in behaviour.labels.items()}
    return Behaviour(
        inputs,
        outputs,
        behaviour.fair,
        tuple(rules),
        span,
        behaviour,
        state=behaviour.state,
        labels=labels,
    )
