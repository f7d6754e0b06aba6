"""W0203: a loop of wires, each of which gets its first value only after another has one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from humec._diagnostics.diagnostic import Diagnostic, Label
from humec._diagnostics.source import Span
from humec._ir.network import Behaviour, Network
from humec._ir.terms import FALSE
from humec._lint.components import components
from humec._lint.tables import needed_ports
from humec._lint.wording import shortened, spell_value

_MAX_FIXES = 4
_MAX_BOXES_SHOWN = 8


class _Flow(NamedTuple):
    """A box's rules, in groups that need the same inputs.

    Each group `needs` that many and may write `writes`. `users` has the groups that need each
    input, and `causes` the inputs that each output may wait for.
    """

    needs: list[int]
    writes: list[set[int]]
    users: list[list[int]]
    causes: list[list[int]]


def _flow(behaviour: Behaviour) -> _Flow:
    groups: dict[tuple[int, ...], set[int]] = {}
    for rule in behaviour.rules:
        if rule.guard is not FALSE:
            writes = groups.setdefault(needed_ports(rule), set())
            writes.update([i for i, each in enumerate(rule.results) if each.written is not FALSE])
    users: list[list[int]] = [[] for _ in behaviour.inputs]
    causes: list[set[int]] = [set() for _ in behaviour.outputs]
    for group, (needs, writes) in enumerate(groups.items()):
        for port in needs:
            users[port].append(group)
        for port in writes:
            causes[port].update(needs)
    return _Flow([*map(len, groups)], [*groups.values()], users, [*map(sorted, causes)])


class _Supply:
    """Which wires may ever hold a value, whatever the values are."""

    def __init__(self, network: Network) -> None:
        self._network = network
        behaviours = dict.fromkeys(box.behaviour for box in network.boxes)
        self._flows = {behaviour: _flow(behaviour) for behaviour in behaviours}
        self._missing = [self._flows[box.behaviour].needs.copy() for box in network.boxes]
        self.filled = [False] * len(network.wires)
        self.fill(
            number
            for number, wire in enumerate(network.wires)
            if wire.initial is not None or wire.source.port is None
        )
        for box in network.boxes:
            flow = self._flows[box.behaviour]
            if 0 in flow.needs:
                self.fill(box.outputs[port] for port in flow.writes[flow.needs.index(0)])

    def fill(self, wires: Iterable[int]) -> None:
        pending = list(wires)
        while pending:
            wire = pending.pop()
            if self.filled[wire]:
                continue
            self.filled[wire] = True
            owner, port, _ = self._network.wires[wire].target
            if port is not None:
                box, missing = self._network.boxes[owner], self._missing[owner]
                flow = self._flows[box.behaviour]
                for group in flow.users[port]:
                    missing[group] -= 1
                    if not missing[group]:
                        pending += [box.outputs[output] for output in flow.writes[group]]

    def awaited(self, wire: int) -> list[int]:
        """The empty wires that keep an empty wire from being written."""
        owner, port, _ = self._network.wires[wire].source
        assert port is not None
        box = self._network.boxes[owner]
        inputs = (box.inputs[cause] for cause in self._flows[box.behaviour].causes[port])
        return [each for each in inputs if not self.filled[each]]


def dead_loops(network: Network) -> Iterator[Diagnostic]:
    supply = _Supply(network)
    empty = [wire for wire, filled in enumerate(supply.filled) if not filled]
    reported: set[Span] = set()
    # Each component is taken as mended before the next, so none is blamed for what lies upstream.
    for component in list(components(empty, supply.awaited)):
        component.sort()
        loops: list[list[int]] = []
        for wire in component:
            while not supply.filled[wire] and len(loops) <= _MAX_FIXES:
                loop = _loop_behind(network, supply, wire)
                supply.fill(loop[:1] or [wire])
                loops += [loop] if loop else []
        supply.fill(component)
        if loops and (span := network.wires[loops[0][0]].span) not in reported:
            reported.add(span)
            yield _warning(network, loops)


def _loop_behind(network: Network, supply: _Supply, wire: int) -> list[int]:
    """A loop that the wire waits for, if any. Its first wire is the one to give a value."""
    walked: dict[int, int] = {}
    while wire not in walked:
        walked[wire] = len(walked)
        awaited = supply.awaited(wire)
        if not awaited:
            return []
        wire = wire if wire in awaited else awaited[0]
    loop = list(walked)[walked[wire] :][::-1]
    # State belongs on the wire that leads back to the earliest box.
    start = loop.index(min(loop, key=lambda each: network.wires[each].target.owner))
    return loop[start:] + loop[:start]


def _warning(network: Network, loops: list[list[int]]) -> Diagnostic:
    names = [f"`{network.boxes[network.wires[wire].target.owner].name}`" for wire in loops[0]]
    route = shortened([*names, names[0]], " -> ", _MAX_BOXES_SHOWN)
    wires = [network.wires[loop[0]] for loop in loops[:_MAX_FIXES]]
    labels = [Label(wire.span, f"{wire.target.name} never gets a first value") for wire in wires]
    fixes = []
    for wire in wires:
        owner, port, name = wire.target
        assert port is not None
        patterns = (rule.patterns[port] for rule in network.boxes[owner].behaviour.rules)
        wanted = next(pattern.constants for pattern in patterns if pattern.mode == "take")
        value = spell_value(wire.type, [constant or 0 for constant in wanted])
        fixes.append(f"`initially {value}` on the wire to {name}")
    more = ", and so on" if len(loops) > _MAX_FIXES else ""
    fix = f"add a first value, such as {' and '.join(fixes)}{more}"
    message = f"this loop of wires can never start: {route}"
    return Diagnostic("W0203", message, network.source, tuple(labels), fix)
