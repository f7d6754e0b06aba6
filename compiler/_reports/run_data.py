"""A run as the page's scripts read it: only the changes of each leaf of each signal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain, compress, count, repeat
from operator import is_not, ne, sub
from typing import Any

from .._explain.evaluation import named_by
from .._ir.network import Network, Rule
from .._ir.properties import Check, Fault
from .._ir.reads import fallible_parts
from .._ir.state import all_state_wires
from .._ir.terms import evaluate, ordered
from .._runtime.values import Value
from .._simulate.simulator import Frame, as_leaves, stalled_streams
from .._traces.reading import subjects_read, user_ghosts
from .._traces.trace import Trace, free_value, state_at
from .design_data import DesignData, leaf_json
from .sources import Json

MAX_CHANGES = 20_000_000
_Column = Sequence[Value]
"""A signal's value in each cycle, or None where it is absent."""


class _Tracks:
    """A track has the cycles between its changes, and the new values. It starts at 0."""

    def __init__(self) -> None:
        self.numbers: dict[tuple[tuple[int, ...], tuple[Any, ...]], int] = {}
        self.changes = 0

    def of_signal(self, column: _Column) -> list[int]:
        """Whether it is present, and then each leaf, which stays as it was while it is absent."""
        present = list(map(is_not, column, repeat(None)))
        cycles, values = _changes(list(compress(count(), present)), [*compress(column, present)])
        if not values:
            return []
        leaves = zip(*values, strict=True) if isinstance(values[0], tuple) else [values]
        return [self._track(range(len(column)), present), *(self._track(cycles, x) for x in leaves)]

    def _track(self, cycles: Sequence[int], values: Sequence[Any]) -> int:
        cycles, values = _changes(cycles, values, 0)
        track = tuple(map(sub, cycles, chain([0], cycles))), tuple(values)
        number = self.numbers.setdefault(track, known := len(self.numbers))
        self.changes += len(values) * (number == known)
        return number


def _changes(
    cycles: Sequence[int], values: Sequence[Any], start: int | None = None
) -> tuple[list[int], list[Any]]:
    differs = list(map(ne, values, chain([start], values)))
    return list(compress(cycles, differs)), list(compress(values, differs))


