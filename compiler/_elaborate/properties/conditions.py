"""Expressions about one cycle: exact integers, and values that may be absent."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from ..._ir.properties import Condition, Fault, Signal, SignalKind
from ..._ir.terms import FALSE, TRUE, Term, variables
from ..._ir.types import BOOL, TupleType, Type
from ..._source.diagnostic import Label
from ..._source.source import Span
from ..._syntax import nodes
from ..expressions import records
from ..expressions.definitions import Definitions
from ..expressions.dispatch import RuleEvaluator
from ..expressions.effects import Effects
from ..expressions.operators import COMPARISONS, CONNECTIVES
from ..expressions.program import Program
from ..expressions.reporter import Abandoned, Reporter
from ..expressions.values import OMITTED, Scope, Value, has_string, instance_of, truth, zero
from ..network.expansion import Watch
from ..network.instances import full_name, refuse_if_hidden
from ..network.topology import Terminal, Topology
from ..network.wiring import Wiring
from .mirrors import Mirrors


class Past(NamedTuple):
    position: int
    condition: Condition
    effects: Effects


class Observed:
    """What the properties of one program can name."""

    def __init__(
        self, topology: Topology, wiring: Wiring, mirrors: Mirrors | None, reporter: Reporter
    ) -> None:
        self.topology = topology
        self.wiring = wiring
        self.mirrors = mirrors
        """None if the wiring is wrong."""
        self.defines: dict[str, tuple[nodes.Define | Watch, Scope]] = {}
        self.ghosts: Definitions[Value] = Definitions("ghost", reporter)
        """And free variables."""
        self.pasts: dict[tuple[Term, Fault], Past] = {}
        self.values: dict[tuple[SignalKind, int], Value] = {}


class ConditionEvaluator(RuleEvaluator):
    exact = True
    has_absence = True
    mode = "condition"

    def __init__(self, program: Program, observed: Observed, *, by_name: bool = True) -> None:
        super().__init__(program, by_name=by_name)
        self.observed = observed
        self._topology = observed.topology
        self._wiring = observed.wiring
        self._values = observed.values
        self._defines: Definitions[tuple[Value, Effects]] = Definitions("condition", self.reporter)
        self.uses: dict[str, set[Span]] = {}
        """The places that name each define."""

    def declare(self, node: nodes.Name, scope: Scope) -> str:
        """The full name of a new ghost or condition.

        Those, constants, streams and a network's own ports are all named bare, so must differ.
        """
        program, name, text = self.program, full_name(self, node, scope), self.spell(node, scope)
        refuse_if_hidden(self, "ghost or condition", name, node.span, scope)
        first = program.constants.spans.get(program.key(text, node.span))
        if terminal := self._topology.find(name):
            first = terminal.span
        elif name in self.observed.defines:
            first = self.observed.defines[name][0].name.span
        if first := self.observed.ghosts.spans.get(name, first):
            raise self.reporter.duplicate("name", text, node.span, first)
        return name

    def name_of(self, node: nodes.Expression, scope: Scope) -> str:
        """The full name that this may be, unless a local variable hides that."""
        path = nodes.path_of(node)
        if path and (local := scope.get(self.spell(path[0], scope))):
            fields = local.type.fields if isinstance(local.type, TupleType) else ()
            if len(path) == 1 or self.spell(path[1], scope) in fields:
                return ""
        return self._topology.name_of(node, scope)

    def defined(self, name: str, use: Span) -> tuple[Value, Effects]:
        self.uses.setdefault(name, set()).add(use)
        if name not in self._defines:
            node, scope = self.observed.defines[name]
            self._defines.declare(name, node.name.span, partial(self._meaning, node, scope))
        return self._defines.get(name, use)

    def _meaning(self, node: nodes.Define | Watch, scope: Scope) -> tuple[Value, Effects]:
        if not isinstance(node, Watch):
            return self.isolate_unread(node.value, scope)
        value, effects = self.isolate_unread(node.value, node.outside, node.type)
        if value.type == OMITTED.type:
            return zero(self.graph, node.type), self.program.effects.read(FALSE)
        return self.convert(value, node.type, node.value.span), effects

    def condition(self, node: nodes.Expression, scope: Scope) -> tuple[Condition, Effects]:
        """In its term, a comparison or `bool` that reads something absent is false."""
        value, effects = self.isolate(node, scope)
        term = self.graph.without(self.convert(value, BOOL, node.span).term, effects.absent)
        return Condition(term, effects.fault, node.span), effects

    def lookup(self, node: nodes.Name, scope: Scope) -> Value:
        if value := self._named(node, scope):
            return value
        name = self.name_of(node, scope)
        if self._topology.has_part(name) and not self.is_global(node, scope):
            text = self.spell(node, scope)
            kind, box = (
                ("a box", text) if name in self._topology.boxes else ("an instance", f"{text}.BOX")
            )
            fix = f"write `{text}.PORT` or `fired({box})`"
            raise self.reporter.error("E0201", f"`{text}` is {kind}", node.span, fix=fix)
        return super().lookup(node, scope)

    def member(self, node: nodes.Member, scope: Scope) -> Value:
        base = self.name_of(node.base, scope)
        if value := self._named(node, scope):
            if self.by_name:  # The released reading must make its terms in the order that it did.
                self._refuse_if_also_field(node, base, scope)
            return value
        if not self._is_readable(base):
            if self._topology.has_part(base) and not self.is_import(node.base):
                return self.observe(node, scope)
            return super().member(node, scope)
        return records.select(self, node, scope)

    def _refuse_if_also_field(self, node: nodes.Member, base: str, scope: Scope) -> None:
        """A box or instance may share its name with a stream, port or ghost that is a record."""
        if base in self.observed.ghosts:
            type_ = self.observed.ghosts.get(base, node.span).type
        elif terminal := self._topology.find(base):
            type_ = self._wiring.wires[self._wire(terminal)].type
        else:
            return
        if isinstance(type_, TupleType) and self.spell(node.name, scope) in type_.fields:
            text = self.program.source.excerpt(node.base.span)
            message = f"`{text}` is both a record with this field, and a box or instance"
            raise self.reporter.error("E0215", message, node.span, fix="rename one of them")

    def _is_readable(self, name: str) -> bool:
        observed = self.observed
        return (
            name in observed.defines or name in observed.ghosts or bool(self._topology.find(name))
        )

    def _named(self, node: nodes.Name | nodes.Member, scope: Scope) -> Value | None:
        name = self.name_of(node, scope)
        if name in self.observed.defines:
            return self.deferring(*self.defined(name, node.span))
        if name in self.observed.ghosts:
            value = self.observed.ghosts.get(name, node.span)
            signals = (each.value for each in variables(value.leaves[:1]))
            return self._from_ghosts(
                value, frozenset(s.owner for s in signals if s.kind == "ghost")
            )
        return self.observe(node, scope) if self._topology.find(name) else None

    def visible(self, scope: Scope) -> list[str]:
        observed, topology = self.observed, self._topology
        prefix = f"{path}." if (path := instance_of(scope)) else ""
        names = [*observed.defines, *observed.ghosts, *topology.streams, *topology.network_ports]
        own = [name.removeprefix(prefix) for name in names if name.startswith(prefix)]
        return [*super().visible(scope), *own]

    def observe(self, node: nodes.Expression, scope: Scope) -> Value:
        match node:
            case nodes.Past():
                return self.past(node, scope)
            case nodes.Call(arguments=[subject]):
                return self._held(nodes.ungrouped(subject), scope)
            case nodes.Observation(kind="fired" | "blocked" as kind):
                return truth(self._flag(kind, self._box(node, scope)))
            case nodes.Observation(kind="present") if self._is_expression(node.subject, scope):
                return self._presence(node.subject, scope)
        word, subject = node[:2] if isinstance(node, nodes.Observation) else ("", node)
        terminal = self._topology.terminal(subject, scope)
        wire = self._wire(terminal)
        end: SignalKind = "put" if terminal.is_source else "take"
        if self._topology.is_state(terminal):
            if word in ("present", "full"):
                return truth(TRUE)
            before, after = self._mirrors().leaves("state", wire)
            return Value(self._wiring.wires[wire].type, after if word == "peek" else before)
        if word in ("present", "full"):
            return truth(self._flag("full" if word == "full" else end, wire))
        if word == "peek":
            return self._read(wire, "full", "peek", node.span)
        return self._read(wire, end, "put_value" if terminal.is_source else "take_value", node.span)

    def _is_expression(self, node: nodes.Expression, scope: Scope) -> bool:
        """False for a port or a stream, and for what looks like a mistake for one."""
        topology, path = self._topology, nodes.path_of(node)
        if topology.find(topology.name_of(node, scope)):
            return False
        if not path or self.is_value(path[0], scope):
            return True
        base = node.base if isinstance(node, nodes.Member) else node
        names = (self.name_of(each, scope) for each in (node, base))
        return len(path) > 2 or any(map(self._is_readable, names))

    def _presence(self, node: nodes.Expression, scope: Scope) -> Value:
        if getattr(nodes.ungrouped(node), "operator", "") in COMPARISONS | CONNECTIVES:
            message, fix = "this is true or false, and never absent", "ask of a value that it reads"
            raise self.reporter.error("E0301", message, node.span, fix=fix)
        effects = self.isolate(node, scope)[1]
        if effects.fault.fails is not FALSE:
            self.perform(self.program.effects.failure(effects.fault))
        return self._from_ghosts(truth(self.graph.not_(effects.absent)), effects.ghosts)

    def _held(self, node: nodes.Expression, scope: Scope) -> Value:
        terminal = self._topology.terminal(node, scope)
        wire = self._wire(terminal)
        is_output = terminal.is_source or self._topology.is_state(terminal)
        if not is_output or self._wiring.wires[wire].source.port is None:
            label = Label(terminal.span, "no box holds results for this")
            raise self.reporter.error("E0301", "`held` takes an output of a box", node.span, label)
        type_ = self._visible_type(wire, node.span)
        is_held, *leaves = self._mirrors().leaves("held", wire)[1]
        self.perform(self.program.effects.read(is_held))
        return Value(type_, tuple(leaves))

    def _mirrors(self) -> Mirrors:
        if self.observed.mirrors is None:
            raise Abandoned  # The wiring's error has been reported.
        return self.observed.mirrors

    def past(self, node: nodes.Past, scope: Scope) -> Value:
        value, effects = self.isolate(node.condition, scope)
        if value.type != BOOL:
            fix = "to remember a value, keep it in a `ghost`"
            message = f"`past` takes a condition, not {value.type}"
            raise self.reporter.error("E0212", message, node.condition.span, fix=fix)
        condition = Condition(
            self.graph.without(value.term, effects.absent), effects.fault, node.span
        )
        pasts = self.observed.pasts
        key = condition.term, condition.fault
        position = pasts.setdefault(key, Past(len(pasts), condition, effects)).position
        return self._from_ghosts(truth(self._flag("past", position)), effects.ghosts)

    def _from_ghosts(self, value: Value, ghosts: frozenset[int]) -> Value:
        if not self.by_name:
            return value
        return self.deferring(value, self.program.effects.of_ghosts(ghosts))

    def _flag(self, kind: SignalKind, owner: int) -> Term:
        return self.graph.var(Signal(kind, owner), 1)

    def _visible_type(self, wire: int, span: Span) -> Type:
        type_ = self._wiring.wires[wire].type
        if has_string(type_):
            fix = f"`present({self.program.source.excerpt(span)})` says that one passed"
            raise self.reporter.error(
                "E0216", "a property cannot see a string's text", span, fix=fix
            )
        return type_

    def _read(self, wire: int, presence: SignalKind, content: SignalKind, span: Span) -> Value:
        type_, present = self._visible_type(wire, span), self._flag(presence, wire)
        self.perform(self.program.effects.read(present))
        if (content, wire) not in self._values:
            widths = enumerate(type_.widths)
            leaves = [self.graph.var(Signal(content, wire, leaf), width) for leaf, width in widths]
            self._values[content, wire] = Value(type_, tuple(leaves))
        return self._values[content, wire]

    def _wire(self, terminal: Terminal) -> int:
        if terminal.end.name not in self._wiring.wire_at:
            raise Abandoned  # The wiring's error has been reported.
        return self._wiring.wire_at[terminal.end.name]

    def _box(self, node: nodes.Observation, scope: Scope) -> int:
        topology, (word, subject, span) = self._topology, node
        name, text = topology.name_of(subject, scope), self.program.source.excerpt(subject.span)
        if name in topology.instances:
            found, fix = "an instance of a network", f"write `{word}({text}.BOX)`"
        elif isinstance(subject, nodes.Member) and name.rpartition(".")[0] in topology.boxes:
            found, fix = "a port", f"write `{word}({text.rpartition('.')[0]})`"
        elif not nodes.path_of(subject):
            found, fix = "an expression", None
        else:
            return topology.box(name or text, subject.span)[0].position
        raise self.reporter.error("E0301", f"`{word}` takes a box, not {found}", span, fix=fix)
