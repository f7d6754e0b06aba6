"""A trace: one run, in the user's own names. Its JSON form is described in docs/guide/traces.md."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._ir.graph import Graph
from .._ir.network import Network, Schedule
from .._ir.properties import CheckKind, Fairness
from .._ir.shapes import shape_of
from .._ir.state import all_state_wires
from .._ir.terms import constant_values
from .._ir.types import Type
from .._ir.well_formed import made_well_formed
from .._runtime.values import Shape, Value, to_python
from .._simulate.simulator import Frame, State, as_value, stalled_streams
from .._source.source import Source, Span
from .reading import Subject, subjects_read, user_ghosts

TRACE_VERSION = 1


class Cycle(NamedTuple):
    """What happened in one cycle. Values are as `_runtime.values.to_python` gives them.

    `fired` has each rule's number, from 1. `waiting` has the values on wires as the cycle ends,
    by the port or stream that they wait at. `ghosts` and `state` are as the cycle began. Only
    where a property reads them, `held` has the results of blocked boxes, and `waiting` has state.
    `free` has the value of each free variable.
    """

    inputs: dict[str, Any]
    fired: dict[str, int]
    ports: dict[str, Any]
    outputs: dict[str, Any]
    blocked: list[str]
    stalled: list[str]
    waiting: dict[str, Any]
    ghosts: dict[str, Any]
    state: Mapping[str, Any] = {}
    held: Mapping[str, Any] = {}
    free: Mapping[str, Any] = {}


class RunError(NamedTuple):
    """The run-time error that ends a run. `subject` is what met it, such as "box `divide`"."""

    message: str
    subject: str
    span: Span
    line: int
    column: int
    box: int | None = None
    """The position of the box that met it, if one did."""
    file: str | None = None
    """The file that `line` is in, if that is not the program's main one."""


def other_file(source: Source, span: Span) -> str | None:
    """The name of a span's file, unless that is the program's main one."""
    file = source.locate(span.start)[0]
    return None if file is source.files[0] else file.name


def free_value(type_: Type, bits: Sequence[int]) -> Value:
    """What conditions read for the bits of a free variable."""
    graph = Graph()
    leaves = made_well_formed(graph, type_, list(map(graph.const, bits, type_.widths)))
    return as_value(constant_values(leaves))


def _held(network: Network, wire: int, moment: State) -> Value:
    box, port, _ = network.wires[wire].source
    results = moment.results[box]
    return None if results is None else results[port]


def state_at(network: Network, wire: int, moment: State) -> Value:
    """A blocked box has its state among the results that it holds."""
    value = _held(network, wire, moment)
    return moment.wires[wire] if value is None else value


class FrameNamer:
    """Turns the simulator's Frames, which go by position, into Cycles, which go by name.

    `state`, `peeked` and `held` are the wires behind those parts of a Cycle.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        self.wire_shapes = [shape_of(wire.type) for wire in network.wires]
        self.ghosts = user_ghosts(network)
        self._ghost_shapes = [shape_of(network.ghosts[n].type) for n in self.ghosts]
        self._free_shapes = {each.name: shape_of(each.type) for each in network.frees}
        self.state = dict.fromkeys(sorted(all_state_wires(network)))
        read = subjects_read(network, network.conditions()) if self.state else {}
        self.peeked = [wire for wire in self.state if Subject("peek", wire) in read]
        self.held = {
            wire: (
                network.wires[wire].target if wire in self.state else network.wires[wire].source
            ).name
            for kind, _, wire in network.mirrors
            if kind == "held"
        }
        self._network_ports = [
            (f"{instance.name}.{port}", is_output, wire)
            for instance in network.instances
            for is_output, ports in enumerate((instance.inputs, instance.outputs))
            for port, wire in ports
        ]

    def shapes(self) -> dict[str, Shape]:
        """The type of each port, stream, state variable, ghost and free variable."""
        ghosts = (self.network.ghosts[n].name for n in self.ghosts)
        shapes = dict(zip(ghosts, self._ghost_shapes, strict=True)) | self._free_shapes
        for wire, shape in zip(self.network.wires, self.wire_shapes, strict=True):
            shapes[wire.source.name] = shapes[wire.target.name] = shape
        return shapes | {name: self.wire_shapes[wire] for name, _, wire in self._network_ports}

    def cycle(self, frame: Frame) -> Cycle:
        network, shapes = self.network, self.wire_shapes
        state = self._state_in(frame.before, self.state)
        held = {
            name: to_python(shapes[wire], value)
            for wire, name in self.held.items()
            if (value := _held(network, wire, frame.after)) is not None
        }
        cycle = Cycle({}, {}, {}, {}, [], [], {}, {}, state, held, self._free(frame))
        wires = zip(network.wires, shapes, frame.put, frame.take, frame.after.wires, strict=True)
        for number, (wire, shape, put, taken, left) in enumerate(wires):
            if number in self.state:
                continue
            source, target = wire.source, wire.target
            if put is not None:
                group = cycle.inputs if source.port is None else cycle.ports
                group[source.name] = to_python(shape, put)
            if taken is not None:
                group = cycle.outputs if target.port is None else cycle.ports
                group[target.name] = to_python(shape, taken)
            if left is not None:
                cycle.waiting[target.name] = to_python(shape, left)
        cycle.waiting.update(self._state_in(frame.after, self.peeked))
        for name, is_output, number in self._network_ports:
            if (value := (frame.put if is_output else frame.take)[number]) is not None:
                cycle.ports[name] = to_python(shapes[number], value)
        for box, rule, results in zip(network.boxes, frame.fired, frame.after.results, strict=True):
            if rule is not None:
                cycle.fired[box.name] = rule + 1
            if results is not None:
                cycle.blocked.append(box.name)
        cycle.stalled.extend(network.streams[n].name for n in stalled_streams(network, frame))
        for number, shape in zip(self.ghosts, self._ghost_shapes, strict=True):
            cycle.ghosts[network.ghosts[number].name] = to_python(
                shape, frame.before.ghosts[number]
            )
        return cycle

    def _free(self, frame: Frame) -> dict[str, Any]:
        return {
            name: to_python(self._free_shapes[name], free_value(type_, bits))
            for (name, type_, *_), bits in zip(self.network.frees, frame.free, strict=True)
        }

    def _state_in(self, moment: State, wires: Iterable[int]) -> dict[str, Any]:
        return {
            self.network.wires[wire].target.name: to_python(self.wire_shapes[wire], value)
            for wire in wires
            if (value := state_at(self.network, wire, moment)) is not None
        }


class NamedCycles(Sequence[Cycle]):
    """Makes each Cycle on demand, since a table shows only a few dozen of a long run's."""

    def __init__(self, namer: FrameNamer, frames: Sequence[Frame]) -> None:
        self._namer = namer
        self.frames = frames

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(map(self._namer.cycle, self.frames[index]))
        return self._namer.cycle(self.frames[index])

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self[:],)


