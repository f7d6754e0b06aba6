"""`if`, `case`, `let` and `fold`: every branch becomes terms, and conditions choose one."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..._ir.terms import FALSE, TRUE, Term
from ..._ir.types import Type
from ..._ir.well_formed import well_formed
from ..._logic.solver import Solver, TooHard
from ..._source.source import Span
from ..._syntax import nodes
from .effects import NO_EFFECTS
from .evaluator import Evaluator
from .patterns import Matcher
from .values import OMITTED, Scope, Value, common_type, simplified, unknown


class _Branch(NamedTuple):
    """It is taken if its `test` holds and no earlier one's does."""

    test: Term
    value: Value
    span: Span


def conditional(evaluator: Evaluator, node: nodes.If, scope: Scope, hint: Type | None) -> Value:
    test = evaluator.read(evaluator.test(node.condition, scope)).term
    if test.op == "const" and getattr(node.condition, "text", "") not in ("true", "false"):
        # In a template or loop, the other branch may make no sense for these constants.
        value = evaluator.unread(node.then if test is TRUE else node.otherwise, scope, hint)
        if not (evaluator.has_absence and value.type == OMITTED.type):  # That needs a type.
            return value
    branches = []
    for taken, branch in ((test, node.then), (evaluator.graph.not_(test), node.otherwise)):
        value = evaluator.deferring(*evaluator.isolate_unread(branch, scope, hint), taken)
        if taken is not FALSE:
            evaluator.warn_if_wrapped(branch, scope, value)
        branches.append(_Branch(taken, value, branch.span))
    return _choose(evaluator, branches)


def case(evaluator: Evaluator, node: nodes.Case, scope: Scope, hint: Type | None) -> Value:
    subject = evaluator.delay(node.subject, scope)
    for arm, following in pairwise(node.arms):
        if isinstance(arm.patterns[0], nodes.Wildcard):
            fix = "a `case` takes every `|` after it; if this is the next rule, bracket it"
            evaluator.reporter.warn(
                "W0207", "this arm comes after `_`", following.patterns[0].span, fix=fix
            )
    failure = "no arm of this `case` fits", Span(node.span.start, node.subject.span.end)
    return first_fitting(evaluator, node.arms, [subject], scope, hint, failure)


