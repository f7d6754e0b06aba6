"""Explaining a syntax error, and finding where to carry on."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from .._source.diagnostic import Diagnostic, Label, did_you_mean
from .._source.source import Source, Span
from .lalr import Token, Unexpected, span_of
from .lexer import BadSyntax, scan
from .vocabulary import (
    DECLARATION_WORDS,
    OPENING_WORDS,
    PROPERTY_WORDS,
    RESERVED,
    UNSUPPORTED,
    UNSUPPORTED_DECLARATIONS,
    spelling,
    unsupported_feature,
)

_COMPARISONS = {"EQ", "NE", "LT", "LE", "GT", "GE"}
_AFTER_DECLARATION = {*RESERVED, *DECLARATION_WORDS, "}"}
_BRACKETS = ["RPAREN", "RVECTOR", "RBRACE", "RBRACKET"]
_CLOSERS = ["THEN", "ELSE", "OF", "IN", "TO", "ARROW", "RPAREN", "RVECTOR", "COMMA", "BAR", "SEMI"]
_CLOSERS += ["RBRACKET", "WITH"]
_SET_A_PART = "to set a part, set the whole, as in `r = {r with a = x}` or `v = update v i x`"
_LOOKALIKES = {
    "–": "-", "—": "-", "≠": "!=", "≤": "<=", "≥": ">=", "∧": "&&", "∨": "||", "¬": "!",
    "⇒": "->", "◊": "<>", "&": "&&` or `^&",
    "/": "div", "%": "mod", "´": "'", "`": "'", "；": ";", "，": ",",
}  # fmt: skip


def diagnose(
    source: Source, start: int, error: Unexpected | BadSyntax
) -> tuple[Diagnostic, int | None]:
    """Explain an error in the declaration at `start`, and give the next declaration's offset."""
    if isinstance(error, BadSyntax):
        offset = error.span.start
    else:
        offset = error.token.lexpos if error.token else len(source.text)
    rest = scan(source.text, start)
    read = []
    for token in rest:
        read.append(token)
        if token.lexpos >= offset:
            break
    if not read:
        # Only inside a block can the file end too soon between two declarations.
        label = Label(Span(start, start + 1), "expected `}` here")
        message = "the file ends inside the braces of a loop or network"
        return Diagnostic("E0102", message, source, (label,), "add a `}`"), None
    if (unsupported := _unsupported(read)) is not None:
        return _diagnostic(source, unsupported), _next_declaration(source, read, rest)
    for previous, token in pairwise(read):
        if _starts_declaration(source, previous, token, read[0]) and _is_complete(previous):
            return _missing_semicolon(source, previous), token.lexpos
    if isinstance(error, Unexpected):
        error = _explain(source, error, read)
    return _diagnostic(source, error), _next_declaration(source, read, rest)


def _diagnostic(source: Source, error: BadSyntax) -> Diagnostic:
    return Diagnostic(error.code, error.message, source, (Label(error.span),), error.fix)


def _unsupported(read: list[Token]) -> BadSyntax | None:
    """Most such words are fine names, so they count only first, or close to the error."""
    words = {token.value for token in read}
    in_rules = not words.isdisjoint(["match", "fair"])
    is_function = (
        read[0].value not in DECLARATION_WORDS
        and "in" not in words
        and not words.isdisjoint(["(", "="])
    )
    if feature := UNSUPPORTED_DECLARATIONS.get(read[0].value):
        # Such a word may also start a function's clause, but its error then comes after the `=`.
        is_clause = "=" in words and read[0].value not in ("union", "macro", "initial")
        if not is_clause:
            message, fix = unsupported_feature(feature)
            return BadSyntax("E0104", message, span_of(read[0]), fix)
    has_slice = any(
        b.value == "[" and span_of(a).end == b.lexpos and _is_complete(a) for a, b in pairwise(read)
    )
    for token in [read[0], *read[-4:]]:
        if has_slice and token.value in ("[", "]", ":"):
            continue
        word = "float" if token.type == "FLOAT" else token.value
        is_list = word == "[]" or (word == ":" and (in_rules or is_function))
        if is_list and words.isdisjoint(PROPERTY_WORDS):
            word = "["
        if word in UNSUPPORTED:
            message, fix = unsupported_feature(UNSUPPORTED[word])
            return BadSyntax("E0104", message, span_of(token), fix)
    return None


