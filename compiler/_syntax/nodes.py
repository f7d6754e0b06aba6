"""The syntax tree. Patterns are made of the same nodes as expressions."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from humec._diagnostics.source import Span


class Name(NamedTuple):
    text: str
    span: Span


class Literal(NamedTuple):
    """`kind` is "number" or "char", with an int for a value."""

    kind: str
    value: int
    span: Span


class Text(NamedTuple):
    value: str
    span: Span


class Wildcard(NamedTuple):
    symbol: str
    span: Span


class PortName(NamedTuple):
    box: Name
    port: Name
    span: Span


class Group(NamedTuple):
    """An expression in brackets."""

    inner: Expression
    span: Span


class Tuple(NamedTuple):
    items: list[Expression]
    span: Span


class Unary(NamedTuple):
    operator: str
    operand: Expression
    span: Span


class Binary(NamedTuple):
    operator: str
    left: Expression
    right: Expression
    span: Span


class Observation(NamedTuple):
    """`present(x)`, `fired(box)` and their kind."""

    kind: str
    subject: Name | PortName
    span: Span


Expression: TypeAlias = (
    Name | Literal | Text | Wildcard | PortName | Group | Tuple | Unary | Binary | Observation
)


class NamedType(NamedTuple):
    """`Bit`, or with a size, `word 8`."""

    name: Name
    size: Expression | None
    span: Span


class TupleOf(NamedTuple):
    items: list[TypeExpression]
    span: Span


TypeExpression: TypeAlias = NamedType | TupleOf


class Ports(NamedTuple):
    names: list[Name]
    type: TypeExpression


class Rule(NamedTuple):
    pattern: Expression
    result: Expression
    span: Span


class Body(NamedTuple):
    """All of a box but its name."""

    inputs: list[Ports]
    outputs: list[Ports]
    fair: bool
    rules: list[Rule]
    span: Span


class Box(NamedTuple):
    name: Name
    body: Body


class Link(NamedTuple):
    """One end of a wire, with what is said about the wire there."""

    end: Name | PortName
    initial: Expression | None
    traced: bool


class BoxWiring(NamedTuple):
    box: Name
    sources: list[Link]
    targets: list[Link]
    span: Span


class Wire(NamedTuple):
    source: Link
    target: Link


class Stream(NamedTuple):
    name: Name
    is_input: bool
    path: Text


class Alias(NamedTuple):
    name: Name
    type: TypeExpression


class Define(NamedTuple):
    name: Name
    value: Expression


class Property(NamedTuple):
    """`kind` is the word that starts it."""

    kind: str
    name: Name
    value: Expression


Declaration: TypeAlias = Box | BoxWiring | Wire | Stream | Alias | Define | Property


def children(node: tuple[object, ...]) -> list[tuple[object, ...]]:
    """The nodes directly under any node."""
    found: list[tuple[object, ...]] = []
    for field in node:
        if isinstance(field, list):
            found += field
        elif isinstance(field, tuple) and not isinstance(field, Span):
            found.append(field)
    return found
