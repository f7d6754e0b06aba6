"""The grammar of declarations."""

from __future__ import annotations

from typing import Any

from .._source.source import Span
from . import literals, nodes
from .grammar import alias, between, bracketed, optional, rule, sequence
from .lalr import Token, span_of
from .lexer import BadSyntax
from .memory import Recalled
from .nodes import Declaration, Expression, Link, Name, Ports, TypeExpression
from .repeats import BoxWord, Repeat
from .vocabulary import unsupported_feature

# The last declaration needs no `;`, and nor does a block.
alias("program", "entries")
alias("entry", "declaration", "function")
rule("entries :")(list)


@rule("entries : entries SEMI")
def _no_entry(entries: list[Declaration], semicolon: Token) -> list[Declaration]:
    if isinstance(semicolon, Recalled):
        entries.append(semicolon.declaration)
    return entries


@rule("entries : entries entry SEMI", "entries : entries block", "program : entries entry")
def _another(entries: list[Declaration], entry: Declaration, *end: Token) -> list[Declaration]:
    if end and (remember := getattr(end[0], "remember", None)):
        remember(entry)
    entries.append(entry)
    return entries


rule("declaration : for declaration", "block : for block")(
    lambda head, only: nodes.Loop(head, [only])
)
rule("block : for braces")(nodes.Loop)
rule("braces : LBRACE program RBRACE")(lambda _opening, body, _closing: body)

rule("import_alias :")(lambda: None)
rule("import_alias : AS NAME")(lambda _as, name: literals.name(name))
rule("declaration : IMPORT STRING import_alias")(
    lambda _word, path, alias_: nodes.Import(literals.path(path).value, alias_, span_of(path))
)


@rule("declaration : IMPORT NAME import_alias")
def _import_library(_word: Token, token: Token, alias_: Name | None) -> Declaration:
    name = literals.name(token)
    if name.text != "std":
        fix = f'a file is imported by its path: `import "{name.text}.hume";`'
        raise BadSyntax("E0104", unsupported_feature("modules")[0], name.span, fix)
    return nodes.Import(None, alias_ or name, name.span)


rule("declaration : EXPRESSION expression")(lambda _word, value: nodes.Printed(value, value.span))

rule("constant_type :")(lambda: None)
rule("constant_type : HASTYPE type")(lambda _colons, type_: type_)
rule("declaration : CONSTANT name constant_type EQUALS expression")(
    lambda _word, name, type_, _equals, value: nodes.Constant(name, type_, value)
)

rule("function : NAME EQUALS expression")(
    lambda name, _equals, value: nodes.Constant(literals.name(name), None, value)
)

sequence("field_types", "plain_type")
sequence("variants", "variant", "BAR")
rule("variant : name")(lambda name: nodes.Variant(name, []))
rule("variant : name field_types")(nodes.Variant)
rule("declaration : DATA name EQUALS variants")(
    lambda _word, name, _equals, variants: nodes.Data(name, variants)
)

sequence("signature", "signature_type", "ARROW")
alias("signature_type", "type")
rule("signature_type : LPAREN RPAREN")(
    lambda opening, closing: nodes.TupleOf([], between(opening, closing))
)
rule("function : NAME HASTYPE signature")(
    lambda name, _colons, types: nodes.Signature(literals.name(name), types)
)


@rule("function : NAME plain_patterns EQUALS expression")
def _clause(
    name: Token, patterns: list[Expression], _equals: Token, value: Expression
) -> Declaration:
    return nodes.Function(literals.name(name), nodes.Clause(patterns, value))


bracketed("parameters", "names")
optional("some_parameters", "parameters")
optional("some_arguments", "arguments")
rule("copies :")(lambda: None)
rule("copies : STAR bound")(lambda _star, count: count)
rule("declaration : TEMPLATE name some_parameters body")(
    lambda _word, name, parameters, body: nodes.Template(name, parameters or [], body)
)
sequence("all_watched", "watched", "COMMA")
rule("watched : expression loops")(nodes.Watched)
rule("watching :")(lambda: None)
rule("watching : WATCHING LPAREN all_watched RPAREN")(lambda _word, _opening, items, _end: items)
rule("declaration : INSTANTIATE qualified some_arguments AS name copies watching")(
    lambda _word, template, arguments, _as, *rest: nodes.Instance(
        False, template, arguments or [], *rest
    )
)
rule("inputs :", "outputs :", "watches :")(list)
rule("inputs : IN ports", "outputs : OUT ports", "watches : WATCHES ports")(
    lambda _word, ports: ports
)
rule("block : CHECKER name some_parameters watches braces")(
    lambda _word, name, parameters, watches, body: nodes.Network(
        name, parameters or [], [], [], body, watches
    )
)
rule("block : NETWORK name some_parameters inputs outputs braces")(
    lambda _word, name, parameters, *rest: nodes.Network(name, parameters or [], *rest)
)
rule("declaration : REPLICATE name AS name copies")(
    lambda _word, box, _as, name, copies: nodes.Instance(True, box, [], name, copies)
)


rule("pause :")(lambda: None)
rule("pause : MAY name")(lambda _may, word: word)


