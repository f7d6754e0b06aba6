"""Collecting diagnostics while checking goes on."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ..._source.diagnostic import CompileError, Diagnostic, Label, abridged, did_you_mean, placed
from ..._source.source import Source, Span
from ..._syntax.limits import MAX_DIAGNOSTICS
from ..._syntax.parser import Tree
from ..._syntax.vocabulary import UNSUPPORTED, unsupported_feature


class Abandoned(Exception):
    """The thing being checked is wrong, and that has been reported."""


class Frame(NamedTuple):
    """One entry of the expansion backtrace: a loop's iteration, an instance or a call."""

    span: Span
    remark: str
    outer: Frame | None


class Reporter:
    """`with reporter:` carries on after a block that was abandoned."""

    def __init__(self, source: Source, tree: Tree) -> None:
        self.source = source
        self.errors = len(tree.errors)
        self.is_partial = bool(tree.errors)
        """Whether syntax errors left declarations out."""
        self.may_be_skipped = tree.may_be_skipped
        self.muted = False
        self.frame: Frame | None = None
        self._entered: list[Frame | None] = []
        self._diagnostics = {
            _key(each.code, each.message, each.labels): each for each in tree.errors
        }

    def __enter__(self) -> None:
        self._entered.append(self.frame)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self.frame = self._entered.pop()
        return kind is Abandoned

    def error(
        self, code: str, message: str, *places: Span | Label, fix: str | None = None
    ) -> Abandoned:
        """Record an error. Raise the result to give up on what is being checked."""
        if self.muted:
            return Abandoned()
        self.errors += self._record(code, message, places, fix)
        if self.errors >= MAX_DIAGNOSTICS:
            raise self._failure()
        return Abandoned()

    @contextmanager
    def inside(self, span: Span, remark: str) -> Iterator[None]:
        """Diagnostics from the block also point at `span`."""
        self.frame = Frame(span, remark, outer := self.frame)
        try:
            yield
        finally:
            self.frame = outer

    def warn(self, code: str, message: str, *places: Span | Label, fix: str | None = None) -> None:
        self._record(code, message, places, fix)

    def unknown(
        self, what: str, name: str, span: Span, known: Iterable[str], fix: str | None = None
    ) -> Abandoned:
        if ("E0201", (span,)) in self._diagnostics:
            return Abandoned()  # A loop may come here very often, and suggestions are slow.
        if name in UNSUPPORTED:
            return self.unsupported(UNSUPPORTED[name], span)
        if self.may_be_skipped(name):
            return Abandoned()
        known = [*known]  # The name itself may be there, but out of sight from here.
        fix = did_you_mean(name, [each for each in known if each != name]) or fix
        if name.startswith("std.") and (name in known or not any(e[:4] == "std." for e in known)):
            fix = "is `import std;` missing?"
        return self.error("E0201", f"unknown {what} `{name}`", span, fix=fix)

    def unsupported(self, feature: str, *places: Span | Label) -> Abandoned:
        message, fix = unsupported_feature(feature)
        return self.error("E0104", message, *places, fix=fix)

    def too_big(self, message: str, span: Span) -> CompileError:
        """A limit on the whole program is passed, so checking cannot go on."""
        self._record("E0105", message, [span], None)
        return self._failure()

    def duplicate(self, what: str, name: str, span: Span, first: Span) -> Abandoned:
        message = f"the {what} `{name}` is declared twice"
        return self.error("E0202", message, span, Label(first, "first declared here"))

    def _record(
        self, code: str, message: str, places: Iterable[Span | Label], fix: str | None
    ) -> bool:
        labels = tuple(place if isinstance(place, Label) else Label(place) for place in places)
        key = _key(code, message, labels)
        if key in self._diagnostics:
            return False
        backtrace, frame = [], self.frame
        while frame:
            backtrace.append(Label(frame.span, frame.remark))
            frame = frame.outer
        backtrace = abridged(backtrace)
        labels += tuple(each for each in backtrace if each.span != labels[0].span)
        self._diagnostics[key] = placed(code, message, self.source, labels, fix)
        return True

    def finish(self) -> list[Diagnostic]:
        """The warnings, in source order. Raises CompileError if there were errors."""
        if self.errors:
            raise self._failure()
        return self._in_source_order()

    def _failure(self) -> CompileError:
        return CompileError(each for each in self._in_source_order() if each.is_error)

    def _in_source_order(self) -> list[Diagnostic]:
        return sorted(
            self._diagnostics.values(), key=lambda each: [at.span for at in each.labels[:1]]
        )


def _key(code: str, message: str, labels: Sequence[Label]) -> tuple[str, Hashable]:
    """One diagnostic of a kind is kept for each place, and one for each unsupported feature."""
    return code, message if code == "E0104" else tuple([each.span for each in labels[:1]])
