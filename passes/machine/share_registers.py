"""share-registers: find the wires that are never full while their box holds a result for them.

A wire has two places for a value: on it, and held by its box. Guess groups of places of which at
most one is occupied. Run one cycle on symbols, with every value unknown, and withdraw each group
that the groups together cannot show to stay so (the Houdini algorithm).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain

from humec._ir.graph import Graph
from humec._ir.machine import Occupancy, Sharing
from humec._ir.network import Box, Network
from humec._ir.terms import FALSE, TRUE, Term, ordered, variables
from humec._logic.solver import Solver, TooHard
from humec._pipeline.compilation import Context, Pass
from humec._pipeline.keys import ANALYSES, NETWORK, OCCUPANCY, SHARING

from .cycle.cycle import Cycle
from .cycle.turn import Turns

_STEPS_PER_GROUP = 5_000
_STEPS_IN_ALL = 40_000
_BOXES_SEARCHED_FOR_A_LOOP = 32

_Group = tuple[int, ...]
"""Wires, among whose places there is at most one value."""


class ShareRegisters(Pass[Sharing]):
    name = "share-registers"
    description = "find the wires that can share one register with the result held for them"
    needs = (NETWORK, OCCUPANCY, ANALYSES)
    gives = SHARING

    def run(self, context: Context) -> Sharing:
        network, occupancy = context[NETWORK], context[OCCUPANCY]
        state = frozenset(wire for box in network.boxes for wire in _state_wires(network, box))
        places = {
            wire
            for position, box in enumerate(network.boxes)
            if position not in occupancy.never_block
            for wire in box.outputs
            if wire not in state and wire not in occupancy.empty_wires
        }
        loops, singles = _guesses(network, places, state)
        if not (context[ANALYSES] and (loops or singles)):
            return Sharing(state, frozenset())
        induction = _Induction(network, occupancy, state, [*loops, *singles])
        # Most single wires fail, and must not use up the steps that the loops need.
        induction.prove(loops)
        induction.prove([each for each in singles if each not in induction.standing])
        return Sharing(state, frozenset(places.intersection(chain(*induction.standing))))

    def skip(self, context: Context) -> Sharing:
        return Sharing(frozenset(), frozenset())

    def dump(self, result: Sharing, context: Context) -> str:
        wires = context[NETWORK].wires
        facts = {"either full or held": result.state, "never both": result.exclusive}
        return "".join(
            f"{fact}: {', '.join(wires[each].source.name for each in sorted(found)) or '-'}\n"
            for fact, found in facts.items()
        )


def _state_wires(network: Network, box: Box) -> Iterator[int]:
    """Its wires to itself that start full, and that every rule takes and writes."""
    rules = box.behaviour.rules
    for position in box.inputs:
        source, target, _, initial, *_ = network.wires[position]
        if initial is None or source.port is None or target.port is None:
            continue
        if source.owner == target.owner and all(
            rule.patterns[target.port].mode == "take" and rule.results[source.port].written is TRUE
            for rule in rules
        ):
            yield position


def _guesses(
    network: Network, places: Set[int], state: Set[int]
) -> tuple[list[_Group], list[_Group]]:
    """Loops, and single wires. Each group holds at the start."""
    tokens = [n for n, wire in enumerate(network.wires) if wire.initial is not None]
    loops = [_loop(network, wire) for wire in tokens if wire not in state]
    # A box that can be blocked by just one wire holds a result only because that wire is full.
    forks = [box for box in network.boxes if len(set(box.outputs) - state) > 1]
    return (
        [loop for loop in loops if not places.isdisjoint(loop)],
        [(wire,) for box in forks for wire in box.outputs if wire in places],
    )


def _loop(network: Network, first: int) -> _Group:
    """The shortest way round from a wire, along wires that start empty. One token may circle it."""
    home = network.wires[first].source
    paths: list[_Group] = [(first,)]
    seen: set[int] = set()
    for path in paths:
        end = network.wires[path[-1]].target
        if end.port is None or end.owner in seen or len(seen) == _BOXES_SEARCHED_FOR_A_LOOP:
            continue
        if home.port is not None and end.owner == home.owner:
            return path
        seen.add(end.owner)
        outputs = network.boxes[end.owner].outputs
        paths += [(*path, wire) for wire in outputs if network.wires[wire].initial is None]
    return ()


class _Induction:
    def __init__(
        self, network: Network, occupancy: Occupancy, state: Iterable[int], groups: Iterable[_Group]
    ) -> None:
        self._cycle = Cycle(Graph(), network, Turns())
        self._cycle.start_flags(occupancy, state)
        self._before = {group: self._crowded(group) for group in groups}
        self._about: dict[Term, list[_Group]] = defaultdict(list)
        for group, condition in self._before.items():
            for flag in variables([condition]):
                self._about[flag].append(group)
        self._cycle.run()
        self._steps = _STEPS_IN_ALL
        self.standing: set[_Group] = set()

    def prove(self, groups: Sequence[_Group]) -> None:
        """Add those that hold to `standing`."""
        self.standing.update(groups)
        waiting = dict.fromkeys(groups)
        dependants: dict[_Group, list[_Group]] = defaultdict(list)
        while waiting:
            group, _ = waiting.popitem()
            assumed = self._assumed_to_keep(group) if self._steps > 0 else None
            for each in assumed or ():
                dependants[each].append(group)
            if assumed is None:
                self.standing.remove(group)
                waiting.update((each, None) for each in dependants[group] if each in self.standing)

    def _assumed_to_keep(self, group: _Group) -> list[_Group] | None:
        """Standing groups that, if they hold before a cycle, make this one hold after it."""
        graph, broken = self._cycle.graph, self._crowded(group)
        cone, solver = ordered([broken]), Solver(_STEPS_PER_GROUP)
        near = [each for t in cone for each in self._about.get(t, ()) if each in self.standing]
        excused = graph.any(self._before[each] for each in near)
        try:
            return near if solver.example(graph.without(broken, excused)) is None else None
        except TooHard:
            return None
        finally:
            self._steps -= len(cone) + _STEPS_PER_GROUP - solver.steps_left

    def _crowded(self, group: _Group) -> Term:
        cycle, graph = self._cycle, self._cycle.graph
        one = two = FALSE
        for place in (flags[wire] for wire in group for flags in (cycle.full, cycle.pending)):
            one, two = graph.or_(one, place), graph.or_(two, graph.and_(one, place))
        return two
