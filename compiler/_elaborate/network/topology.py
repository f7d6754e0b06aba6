"""The boxes, instances and streams of a program, and their ports, by name."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from ..._ir.network import Behaviour, End
from ..._ir.state import state_positions, without_state
from ..._ir.types import Type
from ..._source.diagnostic import Label
from ..._source.source import Span
from ..._syntax import nodes
from ..expressions.dispatch import RuleEvaluator
from ..expressions.program import Program
from ..expressions.reporter import Abandoned, Frame
from ..expressions.type_names import Declared, declared_names
from ..expressions.values import Scope, instance_of
from .expansion import NetworkInstance
from .instances import refuse_if_hidden

_STANDARD_STREAMS = {"stdin": "std_in", "stdout": "std_out", "stderr": "std_err"}
_NO_OWNER = -1


class Terminal(NamedTuple):
    """Something that a wire attaches to. Values come out of a source. A stream has no type.

    The port of a network is a terminal twice: a source on one side, and a sink on the other.
    """

    end: End
    is_source: bool
    type: Type | None
    span: Span

    @property
    def key(self) -> tuple[str, bool]:
        return self.end.name, self.is_source

    def other_side(self) -> Terminal:
        return self._replace(is_source=not self.is_source)


def is_network_port(end: End) -> bool:
    return end.owner == _NO_OWNER


class DeclaredBox(NamedTuple):
    """`behaviour` is None if it was wrong."""

    position: int
    name: str
    behaviour: Behaviour | None
    span: Span
    frame: Frame | None


class DeclaredInstance(NamedTuple):
    """`ports` are as seen from outside, or None if they were wrong."""

    name: str
    definition: str
    ports: list[Terminal] | None
    span: Span
    frame: Frame | None


class DeclaredStream(NamedTuple):
    position: int
    name: str
    path: str
    node: nodes.Stream


class Topology:
    """Every name here is a full one, such as `t.first`."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._reporter = program.reporter
        self._evaluator = RuleEvaluator(program)
        self.boxes: dict[str, DeclaredBox] = {}
        self.instances: dict[str, DeclaredInstance] = {}
        self.checkers: set[str] = set()
        """Those of `instances` that are no part of the design."""
        self.streams: dict[str, DeclaredStream] = {}
        self.network_ports: dict[str, Terminal] = {}
        self._box_ports: dict[Behaviour, dict[str, tuple[bool, int]]] = {}
        self._declared: dict[Hashable, list[tuple[bool, Declared]]] = {}
        self._paths: dict[str, nodes.Stream] = {}

    def add_box(
        self, name: str, span: Span, behaviour: Behaviour | None, frame: Frame | None
    ) -> None:
        if first := self.boxes.get(name) or self.instances.get(name):
            raise self._reporter.duplicate("box", name, span, first.span)
        self.boxes[name] = DeclaredBox(len(self.boxes), name, behaviour, span, frame)

    def add_instance(self, instance: NetworkInstance, scope: Scope) -> None:
        (name, network, span), ports = instance, None
        definition = self._program.key(network.name.text, network.name.span)
        if network.is_checker:
            self.checkers.add(name)
        with self._reporter:
            key = definition, *[item for item in scope.items() if item[0]]
            if key not in self._declared:
                seen: dict[str, Span] = {}
                self._declared[key] = [
                    (is_output, port)
                    for is_output, groups in [(False, network.inputs), (True, network.outputs)]
                    for port in declared_names(self._evaluator, groups, scope, "port", seen)
                ]
            for _, port in self._declared[key]:
                refuse_if_hidden(self._evaluator, "port", port.name, port.span, scope)
            self._program.spend(len(self._declared[key]), span)
            ports = [
                Terminal(
                    End(_NO_OWNER, None, f"{name}.{port.name}"), is_output, port.type, port.span
                )
                for is_output, port in self._declared[key]
            ]
            self.network_ports |= {port.end.name: port for port in ports}
        self.instances[name] = DeclaredInstance(name, definition, ports, span, self._reporter.frame)

    def add_stream(self, name: str, node: nodes.Stream) -> None:
        if name in self.streams:
            first = self.streams[name].node.name.span
            raise self._reporter.duplicate("stream", name, node.name.span, first)
        written = node.path.value
        path = _STANDARD_STREAMS.get(written.replace("_", "").replace(" ", ""), written)
        self.streams[name] = DeclaredStream(len(self.streams), name, path, node)
        if not path.strip() or "\0" in path:
            raise self._reporter.error("E0208", "this is not a file's path", node.path.span)
        if path in _STANDARD_STREAMS.values() and node.is_input != (path == "std_in"):
            verb, word = ("read", "to") if node.is_input else ("written", "from")
            message = f"`{path}` cannot be {verb}"
            raise self._reporter.error("E0208", message, node.path.span, fix=f"use `{word}`")
        other = self._paths.setdefault(path, node)
        if other.is_input != node.is_input:
            label = Label(other.path.span, "also used here")
            message = "this file would be both read and written"
            raise self._reporter.error("E0208", message, node.path.span, label)

    @property
    def is_sound(self) -> bool:
        """Whether the ports of everything are known."""
        return all(box.behaviour for box in self.boxes.values()) and all(
            each.ports is not None for each in self.instances.values()
        )

    def has_part(self, name: str) -> bool:
        return name in self.boxes or name in self.instances

    def name_of(self, node: nodes.Expression, scope: Scope) -> str:
        """The full name that `a.b.c` would have here. It is empty for any other expression."""
        path, names = instance_of(scope), nodes.path_of(node)
        namespaces = self._program.namespaces
        if not names or (not path and namespaces.at(node.span) is not namespaces.main):
            return ""  # A library's function cannot see the importer's boxes.
        text = ".".join([self._evaluator.spell(each, scope) for each in names])
        return f"{path}.{text}" if path else text

    def ports_of(self, name: str, span: Span) -> list[Terminal]:
        """Those of a box or an instance, as seen from outside. State has none."""
        if name in self.instances:
            if (ports := self.instances[name].ports) is None:
                raise Abandoned
            return ports
        box, behaviour = self.box(name, span)
        return [
            port_terminal(box, is_output, position)
            for is_output, ports in [(False, behaviour.inputs), (True, behaviour.outputs)]
            for position in range(len(without_state(behaviour, ports)))
        ]

    def box(self, name: str, span: Span) -> tuple[DeclaredBox, Behaviour]:
        box = self.boxes.get(name)
        if box is None:
            raise self._reporter.unknown("box", name, span, [*self.boxes, *self.instances])
        if box.behaviour is None:
            raise Abandoned
        return box, box.behaviour

    def find(self, name: str) -> Terminal | None:
        """A stream, a port as seen from outside, or the input that a state variable has."""
        owner, dot, port = name.rpartition(".")
        if not dot:
            return stream_terminal(self.streams[name]) if name in self.streams else None
        box = self.boxes.get(owner)
        if box is None or box.behaviour is None:
            return self.network_ports.get(name)
        behaviour = box.behaviour.copy_of or box.behaviour
        if behaviour not in self._box_ports:
            outputs = without_state(behaviour, behaviour.outputs)
            self._box_ports[behaviour] = {
                port.name: (is_output, position)
                for is_output, ports in [(False, behaviour.inputs), (True, outputs)]
                for position, port in enumerate(ports)
            }
        found = self._box_ports[behaviour].get(port)
        return port_terminal(box, *found) if found else None

    def is_state(self, terminal: Terminal) -> bool:
        if terminal.is_source or terminal.end.port is None:
            return False
        behaviour = self.boxes[terminal.end.name.rpartition(".")[0]].behaviour
        assert behaviour
        return terminal.end.port in state_positions(behaviour, behaviour.inputs)

    def terminal(self, node: nodes.Expression, scope: Scope) -> Terminal:
        name = self.name_of(node, scope)
        if found := self.find(name):
            return found
        written = self._program.source.excerpt(node.span)
        if not nodes.path_of(node):
            raise self._reporter.error("E0301", "expected a port or a stream", node.span)
        if self.has_part(name):
            kind = "a box" if name in self.boxes else "an instance"
            message = f"`{name}` is {kind}, not a port or a stream"
            raise self._reporter.error("E0201", message, node.span, fix=f"write `{written}.PORT`")
        owner, _, port = name.rpartition(".")
        if not owner:
            raise self._reporter.unknown("stream", name or written, node.span, self.streams)
        span = node.base.span if isinstance(node, nodes.Member) else node.span
        known = [each.end.name for each in self.ports_of(owner, span)]
        if isinstance(node, nodes.Name):
            fix = "a network sees only its own ports, and what it holds"
            known = [each.rpartition(".")[2] for each in known]
            raise self._reporter.unknown("port", port, node.span, known, fix)
        if (before := self.find(name.rstrip("'"))) and self.is_state(before):
            fix = f"for its value as the cycle ends, write `peek({written.rstrip(chr(39))})`"
            raise self._reporter.error("E0201", f"unknown port `{name}`", node.span, fix=fix)
        if owner in self.boxes:  # Its inputs include its state.
            known += [f"{owner}.{each.name}" for each in self.box(owner, span)[1].inputs]
        known += [e for e in (*self.boxes, *self.instances) if e.rpartition(".")[0] == owner]
        raise self._reporter.unknown("port", name, node.span, known)


def port_terminal(box: DeclaredBox, is_output: bool, position: int) -> Terminal:
    assert box.behaviour
    port = (box.behaviour.outputs if is_output else box.behaviour.inputs)[position]
    end = End(box.position, position, f"{box.name}.{port.name}")
    return Terminal(end, is_output, port.type, port.span)


def stream_terminal(stream: DeclaredStream) -> Terminal:
    end = End(stream.position, None, stream.name)
    return Terminal(end, stream.node.is_input, None, stream.node.name.span)
