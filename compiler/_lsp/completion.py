"""Completion.

A name that nothing declares is put at the cursor, and the front end says where it looked for it.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from .._frontend.analysis import room_to_recurse
from .._highlight.lexer import roles
from .._resolve.symbols import Symbol, Unknown
from .._source.source import Source, Span
from .._syntax import nodes
from .._syntax.vocabulary import BUILT_IN_FUNCTIONS, BUILT_IN_TYPES
from .files import Buffer, Files, Json, parse
from .index import Index, Occurrence, patterns_of
from .places import Places, Position
from .repair import Ending, ending_for

_PROBE = "Humec_cursor"
"""With a capital, so that it binds nothing in a pattern."""
_WORD_BEFORE = re.compile(r"[^\W\d][\w'’′]*\Z")
_WORD_AFTER = re.compile(r"[\w'’′]*")
_FUNCTION, _FIELD, _VARIABLE, _CLASS, _MODULE, _PROPERTY = 3, 5, 6, 7, 9, 10
_KEYWORD, _MEMBER, _CONSTANT, _STRUCT, _EVENT = 14, 20, 21, 22, 23
_KINDS = {
    "function": _FUNCTION, "field": _FIELD, "template": _CLASS, "network": _CLASS,
    "checker": _CLASS, "box": _MODULE, "import": _MODULE, "port": _PROPERTY, "state": _PROPERTY,
    "keyword": _KEYWORD, "constructor": _MEMBER, "constant": _CONSTANT, "type": _STRUCT,
    "stream": _EVENT,
}  # fmt: skip
_MAX_IMPORTERS = 4

_Item = tuple[str, str, str]
"""A label, its kind, and a detail."""


def complete(files: Files, path: str, position: Position) -> list[Json]:
    if not files.is_hume(path):
        return []
    source, _ = files.source(path)
    places, text = Places(files, path, source), source.text
    cursor = places.offset(source, position)
    word = _WORD_BEFORE.search(text, max(0, cursor - 200), cursor)
    start = word.start() if word else cursor
    head = text[:start] + _PROBE
    last, role = deque(roles(head), maxlen=1)[0]
    if last != _PROBE or role == "comment" or head[head.rfind("\n") + 1 :].count('"') % 2:
        return []
    after_dot = re.search(r"(?<!\.)\.\s*\Z", text[max(0, start - 100) : start]) is not None
    with room_to_recurse():
        ending = ending_for(head)
        repaired = _repaired(head, _WORD_AFTER.sub("", text[cursor:], count=1), ending)
    items = [*_names(files, path, repaired, start, after_dot)] if repaired else []
    if ending and not after_dot:
        items += [(each, "keyword", "") for each in ending.words]
    unique = {label: (kind, detail) for label, kind, detail in reversed(items)}
    return [
        {
            "label": label,
            "kind": _KINDS.get(unique[label][0], _VARIABLE),
            "detail": unique[label][1] or unique[label][0],
            "sortText": f"{number:06}",
            "textEdit": places.edit(Span(start, cursor), label),
        }
        for number, label in enumerate(dict.fromkeys(label for label, _, _ in items))
        if label != _PROBE
    ]


def _repaired(head: str, tail: str, ending: Ending | None) -> str | None:
    """The least change with which the declaration at the cursor parses."""
    attempts = [head + tail]
    if ending:
        # The rest of the line most likely belongs to the declaration, which now ends sooner.
        line, _, rest = tail.partition("\n")
        head += ending.text + " }" * max(0, min(ending.blocks, line.count("}") - line.count("{")))
        attempts += [f"{head}\n{rest}"]
        attempts += [f"{head} {'} ' * ending.blocks}\n{rest}"] * bool(ending.blocks)
    for text in attempts:
        found = (each for node in parse(Source("", text)).declarations for each in nodes.walk(node))
        if any(isinstance(each, nodes.Name) and each.text.endswith(_PROBE) for each in found):
            return text
    return None


def _names(files: Files, path: str, text: str, offset: int, after_dot: bool) -> Iterator[_Item]:
    files = files._replace(buffers=(*files.buffers, Buffer(files.uri(path), path, text)))
    importers = files.importers(path)
    fields: list[_Item] = []
    roots = [importers.importer_of(path) or path, *importers.all_of(path)[:_MAX_IMPORTERS]]
    for root in dict.fromkeys(roots):
        index = Index(files, root)
        copies = index.places.copies(path)
        for probe in filter(None, (index.at(file.start + offset) for file in copies)):
            if probe.text != _PROBE:
                continue
            if probe.role != "field":
                yield from _in_scope(index, probe, after_dot)
                return
            if records := index.records(probe.node.span):
                pairs = [pair for r in records for pair in zip(r.fields, r.items, strict=True)]
                yield from ((name, "field", str(type_)) for name, type_ in pairs)
                return
            if not (after_dot and index.types(probe.parent.base.span)):
                fields = fields or [(e.text, "field", "") for e in index.occurrences if e.shape]
    yield from fields  # Nothing says which record this is, so it may be any.


def _in_scope(index: Index, probe: Occurrence, after_dot: bool) -> Iterator[_Item]:
    unknown = next((e for e in index.names.unknown if e.name.span == probe.node.span), None)
    if unknown is None:
        return
    around = _ancestors(index, probe.node)
    symbols = [symbol for table in unknown.sought_in for symbol in table.symbols()]
    if after_dot:
        in_wire = unknown.what == "port" and any(isinstance(each, nodes.Link) for each in around)
        yield from _items(index, [each for each in symbols if each.kind == "port" or not in_wire])
        return
    yield from _items(index, _locals(unknown, around))
    yield from _items(index, symbols + (unknown.boxes.symbols() if unknown.boxes else []))
    yield from _items(index, _ports_by_name(index, probe, around))
    if unknown.what in ("name", "type", "function", "template"):
        aliases = index.loader.namespaces.at(probe.span).aliases
        yield from ((each, "import", "") for each in aliases)
    is_value = unknown.what == "name" and not _is_pattern(around)
    for each in sorted({*unknown.built_in, *(BUILT_IN_FUNCTIONS if is_value else ())}):
        kind = "type" if each in BUILT_IN_TYPES else "keyword"
        yield each, "function" if each in BUILT_IN_FUNCTIONS else kind, "built in"


def _ancestors(index: Index, node: object) -> list[Any]:
    """The node, its parent, and so on."""
    chain = [node]
    for each, parent, _ in reversed(index.parents):
        if each is chain[-1] and parent is not None:
            chain.append(parent)
    return chain


def _is_pattern(around: list[Any]) -> bool:
    return any(inner is each for inner, outer in pairwise(around) for each in patterns_of(outer))


def _locals(unknown: Unknown, around: list[Any]) -> list[Symbol]:
    kinds = ("type", "parameter") if unknown.what == "type" else ("constant", "parameter", "index")
    is_limited = unknown.what == "type" or _is_pattern(around)
    return [
        each for each in reversed([*unknown.scope.values()]) if each.kind in kinds or not is_limited
    ]


def _ports_by_name(index: Index, probe: Occurrence, around: list[Any]) -> list[Symbol]:
    """`(a` may go on as `(a = ...`."""
    at = next((n for n, each in enumerate(around) if isinstance(each, nodes.Rule)), None)
    if at is None or not isinstance(probe.parent, nodes.Group):
        return []
    body = around[at + 1]
    groups = (body.inputs if _is_pattern(around) else body.outputs) + body.state
    return [index.names.symbols[name.span] for group in groups for name in group.names]


def _items(index: Index, symbols: Iterable[Symbol]) -> Iterator[_Item]:
    for symbol in symbols:
        declared, detail = index.at(symbol.name.span.start), str(symbol.kind)
        if symbol.name.splices:
            detail += f" {index.source.excerpt(symbol.name.span)}"
        node = declared and declared.parent
        if isinstance(node, nodes.Ports | nodes.Ghost | nodes.Free):
            detail += f" :: {index.source.excerpt(node.type.span, 60)}"
        yield symbol.name.text, symbol.kind, detail
