"""Rewriting terms for a Network in which each memory is one leaf."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from humec._ir.components import reachable
from humec._ir.graph import Graph
from humec._ir.memories import Contents, Slots, Update, copied
from humec._ir.properties import Fault
from humec._ir.recognise import Recogniser
from humec._ir.terms import Term, ordered

_T = TypeVar("_T")


def items_at(leaves: Sequence[_T], memory: range) -> Sequence[_T]:
    return leaves[memory.start : memory.stop : memory.step]


class Scope:
    """The terms of one behaviour, or of all the properties.

    A variable's name ends with its leaf. The rest is its place, which `memories` is asked about.
    """

    def __init__(
        self, roots: Iterable[Term], memories: Callable[[Any], Sequence[range]], tables: bool
    ) -> None:
        terms, self._graph = ordered(roots), Graph()
        places: dict[tuple[Any, ...], dict[int, Term]] = defaultdict(dict)
        for term in terms:
            if term.op == "var":
                places[term.value[:-1]][term.value[-1]] = term
        self._memories: dict[Term, range] = {}
        columns = []
        for read in places.values():
            for leaves in memories(next(iter(read.values())).value):
                if some := next((read[leaf] for leaf in leaves if leaf in read), None):
                    columns.append([read.get(leaf) or self._sibling(some, leaf) for leaf in leaves])
                    self._memories[columns[-1][0]] = leaves
        self.recogniser = Recogniser(columns, terms, tables)
        self._copies: dict[Term, Term] = {}
        self.slots: Callable[[Any], Slots | None] = lambda _: None
        """Those of a variable's place. Set it before asking for any term."""

    def _sibling(self, variable: Term, leaf: int) -> Term:
        name = variable.value
        return self._graph.var(type(name)(*name[:-1], leaf), variable.width)

    def scalar(self, term: Term) -> Term:
        return self._renumbered(self.recogniser.scalar(term))

    def fault(self, fault: Fault) -> Fault:
        return Fault(*map(self.scalar, fault))

    def contents(self, items: Sequence[Term]) -> Contents:
        return copied(self.recogniser.contents(items), self._renumbered)

    def _renumbered(self, root: Term) -> Term:
        copies = self._copies
        fresh = reachable([root], lambda term: () if term in copies else term.args)
        for term in sorted(fresh.difference(copies), key=attrgetter("serial")):
            leaves = self._memories.get(term.args[0]) if term.op == "read" else None
            if term.op == "var":
                copies[term] = self._variable(term, self._memories.get(term, term.value[-1]))
            elif leaves and leaves not in (self.slots(term.args[0].value) or ()):
                # Nothing indexes vectors of this length, so the index is a constant.
                copies[term] = self._variable(term.args[0], leaves[term.args[1].value])
            else:
                args = tuple([copies[each] for each in term.args])
                copies[term] = term if args == term.args else self._graph.rebuild(term, args)
        return copies[root]

    def _variable(self, like: Term, wanted: int | range) -> Term:
        """A leaf or a memory in the same place."""
        slots, leaf = self.slots(like.value), wanted if isinstance(wanted, int) else wanted.start
        if not slots:
            return like if leaf == like.value[-1] else self._sibling(like, leaf)
        slot = bisect_left(slots, leaf, key=lambda s: s if isinstance(s, int) else s.start)
        if slot < len(slots) and slots[slot] in (wanted, leaf):
            return self._sibling(like, slot)
        # A plugin made an item's variable twice, and this is the one that was not recognised.
        memory = next(each for each in slots if isinstance(each, range) and leaf in each)
        index = self._graph.const(memory.index(leaf), (len(memory) - 1).bit_length())
        read = Term("read", like.width, (), len(memory))
        return self._graph.rebuild(read, (self._sibling(like, slots.index(memory)), index))

    def leaves(
        self, leaves: Sequence[Term], slots: Slots | None, home: Callable[[Term], bool]
    ) -> tuple[Term, ...]:
        """Each memory takes over the first variable that it may load, and that `home` grants."""
        lowered = []
        for slot in slots if slots and leaves else range(len(leaves)):
            if isinstance(slot, int):
                lowered.append(self.scalar(leaves[slot]))
                continue
            contents = self.contents(items_at(leaves, slot))
            sources = [each.memory for each in contents.loads if each.memory.op == "var"]
            # Where memories are chosen between, each most likely stays where it is.
            sources.sort(key=lambda each: each.value[-1] != len(lowered))
            update = Update(contents, len(slot), next(filter(home, sources), None))
            lowered.append(Term("contents", leaves[slot.start].width, (*contents.terms(),), update))
        return tuple(lowered)
