"""What a name or an expression is: its declaration, types and widths."""

from __future__ import annotations

import re
from itertools import takewhile
from textwrap import dedent

from .._elaborate.expressions.values import Omissible, Unsized, brief
from .._ir.types import IntType, Type, has_text
from .._source.diagnostic import plural
from .._source.source import Span
from .._syntax import nodes
from .._syntax.lexer import scan
from .files import Files, Json
from .index import Index, Occurrence, views
from .outline import extent
from .places import Position

_MAX_TYPES = 6
_MAX_LINES = 12
_MAX_CHARACTERS = 400
_WITHOUT_VALUE = ("function", "template", "network", "checker", "box", "property")
_AFTER_INTERFACE = ("match", "fair", "pre", "post")


def hover(files: Files, path: str, position: Position, is_markdown: bool) -> Json | None:
    """A library has types only where it is used, so the first view that gives some is taken."""
    best = None
    for index in views(files, path):
        for file in index.places.copies(path):
            found = _hover(index, index.places.offset(file, position))
            if found is None:
                continue
            span, code, lines, is_complete = found
            text = "\n\n".join(filter(None, [_fenced(code) if is_markdown else code, *lines]))
            contents = {"kind": "markdown" if is_markdown else "plaintext", "value": text}
            shown = {"contents": contents, "range": index.places.range(span)}
            if is_complete:
                return shown
            best = best or shown
    return best


def _hover(index: Index, offset: int) -> tuple[Span, str, list[str], bool] | None:
    """Its span, some code, paragraphs, and whether no other program could tell more."""
    if (occurrence := index.at(offset)) and offset < occurrence.span.end:
        if spans := index.declarations(occurrence):
            return _of_name(index, occurrence, index.at(spans[0].start))
        if occurrence.role == "symbol" and occurrence.node.span not in index.names.references:
            return None
    if index.places.text(Span(offset, offset + 1)).strip() and (span := index.typed_around(offset)):
        return span, index.source.excerpt(span, 80), _described(index.types(span)), True
    return None


def _of_name(
    index: Index, use: Occurrence, declared: Occurrence | None
) -> tuple[Span, str, list[str], bool]:
    declared = declared or use
    kind: str = use.symbols[0].kind if use.symbols else use.role
    node, name = declared.parent, index.source.excerpt(declared.node.span)
    notes: list[str] = []
    types = [] if kind in (*_WITHOUT_VALUE, "import") else _types(index, use, declared)
    code = f"{name} :: {_cut(str(types[0]))}" if len(types) == 1 else name
    if isinstance(node, nodes.Import):
        code = f"import {index.places.text(node.span)}" + f" as {name}" * (
            node.span != declared.span
        )
    elif isinstance(node, nodes.Ports):
        code = f"{name} :: {index.source.excerpt(node.type.span, _MAX_CHARACTERS)}"
        kind = _side(index, node) or kind
    elif declared.is_declaration and getattr(node, "name", None) is declared.node:
        if isinstance(node, nodes.Variant) and (data := use.symbols[0].origin):
            node = (index.at(data.name.span.start) or declared).parent
        if not isinstance(node, nodes.Variant):
            code, notes = _declaration(index, node, declared)
    kind = "instance" if isinstance(node, nodes.Instance) and kind == "box" else kind
    value = index.analysis and index.analysis.constants.made_at(declared.node.span)
    if value and (number := value.number()) is not None:
        kind += f" = {brief(number)}"
    is_complete = bool(types) or kind in (*_WITHOUT_VALUE, "import", "instance")
    return use.span, code, [kind, *_described(types), *notes], is_complete


def _side(index: Index, group: nodes.Ports) -> str | None:
    owner = next(parent for node, parent, _ in index.parents if node is group)
    for field, word in {"inputs": "input", "outputs": "output", "watches": "watched value"}.items():
        if any(each is group for each in getattr(owner, field, None) or ()):
            return word
    return None


