"""A run as a Value Change Dump. Its layout is described in docs/guide/reports.md."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import repeat
from typing import IO, Any, NamedTuple
from urllib.parse import quote

from vcd import VCDWriter

from .._explain.probes import part_names
from .._files import reporting_errors
from .._ir.network import End, Network
from .._ir.shapes import shape_of
from .._ir.types import STRING, DataType, IntType, TupleType, Type, VectorType
from .._runtime.values import Shape, spell
from .._simulate.simulator import Frame
from .._traces.trace import Cycle, FrameNamer
from .writing import writing

_ABSENT = "z"
_COMPOUND = ("tuple", "vector", "constructor")
_FIELDS = ("inputs", "ports", "outputs", "waiting", "ghosts", "state", "held", "free")


class _Signal(NamedTuple):
    shape: Shape
    variables: list[Any]


class Waves:
    """Writes cycles as they come, and keeps only the last. Time N is cycle N."""

    def __init__(self, file: IO[str], network: Network, loop: int | None = None) -> None:
        self._writer = VCDWriter(file, "1 ns", date="", version="humec", init_timestamp=1)
        self._time = 1
        self._last = Cycle({}, {}, {}, {}, [], [], {}, {})
        self._loop = loop
        self._network = network
        self._instances = {each.name for each in network.instances}
        self._signals: dict[str, dict[str, _Signal]] = {field: {} for field in _FIELDS}
        self._fired: dict[str, Any] = {}
        self._blocked: dict[str, Any] = {}
        self._stalled: dict[str, Any] = {}
        self._cycle = self._number(("run",), "cycle", 64)
        self._in_loop: Any = None if loop is None else self._number(("run",), "loop", 1)
        for box in network.boxes:
            name = _ascii(box.name)
            scope, bits = self._scope("boxes", box.name), len(box.behaviour.rules).bit_length()
            self._fired[box.name] = self._number(scope, f"fired({name})", max(1, bits))
            self._blocked[box.name] = self._number(scope, f"blocked({name})", 1)
        for stream in network.streams:
            if stream.may_pause and not stream.is_input:
                title = f"stalled({_ascii(stream.name)})"
                self._stalled[stream.name] = self._number(("streams",), title, 1)
        self._declare_values(FrameNamer(network))

    def _declare_values(self, namer: FrameNamer) -> None:
        network, peeked = self._network, set(namer.peeked)
        for number, (source, target, type_, *_) in enumerate(network.wires):
            given, taken = self._place(source), self._place(target)
            if number in namer.state:
                self._declare("state", target.name, type_, given := taken)
            else:
                self._declare(
                    "inputs" if source.port is None else "ports", source.name, type_, given
                )
                self._declare(
                    "outputs" if target.port is None else "ports", target.name, type_, taken
                )
            if number not in namer.state or number in peeked:
                self._declare("waiting", target.name, type_, (*taken[:-1], f"peek({taken[-1]})"))
            if number in namer.held:
                self._declare(
                    "held", namer.held[number], type_, (*given[:-1], f"held({given[-1]})")
                )
        for instance in network.instances:
            for port, wire in instance.inputs + instance.outputs:
                name = f"{instance.name}.{port}"
                self._declare("ports", name, network.wires[wire].type, self._scope("boxes", name))
        for name, type_, *_ in map(network.ghosts.__getitem__, namer.ghosts):
            self._declare("ghosts", name, type_, self._scope("ghosts", name))
        for name, type_, *_ in network.frees:
            self._declare("free", name, type_, self._scope("free", name))

    def _scope(self, root: str, name: str) -> tuple[str, ...]:
        """The path to something, with a level for each instance that it is in."""
        is_inner = name.rpartition(".")[0] in self._instances
        return (root, *map(_ascii, name.split(".") if is_inner else [name]))

    def _place(self, end: End) -> tuple[str, ...]:
        """The scope, and then the name, of the variable for one end of a wire."""
        if end.port is None:
            return "streams", _ascii(end.name)
        box = self._network.boxes[end.owner].name
        return (*self._scope("boxes", box), _ascii(end.name.removeprefix(f"{box}.")))

    def _number(self, scope: tuple[str, ...], name: str, width: int) -> Any:
        return self._writer.register_var(scope, name, "wire", width, 0)

    def _declare(self, field: str, name: str, type_: Type, place: tuple[str, ...]) -> None:
        variables = [
            self._writer.register_var(place[:-1], part, kind, width, _ABSENT)
            for part, kind, width in _declarations(type_, place[-1])
        ]
        self._signals[field][name] = _Signal(shape_of(type_), variables)

    def add(self, cycle: Cycle) -> None:
        change, time, last = self._writer.change, self._time, self._last
        change(self._cycle, time, time)
        if self._loop == time - 1:
            change(self._in_loop, time, 1)
        for box, rule in _changes(last.fired, cycle.fired):
            change(self._fired[box], time, rule or 0)
        for flags, old, new in (
            (self._blocked, last.blocked, cycle.blocked),
            (self._stalled, last.stalled, cycle.stalled),
        ):
            for name, flag in _changes(dict.fromkeys(old, 1), dict.fromkeys(new, 1)):
                change(flags[name], time, flag or 0)
        for field, signals in self._signals.items():
            for name, value in _changes(getattr(last, field), getattr(cycle, field)):
                shape, variables = signals[name]
                parts = repeat(_ABSENT) if value is None else _parts(shape, value)
                for variable, part in zip(variables, parts, strict=False):
                    change(variable, time, part)
        self._time, self._last = time + 1, cycle

    def close(self) -> None:
        """The closing time gives the last cycle its width."""
        self._writer.close(self._time)


def write_waves(file: IO[str], network: Network, cycles: Iterable[Cycle], loop: int | None) -> None:
    waves = Waves(file, network, loop)
    for cycle in cycles:
        waves.add(cycle)
    waves.close()


@contextmanager
def recording(
    path: str, network: Network, loop: int | None = None
) -> Iterator[Callable[[Frame], None]]:
    """For `humec run --vcd`: give a function that adds a cycle to a VCD file."""
    naming, stop = FrameNamer(network), None
    with writing(path) as file:
        waves = Waves(file, network, loop)

        def add(frame: Frame) -> None:
            with reporting_errors(path):
                waves.add(naming.cycle(frame))

        try:
            yield add
        except (KeyboardInterrupt, BrokenPipeError) as error:
            stop = error  # That is how an endless run ends, so its waves are kept.
        waves.close()
    if stop:
        raise stop


def _changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[tuple[str, Any]]:
    gone = [(name, None) for name in old if name not in new]
    return gone + [(name, value) for name, value in new.items() if old.get(name) != value]


def _ascii(text: str) -> str:
    return quote(text, safe="'\"")


def _declarations(type_: Type, name: str) -> Iterator[tuple[str, str, int]]:
    """The name, VCD type and width of each variable for a value."""
    if isinstance(type_, DataType):
        yield name, "wire", type_.widths[0]
        yield f"{name}.(name)", "string", 1
        for each in type_.constructors:
            yield from _declarations(TupleType(each.fields), f"{name}.{_ascii(each.name)}")
    elif isinstance(type_, TupleType | VectorType):
        for part, item in zip(part_names(type_), type_.items, strict=True):
            yield from _declarations(item, f"{name}.{_ascii(part)}")
    elif type_ == STRING:
        yield name, "string", 1
    else:
        is_signed = isinstance(type_, IntType) and type_.signed
        yield name, "integer" if is_signed else "wire", type_.widths[0]


def _variable_count(shape: Shape) -> int:
    own = 2 if shape.kind == "data" else shape.kind not in _COMPOUND
    return own + sum(map(_variable_count, shape.items)) * shape.length


def _parts(shape: Shape, value: Any) -> Iterator[int | str]:
    """What each variable of `_declarations` holds."""
    if shape.kind == "data":
        name, *fields = value if isinstance(value, tuple) else (value,)
        yield [each.name for each in shape.items].index(name)
        yield _ascii(name)
        for constructor in shape.items:
            if constructor.name == name:
                yield from _parts(constructor, fields)
            else:
                yield from repeat(_ABSENT, _variable_count(constructor))
    elif shape.kind in _COMPOUND:
        for item, part in zip(shape.items * shape.length, value, strict=True):
            yield from _parts(item, part)
    elif shape.kind == "string":
        yield _ascii(spell(shape, value))
    elif shape.kind == "char":
        yield ord(value)
    else:
        yield value % (1 << shape.width) if shape.kind == "int" else int(value)
