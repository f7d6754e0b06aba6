"""Wire declarations to wires: every port and stream on exactly one.

A declaration makes a *segment*. Segments that meet at the port of a network are one wire.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..._ir.network import Behaviour, Wire
from ..._ir.state import state_positions
from ..._source.diagnostic import Label, plural
from ..._source.source import Span
from ..._syntax import nodes
from ..expressions.dispatch import RuleEvaluator
from ..expressions.program import Program
from ..expressions.reporter import Frame
from ..expressions.values import Scope, has_string
from .instances import full_name
from .topology import (
    DeclaredBox,
    Terminal,
    Topology,
    is_network_port,
    port_terminal,
    stream_terminal,
)


class Wiring:
    def __init__(self, program: Program, topology: Topology) -> None:
        self._reporter = program.reporter
        self._evaluator = RuleEvaluator(program)
        self._topology = topology
        self._segments: list[Wire] = []
        self._segment_at: dict[tuple[str, bool], int] = {}
        self._initial_spans: dict[int, Span] = {}
        self.wires: list[Wire] = []
        self.wire_at: dict[str, int] = {}
        """The wire on each port and stream, by its name. `join_segments` fills this and `wires`."""

    def add(self, node: nodes.BoxWiring | nodes.Wire, scope: Scope) -> None:
        if isinstance(node, nodes.Wire):
            self._wire_link(node, scope)
        else:
            self._wire_box(node, scope)

    def add_streams(self, name: str, span: Span) -> None:
        """For `--top`: give each port of a box or instance a stream of the same name."""
        for port in self._topology.ports_of(name, span):
            stream, path = port.end.name.rpartition(".")[2], ("std_in", "std_out")[port.is_source]
            node = nodes.Stream(
                nodes.Name(stream, port.span),
                not port.is_source,
                nodes.Text(path, port.span),
                may_pause=port.is_source,
            )
            self._topology.add_stream(stream, node)
            self._attach(port, stream_terminal(self._topology.streams[stream]), port.span)

    def _wire_box(self, node: nodes.BoxWiring, scope: Scope) -> None:
        reporter, name = self._reporter, full_name(self._evaluator, node.box, scope)
        terminals, outer = self._topology.ports_of(name, node.box.span), reporter.frame
        for is_output, written in [(False, node.sources), (True, node.targets)]:
            ports = [each for each in terminals if each.is_source == is_output]
            links = [
                (link, inner, reporter.frame)
                for link in written
                for inner in self._evaluator.turns(link.loops, scope)
            ]
            if len(links) != len(ports):
                side = "output" if is_output else "input"
                reporter.error(
                    "E0204",
                    f"`{name}` has {plural(len(ports), side)}, "
                    f"but this lists {plural(len(links), 'link')}",
                    Span(written[0].end.span.start, written[-1].end.span.end)
                    if written
                    else node.span,
                    *[
                        Label(Span(p.span.start, ports[-1].span.end), f"its {side}s")
                        for p in ports[:1]
                    ],
                )
                continue
            for own, (link, inner, reporter.frame) in zip(ports, links, strict=True):
                with reporter:
                    other = self._terminal(link, inner, is_source=not is_output)
                    self._annotate(self._attach(own, other, link.end.span), link, inner)
            reporter.frame = outer

    def _attach(self, own: Terminal, other: Terminal, span: Span) -> int:
        source, target = (own, other) if own.is_source else (other, own)
        return self._connect(source, target, span, own)

    def _wire_link(self, node: nodes.Wire, scope: Scope) -> None:
        source = self._terminal(node.source, scope, is_source=True)
        target = self._terminal(node.target, scope, is_source=False)
        span = Span(node.source.end.span.start, node.target.end.span.end)
        segment = self._connect(source, target, span, target)
        self._annotate(segment, node.source, scope)
        self._annotate(segment, node.target, scope)

    def _terminal(self, link: nodes.Link, scope: Scope, *, is_source: bool) -> Terminal:
        node, terminal = link.end, self._topology.terminal(link.end, scope)
        name, verb = terminal.end.name, "start" if is_source else "end"
        if isinstance(node, nodes.Name) and is_network_port(terminal.end):
            terminal = terminal.other_side()
        if self._topology.is_state(terminal):
            label, fix = "it is state", "to send it elsewhere, give the box an output"
        elif isinstance(node, nodes.Member) and isinstance(node.base, nodes.Member):
            label, fix = "it is inside a network", "give the network a port, and wire that"
        elif terminal.is_source != is_source:
            label = f"it {'gives' if terminal.is_source else 'takes'} values"
            fix = "a wire runs from a box's output or an input stream, "
            fix += "to a box's input or an output stream"
            if is_network_port(terminal.end):
                fix = "values go in at a network's input, and come out at its output"
        else:
            return terminal
        message = f"a wire cannot {verb} at `{name}`"
        raise self._reporter.error(
            "E0205", message, node.span, Label(terminal.span, label), fix=fix
        )

    def _connect(self, source: Terminal, target: Terminal, span: Span, far: Terminal) -> int:
        """`span` shows one end of the segment; `far` is the other."""
        for terminal in (source, target):
            known = self._segment_at.get(terminal.key)
            if known is None:
                continue
            wire = self._segments[known]
            if (wire.source, wire.target) == (source.end, target.end):
                return known
            raise self._reporter.error(
                "E0206",
                f"`{terminal.end.name}` is on two wires",
                Label(span, f"this joins {source.end.name} to {target.end.name}"),
                Label(wire.span, f"this joins {wire.source.name} to {wire.target.name}"),
                fix="a wire has two ends; to send a value to two places, give the box two outputs",
            )
        type_ = source.type or target.type
        if type_ is None:
            raise self._reporter.error("E0205", "a wire needs a box at one end", span)
        self._segment_at[source.key] = self._segment_at[target.key] = len(self._segments)
        self._segments.append(Wire(source.end, target.end, type_, None, False, span))
        if target.type not in (None, type_):
            near = source if far is target else target
            labels = Label(span, _carries(near)), Label(far.span, _carries(far))
            self._reporter.error("E0203", "the two ends of this wire have different types", *labels)
        return len(self._segments) - 1

    def _annotate(self, position: int, link: nodes.Link, scope: Scope) -> None:
        wire = self._segments[position]
        if link.traced:
            wire = self._segments[position] = wire._replace(traced=True)
        if link.initial is None:
            return
        if has_string(wire.type):
            raise self._reporter.error(
                "E0216", "a wire cannot start with a string", link.initial.span
            )
        initial = self._evaluator.initial(link.initial, scope, wire.type)
        if wire.initial not in (None, initial):
            self._refuse_initials(link.initial.span, self._initial_spans[position])
        self._initial_spans[position] = link.initial.span
        self._segments[position] = wire._replace(initial=initial)

    def _refuse_initials(self, span: Span, other: Span) -> None:
        message = "this wire has two different initial values"
        raise self._reporter.error("E0209", message, span, Label(other, "the other one"))

    def report_loose_ends(self) -> None:
        topology, reporter = self._topology, self._reporter
        for terminal, reporter.frame in self._terminals():
            if terminal.key not in self._segment_at:
                name = terminal.end.name
                is_inner = terminal != topology.network_ports.get(name, terminal)
                message = f"`{name}` is not wired to anything{' inside its network' * is_inner}"
                fix = "every port and stream is on exactly one wire: `wire SOURCE to DESTINATION;`"
                reporter.error("E0207", message, terminal.span, fix=fix)
        reporter.frame = None

    def _terminals(self) -> Iterator[tuple[Terminal, Frame | None]]:
        topology = self._topology
        for box in topology.boxes.values():
            yield from ((port, box.frame) for port in topology.ports_of(box.name, box.span))
        for instance in topology.instances.values():
            for port in instance.ports or ():
                yield from ((side, instance.frame) for side in (port, port.other_side()))
        yield from ((stream_terminal(stream), None) for stream in topology.streams.values())

    @property
    def is_whole(self) -> bool:
        return all(name in self.wire_at for name, _ in self._segment_at)

    def join_segments(self) -> None:
        """Make the wires. A wrong program gets those that are whole."""
        for position, segment in enumerate(self._segments):
            if not is_network_port(segment.source):
                chain = [position]
                while is_network_port(end := self._segments[chain[-1]].target):
                    if (following := self._segment_at.get((end.name, True))) is None:
                        break
                    chain.append(following)
                else:
                    with self._reporter:
                        self._join(chain)
        if not (self._reporter.errors or self.is_whole):
            span = next(
                each.span for each in self._segments if each.source.name not in self.wire_at
            )
            message = "this wire runs in a circle through the ports of networks, and meets no box"
            self._reporter.error("E0205", message, span)
        for box in self._topology.boxes.values():
            if box.behaviour and box.behaviour.state:
                self._wire_state(box, box.behaviour)

    def _wire_state(self, box: DeclaredBox, behaviour: Behaviour) -> None:
        reads = state_positions(behaviour, behaviour.inputs)
        writes = state_positions(behaviour, behaviour.outputs)
        for read, write, initial in zip(reads, writes, behaviour.state, strict=True):
            source, target = (
                port_terminal(box, True, write).end,
                port_terminal(box, False, read).end,
            )
            _, type_, span = behaviour.inputs[read]
            self.wire_at[source.name] = self.wire_at[target.name] = len(self.wires)
            self.wires.append(Wire(source, target, type_, initial, False, span))

    def _join(self, chain: list[int]) -> None:
        wire, start = self._segments[chain[0]], chain[0]
        names = [wire.source.name, wire.target.name]
        for position in chain[1:]:
            segment = self._segments[position]
            if segment.initial is not None:
                if wire.initial not in (None, segment.initial):
                    self._refuse_initials(self._initial_spans[position], self._initial_spans[start])
                wire, start = wire._replace(initial=segment.initial), position
            wire = wire._replace(target=segment.target, traced=wire.traced or segment.traced)
            names.append(segment.target.name)
        if wire.source.port is None and wire.target.port is None:
            message = f"a wire needs a box at one end, but this joins {names[0]} to {names[-1]}"
            raise self._reporter.error("E0205", message, wire.span)
        self.wire_at |= dict.fromkeys(names, len(self.wires))
        self.wires.append(wire)


def _carries(terminal: Terminal) -> str:
    assert terminal.type
    meaning = f" ({terminal.type.spelling()})" if terminal.type.alias else ""
    verb = "gives" if terminal.is_source else "takes"
    return f"{terminal.end.name} {verb} {terminal.type}{meaning}"
