"""Characters to tokens."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import islice, takewhile

from .._source.source import Span
from .lalr import Acceptable, Lexicon, Scanner, Token
from .memory import Memory
from .repeats import Bodies, BoxWord
from .vocabulary import (
    FORMULA_WORDS,
    KEYWORDS,
    OBSERVERS,
    OPENING_WORDS,
    PROPERTY_WORDS,
    RESERVED,
    SIGNS,
    TEMPORAL_WORDS,
)

_SIGN = "|".join(map(re.escape, sorted(SIGNS, key=len, reverse=True)))
_SKIPPED = r"[-−][-−].*|[\s\ufeff]+"
_OPENING = re.compile(r"\{[-−]")
_LEXICON = Lexicon(
    {
        "NAME": r"(?!_\*)[^\W\d][\w'’′]*",
        "DRAIN": r"_\*",
        "NUMBER": r"[0-9]\w*",
        "FLOAT": r"[0-9]+\.[0-9]\w*",
        "RBRACE": r"\}[\w'’′]*",
        "CHAR": r"['‘’](?:\\x\w\w|\\.|[^\\\n])['’]",
        "STRING": r'"(?:\\.|[^\\"\n])*"|[“”](?:\\.|[^\\"“”\n])*["“”]',
        "SIGN": rf"(?![-−][-−]|\{{[-−])(?:{_SIGN})",
        "SKIPPED": _SKIPPED,
        "COMMENT": _OPENING.pattern,
    }
)
_COMMENT_MARK = re.compile(r"\{[-−]|[-−]\}")
_SPLICE = re.compile(r"\{(?![-−])")
_INFIX = re.compile(r"[=>+*@&|^),;]|!=|<(?![<>])")
"""After one of these, `next` can only have been a stream's name."""
_BEFORE_DECLARED = frozenset([";", "|", "stream"])
_AFTER_DECLARED = frozenset(["=", "::", ",", ")"])
_AFTER_NAME = re.compile(r"\.(?!\.)|=(?!=)")
_AMBIGUOUS_WORDS = frozenset([
    "network", "import", "expression", "fold", "for", "vector", "with", "state", "out", "checker",
    "free",
])  # fmt: skip
_OPENERS = frozenset(["LPAREN", "LVECTOR", "LBRACE"])
_CLOSERS = frozenset(["RPAREN", "RVECTOR", "RBRACE"])
_IN_PATTERNS = _CLOSERS | {"NAME", "NUMBER", "CHAR", "DOT"}
_BINDERS = frozenset(["let", "fold"])
_LOOKAHEAD = 100
_BOUNDARIES = frozenset(["SEMI", "LBRACE", "RBRACE"])
_BLANKS = re.compile(rf"(?:{_SKIPPED})*+")


class BadSyntax(Exception):
    """A problem that the lexer or a grammar action can name better than the parser could."""

    def __init__(self, code: str, message: str, span: Span, fix: str | None = None) -> None:
        self.code = code
        self.message = message
        self.span = span
        self.fix = fix


def scan(text: str, position: int = 0) -> Iterator[Token]:
    """Tokens without comments, and with every word as a NAME."""
    return _significant(_LEXICON.scanner(text, position), text)


def _significant(scanner: Scanner, text: str) -> Iterator[Token]:
    while token := scanner.token():
        if token.type == "SIGN":
            token.type = SIGNS[token.value]
        elif token.type == "SKIPPED":
            continue
        elif token.type == "COMMENT":
            end = comment_end(text, token.lexpos)
            scanner.lexpos = end or len(text)
            if end:
                continue
        yield token


def comment_end(text: str, start: int) -> int | None:
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0][0] == "{" else -1
        if depth == 0:
            return mark.end()
    return None


