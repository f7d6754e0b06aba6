"""What `humec check` says of a buffer, and which checks it has. This runs in a worker."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

from .._design.loaded import LoadedDesign
from .._frontend.analysis import room_to_recurse
from .._pipeline.keys import CHECKS
from .._source.diagnostic import CompileError, Diagnostic, Label, LibraryError
from .._source.imports import STANDARD_LIBRARY
from .._source.source import Source, Span
from .._syntax import nodes
from .files import Files, Json, Reads, parse
from .fixes import edits_for
from .places import LIBRARY, START, Places

ERROR, WARNING, INFORMATION = 1, 2, 3
_UNNECESSARY = 1
_MAX_WARNINGS = 200
_MAX_IMPORTERS = 8
"""The programs in which the checks of a library are offered."""


class Problem(NamedTuple):
    """`fixes` are the title and edit of each quick fix."""

    uri: str
    diagnostic: Json
    fixes: tuple[tuple[str, Json], ...] = ()


class Checked(NamedTuple):
    """A check. One that has no place in the user's files is at the start of the main file."""

    name: str
    kind: str
    uri: str
    range: Json
    has_place: bool


class Program(NamedTuple):
    """One that compiles, from the main file at `path`."""

    path: str
    reads: Reads
    checks: list[Checked]


class Report(NamedTuple):
    """`declared` are the ranges of the checks in the text, whether or not `programs` have them."""

    stage: Literal["syntax", "compiled", "linted"]
    reads: Reads
    problems: list[Problem]
    programs: Sequence[Program] = ()
    declared: Sequence[Json] = ()
    stands_alone: bool = False

    @property
    def has_errors(self) -> bool:
        return any(each.diagnostic["severity"] == ERROR for each in self.problems)


class _Loaded:
    def __init__(self, files: Files, path: str) -> None:
        source, self.reads = files.source(path)
        self.path = path
        self.places = Places(files, path, source)
        self.design: LoadedDesign | None = None
        self.is_library = False
        self.diagnostics: Sequence[Diagnostic]
        try:
            self.design = LoadedDesign(source, files.options, files.registry)
            self.diagnostics = self.design.warnings
        except LibraryError as library:
            self.is_library, self.diagnostics = True, library.warnings
        except CompileError as failure:
            self.diagnostics = failure.diagnostics

    def programs(self) -> Iterator[Program]:
        if self.design:
            checks = self.design.compilation[CHECKS]
            yield Program(
                self.path, self.reads, [self._checked(c.name, c.kind, c.span) for c in checks]
            )

    def _checked(self, name: str, kind: str, span: Span | None) -> Checked:
        places = self.places
        if span is None or (places.place(span).identity == LIBRARY and self.path != LIBRARY):
            return Checked(name, kind, places.uri(Span(0, 0)), START, has_place=False)
        return Checked(name, kind, places.uri(span), places.range(span), has_place=True)


def check(send: Callable[[Report], None], files: Files, path: str) -> Report:
    """It sends what it has after each stage, as the next may take long."""
    source, reads = files.source(path)
    places, is_hume, tree = Places(files, path, source), files.is_hume(path), None
    if is_hume:
        with room_to_recurse():
            tree = parse(source)
        if tree.errors:
            send(Report("syntax", reads, _problems(tree.errors, places)))
    loaded = own = _Loaded(files, path)
    is_broken = is_hume and not (own.design or own.is_library)
    if is_broken and (importer := files.importers(path).importer_of(path)):
        loaded = _Loaded(files, importer)
    reads = loaded.reads | own.reads
    problems = _problems(loaded.diagnostics, loaded.places)
    send(Report("compiled", reads, problems))
    if loaded.design:
        problems = _problems(loaded.design.lint(), loaded.places)
    programs = [*loaded.programs()]
    declared = [*map(places.range, _declared_checks(tree.declarations))] if tree else []
    if loaded.is_library and declared:
        for each in files.importers(path).all_of(path)[:_MAX_IMPORTERS]:
            user = _Loaded(files, each)
            programs += user.programs()
            reads |= user.reads
    return Report("linted", reads, problems, programs, declared, own.design is not None)


def warm_up(files: Files) -> None:
    """Load the front end while the editor is still opening its first file."""
    text = "box b in (x :: bool) out (y :: bool) match x ->"
    for ending in ("", " x; wire b (b.y) (b.x); invariant i: b.x;"):
        with suppress(CompileError):
            LoadedDesign(Source("warm.hume", text + ending), files.options, files.registry).lint()
    gc.freeze()


def _declared_checks(declarations: list[nodes.Declaration]) -> Iterator[Span]:
    for node in nodes.unnested(declarations):
        if isinstance(node, nodes.Network):
            yield from _declared_checks(node.body)
        elif isinstance(node, nodes.Property) and node.kind not in ("assume", "final"):
            yield node.name.span
        elif isinstance(node, nodes.Box | nodes.Template):
            firsts = {each.is_pre: each for each in reversed(node.body.contracts)}
            yield from (each.condition.span for each in firsts.values())


def _problems(diagnostics: Iterable[Diagnostic], places: Places) -> list[Problem]:
    return [each for found in islice(diagnostics, _MAX_WARNINGS) for each in _placed(found, places)]


def _placed(diagnostic: Diagnostic, places: Places) -> Iterator[Problem]:
    """In its own file. An error is also at each `import` on the way there."""
    start = diagnostic.source.start
    labels = diagnostic.labels or (Label(Span(start, start)),)
    main, remark = labels[0]

    def is_open_to_user(span: Span) -> bool:
        return places.file(span).name != STANDARD_LIBRARY

    def json(span: Span, message: str, related: Iterable[Label]) -> Json:
        return {
            "range": places.range(span),
            "severity": ERROR if diagnostic.is_error else WARNING,
            "code": diagnostic.code,
            "source": "humec",
            "message": message,
            "tags": [_UNNECESSARY] if diagnostic.code == "W0204" else [],
            "relatedInformation": [
                {"location": places.location(at), "message": text or "see here"}
                for at, text in related
            ],
        }

    message = "\n".join(filter(None, [diagnostic.message, remark]))
    message += f"\nhelp: {diagnostic.fix}" if diagnostic.fix else ""
    if is_open_to_user(main):
        edits = edits_for(diagnostic, places)
        fixes = tuple((title, places.edit(span, text)) for title, span, text in edits)
        yield Problem(places.uri(main), json(main, message, labels[1:]), fixes)
    else:  # The mistake is in what the user gave to a standard part.
        use = next((span for span, _ in labels if is_open_to_user(span)), Span(0, 0))
        others = [each for each in labels if each.span != use]
        yield Problem(places.uri(use), json(use, f"in the standard library: {message}", others))
        return
    file, cause = places.file(main), Label(main, diagnostic.message)
    while diagnostic.is_error and (at := file.imported_at):
        summary = f"{places.source.location(main)}: {diagnostic.message}"
        yield Problem(places.uri(at), json(at, summary, [cause]))
        file = places.file(at)