def _column(source: Source, token: Token) -> int:
    return source.position(token.lexpos)[1]


def _starts_declaration(source: Source, previous: Token, token: Token, first: Token) -> bool:
    return (
        token.value in DECLARATION_WORDS
        and "\n" in source.text[previous.lexpos : token.lexpos]
        and _column(source, token) <= _column(source, first)
    )


def _is_complete(last: Token) -> bool:
    return last.type in ("NAME", "NUMBER", "CHAR", "STRING", "STAR", *_BRACKETS)


def _missing_semicolon(source: Source, last: Token) -> Diagnostic:
    end = span_of(last).end
    label = Label(Span(end, end + 1), "expected `;` here")
    return Diagnostic("E0102", "this declaration does not end", source, (label,), "add a `;`")


def _next_declaration(source: Source, read: list[Token], rest: Iterator[Token]) -> int | None:
    previous = read[-1]
    for token in rest:
        if _starts_declaration(source, previous, token, read[0]) or (
            previous.type == "SEMI"
            and (
                token.value in _AFTER_DECLARATION
                or _column(source, token) <= _column(source, read[0])
            )
        ):
            return token.lexpos
        previous = token
    return None


def _explain(source: Source, error: Unexpected, read: list[Token]) -> BadSyntax:
    token, expected = error.token, error.expected
    first = read[0]
    # Any other word at the start is read as a function's name, so the error shows only later.
    if first.value not in DECLARATION_WORDS and all(each.type != "EQUALS" for each in read[:-1]):
        meant = did_you_mean(first.value, sorted(DECLARATION_WORDS))
        if meant and first.type == "NAME" and len(first.value) > 2:
            return BadSyntax(
                "E0102", f"`{first.value}` starts no declaration", span_of(first), meant
            )
    if token is None:
        end = span_of(read[-1]).end
        return BadSyntax("E0102", f"expected {_list(expected)}, but the file ends", Span(end, end))
    if token.type == "error":
        return _stray(source, token)
    if token.type == "COMMENT":
        return BadSyntax("E0103", "this comment never ends", span_of(token), "close it with `-}`")
    found = source.excerpt(span_of(token), 40)
    message = f"expected {_list(expected)}, found `{found}`"
    return BadSyntax("E0102", message, span_of(token), _fix(source, token, expected, read))


def _stray(source: Source, token: Token) -> BadSyntax:
    character, span = token.value, span_of(token)
    if character in '"“”':
        return BadSyntax("E0103", "this string never ends", span, 'close it with `"` on this line')
    if character in "'‘’":
        fix = "write one character between quotes, as in 'a'; a prime must touch its name"
        return BadSyntax("E0103", "this is not a character literal", span, fix)
    code = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
    shown = f"`{character}`" if character.isascii() and character.isprintable() else code
    hint = None
    if character == "#" or source.text.startswith(("//", "/*"), span.start):
        hint = "comments start with `--`, or lie between `{-` and `-}`"
    elif character in _LOOKALIKES:
        hint = f"did you mean `{_LOOKALIKES[character]}`?"
    elif character == "\0":
        hint = "save the file as UTF-8 text"
    return BadSyntax("E0101", f"unexpected character {shown}", span, hint)


