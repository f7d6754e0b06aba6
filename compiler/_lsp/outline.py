"""The declarations of one file, as a tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from .._frontend.analysis import room_to_recurse
from .._source.source import Span
from .._syntax import nodes
from .._syntax.lalr import span_of
from .._syntax.lexer import scan
from .._syntax.vocabulary import DECLARATION_WORDS
from .files import Files, Json, parse
from .places import Places

_MODULE, _CLASS, _PROPERTY, _FIELD, _ENUM, _FUNCTION, _VARIABLE = 2, 5, 7, 8, 10, 12, 13
_CONSTANT, _BOOLEAN, _OBJECT, _MEMBER, _STRUCT, _EVENT = 14, 17, 19, 22, 23, 24
_KINDS: dict[type, int] = {
    nodes.Alias: _STRUCT, nodes.Data: _ENUM, nodes.Constant: _CONSTANT, nodes.Function: _FUNCTION,
    nodes.Template: _CLASS, nodes.Network: _MODULE, nodes.Box: _OBJECT, nodes.Instance: _OBJECT,
    nodes.Stream: _EVENT, nodes.Define: _VARIABLE, nodes.Ghost: _VARIABLE, nodes.Free: _VARIABLE,
    nodes.Property: _BOOLEAN,
}  # fmt: skip
_OPENING = re.compile(rf"(?<![\w'])(?:free\s+)?(?:{'|'.join(DECLARATION_WORDS)})\s+\Z")


def outline(files: Files, path: str, is_nested: bool) -> list[Json]:
    if not files.is_hume(path):
        return []
    source, _ = files.source(path)
    places = Places(files, path, source)
    with room_to_recurse():
        found = [*_entries(parse(source).declarations, places)]
    return found if is_nested else [*_flattened(found, files.uri(path), "")]


def extent(node: Any, places: Places) -> Span:
    """A whole declaration, from its first word to its `;`. The tree keeps neither."""
    spans = [field for each in nodes.walk(node) for field in each if isinstance(field, Span)]
    first = node.original if isinstance(node, nodes.Instance) else node.name
    file = places.file(first.span)
    start = first.span.start - file.start
    end = max(each.end for each in spans) + getattr(node, "shift", 0) - file.start
    is_block = isinstance(node, nodes.Network)
    if not isinstance(node, nodes.Function | nodes.Signature):
        opening = _OPENING.search(file.text, max(0, start - 100), start)
        start = opening.start() if opening else start
    for token in scan(file.text, end):
        if token.type == "RBRACE" and not is_block:
            break
        end = span_of(token).end
        if token.type == ("RBRACE" if is_block else "SEMI"):
            break
    return Span(start, end).shifted(file.start)


def _entries(declarations: list[nodes.Declaration], places: Places) -> Iterator[Json]:
    functions = set()
    node: Any
    for node in nodes.unnested(declarations):
        if type(node) not in _KINDS:
            continue
        if isinstance(node, nodes.Function):
            if node.name.text in functions:
                continue
            functions.add(node.name.text)
        whole = extent(node, places)
        detail = places.text(Span(whole.start, node.name.span.start)).split()[:2]
        inner = [*_members(node, places)]
        yield _entry(node.name, _KINDS[type(node)], " ".join(detail), places, whole, inner)


def _members(node: nodes.Declaration, places: Places) -> Iterator[Json]:
    groups: list[tuple[str, list[nodes.Ports]]] = []
    if isinstance(node, nodes.Box | nodes.Template):
        body = nodes.unshared_body(node) if isinstance(node, nodes.Box) else node.body
        groups = [("in ", body.inputs), ("out ", body.outputs), ("state ", body.state)]
    elif isinstance(node, nodes.Network):
        groups = [("in ", node.inputs), ("out ", node.outputs), ("watches ", node.watches or [])]
    elif isinstance(node, nodes.Alias) and isinstance(node.type, nodes.RecordOf):
        groups = [("", node.type.fields)]
    elif isinstance(node, nodes.Data):
        yield from (_entry(each.name, _MEMBER, "", places) for each in node.variants)
    for word, ports in groups:
        for group in ports:
            detail = f"{word}:: {places.source.excerpt(group.type.span, 60)}"
            yield from (
                _entry(n, _PROPERTY if word else _FIELD, detail, places) for n in group.names
            )
    if isinstance(node, nodes.Network):
        yield from _entries(node.body, places)


def _entry(
    name: nodes.Name,
    kind: int,
    detail: str,
    places: Places,
    whole: Span | None = None,
    inner: list[Json] | None = None,
) -> Json:
    return {
        "name": places.source.excerpt(name.span),
        "kind": kind,
        "detail": detail,
        "range": places.range(whole or name.span),
        "selectionRange": places.range(name.span),
        "children": inner or [],
    }


def _flattened(entries: list[Json], uri: str, container: str) -> Iterator[Json]:
    for each in entries:
        name, location = each["name"], {"uri": uri, "range": each["range"]}
        yield {"name": name, "kind": each["kind"], "location": location, "containerName": container}
        yield from _flattened(each["children"], uri, name)
