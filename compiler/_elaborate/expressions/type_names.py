"""Type expressions to types."""

from __future__ import annotations

from typing import NamedTuple

from ..._ir.types import (
    BOOL,
    CHAR,
    STRING,
    Constructor,
    DataType,
    IntType,
    TupleType,
    Type,
    VectorType,
)
from ..._source.source import Span
from ..._syntax import nodes
from ..._syntax.limits import MAX_LEAVES, MAX_LENGTH, MAX_TYPE_NESTING, MAX_WIDTH
from .evaluator import Evaluator
from .program import Program
from .reporter import Abandoned, Reporter
from .values import UNIT, Scope, TypeArgument, brief

_PLAIN = {"char": CHAR, "bool": BOOL, "string": STRING}
_SIGNED = {"word": False, "nat": False, "int": True}


def resolve_type(evaluator: Evaluator, node: nodes.TypeExpression, scope: Scope) -> Type:
    evaluator.program.note_type(node.span, type_ := _meaning(evaluator, node, scope))
    return type_


def _meaning(evaluator: Evaluator, node: nodes.TypeExpression, scope: Scope) -> Type:
    reporter, declared = evaluator.reporter, evaluator.program.types
    if isinstance(node, nodes.RecordOf):
        fields = declared_names(evaluator, node.fields, scope, "field")
        if not fields:
            raise reporter.error("E0217", "a record needs at least one field", node.span)
        record = TupleType(
            tuple([each.type for each in fields]), tuple([each.name for each in fields])
        )
        return limited(reporter, record, node.span)
    if isinstance(node, nodes.TupleOf):
        if not node.items:
            return UNIT
        items = tuple([resolve_type(evaluator, item, scope) for item in node.items])
        return limited(reporter, TupleType(items), node.span)
    if isinstance(node, nodes.VectorOf):
        if node.first:
            first = evaluator.number(node.first, scope, "a vector's first index")
            length = (
                evaluator.number(node.length, scope, "a vector's last index", first) - first + 1
            )
        else:
            first, length = 1, evaluator.number(node.length, scope, "a vector's length", 1)
        item = resolve_type(evaluator, node.item, scope)
        return vector_of(reporter, length, item, node.span, first)
    name = node.name.text
    key = evaluator.program.key(name, node.name.span)
    if node.size is None and isinstance(scope.get(name), TypeArgument):
        return scope[name].type
    if node.size is None and key in declared:
        return declared.get(key, node.span)
    if name in _SIGNED:
        return _integer(evaluator, node, scope)
    if name not in _PLAIN and key not in declared:
        raise reporter.unknown("type", name, node.name.span, [*declared, *_PLAIN, *_SIGNED])
    if node.size:
        raise reporter.error("E0210", f"`{name}` takes no width", node.size.span)
    return _PLAIN[name]


class Declared(NamedTuple):
    """A port, state variable or field, with the declaration and the turn that made it."""

    name: str
    type: Type
    span: Span
    group: nodes.Ports
    scope: Scope


def declared_names(
    evaluator: Evaluator,
    groups: list[nodes.Ports],
    scope: Scope,
    what: str,
    seen: dict[str, Span] | None = None,
) -> list[Declared]:
    """All the groups are checked before a wrong one abandons the list."""
    reporter, found, seen = evaluator.reporter, [], {} if seen is None else seen
    checked = 0
    for group in groups:
        with reporter:
            for inner in evaluator.turns(group.loops, scope):
                names = [(evaluator.spell(name, inner), name.span) for name in group.names]
                for name, span in names:
                    if name in seen:
                        raise reporter.duplicate(what, name, span, seen[name])
                    seen[name] = span
                type_ = resolve_type(evaluator, group.type, inner)
                found += [Declared(name, type_, span, group, inner) for name, span in names]
            checked += 1
    if checked < len(groups):
        raise Abandoned
    return found


def as_type(
    evaluator: Evaluator, node: nodes.Expression, scope: Scope
) -> nodes.TypeExpression | None:
    """The type that an instance's argument spells, unless it is a value."""
    program = evaluator.program
    match node := nodes.ungrouped(node):
        case nodes.TypeArgument():
            return node.type
        case nodes.Call(function=name, arguments=[size]) if name.text in _SIGNED:
            return nodes.NamedType(name, size, node.span)
        case nodes.Tuple():
            items = [item for each in node.items if (item := as_type(evaluator, each, scope))]
            return nodes.TupleOf(items, node.span) if len(items) == len(node.items) else None
        case nodes.Name() | nodes.Member() if path := nodes.path_of(node):
            text = ".".join(each.text for each in path)
            key = program.key(text, node.span)
            is_value = key in program.constants or key in program.constructors
            is_type = not is_value and (key in program.types or text in _PLAIN)
            if isinstance(scope[text], TypeArgument) if text in scope else is_type:
                return nodes.NamedType(nodes.Name(text, node.span), None, node.span)
    return None


def names_a_type(program: Program, name: str, span: Span) -> bool:
    return name in _PLAIN or name in _SIGNED or program.key(name, span) in program.types


def _integer(evaluator: Evaluator, node: nodes.NamedType, scope: Scope) -> Type:
    name = node.name.text
    if node.size is None:
        fix = f"write `{name} 8`, say"
        raise evaluator.reporter.error("E0210", f"`{name}` needs a width", node.span, fix=fix)
    width = evaluator.number(node.size, scope, "a width")
    if not 1 <= width <= MAX_WIDTH:
        message = f"a width is from 1 to {MAX_WIDTH:,}, not {brief(width)}"
        raise evaluator.reporter.error("E0210", message, node.size.span)
    # A lone sign bit could hold only 0 and -1; the paper means 0 and 1.
    return IntType(width, _SIGNED[name] and width > 1)


def data_type(evaluator: Evaluator, node: nodes.Data) -> Type:
    constructors, offset = [], 1
    for variant in node.variants:
        fields = tuple([resolve_type(evaluator, field, {}) for field in variant.fields])
        constructors.append(Constructor(variant.name.text, fields, offset))
        offset += sum(len(field.widths) for field in fields)
    program, (name, span, _) = evaluator.program, node.name
    type_ = limited(
        evaluator.reporter, DataType(program.key(name, span), tuple(constructors)), span
    )
    program.note_type(span, type_)
    return program.data_types.setdefault((program.namespaces.origin(span), *constructors), type_)


def vector_of(reporter: Reporter, length: int, item: Type, span: Span, first: int = 1) -> Type:
    if length > MAX_LENGTH:
        raise reporter.error("E0105", f"this vector has more than {MAX_LENGTH:,} items", span)
    return limited(reporter, VectorType(length, item, first), span, repeats=length)


def limited(reporter: Reporter, type_: Type, span: Span, repeats: int = 1) -> Type:
    """Refuse a new compound type that is too big, before anything of its size is built."""
    if type_.depth > MAX_TYPE_NESTING:
        raise reporter.error("E0105", f"this type is nested over {MAX_TYPE_NESTING} deep", span)
    if repeats * sum(len(inner.widths) for inner in type_.inner_types()) > MAX_LEAVES:
        raise reporter.error("E0105", f"this has more than {MAX_LEAVES:,} scalar parts", span)
    return type_