@rule("declaration : STREAM name FROM STRING pause", "declaration : STREAM name TO STRING pause")
def _stream(
    _stream: Token, name: Name, direction: Token, path: Token, pause: Name | None
) -> Declaration:
    is_input = direction.type == "FROM"
    if pause and pause.text != ("stop" if is_input else "stall"):
        raise BadSyntax("E0102", "an input `may stop`, and an output `may stall`", pause.span)
    return nodes.Stream(name, is_input, literals.path(path), pause is not None)


@rule("declaration : TYPE name EQUALS type")
def _alias(_type: Token, name: Name, _equals: Token, meaning: TypeExpression) -> Declaration:
    return nodes.Alias(name, meaning)


@rule("declaration : BOX name body")
def _box(word: BoxWord, name: Name, body: nodes.Body) -> Declaration:
    word.bodies.remember(body)
    return nodes.Box(name, body)


@rule("declaration : BOX name REPEAT")
def _repeated_box(_box: Token, name: Name, repeat: Repeat) -> Declaration:
    return nodes.Box(name, repeat.body, repeat.lexpos - repeat.body.span.start)


alias("discipline", "MATCH", "FAIR")
sequence("rules", "rule", "BAR")
bracketed("ports", "port_groups")
sequence("state_groups", "state_group", "COMMA")
bracketed("state", "state_groups")
alias("state_group", "port_group")
rule("state_group : names HASTYPE type initial loops")(
    lambda names, _colons, *rest: Ports(names, *rest)
)


@rule("interface : IN ports OUT ports", "interface : IN ports OUT ports STATE state")
@rule("interface : IN ports STATE state", "interface : OUT ports STATE state")
@rule("interface : STATE state")
def _interface(*items: Any) -> tuple[int, list[list[Ports]]]:
    """Where it starts, and its inputs, outputs and state."""
    given = {word.type: ports for word, ports in zip(items[::2], items[1::2], strict=True)}
    return items[0].lexpos, [given.get(word, []) for word in ("IN", "OUT", "STATE")]


rule("amount : NUMBER", "amount : FLOAT", "amount : NUMBER NAME", "amount : FLOAT NAME")(
    lambda *tokens: tokens[-1]
)
rule("budget :")(lambda: None)
rule("budget : WITHIN amount", "budget : WITHIN amount LPAREN amount RPAREN")(
    lambda *tokens: between(tokens[0], tokens[-1])
)


rule("contracts :")(list)
rule(*(f"contracts : contracts {word} expression loops SEMI" for word in ("PRE", "POST")))(
    lambda earlier, word, condition, loops, _end: [
        *earlier,
        nodes.Contract(word.type == "PRE", condition, loops),
    ]
)


@rule("body : interface budget contracts discipline rules")
def _body(
    interface: tuple[int, list[list[Ports]]],
    within: Span | None,
    contracts: list[nodes.Contract],
    discipline: Token,
    rules: list[nodes.Rule],
) -> nodes.Body:
    (start, (inputs, outputs, state)), last = interface, rules[-1]
    # The body takes in any `for` after its last rule, since equal text must mean an equal body.
    end = (last.loops[-1].exceptions or [last.loops[-1].range.last])[-1] if last.loops else last
    fair, span = discipline.type == "FAIR", Span(start, end.span.end)
    return nodes.Body(inputs, outputs, state, within, contracts, fair, rules, span)


rule("guard :")(lambda: None)
rule("guard : WHEN expression")(lambda _when, condition: condition)


@rule("plain_rule : pattern guard ARROW expression loops")
def _rule(
    pattern: Expression,
    guard: Expression | None,
    _arrow: Token,
    result: Expression,
    loops: list[nodes.For],
) -> nodes.Rule:
    span = Span(pattern.span.start, result.span.end)
    return nodes.Rule(pattern, guard, result, False, loops, span)


@rule("rule : UNFAIR plain_rule")
def _unfair_rule(word: Token, plain: nodes.Rule) -> nodes.Rule:
    return plain._replace(unfair=True, span=Span(word.lexpos, plain.span.end))


alias("rule", "plain_rule")


sequence("some_links", "repeated_link", "COMMA")
alias("links", "some_links")
rule("links :")(list)
rule("repeated_link : link loops")(
    lambda link, loops: link._replace(loops=loops) if loops else link
)
rule("link : reference")(lambda end: Link(end, None, False, []))
rule("link : reference TRACE")(lambda end, _trace: Link(end, None, True, []))
rule("link : reference initial")(lambda end, value: Link(end, value, False, []))
rule("link : reference initial TRACE")(lambda end, value, _trace: Link(end, value, True, []))
rule("link : reference TRACE initial")(lambda end, _trace, value: Link(end, value, True, []))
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


alias("property_word", "INVARIANT", "PROPERTY", "NEVER", "PROGRESS", "COVER", "FINAL", "ASSUME")


@rule("declaration : property_word name COLON expression")
def _property(word: Token, name: Name, _colon: Token, value: Expression) -> Declaration:
    return nodes.Property(word.value, name, value)


optional("some_initial", "initial")
rule("declaration : GHOST name HASTYPE type some_initial EQUALS expression")(
    lambda _word, name, _colons, type_, initial, _equals, update: nodes.Ghost(
        name, type_, initial, update
    )
)
rule("declaration : FREE name HASTYPE type", "declaration : FREE CONSTANT name HASTYPE type")(
    lambda *items: nodes.Free(items[-3], items[-1], is_constant=len(items) == 5)
)
