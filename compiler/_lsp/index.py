"""Every name in one program, with what it stands for. This and its users run in a worker."""

from __future__ import annotations

import re
import signal
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from types import FrameType
from typing import Any, Literal, NamedTuple

from .._frontend.analysis import Analysis, room_to_recurse
from .._ir.types import TupleType, Type
from .._resolve.declarations import resolve
from .._resolve.imports import Loader
from .._resolve.symbols import Symbol, outline_of
from .._source.diagnostic import CompileError
from .._source.source import Span
from .._syntax import nodes
from .._syntax.lexer import scan
from .child import is_importing
from .files import Files
from .places import Places, Position

_QUICK_SECONDS = 1.5
"""Of processor time. A slower design gets the types that were found by then."""
_MAX_KEPT = 6
_MAX_IMPORTERS = 8
_kept: dict[str, Index] = {}

Shape = frozenset[str]
"""The names of a record's fields. Records have no other identity."""


class Occurrence(NamedTuple):
    """`span` and `text` are one word: the last of `q.Name`, and the `add` of `add{i}`."""

    span: Span
    text: str
    role: Literal["symbol", "field", "import"]
    node: nodes.Name
    parent: Any
    symbols: Sequence[Symbol] = ()
    is_declaration: bool = False
    shape: Shape | None = None
    """For a field, if the text around it names all the others."""

    @property
    def stem(self) -> str:
        """The same for all the ways to write one name: `x1`, `x{i}` and `x'`."""
        return re.sub("[0-9'].*", "", self.text)


