"""Calls of functions, which are inlined and typed afresh each time, and of constructors."""

from __future__ import annotations

from ..._ir.types import Type
from ..._syntax import nodes
from ..._syntax.vocabulary import FORMULA_WORDS
from .branches import first_fitting
from .builtins import BUILT_IN
from .constructors import check_arity, construct
from .effects import NO_EFFECTS, Effects
from .evaluator import Evaluator
from .labels import Labels
from .program import Function
from .reporter import Abandoned
from .values import Scope, Value, item_of, with_omissions


def call(evaluator: Evaluator, node: nodes.Call, scope: Scope, hint: Type | None) -> Value:
    program, name = evaluator.program, evaluator.spell(node.function, scope)
    key = program.key(name, node.function.span)
    if key in program.functions:
        return _inline(evaluator, program.functions[key], node, scope, hint)
    if name in BUILT_IN:
        arity, function = BUILT_IN[name]
        check_arity(evaluator.reporter, node, arity, "argument")
        return function(evaluator, node, scope, item_of(hint))
    _refuse_hidden_operator(evaluator, node)
    if name in scope or key in program.constants:
        fix = "is an operator, a `,` or a `|` missing after it?"
        raise evaluator.reporter.error("E0218", f"`{name}` is not a function", node.span, fix=fix)
    if not name.rpartition(".")[2][0].isupper():
        known = [*program.functions, *BUILT_IN]
        raise evaluator.reporter.unknown("function", name, node.function.span, known)
    return construct(evaluator, node, scope)


def _refuse_hidden_operator(evaluator: Evaluator, node: nodes.Call) -> None:
    """`a W b` reads as a call if the program has a name `W` of its own."""
    key = evaluator.program.key(node.function.text, node.function.span)
    if evaluator.mode == "rule" or key in evaluator.program.constructors:
        return
    for each in [node.function, *node.arguments[:-1]]:
        if isinstance(each, nodes.Name) and each.text in FORMULA_WORDS:
            kind, operator = FORMULA_WORDS[each.text]
            other = next(w for w, meaning in FORMULA_WORDS.items() if meaning == (kind, operator))
            message = f"`{each.text}` is a name in this program, so it is no operator here"
            fix = f"write `{other if operator == each.text else operator}`"
            raise evaluator.reporter.error("E0218", message, each.span, fix=fix)


def _inline(
    evaluator: Evaluator, function: Function, node: nodes.Call, scope: Scope, hint: Type | None
) -> Value:
    program, reporter, name = evaluator.program, evaluator.reporter, function.key
    if function.is_wrong:
        raise Abandoned
    check_arity(reporter, node, len(function.clauses[0].patterns), "argument")
    callee = evaluator
    if name in program.signatures:
        *types, hint = program.signatures.get(name, node.span)
        arguments = [
            evaluator.expect(a, scope, t) for a, t in zip(node.arguments, types, strict=True)
        ]
        callee = evaluator.for_rules()  # Its types are given, so it wraps even in a property.
    else:
        arguments = [evaluator.delay(argument, scope) for argument in node.arguments]
    program.spend(sum(len(argument.leaves) for argument in arguments) // 64, node.span)
    key = name, tuple(arguments), hint, callee.mode, callee.by_name
    if key not in program.calls:
        outer = program.labels
        labels = program.labels = Labels()
        try:
            with reporter.inside(node.span, "in this call"):
                value, effects = apply(callee, function, arguments, hint)
        finally:
            program.labels = outer
        labels.result = function.name.text, value, function.clauses[0].value.span
        program.calls[key] = value, effects, labels
    value, effects, labels = program.calls[key]
    program.labels.calls.append(labels)
    evaluator.perform(effects)
    return value


def apply(
    evaluator: Evaluator, function: Function, arguments: list[Value], hint: Type | None
) -> tuple[Value, Effects]:
    """With a signature, `hint` is its result's type."""
    name = function.name
    outer, evaluator.effects = evaluator.effects, NO_EFFECTS
    try:
        failure = f"no clause of `{name.text}` fits", name.span
        value = first_fitting(evaluator, function.clauses, arguments, {}, hint, failure)
        if hint and function.key in evaluator.program.signatures:
            span = function.clauses[0].value.span
            value = evaluator.convert(value, with_omissions(hint, value.type), span)
        return value, evaluator.effects
    finally:
        evaluator.effects = outer
