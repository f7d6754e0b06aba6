"""The rules of a box, whose sides give its ports by position or by name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from ..._ir.network import Input, Output, Pattern, Port, Rule
from ..._ir.properties import NO_FAULT
from ..._ir.terms import TRUE
from ..._ir.types import BOOL, TupleType, Type
from ..._source.diagnostic import Label, plural
from ..._source.source import Span
from ..._syntax import nodes
from ..expressions.dispatch import RuleEvaluator
from ..expressions.evaluator import Named
from ..expressions.patterns import Matcher
from ..expressions.program import Program
from ..expressions.values import OMITTED, Omissible, Scope, Value, joined
from .instances import refuse_hidden

_MODES: dict[str, Literal["ignore", "drain"]] = {"*": "ignore", "_*": "drain"}
_BRANCHING = nodes.Group, nodes.If, nodes.Case, nodes.Let
"""These hand their hint on to the expressions that give their value."""


class RuleChecker(RuleEvaluator):
    """The IR has each of `state` as one more input and one more output, after the others."""

    def __init__(
        self,
        program: Program,
        inputs: tuple[Port, ...],
        outputs: tuple[Port, ...],
        state: tuple[Port, ...],
    ) -> None:
        super().__init__(program)
        self._inputs, self._outputs, self._state = inputs, outputs, state
        self._values = [
            Value(
                type_, tuple([self.graph.var(Input(i, j), w) for j, w in enumerate(type_.widths)])
            )
            for i, (_, type_, _) in enumerate(inputs + state)
        ]
        before = self._values[len(inputs) :]
        self._before = {port.name: value for port, value in zip(state, before, strict=True)}
        self._positions = {
            side: {port.name: position for position, port in enumerate(ports + state)}
            for side, ports in [("input", inputs), ("output", outputs)]
        }
        self._results = tuple(Omissible(port.type) for port in outputs + state)
        own = self._results[: len(outputs)]
        self._by_position: Type = own[0] if len(own) == 1 else TupleType(own)
        self._by_name = TupleType(self._results)
        """As a hint, this very object says that an expression is a rule's whole result."""

    def check(self, rule: nodes.Rule, scope: Scope) -> Rule:
        for name, _, span in self._state:
            if self.is_value(nodes.Name(name, span), scope):  # In a pattern it would be that one.
                refuse_hidden(self, "state", name, span)
        patterns, scope = self._patterns(rule.pattern, scope)
        guard, guard_fault = TRUE, NO_FAULT
        if rule.guard:
            value, effects = self.isolate(rule.guard, scope)
            guard = self.convert(value, BOOL, rule.guard.span).term
            guard_fault = effects.fault
        if self._state or any(isinstance(each, nodes.Parts) for each in _outcomes(rule.result)):
            value, effects = self.isolate(rule.result, scope, self._by_name)
        else:
            value, effects = self.isolate(rule.result, scope, self._by_position)
            value = self._positional(rule.result, scope, value)
        results = [Output(each.term, each.leaves[1:]) for each in value.split(self._results)]
        for position, old in enumerate(self._before.values(), len(self._outputs)):
            written, new = results[position]
            results[position] = Output(TRUE, self.select(written, Value(old.type, new), old).leaves)
        return Rule(
            patterns, guard, guard_fault, tuple(results), effects.fault, rule.unfair, rule.span
        )

    def lookup(self, node: nodes.Name, scope: Scope) -> Value:
        name = self.spell(node, scope)
        is_unbound = name in self._positions["input"] and name not in scope
        if is_unbound and not self.is_global(node, scope):
            fix = f"`{name}` is a port; name its value in the pattern, as in `({name} = v)`"
            raise self.reporter.unknown("name", name, node.span, (), fix)
        return super().lookup(node, scope)

    def _dispatch(self, node: nodes.Expression, scope: Scope, hint: Type | None) -> Value:
        if hint is not self._by_name or isinstance(node, _BRANCHING):
            return super()._dispatch(node, scope, hint)
        if isinstance(node, nodes.Parts):
            given = {
                position: self.expect(part.value, part.scope, self._results[position])
                for position, part in self._named(node, scope, "output")
            }
        else:
            value = self._positional(node, scope, self.unread(node, scope, self._by_position))
            given = dict(enumerate(value.split(self._results[: len(self._outputs)])))
        self.program.spend(len(self._by_name.widths) // 16, node.span)
        results = [
            given.get(position) or self.convert(OMITTED, type_, node.span)
            for position, type_ in enumerate(self._results)
        ]
        return joined(self._by_name, results)

    def _positional(self, node: nodes.Expression, scope: Scope, value: Value) -> Value:
        self.warn_if_wrapped(node, scope, value)
        if len(self._outputs) != 1:
            type_ = value.type
            given = len(type_.items) if isinstance(type_, TupleType) and not type_.fields else 1
            self._count(given, "result", self._outputs, "output", node.span)
        return self.convert(value, self._by_position, node.span)

    def _named(self, node: nodes.Parts, scope: Scope, side: str) -> Iterator[tuple[int, Named]]:
        """In the order of the ports, so that the same run-time error comes first as by position."""
        reporter, positions, found = self.reporter, self._positions[side], {}
        for part in self.named(node.parts, scope, "port"):
            if part.name not in positions:
                if any(part.name in each for each in self._positions.values()):
                    fix = "inputs go on the left of `->`, and outputs on the right"
                    raise reporter.error("E0201", f"`{part.name}` is no {side}", part.span, fix=fix)
                raise reporter.unknown(side, part.name, part.span, positions)
            found[positions[part.name]] = part, reporter.frame
        outer = reporter.frame
        for position in sorted(found):
            part, reporter.frame = found[position]
            yield position, part
        reporter.frame = outer

    def _patterns(self, whole: nodes.Expression, scope: Scope) -> tuple[tuple[Pattern, ...], Scope]:
        whole = nodes.ungrouped(whole)
        matcher, inner = Matcher(self, scope), {**scope, **self._before}
        written = {}
        for position, node, at in self._written_patterns(whole, scope):
            type_, leaves, _ = value = self._values[position]
            if isinstance(node, nodes.Wildcard) and node.symbol != "_":
                written[position] = self._wildcard(position, node.symbol, node.span)
                continue
            constants, bindings = matcher.read(node, type_, at)
            written[position] = Pattern("take", constants, bindings, node.span)
            for name, item, offset in bindings:
                inner[name] = Value(item, leaves[offset : offset + len(item.widths)])
                if name in self._before and not inner[name] == value == self._before[name]:
                    self._refuse_hiding(name, node.span)
        patterns = [
            written.get(position) or self._wildcard(position, "*", whole.span)
            for position in range(len(self._values))
        ]
        return tuple(patterns), inner

    def _written_patterns(
        self, whole: nodes.Expression, scope: Scope
    ) -> Iterator[tuple[int, nodes.Expression, Scope]]:
        if isinstance(whole, nodes.Parts):
            for position, part in self._named(whole, scope, "input"):
                yield position, nodes.ungrouped(part.value), part.scope
            return
        items: list[nodes.Expression] = [whole]
        if isinstance(whole, nodes.Tuple) and self._takes_several_patterns():
            items = whole.items
        self._count(len(items), "pattern", self._inputs, "input", whole.span)
        for position, item in enumerate(items):
            yield position, nodes.ungrouped(item), scope

    def _takes_several_patterns(self) -> bool:
        """With one plain input, a tuple is most likely an attempt to match state by position."""
        if len(self._inputs) != 1:
            return True
        return bool(self._state) and not isinstance(self._inputs[0].type, TupleType)

    def _wildcard(self, position: int, symbol: str, span: Span) -> Pattern:
        mode = _MODES[symbol] if position < len(self._inputs) else "take"
        return Pattern(mode, (None,) * len(self._values[position].leaves), (), span)

    def _refuse_hiding(self, name: str, span: Span) -> None:
        state = Label(next(port.span for port in self._state if port.name == name), "the state")
        fix = f"to compare with it, use a guard, as in `v when v == {name}`"
        message = f"this variable would hide the state `{name}`"
        raise self.reporter.error("E0215", message, span, state, fix=fix)

    def _count(self, given: int, noun: str, ports: tuple[Port, ...], side: str, span: Span) -> None:
        if given == len(ports):
            return
        fix = f"give one for each of ({', '.join(port.name for port in ports[:12])}"
        fix += f"{', ...' * (len(ports) > 12)}); `*` leaves a port alone"
        if self._state and given > len(ports):
            fix = f"state is given by name, as in `({self._state[0].name} = 0)`, or left out: `()`"
        message = f"this rule has {plural(given, noun)}, but the box has {plural(len(ports), side)}"
        raise self.reporter.error("E0213", message, span, fix=fix)


def _outcomes(result: nodes.Expression) -> Iterator[nodes.Expression]:
    """The expressions that may give its value, under any `if`, `case` and `let`."""
    waiting = [result]
    while waiting:
        match node := waiting.pop():
            case nodes.Group(inner=inner) | nodes.Let(body=inner):
                waiting.append(inner)
            case nodes.If():
                waiting += node.then, node.otherwise
            case nodes.Case():
                waiting += [arm.value for arm in node.arms]
            case _:
                yield node
