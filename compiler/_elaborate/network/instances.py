"""What `instantiate` and `replicate` mean alike for templates and networks."""

from __future__ import annotations

from typing import NoReturn

from ..._source.diagnostic import Label, plural
from ..._source.source import Span
from ..._syntax import nodes
from ..._syntax.limits import MAX_BOXES
from ..expressions.evaluator import Evaluator
from ..expressions.type_names import as_type, names_a_type, resolve_type
from ..expressions.values import Fixed, Scope, TypeArgument, Value, instance_of


def full_name(evaluator: Evaluator, name: nodes.Name, scope: Scope) -> str:
    """Inside an instance of a network, a name starts with the instance's path."""
    text, path = evaluator.spell(name, scope), instance_of(scope)
    return f"{path}.{text}" if path else text


def refuse_if_hidden(evaluator: Evaluator, what: str, name: str, span: Span, scope: Scope) -> None:
    """A network's parameter or constant would take its place in every condition of the body."""
    own = name.rpartition(".")[2]
    if own in scope and instance_of(scope):
        refuse_hidden(evaluator, what, own, span)


def refuse_hidden(evaluator: Evaluator, what: str, name: str, span: Span) -> NoReturn:
    message = f"the {what} `{name}` has the name of a constant, a parameter or an index"
    raise evaluator.reporter.error("E0215", message, span, fix="rename one of them")


def instance_names(
    evaluator: Evaluator, node: nodes.Instance, scope: Scope, boxes_so_far: int
) -> list[str]:
    name = full_name(evaluator, node.name, scope)
    if node.copies is None:
        return [name]
    copies = evaluator.number(node.copies, scope, "a number of copies", at_least=0)
    if copies + boxes_so_far > MAX_BOXES:
        message = f"this makes more than {MAX_BOXES:,} boxes"
        raise evaluator.reporter.too_big(message, node.copies.span)
    return [f"{name}{number}" for number in range(1, copies + 1)]


def definition_of(
    evaluator: Evaluator, node: nodes.Instance, scope: Scope
) -> nodes.Template | nodes.Network | None:
    program = evaluator.program
    key = program.key(evaluator.spell(node.original, scope), node.original.span)
    return program.templates.get(key)


def bind_parameters(
    evaluator: Evaluator,
    node: nodes.Instance,
    definition: nodes.Template | nodes.Network,
    scope: Scope,
) -> dict[str, Value]:
    if len(node.arguments) != len(definition.parameters):
        takes = plural(len(definition.parameters), "argument")
        message = f"`{definition.name.text}` takes {takes}, not {len(node.arguments)}"
        label = Label(definition.name.span)
        raise evaluator.reporter.error("E0218", message, node.original.span, label)
    bound: dict[str, Value] = {}
    for (name, span, _), argument in zip(definition.parameters, node.arguments, strict=True):
        bound[name] = _argument(evaluator, argument, scope)
        if not isinstance(bound[name], TypeArgument) and name in _types_of(evaluator, definition):
            message = f"`{definition.name.text}` takes a type as `{name}`, and this is a value"
            raise evaluator.reporter.error("E0218", message, argument.span, Label(span))
    return bound


def _types_of(evaluator: Evaluator, definition: nodes.Template | nodes.Network) -> set[str]:
    """The parameters that it uses as types, where no type of its file could be meant."""
    program, span = evaluator.program, definition.name.span
    if span not in program.type_parameters:
        used = {each.name.text for each in nodes.walk(definition) if type(each) is nodes.NamedType}
        program.type_parameters[span] = {
            name
            for name, *_ in definition.parameters
            if name in used and not names_a_type(program, name, span)
        }
    return program.type_parameters[span]


def _argument(evaluator: Evaluator, node: nodes.Expression, scope: Scope) -> Fixed:
    if type_ := as_type(evaluator, node, scope):
        return TypeArgument(resolve_type(evaluator, type_, scope), ())
    return Fixed(*evaluator.constant(node, scope, "an argument"))
