"""Hume's words and signs. A word's token type is the word in capitals."""

RESERVED = frozenset(["box", "wire", "stream", "type", "match", "fair"])
"""Never names."""

PROPERTY_WORDS = frozenset(["invariant", "property", "never", "progress", "define"])
"""These start the declarations in which `TEMPORAL_WORDS` and `OBSERVERS` count."""

DECLARATION_WORDS = PROPERTY_WORDS | {"box", "wire", "stream", "type"}
TEMPORAL_WORDS = frozenset(["always", "eventually", "until"])
OBSERVERS = frozenset(["present", "fired", "blocked"])

KEYWORDS = (
    RESERVED
    | DECLARATION_WORDS
    | TEMPORAL_WORDS
    | {"in", "out", "from", "to", "initially", "trace", "not", "implies"}
)
"""Apart from the reserved ones, each is a keyword only where the grammar could take it."""

SIGNS = {
    "(": "LPAREN", ")": "RPAREN", ",": "COMMA", ";": "SEMI", ".": "DOT", "|": "BAR",
    "::": "HASTYPE", ":": "COLON", "=": "EQUALS", "->": "ARROW", "→": "ARROW", "−>": "ARROW",
    "*": "STAR", "+": "PLUS", "-": "MINUS", "−": "MINUS",
    "==": "EQ", "!=": "NE", "<": "LT", "<=": "LE", ">": "GT", ">=": "GE",
    "&&": "AND", "||": "OR", "!": "NOT", "<->": "IFF", "<−>": "IFF", "↔": "IFF",
    "[]": "ALWAYS", "□": "ALWAYS", "<>": "EVENTUALLY", "◇": "EVENTUALLY", "♦": "EVENTUALLY",
}  # fmt: skip

_SPELLINGS = {
    **{kind: sign for sign, kind in reversed(SIGNS.items())},
    **{word.upper(): word for word in KEYWORDS},
}


def spelling(token_type: str) -> str | None:
    """The usual way to write a word or sign."""
    return _SPELLINGS.get(token_type)
