"""Collecting diagnostics while checking goes on."""

from __future__ import annotations

from collections.abc import Iterable
from types import TracebackType

from humec._diagnostics.diagnostic import CompileError, Diagnostic, Label, did_you_mean
from humec._diagnostics.source import Source, Span
from humec._syntax.limits import MAX_DIAGNOSTICS


class Abandoned(Exception):
    """The thing being checked is wrong, and that has been reported."""


class Reporter:
    """`with reporter:` carries on after a block that was abandoned."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.errors = 0
        self._diagnostics: dict[tuple[str, Span], Diagnostic] = {}

    def __enter__(self) -> None:
        pass

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> bool:
        return kind is Abandoned

    def error(
        self, code: str, message: str, *places: Span | Label, fix: str | None = None
    ) -> Abandoned:
        """Record an error. Raise the result to give up on what is being checked."""
        self.errors += self._record(code, message, places, fix)
        if self.errors >= MAX_DIAGNOSTICS:
            self.finish()
        return Abandoned()

    def warn(self, code: str, message: str, *places: Span | Label, fix: str | None = None) -> None:
        self._record(code, message, places, fix)

    def unknown(self, what: str, name: str, span: Span, known: Iterable[str]) -> Abandoned:
        return self.error("E0201", f"unknown {what} `{name}`", span, fix=did_you_mean(name, known))

    def duplicate(self, what: str, name: str, span: Span, first: Span) -> Abandoned:
        message = f"the {what} `{name}` is declared twice"
        return self.error("E0202", message, span, Label(first, "first declared here"))

    def _record(
        self, code: str, message: str, places: Iterable[Span | Label], fix: str | None
    ) -> bool:
        labels = tuple(place if isinstance(place, Label) else Label(place) for place in places)
        key = code, labels[0].span
        if key in self._diagnostics:
            return False
        self._diagnostics[key] = Diagnostic(code, message, self.source, labels, fix)
        return True

    def finish(self) -> list[Diagnostic]:
        """The warnings, in source order. Raises CompileError if there were errors."""
        found = sorted(self._diagnostics.values(), key=lambda each: each.labels[0].span)
        if self.errors:
            raise CompileError(each for each in found if each.is_error)
        return found
