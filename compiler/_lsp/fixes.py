"""The edits for those fixes that need no thought. Each is known by the words of its fix."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._source.diagnostic import Diagnostic
from .._source.source import Span
from .places import Places

_REPLACEMENTS = [
    r"did you mean `([^`]+)`\?",
    r"did you mean `([^`]+)` or `[^`]+`\?",
    r"did you mean `[^`]+` or `([^`]+)`\?",
    r"compare with `(==)`",
    r"use `(_)` here",
    r"try `(no_\w+)`",
    r'write `import (".+")`',
    r"for the standard library, write `import (std);`",
    r"write `((?:fired|blocked)\([\w'.{}]+(?<!\.BOX)\))`",
]
"""The group of each is the new text for the main label."""


def edits_for(diagnostic: Diagnostic, places: Places) -> Iterator[tuple[str, Span, str]]:
    """A title, what to replace, and the new text."""
    if not (diagnostic.fix and diagnostic.labels):
        return
    fix, span = diagnostic.fix, diagnostic.labels[0].span
    old = places.text(span)
    if fix == "add a `;`":
        yield "Add `;`", Span(span.start, span.start), ";"
    elif fix == "is `import std;` missing?":
        file = places.file(span)
        start = file.start + file.text.startswith("\ufeff")
        yield "Add `import std;`", Span(start, start), "import std;\n"
    elif diagnostic.code == "E0303" and (found := re.match(r"write `(always|eventually) \(", fix)):
        if "cycle 1" in diagnostic.message:
            yield f"Put it inside `{found[1]} (...)`", span, f"{found[1]} ({old})"
    elif (found := re.fullmatch(r"(?:convert|compare) it(?::|, as in) `(.+)`", fix)) and (
        found[1].startswith((f"{old} ", f"({old}) "))
    ):
        yield f"Change to `{found[1]}`", span, f"({found[1]})"
    for pattern in _REPLACEMENTS:
        if (found := re.fullmatch(pattern, fix)) and "{" not in old:
            meant = found[1]
            yield f"Change to `{meant}`", *_fitted(diagnostic, span, meant, places)


def _fitted(diagnostic: Diagnostic, span: Span, new: str, places: Places) -> tuple[Span, str]:
    old = places.text(span)
    if diagnostic.code in ("E0201", "W0208"):
        # The suggestion may have more or less of a path than the label does.
        ours, theirs = old.split("."), new.split(".")
        return span, ".".join([*ours[: -len(theirs)], *theirs[-len(ours) :]])
    if places.text(arrow := Span(span.start, span.end + 1)) == "=>":
        span = arrow
    if new.isalpha() and not old[:1].isalpha() and old[:1] != '"':  # A word in the place of a sign.
        before, after = (places.text(Span(at, at + 1)) for at in (max(0, span.start - 1), span.end))
        new = " " * (not before.isspace()) + new + " " * (not after.isspace())
    return span, new
