import random

from humec._source.source import Source
from humec._syntax import lexer
from humec._syntax.memory import Memory
from humec._syntax.parser import parse_partly
from support.lsp import MAIN, PARTS

GATE = "in (a :: bool) out (b :: bool) match x -> x;"
TEXT = f"""{PARTS}box one {GATE}
for i = 1 to 2 {{ box g{{i}} {GATE} invariant k{{i}}: held(g{{i}}.b); }}
property p: a U b; -- a; comment
define d = let a = 1; b = 2 in a;
box two {GATE}
"""
PIECES = [";", "{", "}", "{-", "-}", "--", "\n", "(", '"', "U = 1;", "held x = x;", f"box z {GATE}"]


def parsed(text, memory=None):
    declarations, errors, skipped = parse_partly(Source("a.hume", text), memory)
    return repr(declarations), [*map(str, errors)], skipped


def test_a_memory_never_changes_the_tree_or_the_errors():
    chance, memory = random.Random(1), Memory()
    boundaries = [at + 1 for at, each in enumerate(TEXT) if each == "\n"]
    for _ in range(80):
        text = TEXT
        for _ in range(chance.randrange(3)):
            at = chance.choice([chance.randrange(len(text)), chance.choice(boundaries)])
            text = text[:at] + chance.choice(PIECES) + text[at + chance.choice([0, 0, 1, 30]) :]
        assert parsed(text, memory) == parsed(text), text


def test_only_what_changed_is_read_again(monkeypatch):
    parsed(MAIN, memory := Memory())
    words, is_keyword = [], lexer.Tokens._is_keyword

    def noting(self, token, *rest):
        words.append(token.value)
        return is_keyword(self, token, *rest)

    monkeypatch.setattr(lexer.Tokens, "_is_keyword", noting)
    parsed(MAIN.replace("chain.y to", "chain.zz to"), memory)
    assert words == ["import", "as", "wire", "to"]  # The first declaration always is.
