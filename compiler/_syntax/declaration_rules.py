"""The grammar of declarations."""

from __future__ import annotations

from humec._diagnostics.source import Span
from humec._syntax import literals, nodes
from humec._syntax.grammar import alias, optional, rule, sequence
from humec._syntax.lalr import Token
from humec._syntax.nodes import Declaration, Expression, Link, Name, Ports, TypeExpression

sequence("entries", "entry", "SEMI")
optional("entry", "declaration")


@rule("program : entries")
def _declarations(entries: list[Declaration | None]) -> list[Declaration]:
    return [entry for entry in entries if entry]


@rule("declaration : STREAM name FROM STRING", "declaration : STREAM name TO STRING")
def _stream(_stream: Token, name: Name, direction: Token, path: Token) -> Declaration:
    return nodes.Stream(name, direction.type == "FROM", literals.path(path))


@rule("declaration : TYPE name EQUALS type")
def _alias(_type: Token, name: Name, _equals: Token, meaning: TypeExpression) -> Declaration:
    return nodes.Alias(name, meaning)


@rule("declaration : BOX name body")
def _box(_box: Token, name: Name, body: nodes.Body) -> Declaration:
    return nodes.Box(name, body)


alias("discipline", "MATCH", "FAIR")
sequence("rules", "rule", "BAR")
sequence("names", "name", "COMMA")
sequence("port_groups", "port_group", "COMMA")
rule("ports : LPAREN port_groups RPAREN")(lambda _opening, groups, _closing: groups)
rule("port_group : names HASTYPE type")(lambda names, _colons, type_: Ports(names, type_))


@rule("body : IN ports OUT ports discipline rules")
def _body(
    start: Token,
    inputs: list[Ports],
    _out: Token,
    outputs: list[Ports],
    discipline: Token,
    rules: list[nodes.Rule],
) -> nodes.Body:
    span = Span(start.lexpos, rules[-1].span.end)
    return nodes.Body(inputs, outputs, discipline.type == "FAIR", rules, span)


@rule("rule : pattern ARROW expression")
def _rule(pattern: Expression, _arrow: Token, result: Expression) -> nodes.Rule:
    return nodes.Rule(pattern, result, Span(pattern.span.start, result.span.end))


sequence("links", "link", "COMMA")
rule("link : reference")(lambda end: Link(end, None, False))
rule("link : reference TRACE")(lambda end, _trace: Link(end, None, True))
rule("link : reference initial")(lambda end, value: Link(end, value, False))
rule("link : reference initial TRACE")(lambda end, value, _trace: Link(end, value, True))
rule("link : reference TRACE initial")(lambda end, _trace, value: Link(end, value, True))
rule("initial : INITIALLY expression")(lambda _initially, value: value)
rule("declaration : WIRE link TO link")(lambda _wire, start, _to, end: nodes.Wire(start, end))


@rule("declaration : WIRE name LPAREN links RPAREN LPAREN links RPAREN")
def _box_wiring(
    _wire: Token,
    box: Name,
    opening: Token,
    sources: list[Link],
    _first_closing: Token,
    _second_opening: Token,
    targets: list[Link],
    closing: Token,
) -> Declaration:
    return nodes.BoxWiring(box, sources, targets, Span(opening.lexpos, closing.lexpos + 1))


@rule("declaration : DEFINE name EQUALS expression")
def _define(_define: Token, name: Name, _equals: Token, value: Expression) -> Declaration:
    return nodes.Define(name, value)


alias("property_word", "INVARIANT", "PROPERTY", "NEVER", "PROGRESS")


@rule("declaration : property_word name COLON expression")
def _property(word: Token, name: Name, _colon: Token, value: Expression) -> Declaration:
    return nodes.Property(word.value, name, value)
