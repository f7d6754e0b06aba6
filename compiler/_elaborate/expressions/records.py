"""Making records, and reading and changing their fields."""

from __future__ import annotations

from ..._ir.types import TupleType, Type
from ..._source.source import Span
from ..._syntax import nodes
from .evaluator import Evaluator
from .type_names import limited
from .values import Scope, Value, aligned, common_type, is_settled, joined, simplified


def find_field(evaluator: Evaluator, type_: Type, name: str, span: Span) -> tuple[Type, int]:
    """A field's type, and the position of its first leaf."""
    if not (isinstance(type_, TupleType) and type_.fields):
        message = f"only a record has a field `{name}`, and this is {type_}"
        raise evaluator.reporter.error("E0212", message, span)
    evaluator.program.note_type(span, type_)
    if name not in type_.fields:
        fix = f"{type_.alias or 'this record'} has {', '.join(type_.fields[:12])}"
        raise evaluator.reporter.unknown("field", name, span, type_.fields, fix)
    position = type_.fields.index(name)
    evaluator.program.spend(position // 16, span)
    return type_.items[position], sum(len(item.widths) for item in type_.items[:position])


def select(evaluator: Evaluator, node: nodes.Member, scope: Scope) -> Value:
    record, name = evaluator.delay(node.base, scope), evaluator.spell(node.name, scope)
    item, offset = find_field(evaluator, record.type, name, node.name.span)
    return simplified(evaluator.graph, record.split([item], offset)[0])


def construct(evaluator: Evaluator, node: nodes.Record, scope: Scope, hint: Type | None) -> Value:
    fields: dict[str, Value] = {}
    if node.original:
        original = evaluator.delay(node.original, scope, hint)
        hint = original.type
        if not (isinstance(hint, TupleType) and hint.fields):
            message = f"expected a record, found {hint}"
            raise evaluator.reporter.error("E0212", message, node.original.span)
        fields = dict(zip(hint.fields, original.split(hint.items), strict=True))
    wanted = dict(zip(hint.fields, hint.items, strict=False)) if isinstance(hint, TupleType) else {}
    for name, span, expression, inner in evaluator.named(node.parts, scope, "field"):
        if node.original and hint:
            find_field(evaluator, hint, name, span)
        own = None if evaluator.exact else wanted.get(name)  # An exact value may outgrow its field.
        if own and is_settled(own):
            fields[name] = evaluator.expect(expression, inner, own)
            continue
        fields[name] = value = evaluator.delay(expression, inner, own)
        if node.original:
            value = aligned(value, wanted[name])
            shared = common_type(wanted[name], value.type, exact=evaluator.exact)
            fields[name] = evaluator.convert(value, shared, expression.span)
    if not fields:
        raise evaluator.reporter.error("E0217", "a record needs at least one field", node.span)
    if fields.keys() == wanted.keys():
        fields = {name: fields[name] for name in wanted}
    type_: Type = TupleType(tuple([each.type for each in fields.values()]), tuple(fields))
    type_ = hint if hint and hint == type_ else limited(evaluator.reporter, type_, node.span)
    evaluator.program.spend(len(type_.widths) // 16 + len(fields) // 4, node.span)
    return joined(type_, list(fields.values()))
