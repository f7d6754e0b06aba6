"""Names that are declared in any order, and worked out when first used."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from ..._source.diagnostic import Label
from ..._source.source import Span
from ..._syntax.limits import MAX_NESTING
from .reporter import Abandoned, Reporter

T = TypeVar("T")


class Definitions(Generic[T]):
    """One namespace. A definition that is wrong is reported once, however often it is used."""

    def __init__(self, what: str, reporter: Reporter) -> None:
        self._what = what
        self._reporter = reporter
        self._makers: dict[str, Callable[[], T]] = {}
        self._made: dict[str, T] = {}
        self._failed: set[str] = set()
        self._open: dict[str, None] = {}
        self.spans: dict[str, Span] = {}

    def declare(self, name: str, span: Span, make: Callable[[], T]) -> None:
        if name in self.spans:
            raise self._reporter.duplicate(self._what, name, span, self.spans[name])
        self.spans[name] = span
        self._makers[name] = make

    def __contains__(self, name: object) -> bool:
        return name in self.spans

    def __iter__(self) -> Iterator[str]:
        return iter(self.spans)

    def made_at(self, span: Span) -> T | None:
        """What the name that is declared there came to, if it has been worked out."""
        return next((each for name, each in self._made.items() if self.spans[name] == span), None)

    def get(self, name: str, use: Span) -> T:
        if name not in self.spans:
            raise self._reporter.unknown(self._what, name, use, self.spans)
        return self._make(name, use)

    def _make(self, name: str, use: Span) -> T:
        if name in self._made:
            return self._made[name]
        if name in self._failed:
            raise Abandoned
        if name in self._open:
            label = Label(use, f"`{name}` is defined in terms of itself")
            raise self._reporter.unsupported("recursive definitions", label)
        if len(self._open) > MAX_NESTING:
            message = f"this {self._what} is defined through over {MAX_NESTING:,} others"
            raise self._reporter.error("E0105", message, use)
        self._open[name] = None
        outer, self._reporter.frame = self._reporter.frame, None
        try:
            self._made[name] = self._makers[name]()
        except Abandoned:
            self._failed.add(name)
            raise
        finally:
            del self._open[name]
            self._reporter.frame = outer
        return self._made[name]

    def check_all(self) -> None:
        for name, span in self.spans.items():
            with self._reporter:
                self._make(name, span)
