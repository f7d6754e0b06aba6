"""Definitions and references."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from .._syntax import nodes
from .files import Files, Json, identity_of
from .index import Index, Occurrence, index_of, views
from .places import LIBRARY, START, Place, Position


@dataclass
class Use:
    index: Index
    occurrence: Occurrence
    place: Place
    targets: set[Hashable]


def definition(files: Files, path: str, position: Position) -> list[Json]:
    for index in views(files, path):
        if index.path == path and (imported := _imported_at(index, position)):
            return [{"uri": files.uri(imported), "range": START}]
        occurrence = index.under(path, position)
        if occurrence and (spans := index.declarations(occurrence)):
            return [*{index.places.place(s): index.places.location(s) for s in spans}.values()]
    return []


def _imported_at(index: Index, position: Position) -> str | None:
    offset, imports = index.places.offset(index.source, position), index.source.imports
    for written, _, (start, end) in index.loader.imports:
        if start <= offset <= end:
            if written is None:
                return LIBRARY
            path = imports.path(imports.name(index.source.name, written))
            return path if index.reads.get(path, (path, None))[1] is not None else None
    return None


def references(files: Files, path: str, position: Position, declarations: bool) -> list[Json]:
    uses = {each.place: each for each in uses_of(files, path, position, linked=False)[0]}
    return [
        use.index.places.location(use.occurrence.span)
        for _, use in sorted(uses.items())
        if declarations or not use.occurrence.is_declaration
    ]


def highlights(files: Files, path: str, position: Position) -> list[Json]:
    """The references in this file alone."""
    index = next(views(files, path), None)
    if not (index and (first := index.under(path, position))):
        return []
    wanted, own = index.targets(first)[0], len(index.source.text)
    return [
        {"range": index.places.range(each.span)}
        for each in index.occurrences
        if each.span.start < own and each.stem == first.stem and wanted & index.targets(each)[0]
    ]


def uses_of(
    files: Files, path: str, position: Position, *, linked: bool, seconds: float | None = None
) -> tuple[list[Use], list[Index]]:
    """In every program that has one, and those programs. The first use is at the cursor.

    With `linked`, also those of each name that one of them may stand for too, as `x{i}` does for
    `x1` and `x2`, and as a field does in a function that takes two kinds of record.
    """
    own = next(views(files, path), None)
    if not (own and (first := own.under(path, position))):
        return [], []
    start, importers = own.places.place(first.span), files.importers(path)
    indexes = {identity_of(path): own}
    candidates: dict[Index, list[tuple[Use, bool]]] = {}
    waiting, searched, found = {path}, set[str](), []
    while waiting:
        searched |= waiting
        for root in sorted({each for file in waiting for each in (file, *importers.all_of(file))}):
            if (identity := identity_of(root)) not in indexes:
                indexes[identity] = index_of(files, root)
        for index in indexes.values():
            if index not in candidates:
                candidates[index] = [*_candidates(index, first, seconds)]
        found = _connected(start, [e for each in candidates.values() for e in each], linked)
        places = [p for use in found for p in (use.place, *use.targets) if isinstance(p, Place)]
        waiting = {each.identity for each in places} - searched
    return sorted(found, key=lambda each: each.place != start), [*indexes.values()]


def _candidates(
    index: Index, like: Occurrence, seconds: float | None
) -> Iterator[tuple[Use, bool]]:
    stem = like.stem
    for each in index.occurrences:
        if each.text.startswith(stem) and each.stem == stem:
            if seconds and isinstance(each.parent, nodes.Member | nodes.Part):
                index.elaborate(seconds)
            targets, is_guess = index.targets(each)
            if targets:
                yield Use(index, each, index.places.place(each.span), targets), is_guess


def _connected(start: Place, candidates: list[tuple[Use, bool]], linked: bool) -> list[Use]:
    known = {use.place for use, is_guess in candidates if not is_guess}
    uses = [use for use, is_guess in candidates if not (is_guess and use.place in known)]
    places = {start}
    while True:
        wanted = {target for use in uses if use.place in places for target in use.targets}
        found = [use for use in uses if not wanted.isdisjoint(use.targets)]
        if not linked or places >= (reached := {use.place for use in found}):
            return found
        places |= reached