def _fix(source: Source, token: Token, expected: set[str], read: list[Token]) -> str | None:
    previous = read[-2].type if len(read) > 1 else None
    if token.value in RESERVED and "NAME" in expected and previous != "BAR":
        return f"`{token.value}` is a reserved word; choose another name"
    if previous == "BAR" and (token.type == "SEMI" or token.value in RESERVED):
        return "`|` goes between rules; end the last one with `;`"
    if fix := _borrowed_form(token, expected, read):
        return fix
    if token.type in _COMPARISONS and "AND" in expected:
        return "comparisons do not chain; write `a < b && b < c`"
    ends_condition = read[0].value in PROPERTY_WORDS and "SEMI" in expected
    if token.type == "EQUALS" and ("EQ" in expected or ends_condition):
        is_arrow = source.text.startswith("=>", token.lexpos)
        return "did you mean `implies`?" if is_arrow else "compare with `==`"
    if "when" in [each.value for each in read[-3:]] and (
        read[0].value not in DECLARATION_WORDS or any(each.value == "case" for each in read)
    ):
        return "only a box's rule has a guard; a `case` inside a rule needs brackets"
    if token.value in OPENING_WORDS:
        return f"as an operand, `{token.value}` needs brackets round it"
    if token.type == "RVECTOR" or any(each.type == "LVECTOR" for each in read[-3:-1]):
        return "`<<` and `>>` enclose a vector; to shift, write `lshl x 1` or `lshr x 1`"
    if read[0].value == "data" and token.type in ("NUMBER", "OF"):
        return "put a field's type in brackets, as in `Push (word 8)`"
    if "ELSE" in expected:
        return "every `if` has an `else`; for a port, `else *` writes nothing"
    if read[0].value not in DECLARATION_WORDS and "->" in source.line(
        source.position(token.lexpos)[0]
    ):
        return "separate rules with `|`; only the last one ends in `;`"
    if token.type in ("EQUALS", "COLON", "HASTYPE"):
        wanted = [each for each in ("ARROW", "HASTYPE", "COLON", "EQUALS") if each in expected]
        return f"did you mean `{spelling(wanted[0])}`?" if wanted else None
    if token.type == "RPAREN" and previous == "LPAREN":
        return "a box has at least one input and one output; one with `state` may leave out either"
    if "BAR" in expected and token.type in ("ARROW", "LPAREN", "NUMBER"):
        return "separate rules with `|`"
    words = [word for each in sorted(expected) if (word := spelling(each)) and word.isalpha()]
    return did_you_mean(token.value, words)


def _borrowed_form(token: Token, expected: set[str], read: list[Token]) -> str | None:
    """Help for what is written this way in Verilog, VHDL or another language."""
    first, before = read[0].value, [each.value for each in read[:-1]]
    if token.type == "EQUALS" and "RPAREN" in expected:
        if first == "wire":
            return "links are given by position; to name a port, write `wire SOURCE to BOX.PORT;`"
        if first == "instantiate":
            return "arguments are given by position"
        if "INITIALLY" in expected:
            return "give its first value with `initially`"
        if first in ("template", "network") and before[2:3] == ["("] and ")" not in before:
            return "a parameter has no default value"
        if "->" in before and (before[-1] == "]" or not {".", "@"}.isdisjoint(before[-2:])):
            return f"compare with `==`; {_SET_A_PART}"
    if token.type == "DOT" and "EQUALS" in expected and "with" in before:
        return "change an inner field with a second `with`, as in `{r with a = {r.a with b = x}}`"
    if token.value in (".", "@", "[") and "EQUALS" in expected and "->" in before:
        return _SET_A_PART
    if token.type == "COMMA" and "WITH" in expected:
        return "join words with `++`; a record is written `{name = value}`"
    if token.value in ("..", "downto", "to") and "RBRACKET" in expected:
        return "a slice is written `x[7:4]`"
    if token.value == "downto" and "TO" in expected:
        return "a loop counts upwards; use `N - i` in its body"
    if any(a in ("match", "fair", "|") and b == "when" for a, b in pairwise(before[-3:])):
        return "a guard follows a pattern; to take nothing, write `() when ...`"
    return None


def _list(expected: set[str]) -> str:
    if "BOX" in expected or not expected:
        return "a declaration, such as `box`, `wire` or `stream`"
    if (
        "NUMBER" in expected
        and "CHAR" in expected
        and expected.isdisjoint(["AND", "ARROW", "COMMA"])
    ):
        return "an expression" if "NOT" in expected else "a pattern"
    if "ANY" in expected:
        expected = expected & {*_CLOSERS, "EQUALS", "WHEN"}
    names = {"NAME": "a name", "NUMBER": "a number", "STRING": "a string in quotes"}
    if "AND" in expected:
        shown = ["an operator", *(f"`{spelling(each)}`" for each in _CLOSERS if each in expected)]
    else:
        shown = [
            names.get(each) or f"`{spelling(each)}`"
            for each in sorted(expected)
            if each in names or spelling(each)
        ]
    return " or ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