class Tokens:
    """Tells keywords from names by what the parser can take next, so few words are reserved."""

    def __init__(self, text: str, position: int, memory: Memory | None = None) -> None:
        self._text = text
        self._memory = memory
        self._depends_on_rest = False
        """Whether the rest of the file has a say in how this declaration is read."""
        self._position = position
        self._open_braces: list[str] = []
        """The type of each token that opened one."""
        self._in_instance = False
        self._bound_words: set[str] = set()
        self._open_blocks = 0
        self.declaration_start = position
        self.top_level_start = position
        """Where the declaration starts that is, or holds, the one being read."""

    def __call__(self, acceptable: Acceptable) -> Iterator[Token]:
        in_property = in_box = is_observed = False
        name_end, previous, after_dot = -1, "", False
        scanner, bodies = _LEXICON.scanner(self._text, self._position), Bodies(self._text)
        for token in _significant(scanner, self._text):
            kind = token.type
            if kind == "NAME":
                word = token.value
                name_end = token.lexpos + len(word)
                if word in KEYWORDS and not (is_observed and self._after(token) == ")"):
                    if self._is_keyword(token, acceptable, in_property):
                        token.type = word.upper()
                        in_property |= word in PROPERTY_WORDS or word in ("pre", "post", "watching")
                        in_property &= word not in ("match", "fair")
                        if word == "box":
                            token = BoxWord(token.lexpos, bodies)
                        elif word == "in" and in_box and (repeat := bodies.repeat(token.lexpos)):
                            token, scanner.lexpos = repeat, repeat.lexpos + len(repeat.value)
                            self._depends_on_rest = True
                        in_box = word == "box"
                        self._in_instance |= word == "instantiate"
                elif in_property and word in FORMULA_WORDS:
                    self._depends_on_rest = True
                    token.type = self._formula_word(token, acceptable(exact=True), after_dot)
                elif word == "_":
                    token.type = "ANY"
                elif (
                    in_property
                    and word in OBSERVERS
                    and self._after(token) == "("
                    and previous != "DOT"
                ):
                    token.type = "PAST" if word == "past" else "OBSERVER"
                elif in_property and word == "held" and previous != "DOT":
                    self._depends_on_rest = True
                    token.type = "HELD" if self._held_is_free else "NAME"
            elif kind == "ARROW" and in_property and "IMPLIES" in acceptable(exact=True):
                token.type = "IMPLIES"
            elif kind == "error" and token.value == "&" and in_property:
                token.type = "AND"
            elif kind == "LBRACE":
                token.type = "LSPLICE" if token.lexpos == name_end else kind
                self._open_braces.append(token.type)
            elif kind == "RBRACE" and self._open_braces and self._open_braces.pop() == "LSPLICE":
                token.type = "RSPLICE"
                name_end = token.lexpos + len(token.value)
            elif kind == "RBRACE":
                token.value, scanner.lexpos = "}", token.lexpos + 1  # No name goes on after it.
            yield token
            after_dot = previous == "DOT" or (after_dot and self._is_in_splice(token))
            is_observed = (previous, token.type) == ("OBSERVER", "LPAREN")
            previous = token.type
            if token.type in _BOUNDARIES and "BOX" in acceptable():
                if self._memory and token.type == "SEMI" and not self._depends_on_rest:
                    self._memory.watch(self._text, self.declaration_start, token)
                in_property = self._in_instance = self._depends_on_rest = False
                self._open_blocks += (token.type == "LBRACE") - (token.type == "RBRACE")
                self._start_declaration(token.lexpos + 1)
                while self._memory and (
                    known := self._memory.recall(self._text, self.declaration_start, bodies)
                ):
                    yield known
                    scanner.lexpos, previous = known.lexpos + 1, "SEMI"
                    self._start_declaration(known.lexpos + 1)

    def _start_declaration(self, position: int) -> None:
        self.declaration_start = position
        if not self._open_blocks:
            self.top_level_start = position

    def _is_in_splice(self, token: Token) -> bool:
        return token.type == "RSPLICE" or "LSPLICE" in self._open_braces

    def _is_keyword(self, token: Token, acceptable: Acceptable, in_property: bool) -> bool:
        word = token.value
        end = token.lexpos + len(word)
        if _SPLICE.match(self._text, end):
            return False
        if word in RESERVED:
            return True
        if word in TEMPORAL_WORDS and (
            not in_property or _INFIX.match(self._text, self._next_start(token))
        ):
            return False
        offered = acceptable()
        if word.upper() not in offered and not (word in OPENING_WORDS and "LVECTOR" in offered):
            return False
        if _AFTER_NAME.match(self._text, self._next_start(token)):
            return False
        if word in _AMBIGUOUS_WORDS:
            return self._starts_its_form(token, acceptable(exact=True))
        if "NAME" in offered and word not in OPENING_WORDS:
            return word.upper() in (exactly := acceptable(exact=True)) or "NAME" not in exactly
        return True

    def _starts_its_form(self, token: Token, acceptable: Container[str]) -> bool:
        """Where a name would do as well, the tokens that follow decide."""
        word = token.value
        if word.upper() not in acceptable or "NAME" not in acceptable or word == "with":
            return word.upper() in acceptable
        following = scan(self._text, token.lexpos + len(word))
        if word == "vector":
            declaration = takewhile(lambda each: each.type != "SEMI", following)
            words = [each.value for each in islice(declaration, _LOOKAHEAD)]
            is_type = self._in_instance and "of" in words and words[0] not in ",)"
            return is_type or "NOT" not in acceptable
        if word == "for":
            kinds = [each.type for each in islice(following, 2)]
            return "BOX" in acceptable or kinds == ["NAME", "EQUALS"]
        # Patterns and then `=` make a fold. After one of the other words, they define a function.
        depth = 0
        for number, each in enumerate(following):
            if not depth and (each.type == "EQUALS" or (each.type, number) == ("HASTYPE", 0)):
                return word == "fold"
            depth += (each.type in _OPENERS) - (each.type in _CLOSERS)
            is_pattern = (
                each.type not in ("SEMI", "HASTYPE") if depth else each.type in _IN_PATTERNS
            )
            if depth < 0 or not is_pattern or (each.value in _BINDERS and not depth):
                break
        return word != "fold"

    def _formula_word(self, token: Token, acceptable: Container[str], after_path: bool) -> str:
        """Its token type. In `f W x`, only a declaration of `W` shows that this is a call."""
        word, kind = token.value, FORMULA_WORDS[token.value][0]
        if "ANY" in acceptable and "NOT" not in acceptable:
            self._bound_words.add(word)  # By a pattern.
        if kind not in acceptable or _SPLICE.match(self._text, token.lexpos + len(word)):
            return "NAME"
        if "NAME" not in acceptable or (after_path and kind != "NEXT"):
            return kind
        is_name = (
            word in self._bound_words
            or self._after(token) == "."
            or _INFIX.match(self._text, self._next_start(token))
            or word in self._declared_words
        )
        return "NAME" if is_name else kind

    @cached_property
    def _texts(self) -> list[str]:
        return [";"] * 3 + [token.value for token in scan(self._text)] + [";"]

    @cached_property
    def _held_is_free(self) -> bool:
        """Whether the program has nothing of its own that is called `held`."""
        texts = self._texts

        def may_start_declaration(at: int) -> bool:
            """A `}` may end a record too, and no pattern starts as `(box.port` does."""
            path = texts[at + 3 : at + 5]
            is_port = path[:1] == ["."] and path[-1][0].islower()
            return texts[at - 1] == ";" or (texts[at - 1] == "}" and not is_port)

        return all(
            texts[at - 1] == "." or (not may_start_declaration(at) and texts[at + 1] == "(")
            for at, word in enumerate(texts)
            if word == "held"
        )

    @cached_property
    def _declared_words(self) -> set[str]:
        """Those of `FORMULA_WORDS` that the program declares, which it may do after their use."""
        texts = self._texts
        return {
            word
            for at, word in enumerate(texts)
            if word in FORMULA_WORDS
            and texts[at - 1] != "."
            and (
                texts[at - 1] in _BEFORE_DECLARED
                or texts[at + 1] in _AFTER_DECLARED
                or (texts[at - 3], texts[at - 1]) == ("data", "=")
            )
        }

    def _after(self, token: Token) -> str:
        start = self._next_start(token)
        return self._text[start : start + 1]

    def _next_start(self, token: Token) -> int:
        position = token.lexpos + len(token.value)
        while blanks := _BLANKS.match(self._text, position):
            position = blanks.end()
            end = _OPENING.match(self._text, position) and comment_end(self._text, position)
            if not end:
                break
            position = end
        return position
