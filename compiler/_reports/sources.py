"""The source files of a report, each once, and places and explanations that refer to them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from .._explain.remarks import Excerpt, Remark
from .._source.diagnostic import Diagnostic
from .._source.render import printable
from .._source.source import Source, Span
from .wording import plain

Json = dict[str, Any]
Place = tuple[int, int, int]
"""A file's number, and the start and end in its text."""

_MOST_COLOURED = 500_000
"""Characters. Colouring more would take seconds."""
_TONES = {"red": "bad", "green": "good", "yellow": "doubt", "blue": "plain"}


class Sources:
    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}

    def number(self, file: Source) -> int:
        return self._numbers.setdefault((file.name, file.text), len(self._numbers))

    def place(self, source: Source, span: Span) -> Place:
        file, start = source.locate(span.start)
        return self.number(file), start, start + span.end - span.start

    def blocks(self, remarks: Iterable[Remark]) -> list[Json]:
        """Each is a `text` with a `style`, or a `place` with a `label` and a `tone`."""
        blocks: list[Json] = []
        for each in remarks:
            if not isinstance(each, Excerpt):
                if each[0].endswith("\n") or each[1] != "blue":  # The rest is a terminal's margin.
                    blocks.append({"text": plain(each[0].rstrip()), "style": each[1]})
                continue
            for number, (span, text) in enumerate(each.labels):
                tone = "plain" if number else _TONES[each.colour]
                place = self.place(each.source, span)
                blocks.append({"place": place, "label": printable(text), "tone": tone})
        return blocks

    def to_json(self) -> list[Json]:
        return [_file(name, text) for name, text in self._numbers]


def about(diagnostic: Diagnostic) -> Iterator[Remark]:
    severity, colour = ("error", "red") if diagnostic.is_error else ("warning", "yellow")
    yield f"{severity}[{diagnostic.code}]: {diagnostic.message}", "bold"
    yield Excerpt(diagnostic.source, diagnostic.labels, colour)
    if diagnostic.fix:
        yield f"help: {diagnostic.fix}", ""


def _file(name: str, text: str) -> Json:
    """`roles` has the length and the colour of each stretch of the text."""
    from .._highlight.lexer import roles

    text = re.sub(r"[^\t\n -~]+", lambda found: printable(found[0]), text)
    is_coloured = not name.lower().endswith((".pml", ".harpo")) and len(text) <= _MOST_COLOURED
    stretches = groupby(roles(text) if is_coloured else [], itemgetter(1))
    lengths = [(sum(len(piece) for piece, _ in pieces), role) for role, pieces in stretches]
    return {"name": printable(name), "text": text, "roles": lengths}
