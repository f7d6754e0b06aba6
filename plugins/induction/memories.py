"""Questions about large memories, reduced to the few items that they touch.

This is the decision procedure for array properties (Bradley, Manna and Sipma). A read goes through
the writes to the memory of the first step, where it is a variable, and equal indices read equal
words. That two memories are equal means that they agree at a new index, where they differ if they
do anywhere, and then at each index that is read. Any model of the question gives one of its
reduction, so a contradiction there is a real one. A model is believed only once it is checked.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import combinations

from humec.ir import Graph, Recogniser, Term, evaluate, ordered

LARGE = 128
"""Items. For fewer, the solvers do as well on the leaves."""
_SHORTEST_RUN = 4
_MAX_PAIRS = 5_000

Memory = Sequence[Term]
"""The variables of its items."""
_Runs = dict[tuple[Hashable, Hashable], range]
"""Pairs of arrays, and the indices at which they are equal."""


class Reduction:
    """`formulas` stand for those given, one for one, and hold together with `laws`.

    `fills` has the word that a memory is known to hold throughout, by its first item.
    """

    def __init__(
        self, memories: Sequence[Memory], formulas: Sequence[Term], fills: Mapping[Term, int]
    ) -> None:
        self._fills, self._is_filled = fills, False
        self._graph = graph = Graph()
        self._given, self._terms = formulas, ordered(formulas)
        self._memories = {each[0]: each for each in memories}
        self._recogniser = recogniser = Recogniser(memories, self._terms, tables=False)
        self._agreements: dict[tuple[Hashable, Hashable, range], Term] = {}
        self._widths: dict[Hashable, int] = {}
        for term, runs in self._comparisons().items():
            recogniser.replace(term, graph.all(self._agree(*pair, at) for pair, at in runs.items()))
        roots = [recogniser.scalar(each) for each in formulas]
        indices = dict.fromkeys(t.args[1] for t in ordered(roots) if t.op == "read")
        if len(indices) * len(self._agreements) <= _MAX_PAIRS:
            for (a, b, at), agree in self._agreements.items():
                fitting = (each for each in indices if each.width == self._widths[a])
                roots += [graph.implies(agree, self._agree_at(a, b, at, each)) for each in fitting]
        self._reads: dict[Term, list[tuple[Term, Term]]] = defaultdict(list)
        """For each memory, its indices and the variables that stand for the words there."""
        roots = self._without_reads(roots)
        self.formulas, self.laws = roots[: len(formulas)], roots[len(formulas) :]
        pairs = sum(len(each) ** 2 // 2 for each in self._reads.values())
        self.is_useful = (self._is_filled or bool(self._reads)) and pairs <= _MAX_PAIRS
        for reads in self._reads.values() if self.is_useful else ():
            for (i, x), (j, y) in combinations(reads, 2):
                self.laws.append(graph.implies(graph.eq(i, j), graph.eq(x, y)))

    def model(self, value: Callable[[Term], int]) -> Callable[[Term], int] | None:
        """From one of the reduction, with zero in each item that is not read, if that is one."""
        words: dict[Term, int] = {}
        for first, items in self._memories.items():
            words |= dict.fromkeys(items, self._fills.get(first, 0))
        indices = [index for reads in self._reads.values() for index, _ in reads]
        positions = evaluate(ordered(indices), value)
        for first, reads in self._reads.items():
            items = self._memories[first]
            words |= {items[positions[i]]: value(x) for i, x in reads if positions[i] < len(items)}

        def lifted(variable: Term) -> int:
            return words[variable] if variable in words else value(variable)

        truths = evaluate(self._terms, lifted)
        return lifted if all(truths[each] for each in self._given) else None

    def _comparisons(self) -> dict[Term, _Runs]:
        """The largest conjunctions that say only that runs of items are equal."""
        found: dict[Term, _Runs] = {}
        pairs: dict[Hashable, tuple[Hashable, Hashable]] = {}
        used = set(self._given)
        for term in self._terms:
            if term.op == "eq":
                a, b = map(self._recogniser.position, term.args)
                if a and b and (a.index, a.length) == (b.index, b.length):
                    pair = pairs.setdefault(frozenset([a.array, b.array]), (a.array, b.array))
                    found[term] = {pair: range(a.index, a.index + 1)}
                    self._widths[pair[0]] = (a.length - 1).bit_length()
            elif term.op == "and":
                one, other = map(found.get, term.args)
                if one and other and (runs := _joined(one, other)):
                    found[term] = runs
            if term not in found:
                used.update(term.args)
        return {
            term: runs
            for term, runs in found.items()
            if term in used and max(map(len, runs.values())) >= _SHORTEST_RUN
        }

    def _agree(self, a: Hashable, b: Hashable, at: range) -> Term:
        if (key := (a, b, at)) not in self._agreements:
            witness = self._graph.var(key, self._widths[a])
            self._agreements[key] = self._agree_at(a, b, at, witness)
        return self._agreements[key]

    def _agree_at(self, a: Hashable, b: Hashable, at: range, index: Term) -> Term:
        graph, item = self._graph, self._recogniser.item
        low, high = (graph.const(each, index.width) for each in (at[0], at[-1]))
        is_outside = graph.or_(graph.ult(index, low), graph.ult(high, index))
        return graph.or_(is_outside, graph.eq(item(a, index), item(b, index)))

    def _without_reads(self, roots: Sequence[Term]) -> list[Term]:
        copies: dict[Term, Term] = {}
        for term in ordered(roots):
            args = [copies[each] for each in term.args]
            if term.op == "read" and args[0] in self._fills:
                copies[term] = self._graph.const(self._fills[args[0]], term.width)
                self._is_filled = True
            elif term.op == "read":
                copies[term] = self._graph.var(term, term.width)
                self._reads[term.args[0]].append((args[1], copies[term]))
            else:
                copies[term] = self._graph.rebuild(term, args) if args else term
        return [copies[each] for each in roots]


def _joined(one: _Runs, other: _Runs) -> _Runs | None:
    """None if that would leave a gap."""
    runs = dict(one)
    for pair, b in other.items():
        a = runs.get(pair, b)
        if a.stop < b.start or b.stop < a.start:
            return None
        runs[pair] = range(min(a.start, b.start), max(a.stop, b.stop))
    return runs
