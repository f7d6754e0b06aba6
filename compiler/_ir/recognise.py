"""Finding the reads and writes of memories among terms that have only leaves.

One sweep, from the variables up, labels terms as items of arrays. Each label follows from those of
the term's arguments by an identity. Heuristics only choose among identities, so a bad guess costs
speed and never changes a value.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import count
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from .components import reachable
from .graph import Graph
from .memories import Contents, Load, Write, copied
from .terms import FALSE, TRUE, Term

SHORTEST_MEMORY = 4
_SMALLEST_TABLE = 12
_MAX_TABLE_BITS = 16
_MAX_SPLITS = 32

_Kind = Literal["whole", "write", "choice"]


class _Array:
    """| kind | bases | operands |
    |---|---|---|
    | whole | | a variable, `table` or `items` |
    | write | the array before | word, offset, value: the index is the word less the offset |
    | choice | then, else | the condition |
    """

    __slots__ = ("bases", "kind", "length", "operands", "serial")
    _serials = count()

    def __init__(
        self, kind: _Kind, length: int, bases: tuple[_Array, ...], operands: tuple[Any, ...]
    ) -> None:
        self.kind, self.length, self.bases, self.operands = kind, length, bases, operands
        self.serial = next(self._serials)

    def ordered(self) -> list[_Array]:
        return sorted(reachable([self], attrgetter("bases")), key=attrgetter("serial"))


class _Item(NamedTuple):
    """The term is an item of `array`, chosen from `among` of them.

    Its index is `first` plus the number that `bits` spell, lowest first. With no `bits`, the
    term is an `ite` of two items, and its index is the same `ite` of theirs.
    """

    array: _Array
    first: int
    bits: tuple[Term, ...] | None = ()
    among: int = 1


class Position(NamedTuple):
    """Of a term in an `array`: a memory, or what writes and choices have made of one."""

    array: Any
    index: int  # type: ignore[assignment]
    length: int


class Recogniser:
    """Rewrites `terms`, which are `ordered`, so that they read `memories` as wholes.

    Each memory is given as the variables of its items. The results have none of those, but as
    the first argument of a `read`, or in a `Load`. A term that reads no memory stays as it is.
    """

    def __init__(
        self, memories: Iterable[Sequence[Term]], terms: Sequence[Term], tables: bool = True
    ) -> None:
        self._graph = Graph()
        self._arrays: dict[Hashable, _Array] = {}
        self._items: dict[Term, _Item] = {}
        self._tables: dict[Term, tuple[frozenset[Term], int]] = {}
        """Each tree of constants, with the bits that it tests and its number of leaves."""
        self._columns: dict[tuple[Term, ...], _Array] = {}
        self._expansions: dict[Term, Term] = {}
        self._scalars: dict[Term, Term] = {}
        self._lookups: dict[tuple[_Array, Term], Term] = {}
        self._narrowed: dict[tuple[_Array, int], _Array] = {}
        self.indexed: set[int] = set()
        """The lengths of the memories that are read or written at an index that varies."""
        for variables in memories:
            array = self._whole(variables[0], len(variables))
            self._items.update({each: _Item(array, k) for k, each in enumerate(variables)})
        if self._items:
            self._label(terms)
        if tables:
            self._find_tables(terms)

    def scalar(self, term: Term) -> Term:
        """An equal term, with `read` terms for the items that it reads."""
        done, stack = self._scalars, [term]
        while stack:
            if (top := stack[-1]) in done:
                stack.pop()
                continue
            expansion = self._expanded(top)
            # The memory in a `read` is no item, though it is named by one.
            kept = top.args[:1] if top.op == "read" else ()
            needs = top.args[len(kept) :] if expansion is top else (expansion,)
            if missing := [each for each in needs if each not in done]:
                stack += missing
            elif expansion is not top:
                done[top] = done[expansion]
            else:
                args = (*kept, *[done[each] for each in needs])
                done[top] = top if args == top.args else self._graph.rebuild(top, args)
        return done[term]

    def contents(self, items: Sequence[Term]) -> Contents:
        """How a memory comes to hold these items."""
        graph, root = self._graph, self._array_of(tuple(items))
        reached: dict[_Array, Term] = defaultdict(lambda: FALSE, {root: TRUE})
        loads, writes = [], []
        for array in reversed(root.ordered()):
            when, guards = reached[array], [TRUE]
            if array.kind == "whole":
                loads.append(Load(when, array.operands[0]))
            elif array.kind == "choice":
                guards = [array.operands[0], graph.not_(array.operands[0])]
            else:
                position, last = self._position(array), array.length - 1
                is_inside = graph.not_(graph.ult(graph.const(last, position.width), position))
                index = graph.resize(position, _index_width(array.length))
                writes.append(Write(graph.and_(when, is_inside), index, array.operands[2]))
            for base, guard in zip(array.bases, guards, strict=False):
                reached[base] = graph.or_(reached[base], graph.and_(when, guard))
        if len(loads) == 1:
            loads = [Load(TRUE, loads[0].memory)]
        return Contents(
            tuple(
                Load(self.scalar(when), memory if memory.op == "var" else self.scalar(memory))
                for when, memory in loads
            ),
            copied(Contents((), tuple(reversed(writes))), self.scalar).writes,
        )

    def position(self, term: Term) -> Position | None:
        """Where one of the given terms is, if it is known to be one fixed item."""
        item = self._items.get(term)
        return (
            Position(item.array, item.first, item.array.length)
            if item and item.among == 1
            else None
        )

    def item(self, array: Any, index: Term) -> Term:
        """That of a Position's array. Like the result, `index` has been rewritten."""
        self._scalars[index] = index
        return self.scalar(self._lookup(array, index))

    def replace(self, term: Term, by: Term) -> None:
        """From now on, `scalar` gives this for one of the given terms, and looks no further."""
        self._scalars[term] = by

    # Labelling

    def _label(self, terms: Sequence[Term]) -> None:
        items = self._items
        choices = [(term, each) for term in terms for each in _as_choices(term)]
        # `update` puts one value under a test for each index. An `if` has only a test or two.
        numbers: dict[tuple[Term, Term], set[int]] = defaultdict(set)
        for _, (test, then, _) in choices:
            if test.op == "eq" and test.args[1].op == "const":
                numbers[test.args[0], then].add(test.args[1].value)
        for term, (test, then, otherwise) in choices:
            a, b = items.get(then), items.get(otherwise)
            if not (a or b) or term in items:
                continue
            if b and b.among == 1 and test.op == "eq" and test.args[1].op == "const":
                (word, number), length = test.args, b.array.length
                if 2 * len(numbers[word, then]) > min(length, 1 << word.width):
                    offset = (number.value - b.first) % (1 << max(word.width, _index_width(length)))
                    array = self._array("write", length, (b.array,), (word, offset, then))
                    items[term] = _Item(array, b.first)
                    self.indexed.add(length)
                    continue
            if item := self._chosen(test, then, otherwise, a, b):
                items[term] = item

    def _chosen(
        self, test: Term, then: Term, otherwise: Term, a: _Item | None, b: _Item | None
    ) -> _Item | None:
        if a and b and a.array is b.array:
            if (among := a.among + b.among) >= SHORTEST_MEMORY:
                self.indexed.add(a.array.length)
            if b.bits is not None and a.bits == b.bits and a.first == b.first + b.among:
                return _Item(b.array, b.first, (*b.bits, test), among)
            return _Item(b.array, 0, None, among)
        a, b = (a if a and a.among == 1 else None), (b if b and b.among == 1 else None)
        if a and b and (a.first, a.array.length) != (b.first, b.array.length):
            return None
        if not (known := a or b):
            return None
        length = known.array.length
        sides = (
            a.array if a else self._filled((then,), length),
            b.array if b else self._filled((otherwise,), length),
        )
        return _Item(self._choice(test, *sides), known.first)

    def _find_tables(self, terms: Sequence[Term]) -> None:
        tables, leaf = self._tables, (frozenset[Term](), 1)
        for term in terms:
            if term.op == "ite" and term.width and term.args[0].op == "slice":
                a, b = (leaf if each.op == "const" else tables.get(each) for each in term.args[1:])
                if a and b and len(bits := a[0] | b[0] | {term.args[0]}) <= _MAX_TABLE_BITS:
                    tables[term] = bits, a[1] + b[1]

    # Arrays

    def _array(
        self, kind: _Kind, length: int, bases: tuple[_Array, ...], operands: tuple[Any, ...]
    ) -> _Array:
        key = kind, length, bases, operands
        return self._arrays.get(key) or self._arrays.setdefault(key, _Array(*key))

    def _whole(self, memory: Term, length: int) -> _Array:
        return self._array("whole", length, (), (memory,))

    def _choice(self, test: Term, then: _Array, otherwise: _Array) -> _Array:
        if then is otherwise:
            return then
        return self._array("choice", then.length, (then, otherwise), (test,))

    def _filled(self, words: tuple[Term, ...], length: int) -> _Array:
        if (key := ("items", length, words)) not in self._arrays:
            if len(words) > 1 and all(each.op == "const" for each in words):
                memory = Term("table", words[0].width, (), tuple([each.value for each in words]))
            else:
                memory = Term("items", words[0].width, words)
            self._arrays[key] = self._whole(memory, length)
        return self._arrays[key]

    def _array_of(self, items: tuple[Term, ...], splits: int = _MAX_SPLITS) -> _Array:
        if items not in self._columns:
            self._columns[items] = self._best_array(items, splits)
        return self._columns[items]

    def _best_array(self, items: tuple[Term, ...], splits: int) -> _Array:
        """That of most of the items' labels, with a write for each of the other items."""
        length = len(items)
        arrays = [
            item.array if item and item[1:] == (k, (), 1) and item.array.length == length else None
            for k, item in enumerate(map(self._items.get, items))
        ]
        if not (votes := Counter(filter(None, arrays))):
            return self._filled(items[:1] if len(set(items)) == 1 else items, length)
        # A narrow index reaches only the first items, so only their labels show its write.
        candidates = dict.fromkeys([votes.most_common(1)[0][0], next(iter(votes))])
        array, others = min(
            ((each, self._misfits(each, arrays)) for each in candidates), key=lambda c: len(c[1])
        )
        if 2 * len(others) <= length:
            for k in others:
                index = self._graph.const(k, _index_width(length))
                array = self._array("write", length, (array,), (index, 0, items[k]))
            return array
        tests = Counter(each.args[0] for each in items if each.op == "ite")
        for test, times in tests.most_common(1):
            if splits and 2 * times > length:
                pairs = [_cofactors(each, test) for each in items]
                sides = (self._array_of(side, splits - 1) for side in zip(*pairs, strict=True))
                return self._choice(test, *sides)
        return self._filled(items, length)

    def _misfits(self, array: _Array, labels: Sequence[_Array | None]) -> list[int]:
        return [
            k
            for k, each in enumerate(labels)
            if each is not array and each is not self._beyond(array, k.bit_length())
        ]

    def _beyond(self, array: _Array, bits: int) -> _Array:
        """Without the writes that cannot reach an index with this many significant bits."""
        done = self._narrowed
        for each in () if (array, bits) in done else array.ordered():
            bases = tuple([done[base, bits] for base in each.bases])
            if each.kind == "choice":
                done[each, bits] = self._choice(each.operands[0], *bases)
            elif each.kind == "write" and each.operands[0].width < bits and not each.operands[1]:
                done[each, bits] = bases[0]
            else:
                done[each, bits] = self._array(each.kind, each.length, bases, each.operands)
        return done[array, bits]

    def _position(self, write: _Array) -> Term:
        graph, (word, offset, _) = self._graph, write.operands
        width = max(word.width, _index_width(write.length))
        return graph.sub(graph.resize(word, width), graph.const(offset, width))

    # Reads

    def _expanded(self, term: Term) -> Term:
        """An equal term with reads at its top, or else itself."""
        if term not in self._expansions:
            item, table = self._items.get(term), self._tables.get(term)
            if item and (term.op == "var" or item.among >= SHORTEST_MEMORY):
                self._expansions[term] = self._lookup(item.array, self._index(term))
            elif table and table[1] >= max(_SMALLEST_TABLE, (1 << len(table[0])) // 4):
                self._expansions[term] = self._table_read(term, table[0])
        return self._expansions.get(term, term)

    def _index(self, root: Term) -> Term:
        graph, items = self._graph, self._items
        indices: dict[Term, Term] = {}
        width = _index_width(items[root].array.length)
        parts = reachable([root], lambda term: term.args[1:] if items[term].bits is None else ())
        for term in sorted(parts, key=attrgetter("serial")):
            _, first, bits, _ = items[term]
            if bits is None:
                indices[term] = graph.ite(term.args[0], *[indices[each] for each in term.args[1:]])
            else:
                indices[term] = graph.add(self._number(bits, width), graph.const(first, width))
        return indices[root]

    def _number(self, bits: Sequence[Term], width: int) -> Term:
        """Neighbouring bits of a word are taken as one slice."""
        runs: list[tuple[Term, int, int]] = []
        for bit in bits:
            word, low = (bit.args[0], bit.value) if bit.op == "slice" else (bit, 0)
            if runs and runs[-1][0] is word and runs[-1][1] + runs[-1][2] == low:
                runs[-1] = word, runs[-1][1], runs[-1][2] + 1
            else:
                runs.append((word, low, 1))
        pieces = [self._graph.slice(*run) for run in reversed(runs)] or [FALSE]
        return self._graph.resize(reduce(self._graph.concat, pieces), width)

    def _lookup(self, root: _Array, index: Term) -> Term:
        """Through the writes and choices, down to the memories as they were."""
        graph, done = self._graph, self._lookups
        for array in () if (root, index) in done else root.ordered():
            bases, first = [done[base, index] for base in array.bases], array.operands[0]
            if array.kind == "choice":
                item = graph.ite(first, *bases)
            elif array.kind == "write":
                position = self._position(array)
                is_written = graph.eq(position, graph.resize(index, position.width))
                item = graph.ite(is_written, array.operands[2], *bases)
            elif first.op == "items":  # In a label, it is one word throughout.
                (item,) = first.args
            else:
                item = self._read(first, index, array.length)
            done[array, index] = item
        return done[root, index]

    def _read(self, memory: Term, index: Term, length: int) -> Term:
        return self._graph.rebuild(Term("read", memory.width, (), length), (memory, index))

    def _table_read(self, root: Term, tested: Iterable[Term]) -> Term:
        bits = sorted(tested, key=lambda bit: (bit.args[0].serial, bit.value, bit.serial))
        masks, words = {bit: 1 << place for place, bit in enumerate(bits)}, []
        for index in range(1 << len(bits)):
            term = root
            while term.op == "ite":
                term = term.args[1 if index & masks[term.args[0]] else 2]
            words.append(term.value)
        table = self._graph.rebuild(Term("table", root.width, (), tuple(words)), ())
        return self._read(table, self._number(bits, len(bits)), len(words))


def _index_width(length: int) -> int:
    return max(1, (length - 1).bit_length())


def _cofactors(term: Term, test: Term) -> tuple[Term, ...]:
    return term.args[1:] if term.op == "ite" and term.args[0] is test else (term, term)


def _as_choices(term: Term) -> Iterator[tuple[Term, ...]]:
    """Its readings as an `ite`. A Graph turns one with a constant bit into a gate."""
    if term.op == "ite":
        yield term.args
    elif term.width == 1 and term.op in ("and", "or"):
        for test, other in term.args, term.args[::-1]:
            sides = (other, FALSE) if term.op == "and" else (TRUE, other)
            yield (test.args[0], *sides[::-1]) if test.op == "not" else (test, *sides)
