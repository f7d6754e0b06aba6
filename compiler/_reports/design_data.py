"""A design as the page's scripts read it: its structure, and the terms that explain its values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from .._explain.probes import part_names
from .._ir.components import reachable
from .._ir.network import Behaviour, Input, Network, Rule
from .._ir.properties import Condition, Signal
from .._ir.state import all_state_wires
from .._ir.terms import Term
from .._ir.types import DataType, IntType, TupleType, Type, VectorType
from .._source.render import printable
from .._source.source import Span
from .._traces.reading import mirror_updates, user_ghosts
from .sources import Json, Place, Sources

_LARGEST_EXACT = 2**53
_LONGEST_CONDITION = 200
_FLAGS = {"put": "put", "take": "take", "full": "peek"}
_VALUES = {"put_value": "put", "take_value": "take", "peek": "peek"}


def leaf_json(leaf: int | str) -> int | str:
    """JavaScript rounds large numbers, so those go in hexadecimal. A string starts with a quote."""
    if isinstance(leaf, str):
        return f'"{leaf}'
    return int(leaf) if leaf < _LARGEST_EXACT else hex(leaf)


class _Terms:
    """Each row is an operation, a width, a value, and the numbers of the arguments.

    A variable's value is a kind of signal, its owner, a leaf (-1 for whether it is present), and
    how many cycles ago it is read. In a rule, the kind is "input" and the owner is a port.
    """

    def __init__(self, network: Network) -> None:
        self.rows: list[list[Any]] = []
        self._numbers: dict[Term, int] = {}
        self._state = all_state_wires(network)
        self._mirrors = {each.ghost: each for each in network.mirrors}
        self._ends = {
            term: ("held", wire, leaf - 1, 0) if kind == "held" else ("next", wire, leaf, 0)
            for term, ((kind, _, wire), leaf) in mirror_updates(network).items()
        }

    def add(self, roots: Sequence[Term]) -> list[int]:
        numbers, ends = self._numbers, self._ends
        found = reachable(roots, lambda term: () if term in numbers or term in ends else term.args)
        for term in sorted((t for t in found if t not in numbers), key=attrgetter("serial")):
            numbers[term] = len(self.rows)
            if term in ends or term.op == "var":
                self.rows.append(["var", term.width, ends.get(term) or self._variable(term.value)])
            else:
                value = leaf_json(term.value) if isinstance(term.value, int) else 0
                self.rows.append([term.op, term.width, value, *map(numbers.get, term.args)])
        return [numbers[term] for term in roots]

    def _variable(self, name: Input | Signal) -> tuple[str, int, int, int]:
        if isinstance(name, Input):
            return "input", name.port, name.leaf, 0
        kind, owner, leaf = name
        if kind == "ghost" and (mirror := self._mirrors.get(owner)):
            is_held = mirror.kind == "held"
            return mirror.kind, mirror.wire, leaf - is_held, int(is_held)
        if passage := _FLAGS.get(kind) or _VALUES.get(kind):
            if owner in self._state:
                passage = "state" if passage == "take" else "next"
            return passage, owner, -1 if kind in _FLAGS else leaf, 0
        return kind, owner, -1 if kind == "fired" else leaf, 0


class DesignData:
    """Only a design that `has_runs` needs its terms."""

    def __init__(self, network: Network, sources: Sources) -> None:
        self.network = network
        self.has_runs = False
        self.positions = {each: n for n, each in enumerate(network.conditions())}
        self._sources = sources
        self._terms = _Terms(network)
        self._types: list[Json] = []
        self._type_numbers: dict[int, int] = {}
        self._conditions: dict[int, Json] = {}

    def condition(self, condition: Condition) -> int:
        """Its position among the network's, by which a run gives its truth."""
        self._conditions[self.positions[condition]] = self._condition(condition)
        return self.positions[condition]

    def term(self, term: Term) -> int:
        return self._terms.add([term])[0]

    def to_json(self) -> Json:
        network = self.network
        behaviours = dict.fromkeys(box.behaviour for box in network.boxes)
        numbers = {each: number for number, each in enumerate(behaviours)}
        ghosts = ((number, network.ghosts[number]) for number in user_ghosts(network))
        return {
            "behaviours": list(map(self._behaviour, behaviours)),
            "boxes": [
                (printable(name), numbers[behaviour], inputs, outputs, self._place(span))
                for name, behaviour, inputs, outputs, span in network.boxes
            ],
            "wires": [
                (source, target, self._type(type_), self._place(span))
                for source, target, type_, *_, span in network.wires
            ],
            "streams": [
                (each.name, each.is_input, each.wire, each.may_pause, self._place(each.span))
                for each in network.streams
            ],
            "instances": [(*each[:-1], self._place(each.span)) for each in network.instances],
            "ghosts": [
                (
                    n,
                    each.name,
                    self._type(each.type),
                    self._add(each.update),
                    self._place(each.span),
                )
                for n, each in ghosts
            ],
            "frees": [
                (name, self._type(type_), is_constant, self._place(span))
                for name, type_, is_constant, span in network.frees
            ],
            "defines": [
                (name, self._type(type_), self._add([absent, *leaves]), self._place(span))
                for name, type_, leaves, absent, _, span in network._defines
            ],
            "pasts": list(map(self._condition, network.pasts if self.has_runs else ())),
            "conditions": self._conditions,
            "types": self._types,
            "terms": self._terms.rows,
        }

    def _place(self, span: Span) -> Place:
        return self._sources.place(self.network.source, span)

    def _add(self, terms: Iterable[Term]) -> list[int]:
        return self._terms.add(list(terms)) if self.has_runs else []

    def _condition(self, condition: Condition) -> Json:
        term, _, span = condition
        text = printable(self.network.source.excerpt(span, _LONGEST_CONDITION))
        if term.op == "var" and term.value.kind == "fired":  # `--starvation` has no text.
            text = f"fired({self.network.boxes[term.value.owner].name})"
        return {"text": text, "place": self._place(span) if text else None, "term": self.term(term)}

    def _behaviour(self, behaviour: Behaviour) -> Json:
        return {
            "state": len(behaviour.state),
            "fair": behaviour.fair,
            "rules": list(map(self._rule, behaviour.rules)),
        }

    def _rule(self, rule: Rule) -> Json:
        """`tested` has the leaves that each pattern compares. A result starts with `written`."""
        patterns = rule.patterns if self.has_runs else ()
        return {
            "place": self._place(rule.span),
            "guard": self._add([rule.guard]),
            "tested": [[n for n, c in enumerate(p.constants) if c is not None] for p in patterns],
            "results": [self._add([each.written, *each.leaves]) for each in rule.results],
        }

    def _type(self, type_: Type) -> int:
        """Equal types may differ in their aliases, so they go by identity."""
        if id(type_) not in self._type_numbers:
            entry: Json = {"name": str(type_), "size": len(type_.widths)}
            if isinstance(type_, IntType):
                entry |= {"kind": "int" if type_.signed else "word", "width": type_.width}
            elif isinstance(type_, VectorType):
                item = self._type(type_.item)
                entry |= {"kind": "vector", "item": item, "first": type_.first}
                entry["length"] = type_.length
            elif isinstance(type_, TupleType):
                items, names = list(map(self._type, type_.items)), part_names(type_)
                entry |= {"kind": "record" if type_.fields else "tuple"}
                entry |= {"items": items, "names": names}
            elif isinstance(type_, DataType):
                variants = [(c.name, list(map(self._type, c.fields))) for c in type_.constructors]
                entry |= {"kind": "data", "variants": variants}
            else:
                entry["kind"] = type_.spelling()
            self._type_numbers[id(type_)] = len(self._types)
            self._types.append(entry)
        return self._type_numbers[id(type_)]
