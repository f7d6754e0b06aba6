"""An editor has the same text parsed again and again. Only what changed need be."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from . import nodes
from .lalr import Token
from .repeats import Bodies

_MAX_CHARACTERS = 4_000_000
_MAX_ALIKE = 4


class Recalled:
    """It is the `;` that ends a declaration, and stands for all of it."""

    type = "SEMI"
    value = ";"

    def __init__(self, lexpos: int, declaration: nodes.Declaration) -> None:
        self.lexpos = lexpos
        self.declaration = declaration


class _Parsed(NamedTuple):
    start: int
    declaration: nodes.Declaration


class Memory:
    """Declarations by their text, which runs from the end of the one before to their own `;`."""

    def __init__(self) -> None:
        self._known: dict[str, dict[str, _Parsed]] = {}
        """First by the text up to the first `;`, which can be found without parsing."""
        self._size = 0

    def recall(self, text: str, start: int, bodies: Bodies) -> Recalled | None:
        alike = self._known.get(text[start : text.find(";", start) + 1], {})
        whole = next((each for each in alike if text.startswith(each, start)), None)
        if whole is None:
            return None
        was, node = alike[whole]
        if was != start:
            alike[whole] = _Parsed(start, node := nodes.shifted(node, start - was))
        for each in nodes.unnested([node]):
            if isinstance(each, nodes.Box):
                if bodies.repeat(each.body.span.start):
                    return None  # The parser gives it the earlier box's body.
                bodies.remember(each.body)
        return Recalled(start + len(whole) - 1, node)

    def watch(self, text: str, start: int, semicolon: Token) -> None:
        """The parser's action will find here where to leave the declaration."""
        remember = partial(self._remember, text[start : semicolon.lexpos + 1], start)
        vars(semicolon)["remember"] = remember

    def _remember(self, whole: str, start: int, declaration: nodes.Declaration) -> None:
        if self._size > _MAX_CHARACTERS:
            self._known, self._size = {}, 0
        self._size += len(whole)
        alike = self._known.setdefault(whole[: whole.index(";") + 1], {})
        alike[whole] = _Parsed(start, declaration)
        if len(alike) > _MAX_ALIKE:
            del alike[next(iter(alike))]
