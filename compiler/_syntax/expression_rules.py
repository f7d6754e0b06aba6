"""The grammar of names, types, patterns and expressions."""

from __future__ import annotations

from humec._diagnostics.source import Span
from humec._syntax import literals, nodes
from humec._syntax.grammar import alias, rule, sequence
from humec._syntax.lalr import Token, span_of
from humec._syntax.nodes import Expression, Name, TypeExpression
from humec._syntax.vocabulary import spelling

_INFIX = "IFF IMPLIES OR AND UNTIL EQ NE LT LE GT GE PLUS MINUS".split()  # noqa: SIM905


def _between(first: Token, last: Token) -> Span:
    return Span(first.lexpos, last.lexpos + len(last.value))


rule("name : NAME")(literals.name)
alias("reference", "name", "port")


@rule("port : name DOT name")
def _port(box: Name, _dot: Token, port: Name) -> nodes.PortName:
    return nodes.PortName(box, port, Span(box.span.start, port.span.end))


rule("size : NUMBER")(literals.number)
sequence("types", "type", "COMMA")


@rule("type : name", "type : name size")
def _named_type(name: Name, size: Expression | None = None) -> TypeExpression:
    return nodes.NamedType(name, size, Span(name.span.start, (size or name).span.end))


@rule("type : LPAREN types RPAREN")
def _tuple_type(opening: Token, items: list[TypeExpression], closing: Token) -> TypeExpression:
    return items[0] if len(items) == 1 else nodes.TupleOf(items, _between(opening, closing))


rule("pattern : NAME")(literals.name)
rule("pattern : NUMBER", "atom : NUMBER")(literals.number)
rule("pattern : CHAR", "atom : CHAR")(literals.character)
sequence("patterns", "pattern", "COMMA")


@rule("pattern : MINUS NUMBER")
def _negative_pattern(minus: Token, digits: Token) -> Expression:
    return nodes.Literal("number", -literals.number(digits).value, _between(minus, digits))


@rule("pattern : ANY", "pattern : DRAIN", "pattern : STAR")
@rule("expression : ANY", "expression : DRAIN", "expression : STAR")
def _wildcard(token: Token) -> Expression:
    return nodes.Wildcard(token.value, span_of(token))


@rule("pattern : LPAREN patterns RPAREN")
def _tuple_pattern(opening: Token, items: list[Expression], closing: Token) -> Expression:
    return items[0] if len(items) == 1 else nodes.Tuple(items, _between(opening, closing))


alias("expression", "operand")
alias("operand", "atom")
alias("atom", "name", "port")
sequence("expressions", "expression", "COMMA")


@rule("atom : LPAREN expressions RPAREN")
def _brackets(opening: Token, items: list[Expression], closing: Token) -> Expression:
    span = _between(opening, closing)
    return nodes.Group(items[0], span) if len(items) == 1 else nodes.Tuple(items, span)


@rule("atom : OBSERVER LPAREN reference RPAREN")
def _observation(
    word: Token, _opening: Token, subject: Name | nodes.PortName, closing: Token
) -> Expression:
    return nodes.Observation(word.value, subject, _between(word, closing))


@rule(*(f"operand : operand {operator} operand" for operator in _INFIX))
def _infix(left: Expression, operator: Token, right: Expression) -> Expression:
    span = Span(left.span.start, right.span.end)
    return nodes.Binary(spelling(operator.type) or operator.value, left, right, span)


@rule("operand : NOT operand", "operand : ALWAYS operand", "operand : EVENTUALLY operand")
@rule("operand : MINUS operand %prec NEGATION")
def _prefix(operator: Token, operand: Expression) -> Expression:
    span = Span(operator.lexpos, operand.span.end)
    if operator.type == "MINUS" and isinstance(operand, nodes.Literal) and operand.kind == "number":
        return nodes.Literal("number", -operand.value, span)
    return nodes.Unary(spelling(operator.type) or operator.value, operand, span)