class Index:
    def __init__(self, files: Files, path: str) -> None:
        self.path = path
        self.source, self.reads = files.source(path)
        self.places = Places(files, path, self.source)
        self._options = files.options
        with room_to_recurse():
            self.loader = Loader(self.source)
            self.names = resolve(self.loader)
        self.analysis: Analysis | None = None
        self._types: dict[Span, dict[Type, None]] = defaultdict(dict)
        self._seconds_given = 0.0
        self.is_cut_short = False

    def elaborate(self, seconds: float = _QUICK_SECONDS) -> None:
        """Find the types. `is_cut_short` then says whether that needed more time."""
        if self._seconds_given >= seconds or (self._seconds_given and not self.is_cut_short):
            return

        def stop(_signal: int, frame: FrameType | None) -> None:
            if not is_importing(frame):
                self.is_cut_short = True
                raise CompileError([])

        def note(span: Span, type_: Type) -> None:
            self._types[span][type_] = None

        self.is_cut_short, self._seconds_given = False, 0
        before = signal.signal(signal.SIGVTALRM, stop)
        with suppress(CompileError):
            try:
                signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.1)
                self.analysis = Analysis(self.source, self._options, self.loader, note)
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
        self._seconds_given = seconds

    def types(self, span: Span) -> list[Type]:
        """One for each way in which this piece of text was elaborated."""
        self.elaborate()
        shifts = [by for (start, end), by in self.repeats if start <= span.start < end]
        found = self._types.get(span) or (shifts and self._types.get(span.shifted(-shifts[0])))
        return [*(found or ())]

    def typed_around(self, offset: int) -> Span | None:
        self.elaborate()
        shift = next((by for (start, end), by in self.repeats if start <= offset < end), 0)
        around = [each for each in self._types if each.start <= offset - shift < each.end]
        return min(around, key=lambda s: s.end - s.start).shifted(shift) if around else None

    def records(self, span: Span) -> list[TupleType]:
        """Those in which the field that is used here was sought."""
        return [each for each in self.types(span) if isinstance(each, TupleType) and each.fields]

    @cached_property
    def repeats(self) -> list[tuple[Span, int]]:
        """The boxes that repeat an earlier one's text, and share its types."""
        boxes = [each for each in self.loader.tree.declarations if isinstance(each, nodes.Box)]
        return [(box.body.span.shifted(box.shift), box.shift) for box in boxes if box.shift]

    @cached_property
    def parents(self) -> list[tuple[Any, Any, Any]]:
        """Every node, with its parent and grandparent."""
        found: list[tuple[Any, Any, Any]] = [(n, None, None) for n in self.loader.tree.declarations]
        with room_to_recurse():
            for node, parent, _ in found:
                is_repeat = type(node) is nodes.Box and node.shift
                inner = (
                    [node.name, nodes.unshared_body(node)] if is_repeat else nodes.children(node)
                )
                found += [(child, node, parent) for child in inner]
        return found

    @cached_property
    def occurrences(self) -> list[Occurrence]:
        """In the order of the source."""
        found = [
            each
            for node, parent, outer in self.parents
            if type(node) is nodes.Name
            for each in self._occurrences_in(node, parent, outer)
        ]
        found += [
            Occurrence(name.span, name.text, "import", name, node, is_declaration=True)
            for node in self.loader.imports
            if (name := node.alias)
        ]
        return sorted(found, key=lambda each: each.span)

    def _occurrences_in(self, node: nodes.Name, parent: Any, outer: Any) -> Iterator[Occurrence]:
        start, (alias, dot, text) = node.span.start, node.text.rpartition(".")
        if dot:
            yield Occurrence(Span(start, start + len(alias)), alias, "import", node, parent)
            file, offset = self.source.locate(start)
            start = file.start + next(islice(scan(file.text, offset), 2, None)).lexpos
        found = Occurrence(Span(start, start + len(text)), text, "symbol", node, parent)
        if symbol := self.names.symbols.get(node.span):
            yield found._replace(symbols=[symbol], is_declaration=True)
        elif node.span in self.names.references:
            yield found._replace(symbols=self.names.references[node.span])
        elif isinstance(outer, nodes.RecordOf) and isinstance(parent, nodes.Ports):
            shape = frozenset(outline_of(n) for group in outer.fields for n in group.names)
            yield found._replace(role="field", is_declaration=True, shape=shape)
        elif (
            isinstance(outer, nodes.Record) and isinstance(parent, nodes.Part) and parent[0] is node
        ):
            is_whole = outer.original is None and id(outer) not in self._record_patterns
            shape = frozenset(outline_of(part.name) for part in outer.parts)
            yield found._replace(role="field", shape=shape if is_whole else None)
        elif isinstance(parent, nodes.Member) and node.span not in self._unknown:
            yield found._replace(role="field" if parent.name is node else "import")
        else:
            yield found

    @cached_property
    def _unknown(self) -> set[Span]:
        return {each.name.span for each in self.names.unknown}

    @cached_property
    def _record_patterns(self) -> set[int]:
        """A pattern may leave fields out."""
        patterns = [pattern for node, _, _ in self.parents for pattern in patterns_of(node)]
        return {
            id(each) for root in patterns for each in nodes.walk(root) if type(each) is nodes.Record
        }

    def at(self, offset: int) -> Occurrence | None:
        """The cursor may be just after the word."""
        number = bisect_right(self.occurrences, offset, key=lambda each: each.span.start)
        found = self.occurrences[number - 1] if number else None
        return found if found and offset <= found.span.end else None

    def under(self, path: str, position: Position) -> Occurrence | None:
        copies = self.places.copies(path)
        return next(filter(None, (self.at(self.places.offset(f, position)) for f in copies)), None)

    def targets(self, occurrence: Occurrence) -> tuple[set[Hashable], bool]:
        """What it stands for, in terms that all programs share, and whether that is only a guess.

        In code that nothing uses, a field may be that of any record that has one of its name.
        """
        if occurrence.role == "import":
            return {self.places.place(each) for each in self._imports_of(occurrence)}, False
        found: set[Hashable] = {self.places.place(each.name.span) for each in occurrence.symbols}
        if occurrence.role == "symbol" and not self._may_be_field(occurrence):
            return found, False
        shapes = {occurrence.shape} if occurrence.shape else self._shapes_at(occurrence.node.span)
        outline = outline_of(occurrence.node)
        if is_guess := not (shapes or found):
            shapes = {e.shape for e in self.occurrences if e.shape and outline in e.shape}
        name = outline if outline in self._spliced_fields else occurrence.text
        return found | {(name, shape) for shape in shapes if outline in shape}, is_guess

    def _may_be_field(self, occurrence: Occurrence) -> bool:
        """In `a.b`, only the type of a variable `a` says whether it hides the box `a`."""
        member = occurrence.parent
        if not (isinstance(member, nodes.Member) and member.name is occurrence.node):
            return False
        owners = self.names.references.get(member.base.span, ())
        return len({each.kind == "box" for each in owners}) > 1

    def _shapes_at(self, span: Span) -> set[Shape]:
        outlines = ([outline_of(nodes.Name(n, span)) for n in r.fields] for r in self.records(span))
        return set(map(frozenset, outlines))

    @cached_property
    def _spliced_fields(self) -> set[str]:
        return {
            outline_of(e.node) for e in self.occurrences if e.role == "field" and e.node.splices
        }

    def _imports_of(self, alias: Occurrence) -> list[Span]:
        """Files that share their names may each have the same `import`."""
        at = self.loader.namespaces.at
        names = [each.alias for each in self.loader.imports if each.alias]
        return [e.span for e in names if e.text == alias.text and at(e.span) is at(alias.span)]

    def declarations(self, occurrence: Occurrence) -> list[Span]:
        if occurrence.role == "import":
            return self._imports_of(occurrence)
        if occurrence.role == "symbol":
            return [each.name.span for each in occurrence.symbols]
        wanted, stem = self.targets(occurrence)[0], occurrence.stem
        whole = [e for e in self.occurrences if e.shape and e.stem == stem]
        whole = [each for each in whole if wanted & self.targets(each)[0]]
        return [each.span for each in [e for e in whole if e.is_declaration] or whole[:1]]


def patterns_of(node: object) -> list[nodes.Expression]:
    if isinstance(node, nodes.Clause):
        return node.patterns
    return [node.pattern] if isinstance(node, nodes.Rule | nodes.Fold) else []


def index_of(files: Files, path: str) -> Index:
    index = _kept.pop(path, None)
    if index is None or not files.still_has(index.reads):
        index = Index(files, path)
    index.places = Places(files, path, index.source)  # Buffers come and go, and URIs with them.
    _kept[path] = index
    if len(_kept) > _MAX_KEPT:
        del _kept[next(iter(_kept))]
    return index


def views(files: Files, path: str) -> Iterator[Index]:
    """The file alone, and then in its importers, which may give it names and types."""
    if files.is_hume(path):
        yield index_of(files, path)
        for each in files.importers(path).all_of(path)[:_MAX_IMPORTERS]:
            yield index_of(files, each)
