"""Forgetting what wide words mean, and keeping only which of them are equal.

A pipeline is right whatever its adder computes, but a solver on bits has to find that out for
every bit. Here a wide word becomes a short code, and an operation on wide words becomes an
uninterpreted function (Burch and Dill). Any model of the formulas gives one of their abstraction,
by numbering its words. So a contradiction in the abstraction is a real one; a model means nothing.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import combinations

from humec.hooks import Context, Key, Pass
from humec.ir import Graph, Term, ordered

Abstraction = Callable[[Sequence[Term]], tuple[list[Term], list[Term]] | None]
"""Gives each formula abstracted, and the laws that functions obey; or None if it gains nothing."""
ABSTRACTIONS: Key[Mapping[str, Abstraction]] = Key("abstractions")
"""Those to try on a hard question, coarsest first, by what they leave uninterpreted."""

_COMMUTATIVE = ("add", "mul", "and", "or", "xor")
_LOW_BITS_FROM_LOW_BITS = (*_COMMUTATIVE, "sub", "not", "ite", "zext", "sext")
_MAX_PAIRS = 5_000
_WIDE_BITS = (8, 24)


class AbstractWords(Pass[Mapping[str, Abstraction]]):
    name = "abstract-words"
    description = "let induction try a hard step without the meaning of wide words and products"
    needs = ()
    gives = ABSTRACTIONS

    def run(self, context: Context) -> Mapping[str, Abstraction]:
        words = {f"words of {n} bits or more": partial(without_words, wide=n) for n in _WIDE_BITS}
        return {**words, "products": without_products}

    def skip(self, context: Context) -> Mapping[str, Abstraction]:
        return {}

    def dump(self, result: Mapping[str, Abstraction], context: Context) -> str:
        return "".join(f"{name}\n" for name in result)


def without_words(formulas: Sequence[Term], wide: int) -> tuple[list[Term], list[Term]] | None:
    """Those of at least `wide` bits."""
    graph = Graph()
    formulas = _narrowed(graph, formulas, wide)
    laws = _known_slices(graph, ordered(formulas), wide)
    terms = ordered([*formulas, *laws])
    sources: dict[int, list[Term]] = defaultdict(list)
    for term in terms:
        if term.width >= wide and term.op != "ite":
            sources[term.width].append(term)
    bits = {width: min(width, len(each).bit_length()) for width, each in sources.items()}
    numbers: dict[int, dict[int, int]] = defaultdict(dict)
    copies: dict[Term, Term] = {}
    calls = []
    for term in terms:
        width = bits.get(term.width, term.width)
        if term.op == "const" and term.width in bits:
            known = numbers[term.width]
            copies[term] = graph.const(known.setdefault(term.value, len(known)), width)
        elif term.op == "var":
            copies[term] = graph.var(term, width)
        elif term.op in ("ite", "eq") or all(t.width < wide for t in (term, *term.args)):
            copies[term] = graph.rebuild(term, [copies[arg] for arg in term.args])
        else:
            copies[term] = graph.var(term, width)
            calls.append(term)
    congruences = _congruences(graph, calls, copies.__getitem__) if sources else None
    if congruences is None:
        return None
    return [copies[each] for each in formulas], [*(copies[each] for each in laws), *congruences]


def without_products(formulas: Sequence[Term]) -> tuple[list[Term], list[Term]] | None:
    """Only products are uninterpreted, and obey one step of shift-and-add."""
    graph, laws = Graph(), []
    formulas, one = _narrowed(graph, formulas, 2), graph.const(1, 1)
    for product in [term for term in ordered(formulas) if term.op == "mul"]:
        for a, b in product.args, product.args[::-1]:
            rest = graph.mul(graph.shl(a, one), graph.lshr(b, one))
            laws.append(graph.eq(product, graph.add(graph.masked(graph.slice(b, 0, 1), a), rest)))
        for a in product.args:
            laws.append(graph.implies(graph.equals(a, 0), graph.equals(product, 0)))
    copies: dict[Term, Term] = {}
    for term in (terms := ordered([*formulas, *laws])):
        if term.op in ("var", "mul"):
            copies[term] = graph.var(term, term.width)
        else:
            copies[term] = graph.rebuild(term, [copies[arg] for arg in term.args])
    products = [term for term in terms if term.op == "mul"]
    if not (congruences := _congruences(graph, products, copies.__getitem__)):
        return None
    return [copies[each] for each in formulas], [*(copies[each] for each in laws), *congruences]


def hints(formulas: Sequence[Term]) -> list[Term]:
    """That equal operands give equal products and quotients, which is hard to see in gates."""
    calls = [term for term in ordered(formulas) if term.op in ("mul", "udiv", "urem")]
    return _congruences(Graph(), calls, lambda term: term) or []


def _congruences(
    graph: Graph, calls: Sequence[Term], copy: Callable[[Term], Term]
) -> list[Term] | None:
    """Ackermann's constraints, unless there would be too many."""
    functions: dict[object, list[Term]] = defaultdict(list)
    for term in calls:
        functions[term.op, term.value, term.width, *(arg.width for arg in term.args)].append(term)
    if sum(len(each) ** 2 // 2 for each in functions.values()) > _MAX_PAIRS:
        return None
    laws = []
    for a, b in (pair for each in functions.values() for pair in combinations(each, 2)):
        for args in (b.args, b.args[::-1]) if a.op in _COMMUTATIVE else (b.args,):
            same = graph.all(map(graph.eq, map(copy, a.args), map(copy, args)))
            laws.append(graph.implies(same, graph.eq(copy(a), copy(b))))
    return laws


def _narrowed(graph: Graph, formulas: Sequence[Term], wide: int) -> list[Term]:
    """Work out no more bits than are read, so that a sum is one function however it is cut."""
    terms = ordered(formulas)
    wanted: dict[Term, set[int]] = defaultdict(set, {each: {1} for each in formulas})

    def operands(term: Term, width: int) -> list[tuple[Term, int]]:
        if term.op in _LOW_BITS_FROM_LOW_BITS or (term.op == "slice" and _is_cut(term, wide)):
            return [(arg, min(width, arg.width)) for arg in term.args]
        return [(arg, arg.width) for arg in term.args]

    for term in reversed(terms):
        for arg, bits in [each for width in wanted[term] for each in operands(term, width)]:
            wanted[arg].add(bits)
    copies: dict[tuple[Term, int], Term] = {}
    for term, width in [(each, bits) for each in terms for bits in sorted(wanted[each])]:
        args = [copies[each] for each in operands(term, width)]
        if term.op in ("zext", "sext") or (term.op == "slice" and _is_cut(term, wide)):
            copies[term, width] = graph.resize(args[0], width, term.op == "sext")
        else:
            copies[term, width] = graph.slice(graph.rebuild(term, args), 0, width)
    return [copies[each, 1] for each in formulas]


def _is_cut(term: Term, wide: int) -> bool:
    return term.value == 0 and term.width >= wide


def _known_slices(graph: Graph, terms: Sequence[Term], wide: int) -> list[Term]:
    """What each slice that is in use gives for a constant or a widened word."""
    slices = dict.fromkeys((t.args[0].width, t.value, t.width) for t in terms if t.op == "slice")
    return [
        graph.eq(Term("slice", width, (word,), low), graph.slice(word, low, width))
        for word in terms
        if word.width >= wide and word.op in ("const", "zext", "sext", "concat")
        for whole, low, width in slices
        if whole == word.width
    ]
