"""Errors and warnings about a user's program."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from .render import FRAME, Styled, printable, render_labels
from .source import Source, Span

_MAX_SUGGESTION_CANDIDATES = 5000


class Label(NamedTuple):
    """A remark about one place in the source."""

    span: Span
    text: str = ""


class Diagnostic(NamedTuple):
    """One message. A code that starts with W marks a warning; the first label is the main one."""

    code: str
    message: str
    source: Source
    labels: tuple[Label, ...] = ()
    fix: str | None = None

    @property
    def is_error(self) -> bool:
        return not self.code.startswith("W")

    def __str__(self) -> str:
        return "".join(text for text, _ in render(self))


def placed(
    code: str, message: str, source: Source, labels: Sequence[Label], fix: str | None = None
) -> Diagnostic:
    """A diagnostic in the file of its first label, which also shows how that was imported."""
    file = importer = source.locate(labels[0].span.start)[0] if labels else source
    chain = []
    while importer.imported_at:
        chain.append(Label(importer.imported_at, "imported here"))
        importer = source.locate(importer.imported_at.start)[0]
    return Diagnostic(code, message, file, (*labels, *abridged(chain)), fix)


def abridged(chain: list[Label]) -> list[Label]:
    """The two ends of a long chain of calls, instances or imports."""
    return chain[:4] + chain[4:][-4:]


def render(diagnostic: Diagnostic) -> Iterator[Styled]:
    severity, colour = ("error", "red") if diagnostic.is_error else ("warning", "yellow")
    yield f"{severity}[{diagnostic.code}]", f"bold {colour}"
    yield f": {printable(diagnostic.message)}\n", "bold"
    yield from render_labels(diagnostic.source, diagnostic.labels, colour)
    if diagnostic.fix:
        yield "  = help: ", FRAME
        yield f"{printable(diagnostic.fix)}\n", ""


class HumecError(Exception):
    """The base of every error that humec raises on purpose."""

    exit_code = 4


class UsageError(HumecError):
    """A bad option, name or input file."""

    exit_code = 2


class OverrideError(UsageError):
    """The constant `name` is unknown, or else its new value is no expression.

    The message has the flag that gave the value, between `before` and `after`.
    """

    def __init__(self, name: str, is_unknown: bool, before: str, after: str) -> None:
        super().__init__(name, is_unknown, before, after)
        self.name, self.is_unknown, self.flag = name, is_unknown, "-D"

    def __str__(self) -> str:
        return self.flag.join(self.args[2:])


class PluginError(HumecError):
    """A plugin is broken. The message names it."""


class CompileError(HumecError):
    """A program that cannot be compiled, with all that was found to be wrong."""

    exit_code = 2

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class LibraryError(CompileError):
    """A file has parts for others to import, and nothing to run. Nothing else is wrong with it."""

    warnings: Sequence[Diagnostic] = ()


def did_you_mean(name: str, candidates: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    by_folded = {each.lower(): each for each in islice(candidates, _MAX_SUGGESTION_CANDIDATES)}
    close = get_close_matches(name.lower()[:100], by_folded, n=1)
    return f"did you mean `{by_folded[close[0]]}`?" if close else None


def plural(count: int, noun: str) -> str:
    suffix = "" if count == 1 else "es" if noun.endswith(("x", "s")) else "s"
    return f"{count:,} {noun}{suffix}"
