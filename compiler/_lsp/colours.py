"""Semantic tokens: the colours of `_highlight`, with each name coloured by what it stands for."""

from __future__ import annotations

from .._highlight.lexer import roles
from .files import Files, Json
from .index import Index, index_of

_OF_KINDS = {
    "type": "type", "constructor": "enumMember", "constant": "variable", "function": "function",
    "template": "class", "network": "class", "checker": "class", "box": "struct",
    "port": "property", "state": "property", "field": "property", "stream": "event",
    "property": "macro", "parameter": "typeParameter", "pattern variable": "parameter",
    "import": "namespace",
}  # fmt: skip
TYPES = sorted({*_OF_KINDS.values(), "comment", "keyword", "number", "string"})
MODIFIERS = ["declaration", "readonly"]


def semantic_tokens(files: Files, path: str) -> Json | None:
    if not files.is_hume(path):
        return None
    index = index_of(files, path)
    names = _names(index, path)
    if index.names.unknown and (importer := files.importers(path).importer_of(path)):
        names |= _names(index_of(files, importer), path)
    data: list[int] = []
    offset = line = column = last_line = last_column = 0
    for piece, role in roles(index.source.text):
        if role == "literal":
            role = "number" if piece[0].isdigit() else "keyword" if piece.isalpha() else "string"
        role, modifiers = names.get(offset, (role, 0))
        offset += len(piece)
        for number, part in enumerate(piece.split("\n")):  # Few editors take a token of two lines.
            line, column = (line + 1, 0) if number else (line, column)
            width = index.places.width(part)
            if role and width:
                step = column - (last_column if line == last_line else 0)
                data += line - last_line, step, width, TYPES.index(role), modifiers
                last_line, last_column = line, column
            column += width
    return {"data": data}


def _names(index: Index, path: str) -> dict[int, tuple[str, int]]:
    found = {}
    for file in index.places.copies(path):
        for each in index.occurrences:
            kind = each.symbols[0].kind if each.symbols else each.role
            if kind != "symbol" and 0 <= (offset := each.span.start - file.start) < len(file.text):
                is_fixed = kind in ("constant", "index")
                found[offset] = _OF_KINDS.get(kind, "variable"), each.is_declaration + 2 * is_fixed
    return found
