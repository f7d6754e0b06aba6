"""Finishing a declaration that is still being typed, so that the front end can read it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, NamedTuple

from .._syntax.lalr import Acceptable, Token, Unexpected
from .._syntax.lexer import BadSyntax, Tokens
from .._syntax.parser import grammar
from .._syntax.vocabulary import (
    DECLARATION_WORDS,
    KEYWORDS,
    OBSERVERS,
    PROPERTY_WORDS,
    TEMPORAL_WORDS,
    spelling,
)

_CLOSERS = [
    "IN", "SEMI", "RSPLICE", "RPAREN", "RVECTOR", "RBRACKET", "RBRACE", "THEN", "ELSE", "OF",
    "ARROW", "TO", "EQUALS", "COLON", "HASTYPE", "MATCH", "OUT", "AS", "STRING", "NUMBER", "NAME",
    "LPAREN", "LBRACE",
]  # fmt: skip
"""By preference: those that end something come before those that start something."""
_FILLERS = {"STRING": '""', "NUMBER": "0", "NAME": "bool"}
_MAX_CLOSERS = 200
_MAX_STARTS = 40
_OPENS = re.compile(rf"^[ \t]*(?=(?:{'|'.join(DECLARATION_WORDS)})\s|[^\W\d].*=)|;", re.M)
_TOP_LEVEL = re.compile(rf"^(?:{'|'.join(DECLARATION_WORDS - {'for'})})\s", re.M)


class Ending(NamedTuple):
    """`text` ends the declaration, and leaves so many `blocks` open.

    `words` are the keywords that could stand in the place of the last name.
    """

    text: str
    blocks: int
    words: list[str]


class _Finished(Exception):
    pass


def ending_for(text: str) -> Ending | None:
    """For a text that stops just after a name. There may be errors before that."""
    first = max((each.start() for each in _TOP_LEVEL.finditer(text)), default=0)
    later = [each.end() for each in _OPENS.finditer(text, first)][-_MAX_STARTS:]
    return next(filter(None, (_ending(text, start) for start in [first, *later])), None)


def _ending(text: str, start: int) -> Ending | None:
    """The parser says what it could take next, until it has a whole declaration."""
    added: list[str] = []
    words: list[str] = []
    blocks = 0

    def tokens(acceptable: Acceptable) -> Iterator[Token]:
        nonlocal blocks
        in_condition = False
        for token in Tokens(text, start)(acceptable):
            if token.lexpos + len(token.value) == len(text):
                offered = acceptable(exact=True)
                words.extend(each for each in sorted(KEYWORDS) if each.upper() in offered)
                if not in_condition:
                    words[:] = [each for each in words if each not in TEMPORAL_WORDS]
                elif "OBSERVER" in offered:
                    words.extend(sorted(OBSERVERS))
            yield token
            if token.type in ("SEMI", "LBRACE", "RBRACE") and "BOX" in acceptable():
                blocks += (token.type == "LBRACE") - (token.type == "RBRACE")
                in_condition = False
            in_condition |= token.type.lower() in (*PROPERTY_WORDS, "watching")
        for _ in range(_MAX_CLOSERS):
            offered = acceptable(exact=True)
            if not (kind := next((each for each in _CLOSERS if each in offered), None)):
                return
            added.append(_FILLERS.get(kind) or spelling(kind) or "")
            filler: Any = SimpleNamespace(type=kind, value=added[-1], lexpos=len(text))
            yield filler
            if kind in ("SEMI", "LBRACE") and "BOX" in acceptable():
                added.extend(["}"] * (kind == "LBRACE"))
                raise _Finished

    with suppress(Unexpected, BadSyntax):
        try:
            grammar.parse(tokens)
        except _Finished:
            return Ending(" " + " ".join(added), blocks, words)
    return None
