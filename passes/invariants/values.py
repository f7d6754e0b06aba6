"""Guesses at the values of words: constant, equal, in a range, well formed."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import permutations, product
from operator import or_, xor

from humec._ir.terms import TRUE, Term
from humec._ir.types import IntType, VectorType
from humec._ir.well_formed import well_formed

from .evidence import FEW, Evidence, Guess, Word
from .places import Place, item_at, registers_of
from .sampling import runs_with


def equal_registers(evidence: Evidence, places: Sequence[Place]) -> Iterator[Guess]:
    """Those that never change, and those that mirror another."""
    words = registers_of(places)
    for word in words:
        if not evidence.varies(word, evidence.everywhere):
            yield from _constant(evidence, evidence.always, word)
    yield from equal_words(evidence, evidence.always, words)


def equal_words(evidence: Evidence, guard: Word, words: Iterable[Word]) -> Iterator[Guess]:
    """Equalities between words that vary. Under a guard, only those that need it."""
    first: dict[tuple[int, ...], Word] = {}
    for word in words:
        if evidence.varies(word, guard.lanes):
            twin = first.setdefault(evidence.within(word, guard.lanes), word)
            if twin is not word and (guard.term is TRUE or twin.planes != word.planes):
                yield _same(evidence, guard, twin, word)


def _same(evidence: Evidence, guard: Word, a: Word, b: Word) -> Guess:
    return Guess(guard, evidence.graph.eq(a.term, b.term), f"{a.text} == {b.text}")


Match = tuple[int, int, int]
"""The positions of a word, of another that it equals, and of the guard under which it does."""


def matches(
    evidence: Evidence,
    words: Sequence[Word],
    others: Sequence[Word],
    guard: Word,
    flags: Sequence[Word] = (),
    known: list[Match] | None = None,
) -> Iterator[Guess]:
    """Pairs that are equal under the guard, or else while one of the flags is also set or clear.

    Calls that share a list `known` guess as the first did, which may have had more evidence.
    """
    guards = [guard, *(evidence.both(guard, evidence.equals(f, n)) for f in flags for n in (1, 0))]
    known = [] if known is None else known
    for (i, word), (j, other) in () if known else product(enumerate(words), enumerate(others)):
        if word.width == other.width:
            evidence.spend(2 * word.width + len(guards))
            differ = reduce(or_, map(xor, word.planes, other.planes))
            fitting = [k for k, each in enumerate(guards) if each.lanes and not each.lanes & differ]
            known += [(i, j, k) for k in ([0] if 0 in fitting else fitting)]
    for i, j, k in known:
        if i < len(words) and words[i].width == others[j].width:
            yield _same(evidence, guards[k], words[i], others[j])


def watched_cells(evidence: Evidence, places: Sequence[Place]) -> Iterator[Guess]:
    """A ghost that mirrors one cell of a memory, at an address that another ghost holds."""
    graph = evidence.graph
    ghosts = [place for place in places if place.kind == "ghost" and len(place.leaves) == 1]
    for memory, address in product([place for place in places if place.kind == "state"], ghosts):
        if not isinstance(memory.type, VectorType) or not isinstance(address.type, IntType):
            continue
        (word,), first = address.words, memory.type.first
        if not 0 < evidence.highest(word, evidence.everywhere) <= 2 * (first + memory.type.length):
            continue
        index = graph.sub(word.term, graph.const(first, word.width))
        inside = graph.ult(
            graph.resize(index, word.width + 32), graph.const(memory.type.length, word.width + 32)
        )
        name = f"{memory.name}@{word.text}"
        cell = list(filter(None, item_at(evidence, memory.cells(), index, name)))
        beside = [p for p in places if p.kind == "ghost" and p.owner == address.owner]
        others = [w for p in beside if not p.cells() for w in p.words if w is not word]
        flags = [each for each in others if each.width == 1]
        guard = evidence.word(inside, f"{name} exists")
        guard = evidence.always if guard.lanes == evidence.everywhere else guard
        yield from matches(evidence, cell, others, guard, flags)


def contents(evidence: Evidence, places: Sequence[Place], bounds: Sequence[int]) -> Iterator[Guess]:
    """What each place holds while it is occupied, and while it is not."""
    graph, vacant = evidence.graph, dict[Term, Word]()
    for place in places:
        guard = place.occupied
        words = [word for word in place.words if evidence.varies(word, evidence.everywhere)]
        if not words or not guard.lanes:
            continue
        if guard.term.op == "var":
            zero = graph.all([graph.equals(word.term, 0) for word in words])
            # A wire may share its registers with the result that is held for it.
            vacant[zero] = evidence.both(vacant.get(zero, evidence.always), evidence.no(guard))
            yield Guess(vacant[zero], zero, f"{place.name} is zero")
        if place.type and len(place.words) == len(place.type.widths):
            formed = well_formed(graph, place.type, [word.term for word in place.words])
            yield Guess(guard, formed, f"{place.name} is well formed")
        for word in words:
            yield from _shape(evidence, guard, word, bounds)
        if guard.term is not TRUE:
            yield from equal_words(evidence, guard, words)


def orders(evidence: Evidence, places: Sequence[Place]) -> Iterator[Guess]:
    """Which of two numbers is less, among the state of one box or the ghosts of one instance."""
    graph, groups = evidence.graph, dict[str, list[Place]]()
    for place in places:
        if place.kind in ("state", "ghost") and len(place.leaves) == 1:
            groups.setdefault(place.owner, []).append(place)
    for group in groups.values():
        words = [p.words[0] for p in group if evidence.varies(p.words[0], evidence.everywhere)]
        flags = [word for word in words if word.width == 1]
        numbers = [
            p.words[0]
            for p in group
            if isinstance(p.type, IntType) and p.words[0] in words and p.words[0].width > 1
        ]
        for a, b in permutations(numbers, 2):
            x, y = (graph.resize(each.term, max(a.width, b.width)) for each in (a, b))
            less = evidence.word(graph.ult(x, y), f"{a.text} < {b.text}")
            if not less.lanes:
                yield Guess(evidence.always, graph.not_(less.term), f"{b.text} <= {a.text}")
                continue
            more = evidence.word(graph.ult(y, x), "")
            for guard in (evidence.equals(flag, value) for flag in flags for value in (1, 0)):
                if guard.lanes & less.lanes == guard.lanes:
                    yield Guess(guard, less.term, less.text)
                elif guard.lanes & less.lanes and more.lanes and not guard.lanes & more.lanes:
                    yield Guess(guard, graph.not_(more.term), f"{a.text} <= {b.text}")


def _constant(evidence: Evidence, guard: Word, word: Word) -> Iterator[Guess]:
    fact = evidence.equals(word, evidence.highest(word, guard.lanes))
    yield Guess(guard, fact.term, fact.text)


def _shape(evidence: Evidence, guard: Word, word: Word, bounds: Sequence[int]) -> Iterator[Guess]:
    graph, lanes, term = evidence.graph, guard.lanes, word.term
    if not evidence.varies(word, lanes):
        yield from _constant(evidence, guard, word)
        return

    def number(value: int) -> Term:
        return graph.const(value, word.width)

    top, seen = evidence.highest(word, lanes), evidence.values(word, lanes)
    # Short runs don't take a counter to its limit, but the design names that as a constant.
    limits = {top} if top <= FEW else set()
    if (
        top > FEW
        or 100 * (evidence.equals(word, top).lanes & lanes).bit_count() < lanes.bit_count()
    ):
        above = bisect_left(bounds, top)
        limits.update(max(top, bound - n) for bound in bounds[above : above + 2] for n in (0, 1))
    for limit in sorted(limits):
        if limit < (1 << word.width) - 1:
            at_most = graph.not_(graph.ult(number(limit), term))
            yield Guess(guard, at_most, f"{word.text} <= {word.show(limit)}")
    # A wide word with a value that only one run found surely has others that none did.
    is_undersampled = top > FEW**2 and any(
        runs_with(evidence.equals(word, value).lanes & lanes) == 1 for value in seen
    )
    if seen and len(seen) <= seen[-1] - seen[0] and not is_undersampled:
        among = graph.any([graph.equals(term, value) for value in seen])
        yield Guess(guard, among, f"{word.text} is one of {', '.join(map(word.show, seen))}")
    elif not evidence.equals(word, 0).lanes & lanes:
        least = seen[0] if seen else 1
        yield Guess(guard, graph.ult(number(least - 1), term), f"{word.text} >= {word.show(least)}")
    if word.width < 3 or (seen and seen[-1] - seen[0] < len(seen)):
        return
    fixed = sum(1 << n for n, plane in enumerate(word.planes) if plane & lanes in (0, lanes))
    if fixed and not is_undersampled:
        bits = graph.equals(graph.and_(term, number(fixed)), top & fixed)
        yield Guess(guard, bits, f"{word.text} ^& {fixed} == {top & fixed}")
    below, beyond = graph.sub(term, number(1)), graph.add(term, number(1))
    for pattern, text in (
        (graph.and_(term, below), "has at most one bit set"),
        (graph.and_(term, beyond), "is zeros above ones"),
        (graph.not_(graph.or_(term, below)), "is ones above zeros"),
    ):
        yield Guess(guard, graph.equals(pattern, 0), f"{word.text} {text}")
