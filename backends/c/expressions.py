"""Terms as straight-line C: working values out, and storing them all as if at once."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from humec._ir.memories import MemoryType, Update
from humec._ir.properties import Fault
from humec._ir.terms import FALSE, TRUE, Term, ordered
from humec._ir.types import DataType, Type

from .memories import Pools
from .operations import expression, is_wide, operands, register, wide_statement
from .syntax import bare, number, string, utf8, when
from .types import Place, Types, is_compound, limbs

_MAX_DEPTH = 5
_MAX_CONSTANTS_BY_LEAF = 16


class Definitions(Protocol):
    """Where a block declares the types and tables that it needs."""

    types: Types
    pools: Pools


class Leaf(NamedTuple):
    """What a variable stands for. If there is a `full` flag, a string is read only under it."""

    place: Place
    leaf: int
    full: str = ""


Variable = Leaf | str | None
"""Or else an expression, or nothing, which reads as zero."""


class _Move(NamedTuple):
    target: str
    type: str
    source: str


class Block:
    """Each text is valid once the statements in `lines` have run. Asking for one may add to them.

    `roots` has each term that will be asked for, as often as it will be.
    """

    def __init__(
        self,
        storage: Definitions,
        roots: Sequence[Term],
        variable: Callable[[Any], Variable],
        serials: Iterator[int],
    ) -> None:
        self.lines: list[str] = []
        self._types, self._pools = storage.types, storage.pools
        self._variable, self._serials = variable, serials
        self._texts: dict[Term, str] = {}
        self._depths: dict[Term, int] = {}
        self._locals: set[str] = set()
        self._uses = Counter(roots)
        for term in ordered(roots):
            self._uses.update(term.args)

    def __getitem__(self, root: Term) -> str:
        waiting = [root]
        while waiting:
            term = waiting[-1]
            needed = term.args[1:] if term.op == "read" else operands(term)
            if missing := [arg for arg in needed if arg not in self._texts]:
                waiting += reversed(missing)
            elif waiting.pop() not in self._texts:
                self._translate(term, needed)
        return self._texts[root]

    def _translate(self, term: Term, needed: Sequence[Term]) -> None:
        if term.op in ("eq", "ult"):
            # Compilers warn of a comparison whose outcome they can tell from its operands' form.
            for arg in needed:
                if arg.op not in ("const", "read") and not self._is_stored(arg):
                    self.settled(arg)
        args = [self._texts[arg] for arg in needed]
        depth = max((self._depths[arg] + 1 for arg in needed), default=0)
        if term.op in ("var", "choice"):
            text = self._read(term)
        elif term.op in ("const", "text"):
            text = self._constant(term.value, term.width)
        elif term.op == "read":
            text = f"{self._items(term.args[0], term.value)}[{bare(args[0])}]"
        elif not is_wide(term):
            text = expression(term, args)
        elif term.op == "ite":
            text, depth = self._local(self._type_of(term), "{} ? {} : {}".format(*args)), 0
        else:
            text, depth = self._local(self._type_of(term)), 0
            self.lines.append(wide_statement(term, args, text))
        if depth and (self._uses[term] > 1 or depth >= _MAX_DEPTH):
            text, depth = self._local(self._type_of(term), text), 0
        self._texts[term], self._depths[term] = text, depth

    def _is_stored(self, term: Term) -> bool:
        return is_wide(term) or (term.op == "var" and "->" in self._texts[term].partition(" ")[0])

    def _type_of(self, term: Term) -> str:
        is_plain = term.width and not is_wide(term)
        return register(term.width) if is_plain else self._types.word(term.width)

    def _local(self, type_: str, value: str = "") -> str:
        name = f"t{next(self._serials)}"
        self.lines.append(f"{type_} {name} = {bare(value)};" if value else f"{type_} {name};")
        self._locals.add(name)
        return name

    def settled(self, term: Term) -> str:
        """A text whose value no later store can change."""
        text = self[term]
        if text not in self._locals and term.op not in ("const", "text"):
            text = self._texts[term] = self._local(self._type_of(term), text)
            self._depths[term] = 0
        return text

    def _constant(self, value: int | str, width: int) -> str:
        if isinstance(value, str) or not width:
            text = str(value or "")
            return f"(hume_text){{{string(text)}, {len(utf8(text))}}}"
        if width <= 64:
            return number(value) if width <= 32 or value >> 32 else f"UINT64_C({value})"
        return self._local(f"static const {self._types.word(width)}", limbs(value, width))

    def _read(self, variable: Term) -> str:
        found = self._variable(variable.value)
        if not isinstance(found, Leaf):
            return found or self._constant(0, variable.width)
        text = self._types.leaf(found.place, found.leaf)
        is_guarded = found.full and not variable.width
        return f"({found.full} ? {text} : {self._constant('', 0)})" if is_guarded else text

    def _handle(self, memory: Term) -> str:
        found = self._variable(memory.value)
        return self._types.leaf(found.place, found.leaf) if isinstance(found, Leaf) else "0"

    def _items(self, memory: Term, length: int) -> str:
        if memory.op == "table":
            return self._pools.table(memory.value, memory.width)
        return self._pools.buffer(MemoryType(memory.width, length), self._handle(memory)) + ".at"

    def raising(self, fault: Fault, subject: str) -> list[str]:
        if fault.fails is FALSE:
            return []
        failure = f"return fail(s, {string(subject)}, {bare(self[fault.site])});"
        return when([self[fault.fails]], [failure])

    def stores(self, values: Iterable[tuple[Place, Sequence[Term], Term]]) -> list[list[str]]:
        """For each place, with its leaves and a condition, statements that store them.

        None of these reads what another stores. The caller tests the conditions, which are settled.
        """
        planned = []
        for place, leaves, condition in values:
            self.settled(condition)
            planned.append((place, leaves, condition, list(self._moves(place, leaves, 0))))
        updates = [
            (place, leaf, type_, leaves[leaf].value, condition)
            for place, leaves, condition, _ in planned
            for leaf, type_ in self._pools.within(place.type).items()
        ]
        later: dict[str, list[str]] = {place.text: [] for place, *_ in planned}
        copies, claims = [], []
        for place, leaf, type_, update, condition in updates:
            copy, claim, commit = self._update(self._types.leaf(place, leaf), type_, update)
            tests = [] if condition is TRUE else [self[condition]]
            copies += when(tests, copy)
            claims += when(tests, claim)
            later[place.text] += commit
        stored: set[str] = set()
        groups = []
        for place, _, _, moves in planned:
            lines = []
            for target, type_name, source in moves:
                if not source:
                    lines.append(f"hume_clear(&{target}, sizeof {target});")
                else:
                    read = re.findall(r"\w+->\w+", source)
                    if read and (updates or not stored.isdisjoint(read)):
                        source = self._local(type_name, source)
                    lines.append(f"{target} = {bare(source)};")
                stored.add(place.text)
            groups.append(lines + later[place.text])
        self.lines += copies + claims
        return groups

    def _moves(self, place: Place, leaves: Sequence[Term], start: int) -> Iterator[_Move]:
        """With no source, a move clears its target."""
        type_ = place.type
        own = leaves[start : start + len(type_.widths)]
        if isinstance(type_, MemoryType) or not own:
            return
        name = self._types.name(type_)
        source = self._whole(type_, own) if is_compound(type_) else self[own[0]]
        if source is not None:
            yield from [_Move(place.text, name, source)] if source != place.text else []
            return
        if isinstance(type_, DataType) and self[own[0]] != f"{place.text}.tag":
            yield _Move(f"{place.text}.tag", self._types.word(own[0].width), self[own[0]])
        for part, first in self._types.parts(place):
            yield from self._moves(part, leaves, start + first)

    def _whole(self, type_: Type, leaves: Sequence[Term]) -> str | None:
        """One expression for a compound value, if it is a large constant or is stored as it is."""
        if len(leaves) > _MAX_CONSTANTS_BY_LEAF and all(each.op == "const" for each in leaves):
            words = [each.value for each in leaves]
            if not any(words):
                return ""
            name = self._types.name(type_)
            return self._local(f"static const {name}", self._types.initialiser(type_, words))
        if not all(each.op == "var" and each.width for each in leaves):
            return None
        first = self._variable(leaves[0].value)
        if not isinstance(first, Leaf):
            return None
        for offset, each in enumerate(leaves):
            found = self._variable(each.value)
            if not isinstance(found, Leaf) or found[:2] != (first.place, first.leaf + offset):
                return None
        holders = self._types.around(first.place, first.leaf)
        return next((part.text for part, leaf in holders if not leaf and part.type == type_), None)

    def _update(
        self, target: str, type_: MemoryType, update: Update
    ) -> tuple[list[str], list[str], list[str]]:
        """Three stages, each to be done for all memories before the next: copy, claim, commit."""
        pools, (loads, writes) = self._pools, update.contents
        copy, claim, commit = [], [], []
        for condition, memory in loads:
            is_home = memory is update.home
            if is_home and self._handle(memory) == target:
                continue
            tests = [] if condition is TRUE else [self.settled(condition)]
            spare = pools.spare(target, type_)
            if is_home:
                claim += when(tests, [f"hume_swap(&{spare}, &{self._handle(memory)});"])
            else:
                copy += when(tests, self._load(pools.buffer(type_, spare), type_, memory))
            commit += when(tests, [f"hume_swap(&{target}, &{spare});"])
        for condition, index, value in writes:
            where, item = self.settled(index), self.settled(value)
            store = pools.store(type_, pools.buffer(type_, target), where, item)
            commit += when([] if condition is TRUE else [self.settled(condition)], [store])
        return copy, claim, commit

    def _load(self, buffer: str, type_: MemoryType, memory: Term) -> list[str]:
        pools = self._pools
        if memory.op == "var":
            return [f"{buffer} = {pools.buffer(type_, self._handle(memory))};"]
        if memory.op == "table":
            return pools.filling(type_, buffer, f"{self._items(memory, type_.length)}[i]")
        if len(memory.args) == 1:
            return pools.filling(type_, buffer, self.settled(memory.args[0]))
        lines = [f"{buffer}.at[{n}] = {bare(self[each])};" for n, each in enumerate(memory.args)]
        return [*lines, f"{buffer}.digest.is_known = 0;"]
