"""Expressions about one cycle: exact integers, and values that may be absent."""

from __future__ import annotations

from collections.abc import Iterable

from humec._check.definitions import Definitions
from humec._check.effects import NO_EFFECTS, Effects
from humec._check.evaluator import Evaluator
from humec._check.program import Program
from humec._check.reporter import Abandoned
from humec._check.topology import Topology
from humec._check.values import Scope, Value, has_string, truth
from humec._check.wiring import Wiring
from humec._diagnostics.source import Span
from humec._ir.properties import Condition, Signal, SignalKind
from humec._ir.terms import FALSE, TRUE, Term
from humec._syntax import nodes


class ConditionEvaluator(Evaluator):
    exact = True

    def __init__(self, program: Program, topology: Topology, wiring: Wiring) -> None:
        super().__init__(program)
        self._topology = topology
        self._wiring = wiring
        self._values: dict[tuple[SignalKind, int], Value] = {}
        self.defines: Definitions[tuple[Value, Effects]] = Definitions("condition", self.reporter)

    def declare(self, name: str, node: nodes.Define, scope: Scope) -> None:
        if name in self._topology.streams:
            first = self._topology.streams[name].node.name.span
            raise self.reporter.duplicate("name", name, node.name.span, first)
        if name in self.program.constants:
            raise self.reporter.duplicate(
                "name", name, node.name.span, self.program.constants.spans[name]
            )
        self.defines.declare(name, node.name.span, lambda: self.isolate(node.value, scope))

    def condition(self, node: nodes.Expression, scope: Scope) -> tuple[Condition, Effects]:
        outer, self.effects = self.effects, NO_EFFECTS
        try:
            term = self.test(node, scope)
            return Condition(term, self.effects.fault, node.span), self.effects
        finally:
            self.effects = outer

    def decide(self, term: Term, effects: Effects, reached: Term = TRUE) -> Term:
        """A comparison or `bool` that reads something absent is false."""
        self.perform(effects._replace(absent=FALSE), reached)
        return self.graph.without(term, effects.absent)

    def lookup(self, node: nodes.Name, scope: Scope) -> Value:
        name = self.spell(node, scope)
        if name not in scope:
            if name in self.defines:
                value, effects = self.defines.get(name, node.span)
                self.perform(effects)
                return value
            if name in self._topology.streams:
                return self.observe(node, scope)
        return super().lookup(node, scope)

    def unknown(self, name: nodes.Name, known: Iterable[str]) -> Abandoned:
        if name.text in self._topology.boxes:
            fix = f"write `{name.text}.PORT` or `fired({name.text})`"
            return self.reporter.error("E0201", f"`{name.text}` is a box", name.span, fix=fix)
        return super().unknown(name, [*known, *self.defines, *self._topology.streams])

    def observe(self, node: nodes.Expression, scope: Scope) -> Value:
        if isinstance(node, nodes.Name | nodes.PortName):
            wire, is_source = self._wire(node, scope)
            if is_source:
                return self._read(wire, "put", "put_value", node.span)
            return self._read(wire, "take", "take_value", node.span)
        assert isinstance(node, nodes.Observation)
        if node.kind == "present":
            wire, is_source = self._wire(node.subject, scope)
            return truth(self._flag("put" if is_source else "take", wire))
        box = self._box(node.kind, node.subject, scope, node.span)
        return truth(self._flag("fired" if node.kind == "fired" else "blocked", box))

    def _flag(self, kind: SignalKind, owner: int) -> Term:
        return self.graph.var(Signal(kind, owner), 1)

    def _read(self, wire: int, presence: SignalKind, content: SignalKind, span: Span) -> Value:
        type_ = self._wiring.wires[wire].type
        if has_string(type_):
            fix = f"`present({self.program.source.excerpt(span)})` says that one passed"
            raise self.reporter.error(
                "E0216", "a property cannot see a string's text", span, fix=fix
            )
        present = self._flag(presence, wire)
        self.perform(Effects(absent=self.graph.not_(present), complete=present))
        if (content, wire) not in self._values:
            widths = enumerate(type_.widths)
            leaves = [self.graph.var(Signal(content, wire, leaf), width) for leaf, width in widths]
            self._values[content, wire] = Value(type_, tuple(leaves))
        return self._values[content, wire]

    def _wire(self, node: nodes.Name | nodes.PortName, scope: Scope) -> tuple[int, bool]:
        terminal = self._topology.terminal(node, scope)
        if terminal.end.name not in self._wiring.wire_at:
            raise Abandoned  # The wiring's error has been reported.
        return self._wiring.wire_at[terminal.end.name], terminal.is_source

    def _box(self, word: str, node: nodes.Name | nodes.PortName, scope: Scope, span: Span) -> int:
        if isinstance(node, nodes.PortName):
            fix = f"write `{word}({node.box.text})`"
            raise self.reporter.error("E0301", f"`{word}` takes a box, not a port", span, fix=fix)
        return self._topology.box(node, scope)[0].position