@dataclass(frozen=True)
class Trace:
    """If `loop` is set, the cycles from that index on repeat for ever.

    `is_stuck` says that the last cycle is a deadlock, or would be one but for a `final`.
    """

    check: str
    kind: CheckKind
    schedule: Schedule
    fairness: Fairness
    defines: Mapping[str, str]
    cycles: Sequence[Cycle]
    loop: int | None = None
    error: RunError | None = None
    note: str | None = None
    is_stuck: bool = False
    claims: tuple[tuple[str, str], ...] = ()
    """The path and text of each never claim that a replay needs."""
    matched: Span | None = None
    """The statement or accept label, in the claim's file, by which the claim matches."""
    top: str | None = None
    _shapes: Mapping[str, Shape] = field(default_factory=dict, repr=False, compare=False)

    @property
    def _frames(self) -> Sequence[Frame]:
        """The simulator's record of the cycles. A trace that was pickled has none."""
        return self.cycles.frames if isinstance(self.cycles, NamedCycles) else ()

    def to_json(self) -> dict[str, Any]:
        document = {
            "version": TRACE_VERSION,
            "check": self.check,
            "kind": self.kind,
            "schedule": self.schedule,
            "fairness": self.fairness,
            "defines": dict(self.defines),
            "cycles": [self._as_json(cycle) for cycle in self.cycles],
            "loop": self.loop,
        }
        if self.error:
            keys = ("message", "subject", "line", "column", *["file"] * bool(self.error.file))
            document["error"] = {key: getattr(self.error, key) for key in keys}
        if self.top is not None:
            document["top"] = self.top
        if self.claims:
            document["claims"] = dict(self.claims)
        if self.note:
            document["note"] = self.note
        return document

    def _as_json(self, cycle: Cycle) -> dict[str, Any]:
        document: dict[str, Any] = {}
        for key, group in cycle._asdict().items():
            if isinstance(group, list):
                document[key] = list(group)
            elif group or key not in Cycle._field_defaults:
                document[key] = {
                    name: _jsonable(self._shapes.get(name), value)
                    if isinstance(value, tuple)
                    else value
                    for name, value in group.items()
                }
        return document


def _jsonable(shape: Shape | None, item: Any) -> Any:
    """Without a shape, a record is a list like any other tuple."""
    if not isinstance(item, tuple):
        return item
    if shape is None:
        return [_jsonable(None, each) for each in item]
    shapes = shape.items * shape.length
    if shape.kind == "data":
        shapes = next((each, *each.items) for each in shapes if each.name == item[0])
    items = list(map(_jsonable, shapes, item))
    return dict(zip(shape.fields, items, strict=True)) if shape.fields else items
