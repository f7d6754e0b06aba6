"""lower-memories: a Network for simulators, in which each memory is one leaf.

It also decides which updates are made in place. Each wire, held result and ghost owns its
memories, so a rule that consumes one may hand its storage on to one result. It may not if a
condition will want the old contents as the cycle ends.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from humec._ir.memories import Lowered, Memories, MemoryType, Slots
from humec._ir.network import Behaviour, Box, Input, Network, Output, Port, Rule
from humec._ir.properties import Check, Condition, Formula, Ghost, NeverClaim, Signal
from humec._ir.reads import signals_read
from humec._ir.terms import Term, variables
from humec._ir.types import IntType, TupleType, Type
from humec._pipeline.compilation import Context, Pass
from humec._pipeline.keys import LOWERED, MEMORIES, NETWORK

from .scope import Scope, items_at

_T = TypeVar("_T")
_WIRE_VALUES = ("put_value", "take_value", "peek")


class LowerMemories(Pass[Lowered]):
    name = "lower-memories"
    description = "make each memory one leaf, and decide which a simulator updates in place"
    needs = (NETWORK, MEMORIES)
    gives = LOWERED

    def run(self, context: Context) -> Lowered:
        if not any(memories := context[MEMORIES]):
            return Lowered(context[NETWORK], {}, {})
        return _Lowering(context[NETWORK], memories).lowered()

    def dump(self, result: Lowered, context: Context) -> str:
        network = result.network
        places = [(network.wires[n].source.name, network.wires[n].type) for n in result.wires]
        places += [(network.ghosts[n].name, network.ghosts[n].type) for n in result.ghosts]
        return "".join(f"{name}: {type_}\n" for name, type_ in places)


class _Lowering:
    def __init__(self, network: Network, memories: Memories) -> None:
        self._network = network
        wires = {n: _allowed(network, n, each) for n, each in memories.wires.items()}
        ghosts = {n: each for n, each in memories.ghosts.items() if not _reads_free(network, n)}
        self._watching = Scope(
            _property_terms(network), lambda s: _owned(s, wires, ghosts) or (), memories.tables
        )
        self._scopes: dict[Hashable, Scope] = {}
        self._scope_of: list[Scope] = []
        for box in network.boxes:
            behaviour = box.behaviour.copy_of or box.behaviour
            ports = tuple([wires.get(wire, ()) for wire in box.inputs])
            if (behaviour, ports) not in self._scopes:
                roots = [term for rule in behaviour.rules for term in _rule_terms(rule)]
                scope = Scope(roots, partial(_at_port, ports), memories.tables)
                self._scopes[behaviour, ports] = scope
            self._scope_of.append(self._scopes[behaviour, ports])
        scopes = [self._watching, *self._scopes.values()]
        lengths = {length for scope in scopes for length in scope.recogniser.indexed}
        self._wires = _slots(wires, [each.type for each in network.wires], lengths)
        self._ghosts = _slots(ghosts, [each.type for each in network.ghosts], lengths)
        self._watching.slots = lambda signal: _owned(signal, self._wires, self._ghosts)
        self._behaviours: dict[Hashable, Behaviour | None] = {}

    def lowered(self) -> Lowered:
        network, wires = self._properties(), list(self._network.wires)
        for number, slots in self._wires.items():
            wire = wires[number]
            initial = wire.initial and _initial(wire.initial, slots)
            wires[number] = wire._replace(type=_type(wire.type, slots), initial=initial)
        wanted = {
            (owner, slot)
            for kind, owner, slot in (each.value for each in variables(_property_terms(network)))
            if owner in self._wires
            # A box cannot consume its own result in the cycle in which it writes it.
            if kind == "take_value" or (kind == "put_value" and not _is_loop(network, owner))
        }
        boxes = tuple([self._box(number, wanted) for number in range(len(network.boxes))])
        return Lowered(replace(network, boxes=boxes, wires=tuple(wires)), self._wires, self._ghosts)

    def _box(self, number: int, wanted: Collection[tuple[int, int]]) -> Box:
        box, scope = self._network.boxes[number], self._scope_of[number]
        inputs = tuple([self._wires.get(wire) for wire in box.inputs])
        outputs = tuple([self._wires.get(wire) for wire in box.outputs])
        spare = frozenset(
            Input(port, slot)
            for port, wire in enumerate(box.inputs)
            for slot, leaves in enumerate(inputs[port] or ())
            if isinstance(leaves, range) and (wire, slot) not in wanted
        )
        loops = tuple([wire in self._wires and wire in box.inputs for wire in box.outputs])
        if (key := (scope, outputs, spare, loops)) not in self._behaviours:
            scope.slots = partial(_at_port, inputs)
            old = box.behaviour.copy_of or box.behaviour
            rules = tuple([_rule(scope, each, inputs, outputs, spare, loops) for each in old.rules])
            is_changed = rules != old.rules or any(inputs) or any(outputs)
            self._behaviours[key] = _behaviour(old, rules, inputs, outputs) if is_changed else None
        new = self._behaviours[key]
        return box._replace(behaviour=new) if new else box

    def _properties(self) -> Network:
        network = self._network
        return replace(
            network,
            ghosts=tuple([self._ghost(n, ghost) for n, ghost in enumerate(network.ghosts)]),
            pasts=tuple(map(self._condition, network.pasts)),
            finals=tuple(map(self._condition, network.finals)),
            checks=tuple(map(self._check, network.checks)),
            assumptions=tuple(map(self._check, network.assumptions)),
        )

    def _ghost(self, number: int, ghost: Ghost) -> Ghost:
        scope, slots = self._watching, self._ghosts.get(number)
        spare = {Signal("ghost", number, slot) for slot in range(len(slots or ()))}
        return ghost._replace(
            type=_type(ghost.type, slots),
            initial=_initial(ghost.initial, slots),
            update=scope.leaves(ghost.update, slots, partial(_take, spare)),
            fault=scope.fault(ghost.fault),
            updated=scope.scalar(ghost.updated),
        )

    def _condition(self, condition: Condition) -> Condition:
        term, fault, span = condition
        return Condition(self._watching.scalar(term), self._watching.fault(fault), span)

    def _check(self, check: Check) -> Check:
        formulas: dict[Formula, Formula] = {}
        claim, parts = check.claim, check.formula.ordered() if check.formula else []
        for each in claim.formulas if claim else parts:
            atom = each.atom and self._condition(each.atom)
            formulas[each] = replace(each, args=tuple([formulas[a] for a in each.args]), atom=atom)
        if claim:
            claim = _claim_over(claim, formulas)
        condition = check.condition and self._condition(check.condition)
        formula = check.formula and formulas[check.formula]
        return replace(check, condition=condition, formula=formula, claim=claim, premises=())


def _allowed(network: Network, wire: int, memories: Sequence[range]) -> tuple[range, ...]:
    """Streams, logs and patterns deal in leaves."""
    source, target, _, _, is_traced, _ = network.wires[wire]
    if source.port is None or target.port is None or is_traced:
        return ()
    rules = network.boxes[target.owner].behaviour.rules
    rows = [rule.patterns[target.port].constants for rule in rules]
    tested = {leaf for row in rows for leaf, constant in enumerate(row) if constant is not None}
    return tuple([each for each in memories if tested.isdisjoint(each)])


def _claim_over(claim: NeverClaim, new: Mapping[Formula, Formula]) -> NeverClaim:
    states = [
        state._replace(edges=tuple([edge._replace(guard=new[edge.guard]) for edge in state.edges]))
        for state in claim.states
    ]
    return NeverClaim(claim.source, tuple(states), tuple([new[each] for each in claim.formulas]))


def _reads_free(network: Network, number: int) -> bool:
    """Whether a run judges a check depends on exactly which leaves read a free variable."""
    ghost = network.ghosts[number]
    parts = [Condition(term, ghost.fault, ghost.span) for term in ghost.update if network.frees]
    return any(each.kind == "free" for each in signals_read(network, parts))


def _is_loop(network: Network, wire: int) -> bool:
    return network.wires[wire].source.owner == network.wires[wire].target.owner


def _owned(signal: Signal, wires: Mapping[int, _T], ghosts: Mapping[int, _T]) -> _T | None:
    if signal.kind == "ghost":
        return ghosts.get(signal.owner)
    return wires.get(signal.owner) if signal.kind in _WIRE_VALUES else None


def _at_port(ports: Sequence[_T], name: Input) -> _T:
    return ports[name.port]


def _take(spare: set[Any], variable: Term) -> bool:
    is_spare = variable.value in spare
    spare.discard(variable.value)
    return is_spare


def _rule_terms(rule: Rule) -> list[Term]:
    results = [term for written, leaves in rule.results for term in (written, *leaves)]
    return [rule.guard, *rule.guard_fault, *rule.fault, *results]


def _property_terms(network: Network) -> list[Term]:
    terms = [term for each in network.conditions() for term in (each.term, *each.fault)]
    return terms + [t for each in network.ghosts for t in (*each.update, *each.fault, each.updated)]


def _slots(
    places: Mapping[int, Sequence[range]], types: Sequence[Type], lengths: Collection[int]
) -> dict[int, Slots]:
    slots = {}
    for number, memories in places.items():
        if kept := {each.start: each for each in memories if len(each) in lengths}:
            scalars = set(range(len(types[number].widths))).difference(*kept.values())
            slots[number] = tuple([kept.get(leaf, leaf) for leaf in sorted(scalars.union(kept))])
    return slots


def _type(type_: Type, slots: Slots | None) -> Type:
    if not slots:
        return type_
    widths = type_.widths
    items = [
        IntType(widths[each]) if isinstance(each, int) else MemoryType(widths[each[0]], len(each))
        for each in slots
    ]
    return TupleType(tuple(items))


def _initial(leaves: tuple[int, ...], slots: Slots | None) -> tuple[Any, ...]:
    if not slots:
        return leaves
    return tuple([leaves[s] if isinstance(s, int) else items_at(leaves, s) for s in slots])


def _rule(
    scope: Scope,
    rule: Rule,
    inputs: Sequence[Slots | None],
    outputs: Sequence[Slots | None],
    spare: Collection[Input],
    loops: Sequence[bool],
) -> Rule:
    patterns = [
        each._replace(constants=_constants(each.constants, slots), bindings=()) if slots else each
        for each, slots in zip(rule.patterns, inputs, strict=True)
    ]
    home = partial(_take, {each for each in spare if patterns[each.port].mode == "take"})
    results = list(rule.results)
    for port in sorted(range(len(results)), key=lambda port: not loops[port]):
        written, leaves = results[port]
        results[port] = Output(scope.scalar(written), scope.leaves(leaves, outputs[port], home))
    return rule._replace(
        patterns=tuple(patterns),
        guard=scope.scalar(rule.guard),
        guard_fault=scope.fault(rule.guard_fault),
        results=tuple(results),
        fault=scope.fault(rule.fault),
    )


def _constants(constants: Sequence[int | None], slots: Slots) -> tuple[int | None, ...]:
    return tuple([constants[s] if isinstance(s, int) else None for s in slots if constants])


def _behaviour(
    old: Behaviour,
    rules: tuple[Rule, ...],
    inputs: Sequence[Slots | None],
    outputs: Sequence[Slots | None],
) -> Behaviour:
    def ports(side: Sequence[Port], slots: Sequence[Slots | None]) -> tuple[Port, ...]:
        return tuple([p._replace(type=_type(p.type, s)) for p, s in zip(side, slots, strict=True)])

    state = map(_initial, old.state, inputs[len(inputs) - len(old.state) :])
    return replace(
        old,
        inputs=ports(old.inputs, inputs),
        outputs=ports(old.outputs, outputs),
        rules=rules,
        state=tuple(state),
    )
