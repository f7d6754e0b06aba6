"""Every operation at awkward widths, against the terms' own meaning, under the sanitizers."""

import random
from dataclasses import replace
from itertools import product

import humec
from humec._ir.graph import Graph
from humec._ir.network import Input, Output
from humec._ir.terms import TRUE, evaluate, ordered
from humec._pipeline.keys import NETWORK
from support.c import build, execute
from support.flat import awkward
from support.running import one_box

WIDTHS = 1, 16, 32, 33, 64, 65, 200
BINARY = "and_ or_ xor add sub mul udiv urem eq ult slt shl lshr ashr concat"


def terms_of(graph, a, b, amount):
    width, low = a.width, a.width // 3
    terms = [getattr(graph, name)(a, b) for name in BINARY.split()]
    for shift in (graph.shl, graph.lshr, graph.ashr):
        terms += [shift(a, amount), shift(a, graph.const(low + 1, 32))]
    terms += [graph.resize(a, width + more, sign) for more, sign in product((1, 40), (0, 1))]
    terms += [graph.slice(a, low, size) for size in {1, min(33, width - low), width - low}]
    constant = graph.const(3**200, width)
    return [*terms, graph.not_(a), graph.mul(a, constant), graph.ite(graph.ult(a, b), constant, b)]


def test_operations(tmp_path):
    graph, rng = Graph(), random.Random(0)
    widths = [8, *(width for width in WIDTHS for _ in "ab")]
    amount, *words = (graph.var(Input(0, leaf), width) for leaf, width in enumerate(widths))
    terms = [
        t
        for a, b in zip(words[::2], words[1::2], strict=True)
        for t in terms_of(graph, a, b, amount)
    ]
    takes, gives = (
        f"({', '.join(f'word {n}' for n in each)})" for each in (widths, [t.width for t in terms])
    )
    design = humec.loads(one_box(takes, gives, f"_ -> ({', '.join('0' * len(terms))})"))
    (box,) = design.network.boxes
    rule = box.behaviour.rules[0]._replace(results=(Output(TRUE, tuple(terms)),))
    box = box._replace(behaviour=replace(box.behaviour, rules=(rule,)))
    loaded = design._loaded
    loaded.compilation = loaded.compilation.given(NETWORK, replace(design.network, boxes=(box,)))

    def word(width):
        """Limbs of all ones or of one bit make long division guess wrongly."""
        limbs = (rng.choice([0, 1, 2**31, 2**32 - 1, 2**31 - 1]) << n for n in range(0, width, 32))
        kept = min(width, rng.choice([64, 96, width, width]))
        return rng.choice([awkward(rng, width), *[sum(limbs)] * 2]) % 2**kept

    rows = [[rng.randrange(256) >> rng.randrange(4), *map(word, widths[1:])] for _ in range(400)]
    text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    outcome = execute(build(design, tmp_path, is_strict=True), stdin=text)
    assert (outcome.code, outcome.err) == (0, "")
    for row, line in zip(rows, outcome.out.splitlines(), strict=True):
        known = evaluate(ordered(terms), lambda variable, row=row: row[variable.value.leaf])
        assert [t for t, n in zip(terms, line.split(), strict=True) if known[t] != int(n)] == [], (
            row
        )