def run_data(design: DesignData, trace: Trace, check: Check) -> Json:
    """Cycles count from 0. Those before `first` are left out, if the changes are too many.

    `full` has the wires that hold a value as the first begins. `faults` are the terms of the
    run-time errors in the last, and `failure` has the box and rule that ended it early, if one did.
    """
    network, frames = design.network, trace._frames
    design.has_runs = True
    own = list(dict.fromkeys(network.finals if check.kind == "deadlock" else check.conditions()))
    conditions = list(map(design.condition, own))
    failed, faults, failure, kept = [], [], None, len(frames)
    if trace.error and trace.error.box is not None:
        rule, fault = _failing_rule(network, frames[-1], trace.error.box)
        failure, faults = {"box": trace.error.box, "rule": rule + 1}, [fault]
    elif trace.error:
        parts = zip(fallible_parts(network), frames[-1].failures, strict=True)
        failed = [part for (_, part), site in parts if site is not None]
        faults = [each.fault for each in failed]
    unjudged = {design.positions[each] for each in own if each in failed}
    while True:
        tracks, columns = _Tracks(), _columns(network, frames[-kept:], conditions, unjudged)
        signals = {key: found for key, column in columns if (found := tracks.of_signal(column))}
        if tracks.changes <= MAX_CHANGES or kept == 1:
            break
        kept = max(1, kept * MAX_CHANGES // tracks.changes * 9 // 10)
    state, read = all_state_wires(network), subjects_read(network, own)
    return {
        "first": len(frames) - kept,
        "length": len(frames),
        "loop": trace.loop,
        "kind": check.kind,
        "failure": failure,
        "full": [n for n, value in enumerate(frames[-kept].before.wires) if value is not None],
        "tracks": [(steps, list(map(leaf_json, values))) for steps, values in tracks.numbers],
        "signals": signals,
        "conditions": conditions,
        "faults": [design.term(each.fails) for each in faults],
        "reads": [
            f"{'next' if kind == 'peek' and owner in state else kind}:{owner}"
            for kind, owner in read
        ],
        "defines": [each.name for each in named_by(network, check, read)],
    }


def _failing_rule(network: Network, frame: Frame, number: int) -> tuple[int, Fault]:
    """The rule that a box took, or else the first whose guard it could not work out."""
    box = network.boxes[number]
    if (taken := frame.fired[number]) is not None:
        return taken, box.behaviour.rules[taken].fault
    inputs = [frame.after.wires[wire] for wire in box.inputs]

    def fails(rule: Rule) -> bool:
        for pattern, value in zip(rule.patterns, inputs, strict=True):
            pairs = zip(pattern.constants, as_leaves(value), strict=False)
            if pattern.mode == "take" and (
                value is None or any(wanted not in (None, leaf) for wanted, leaf in pairs)
            ):
                return False
        root = rule.guard_fault.fails
        words = evaluate(ordered([root]), lambda v: as_leaves(inputs[v.value.port])[v.value.leaf])
        return bool(words[root])

    return next((n, rule.guard_fault) for n, rule in enumerate(box.behaviour.rules) if fails(rule))


def _fired(frame: Frame) -> Sequence[int | None]:
    """A box that meets an error consumes and makes nothing."""
    failing = frame.fault.box if frame.fault else None
    if failing is None:
        return frame.fired
    return [None if box == failing else rule for box, rule in enumerate(frame.fired)]


def _columns(
    network: Network, frames: Sequence[Frame], conditions: list[int], unjudged: set[int]
) -> Iterator[tuple[str, _Column]]:
    """Each signal, by its kind and owner. In the last cycle, `unjudged` conditions met an error."""

    def across(rows: Iterator[Sequence[Any]]) -> Iterator[tuple[int, tuple[Any, ...]]]:
        return enumerate(zip(*rows, strict=True))

    state = all_state_wires(network)
    moments = [frames[0].before, *(frame.after for frame in frames)]
    for kind, rows in (
        ("put", (frame.put for frame in frames)),
        ("take", (frame.take for frame in frames)),
        ("peek", (frame.after.wires for frame in frames)),
    ):
        yield from (
            (f"{kind}:{wire}", column) for wire, column in across(rows) if wire not in state
        )
    for box, rules in across(map(_fired, frames)):
        yield f"fired:{box}", [None if rule is None else rule + 1 for rule in rules]
    for box, results in across(frame.after.results for frame in frames):
        blocked = [each is not None for each in results]
        if frames[-1].aborted and frames[-1].before.results[box] is None:
            blocked[-1] = False  # Under `superstep`, it has not yet tried to write.
        yield f"blocked:{box}", blocked
        for port, wire in enumerate(network.boxes[box].outputs if any(results) else ()):
            yield f"held:{wire}", [each and each[port] for each in results]
    for wire in state:
        values = list(map(partial(state_at, network, wire), moments))
        yield f"state:{wire}", values[:-1]
        yield f"next:{wire}", values[1:]
    stalls = [stalled_streams(network, frame) for frame in frames]
    for stream in (n for n, each in enumerate(network.streams) if not each.is_input):
        yield f"stalled:{stream}", [stream in each for each in stalls]
    for ghost in user_ghosts(network):
        yield f"ghost:{ghost}", [frame.before.ghosts[ghost] for frame in frames]
    yield from ((f"past:{n}", column) for n, column in across(f.before.pasts for f in frames))
    for number, column in across(frame.free for frame in frames):
        meaning = cache(partial(free_value, network.frees[number].type))
        yield f"free:{number}", [meaning(tuple(bits)) for bits in column]
    for number in conditions:
        truths = [None if frame.aborted else bool(frame.truths[number]) for frame in frames]
        yield f"truth:{number}", [*truths[:-1], None] if number in unjudged else truths