def _types(index: Index, use: Occurrence, declared: Occurrence) -> list[Type]:
    """Here, or else by its declaration, or else wherever it is read."""
    found = _types_at(index, use)
    if not found and declared.is_declaration:
        node = declared.parent
        is_own = isinstance(node, nodes.Ports) or getattr(node, "name", None) is declared.node
        written = is_own and (getattr(node, "type", None) or getattr(node, "value", None))
        found = index.types(written.span) if written else _types_at(index, declared)
    symbol = use.symbols[0] if use.symbols else None
    if not found and symbol and symbol.origin:
        found = index.types(symbol.origin.name.span)
    if not found and index.analysis and (network := index.analysis.network):
        found = [
            network.wires[e.wire].type for e in network.streams if e.span == declared.node.span
        ]
    others = (each for each in index.occurrences if symbol in each.symbols)
    found = found or [type_ for each in others for type_ in _types_at(index, each)]
    return _plain(found)


def _types_at(index: Index, occurrence: Occurrence) -> list[Type]:
    node, parent = occurrence.node, occurrence.parent
    if isinstance(parent, nodes.Member) and parent.name is node:
        return index.types(parent.span)
    if occurrence.role == "field":
        records = [each for each in index.records(node.span) if node.text in each.fields]
        return [each.items[each.fields.index(node.text)] for each in records]
    return index.types(node.span)


def _plain(types: list[Type]) -> list[Type]:
    """Without `*`, and with all the numbers that have no type as one range."""
    items = [item for e in types if (item := e.item if isinstance(e, Omissible) else e)]
    sized: list[Type] = [each for each in items if not isinstance(each, Unsized)]
    if numbers := [each for each in items if isinstance(each, Unsized)]:
        sized.append(Unsized(min(e.lowest for e in numbers), max(e.highest for e in numbers)))
    return [*dict.fromkeys(sized)]


def _described(types: list[Type]) -> list[str]:
    lines = [*map(_describe, (types := _plain(types))[:_MAX_TYPES])]
    if len(types) <= 1:
        return lines
    lines += [f"and {len(types) - _MAX_TYPES:,} more"] * (len(types) > _MAX_TYPES)
    return ["By instance or call:", "\n".join(f"- {each}" for each in lines)]


def _describe(type_: Type) -> str:
    if isinstance(type_, Unsized):
        low, high = brief(type_.lowest), brief(type_.highest)
        return f"a number with no type: {low}" + f" to {high}" * (low != high)
    facts = [f"`{_cut(type_.spelling())}`"]
    if all(type_.widths) or not has_text(type_):
        facts.append(plural(sum(type_.widths), "bit"))
    if isinstance(type_, IntType) and type_.width <= 64:
        facts.append(f"{type_.lowest:,} to {type_.highest:,}")
    return ", ".join(facts)


def _declaration(index: Index, node: object, declared: Occurrence) -> tuple[str, list[str]]:
    """Its text without any rules or body, and the comment above it."""
    signatures = [
        each.parent
        for each in index.occurrences
        if isinstance(each.parent, nodes.Signature) and each.parent.name is each.node
        if isinstance(node, nodes.Function) and each.symbols == declared.symbols
    ]
    span = extent(signatures[0] if signatures else node, index.places)
    text = index.places.text(span)
    if isinstance(node, nodes.Box | nodes.Template | nodes.Network):
        text = _interface(text)
    file, start = index.source.locate(span.start)
    *above, margin = file.text[max(0, start - 4000) : start].split("\n")
    lines = dedent(" " * len(margin) + text.rstrip()).split("\n")
    code = "\n".join([*map(_cut, lines[:_MAX_LINES]), *["..."] * (len(lines) > _MAX_LINES)])
    comment = [*takewhile(lambda line: line.startswith("--"), map(str.strip, reversed(above)))]
    words = " ".join(line.lstrip("- ") for line in reversed(comment))
    return code, [_as_text(words)] if words and not margin.strip() else []


def _interface(text: str) -> str:
    depth, previous = 0, ""
    for token in scan(text):
        is_block = token.type == "LBRACE" and text.startswith(("network", "checker"))
        if not depth and (is_block or (token.value in _AFTER_INTERFACE and previous == "RPAREN")):
            return text[: token.lexpos]
        depth += (token.type == "LPAREN") - (token.type == "RPAREN")
        previous = token.type
    return text


def _cut(text: str) -> str:
    return text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "..."


def _fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}hume\n{code}\n{fence}"


def _as_text(comment: str) -> str:
    """A comment may quote code, but makes no link, picture or HTML."""
    return re.sub(r"(?<!`)(`[^`]+`)(?!`)|([\\`\[\]<>*#])", lambda m: m[1] or f"\\{m[2]}", comment)