def let(evaluator: Evaluator, node: nodes.Let, scope: Scope, hint: Type | None) -> Value:
    inner = dict(scope)
    evaluator.program.spend(len(inner) // 64, node.span)
    for (pattern,), expression in node.bindings:
        inner |= _bind(evaluator, pattern, evaluator.delay(expression, inner), inner)
    return evaluator.unread(node.body, inner, hint)


def fold(evaluator: Evaluator, node: nodes.Fold, scope: Scope, hint: Type | None) -> Value:
    value = evaluator.delay(node.start, scope, hint)
    for inner in evaluator.turns(node.loops, scope):
        bound = _bind(evaluator, node.pattern, value, inner)
        value = evaluator.delay(node.step, {**inner, **bound}, hint)
    return value


def _bind(evaluator: Evaluator, pattern: nodes.Expression, value: Value, scope: Scope) -> Scope:
    bound = _variables(evaluator, pattern, value, scope)
    evaluator.program.labels.variables += [(*each, pattern.span) for each in bound.items()]
    return bound


def _variables(
    evaluator: Evaluator, pattern: nodes.Expression, value: Value, scope: Scope
) -> Scope:
    if isinstance(pattern, nodes.Name):
        if pattern.text[0].isupper() or "." in pattern.text:
            message = "a variable starts with a small letter"
            raise evaluator.reporter.error("E0218", message, pattern.span)
        return {evaluator.spell(pattern, scope): Value(*value)}  # Even a constant's name binds.
    bound: dict[str, Value] = {}
    matcher = Matcher(evaluator, scope)
    fits = matcher.test(pattern, value, bound)
    evaluator.perform(matcher.effects())
    evaluator.fail_if(evaluator.graph.not_(fits), "this pattern does not fit", pattern.span)
    return bound


def first_fitting(
    evaluator: Evaluator,
    clauses: Sequence[nodes.Clause],
    subjects: Sequence[Value],
    scope: Scope,
    hint: Type | None,
    failure: tuple[str, Span],
) -> Value:
    """The value of the first clause whose patterns fit. With none, a run-time error."""
    graph, branches, open_ = evaluator.graph, [], TRUE
    for patterns, expression in clauses:
        matcher, inner = Matcher(evaluator, scope), dict(scope)
        pairs = zip(patterns, subjects, strict=True)
        fits = graph.all([matcher.test(pattern, subject, inner) for pattern, subject in pairs])
        if open_ is not FALSE:  # An arm that is never tried reads nothing.
            evaluator.perform(matcher.effects(), open_)
        value, effects = evaluator.isolate_unread(expression, inner, hint)
        value = evaluator.deferring(value, effects, graph.and_(open_, fits))
        branches.append(_Branch(fits, value, expression.span))
        open_ = graph.without(open_, fits)
    if open_ is not FALSE and not _covers(evaluator, clauses, subjects, scope):
        evaluator.fail_if(open_, *failure)
    return _choose(evaluator, branches)


def _covers(
    evaluator: Evaluator, clauses: Sequence[nodes.Clause], subjects: Sequence[Value], scope: Scope
) -> bool:
    """Whether the patterns take every value of these types, so that no error needs checking."""
    graph, program = evaluator.graph, evaluator.program
    program.spend(sum(len(subject.leaves) for subject in subjects), clauses[0].value.span)
    anything = [unknown(graph, subject.type, position) for position, subject in enumerate(subjects)]
    conditions = [well_formed(graph, each.type, each.leaves) for each in anything]
    for patterns, _ in clauses:
        matcher = Matcher(evaluator, scope)
        pairs = zip(patterns, anything, strict=True)
        conditions.append(graph.not_(graph.all([matcher.test(p, each, {}) for p, each in pairs])))
    missed = graph.all(conditions)
    if missed not in program.impossible:
        try:
            program.impossible[missed] = Solver().example(missed) is None
        except TooHard:
            program.impossible[missed] = False
    return program.impossible[missed]


def _choose(evaluator: Evaluator, branches: Sequence[_Branch]) -> Value:
    if evaluator.has_absence:
        values_only = [each for each in branches if each.value.type != OMITTED.type]
        if 0 < len(values_only) < len(branches):
            return _absent_unless(evaluator, branches, _choose(evaluator, values_only))
    type_ = branches[0].value.type
    for branch in branches[1:]:
        type_ = common_type(type_, branch.value.type, exact=evaluator.exact)
    evaluator.program.spend(len(type_.widths) * len(branches) // 8, branches[0].span)
    values = [evaluator.convert(branch.value, type_, branch.span) for branch in branches]
    result = values.pop()
    for branch, value in reversed(list(zip(branches, values, strict=False))):
        result = evaluator.select(branch.test, value, result)
    return simplified(evaluator.graph, result)


def _absent_unless(evaluator: Evaluator, branches: Sequence[_Branch], value: Value) -> Value:
    """The value, which is absent where the branch that is taken is `*`."""
    graph, effects = evaluator.graph, evaluator.program.effects
    *earlier, (_, last, _) = branches
    present, before = FALSE if last.type == OMITTED.type else TRUE, last.effects()[0]
    before = NO_EFFECTS if present is TRUE else before
    for test, each, _ in reversed(earlier):
        is_omitted = each.type == OMITTED.type
        present = graph.ite(test, FALSE if is_omitted else TRUE, present)
        before = effects.choice(test, each.effects()[0] if is_omitted else NO_EFFECTS, before)
    return evaluator.deferring(value, effects.then(before, effects.read(present)))
