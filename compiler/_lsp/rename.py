"""Renaming. It is tried out first, and refused unless each name still means what it did."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest

from .._resolve.expressions import local_key
from .._resolve.importers import imports_in
from .._source.diagnostic import CompileError, Diagnostic, UsageError
from .._source.reading import read_source
from .._source.source import Span
from .._syntax import nodes
from .._syntax.vocabulary import (
    BUILT_IN_TYPES,
    FORMULA_WORDS,
    KEYWORDS,
    OBSERVERS,
    TRUTH_VALUES,
)
from .files import MAX_ENTRIES, Buffer, Files, Json
from .index import Index, patterns_of
from .navigation import Use, uses_of
from .places import LIBRARY, Position, shared_length

_NAME = re.compile(r"[^\W\d][\w']*")
_TAKEN = KEYWORDS | OBSERVERS | BUILT_IN_TYPES | TRUTH_VALUES | {*FORMULA_WORDS, "held", "_"}
_SECONDS = 30
"""Of processor time, to elaborate one program."""


def prepare(files: Files, path: str, position: Position) -> Json:
    uses, _, stem = _find(files, path, position)
    return {"range": uses[0].index.places.range(_start_of(uses[0], stem)), "placeholder": stem}


def rename(files: Files, path: str, position: Position, new: str) -> dict[str, list[Json]]:
    """The edits for each URI. Raises UsageError, with the reason, if there can be none."""
    uses, indexes, stem = _find(files, path, position)
    new = new.strip().removesuffix(uses[0].occurrence.text.removeprefix(stem))
    if not _NAME.fullmatch(new):
        raise UsageError(f"`{new}` is not a name: write letters, digits, `_` and `'`")
    if new in _TAKEN:
        raise UsageError(f"`{new}` is a word of the language")
    _require_readable(files, path, indexes, stem)
    by_file: dict[str, dict[int, Use]] = defaultdict(dict)
    for use in uses:
        by_file[use.place.identity][use.place.offset] = use
    edits, texts = {}, {}
    for identity, found in by_file.items():
        ordered = [found[offset] for offset in sorted(found)]
        places, span = ordered[0].index.places, ordered[0].occurrence.span
        edits[places.uri(span)] = [e.index.places.edit(_start_of(e, stem), new) for e in ordered]
        text = places.file(span).text
        if any(e.text != text for e in files.buffers if e.identity == identity):
            raise UsageError(f"{os.path.basename(identity)} is open twice, with different texts")
        starts, ends = [0, *(at + len(stem) for at in sorted(found))], [*sorted(found), None]
        texts[identity] = new.join(text[a:b] for a, b in zip(starts, ends, strict=True))
    others = [each for each in files.buffers if each.identity not in texts]
    renamed = files._replace(buffers=(*others, *(Buffer("", *each) for each in texts.items())))
    for before in indexes:
        _compare(before, Index(renamed, before.path), stem, new)
    return edits


def _start_of(use: Use, stem: str) -> Span:
    return Span(use.occurrence.span.start, use.occurrence.span.start + len(stem))


def _find(files: Files, path: str, position: Position) -> tuple[list[Use], list[Index], str]:
    """With the part that all the uses start with: `add`, of `add{i}` and `add3`."""
    uses, indexes = uses_of(files, path, position, linked=True, seconds=_SECONDS)
    if not uses:
        raise UsageError("there is no declared name here")
    first = uses[0].occurrence
    imports = [e.occurrence for e in uses if isinstance(e.occurrence.parent, nodes.Import)]
    is_std = any(each.span == each.parent.span for each in imports)  # It has no `as`.
    if is_std or any(each.place.identity == LIBRARY for each in uses):
        raise UsageError(f"`{first.text}` belongs to the standard library")
    if not files.near(path)[1]:
        raise UsageError(f"the workspace has over {MAX_ENTRIES:,} files, so uses could be missed")
    for index in indexes:
        _require_parsed(index, first.stem)
    shared = min(shared_length(first.text, each.occurrence.text) for each in uses)
    return uses, indexes, first.text[:shared]


def _require_readable(files: Files, path: str, indexes: list[Index], stem: str) -> None:
    """An importer in another encoding is in no index."""
    known = {identity for index in indexes for identity, _ in index.reads.values()}
    for each in files.near(path)[0]:
        try:
            if os.path.isfile(each) and not files.buffer(each):
                read_source(each)
        except CompileError as failure:
            (error,) = failure.diagnostics
            text = error.source.text.replace("\0", "")
            if stem in text and not known.isdisjoint(dict(imports_in(each, text))):
                raise _could_miss(os.path.basename(each), error) from None


def _could_miss(where: str, error: Diagnostic) -> UsageError:
    return UsageError(f"uses could be missed; first mend {where}: {error.message}")


def _location(index: Index, error: Diagnostic) -> str:
    return index.source.location(error.labels[0].span) if error.labels else error.source.name


def _require_parsed(index: Index, stem: str) -> None:
    tree = index.loader.tree
    if any(word == "*" or word.startswith(stem) for word in tree.skipped):
        raise _could_miss(_location(index, tree.errors[0]), tree.errors[0])


def _compare(before: Index, after: Index, old: str, new: str) -> None:
    def refusal(cause: str) -> UsageError:
        return UsageError(f"cannot rename `{old}` to `{new}`: {cause}")

    for index in (before, after):
        index.elaborate(_SECONDS)
        if index.is_cut_short:
            raise refusal(f"{index.source.name} takes over {_SECONDS} s to check")
    _require_parsed(before, new)
    assert before.analysis and after.analysis
    known = Counter(each.code for each in before.analysis.diagnostics)
    for error in after.analysis.diagnostics:
        known[error.code] -= 1
        if error.is_error and known[error.code] < 0:
            raise refusal(f"{error.message} ({_location(after, error)})")
    if sum(_clashes(after)) > sum(_clashes(before)):
        raise refusal("that name is taken")
    for occurrence, was, now in zip_longest(
        before.occurrences, _meanings(before), _meanings(after)
    ):
        if was != now:
            where = before.source.location(occurrence.span) if occurrence else "the end"
            raise refusal(f"the name at {where} would come to mean something else")


def _meanings(index: Index) -> Iterator[object]:
    """For each name in order, the declarations that it stands for, by their number."""
    numbers = {span: number for number, span in enumerate(sorted(index.names.symbols))}
    for each in index.occurrences:
        targets = {numbers.get(symbol.name.span) for symbol in each.symbols}
        imports = len(index.declarations(each)) if each.role == "import" else 0
        yield each.role, each.is_declaration, targets, imports


def _clashes(index: Index) -> Iterator[int]:
    """Names that are declared twice. Elaboration finds only those in code that is used."""
    symbols = index.names.symbols
    for node, _, _ in index.parents:
        names: list[nodes.Name] = []
        match node:
            case nodes.Body():
                names = [n for each in node.inputs + node.outputs + node.state for n in each.names]
            case nodes.RecordOf():
                names = [name for each in node.fields for name in each.names]
            case nodes.Record():
                names = [part.name for part in node.parts]
            case nodes.Template():
                names = node.parameters
            case nodes.Network():
                members = symbols[node.name.span].members
                own = [e.name for e in node.body if isinstance(e, nodes.Constant | nodes.Alias)]
                inner = [each.name for each in members.symbols()] if members else []
                names = [*node.parameters, *own, *inner]
            case _:
                found = (each for root in patterns_of(node) for each in nodes.walk(root))
                names = [e for e in found if isinstance(e, nodes.Name) and e.span in symbols]
        yield len(names) - len(set(map(local_key, names)))
