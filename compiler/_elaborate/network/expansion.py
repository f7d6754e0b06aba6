"""Unrolling `for` loops, and writing out each instance of a network."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from ..._ir.types import Type
from ..._source.diagnostic import Label, plural
from ..._source.source import Span
from ..._syntax import nodes
from ..._syntax.limits import MAX_BOXES, MAX_EXPANSIONS, MAX_INSTANCE_DEPTH, STEPS_PER_DECLARATION
from ..expressions.dispatch import RuleEvaluator
from ..expressions.globals import alias_type, constant_value
from ..expressions.program import Program
from ..expressions.reporter import Frame
from ..expressions.type_names import declared_names
from ..expressions.values import Fixed, Scope, TypeArgument, instance_of, instance_scope
from .instances import bind_parameters, definition_of, full_name, instance_names, refuse_if_hidden

_LOCAL = nodes.Constant, nodes.Alias
"""A network may have these of its own."""
_IN_CHECKER = *_LOCAL, nodes.Ghost, nodes.Free, nodes.Define, nodes.Property


class NetworkInstance(NamedTuple):
    """It comes before its body in the expansion, with the scope of that body."""

    name: str
    network: nodes.Network
    span: Span


class Watch(NamedTuple):
    """A checker's `name` for the `value` that its instance gave, which is read in `outside`."""

    name: nodes.Name
    type: Type
    value: nodes.Expression
    outside: Scope


class Expanded(NamedTuple):
    """A declaration, and the loops and instances round it."""

    node: nodes.Declaration | NetworkInstance | Watch
    scope: Scope
    frame: Frame | None


class _Copy(NamedTuple):
    """A `replicate`. If its original turns out to be a network, `body` takes its place."""

    entry: Expanded
    body: list[Expanded | _Copy]


def expand(program: Program, declarations: list[nodes.Declaration]) -> Iterator[Expanded]:
    if _contains_itself(program):
        return iter(())
    expander = _Expander(program)
    expander.add(declarations, {}, None)
    result = expander.finish()
    program.reporter.frame = None
    return _flattened(result)


def _flattened(entries: list[Expanded | _Copy]) -> Iterator[Expanded]:
    for entry in entries:
        if isinstance(entry, _Copy):
            yield from _flattened(entry.body)
        else:
            yield entry


def _contains_itself(program: Program) -> bool:
    uses = {
        key: {
            program.key(each.original.text, each.original.span): each.original.span
            for each in nodes.unnested(network.body)
            if isinstance(each, nodes.Instance) and not (each.of_box or each.original.splices)
        }
        for key, network in program.templates.items()
        if isinstance(network, nodes.Network)
    }
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        steps = pairwise(cycle[:9])
        labels = [Label(uses[outer][inner], f"`{outer}` holds this") for outer, inner in steps]
        fix = "to repeat a part, use `for`"
        program.reporter.error(
            "E0222", f"the network `{cycle[0]}` contains itself", *labels, fix=fix
        )
        return True
    return False


class _Expander:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._reporter = program.reporter
        self._evaluator = RuleEvaluator(program)
        self._expansions = 0
        self._boxes = 0
        self._turns_ahead = 1
        """How often the loops round this one will still come here."""
        self._result: list[Expanded | _Copy] = []
        self._instances: dict[str, tuple[NetworkInstance, Scope]] = {}
        self._unvisited: deque[str] = deque()
        """Instances whose copies have yet to be looked for."""
        self._copies: dict[str, list[_Copy]] = {}

    def add(self, body: list[nodes.Declaration], scope: Scope, frame: Frame | None) -> None:
        reporter = self._reporter
        for node in body:
            reporter.frame = frame
            if isinstance(node, nodes.Loop):
                with reporter:
                    self._unroll(node, scope, frame)
            elif isinstance(node, nodes.Instance):
                with reporter:
                    self._add_instance(node, Expanded(node, scope, frame))
            elif not frame or self._is_allowed(node, scope):
                self._result.append(Expanded(node, scope, frame))

    def finish(self) -> list[Expanded | _Copy]:
        """Expand the copies of networks, which may stand before their originals."""
        result = self._result
        while self._unvisited:
            instance, arguments = self._instances[self._unvisited.popleft()]
            for copy in self._copies.pop(instance.name, ()):
                (node, scope, self._reporter.frame), self._result = copy
                assert isinstance(node, nodes.Instance)
                self._result.clear()
                with self._reporter:
                    self._instantiate(node, scope, instance.network, arguments)
        return result

    def _is_allowed(self, node: nodes.Declaration, scope: Scope) -> bool:
        is_inside = instance_of(scope) is not None
        if is_inside and isinstance(node, nodes.Stream | nodes.Printed):
            fix = "give the network a port, and wire that to a stream outside"
            message = "a network has no streams, and prints nothing"
        elif isinstance(node, (*nodes.GLOBAL, nodes.Import)):
            place = "network" if is_inside and not isinstance(node, _LOCAL) else "loop"
            message, fix = f"a {place} cannot declare this", f"declare it once, outside the {place}"
        else:
            return True
        self._reporter.error("E0219", message, nodes.place(node), fix=fix)
        return False

    def _add_instance(self, node: nodes.Instance, entry: Expanded) -> None:
        evaluator, scope = self._evaluator, entry.scope
        if node.of_box:
            self._result.append(copy := _Copy(entry, [entry]))
            self._copies.setdefault(full_name(evaluator, node.original, scope), []).append(copy)
        elif isinstance(network := definition_of(evaluator, node, scope), nodes.Network):
            self._instantiate(
                node, scope, network, bind_parameters(evaluator, node, network, scope)
            )
        else:
            if network:
                self._watches(node, scope, network, {})
            self._result.append(entry)

    def _instantiate(
        self, node: nodes.Instance, scope: Scope, network: nodes.Network, arguments: Scope
    ) -> None:
        reporter, span = self._reporter, node.name.span
        outer, ahead = reporter.frame, self._turns_ahead
        names = instance_names(self._evaluator, node, scope, self._boxes)
        body: list[nodes.Declaration] = [
            each for each in network.body if not isinstance(each, _LOCAL)
        ]
        if network.is_checker:
            self._refuse_hardware(network, arguments)
        # Its size may depend on the turn, if what it is made from does.
        given = [node.original, *node.arguments, *filter(None, [node.copies])]
        varies = node.of_box or not scope.keys().isdisjoint(_names(given))
        for made, name in enumerate(names):
            if name in self._instances:
                raise reporter.duplicate("instance", name, span, self._instances[name][0].span)
            refuse_if_hidden(self._evaluator, "instance", name, span, scope)
            if name.count(".") >= MAX_INSTANCE_DEPTH:
                raise reporter.too_big(
                    f"networks are nested more than {MAX_INSTANCE_DEPTH} deep", span
                )
            self._turns_ahead = (1 if varies else ahead) * (len(names) - made)
            self._count(body, 1, span)
            self._program.allowance += STEPS_PER_DECLARATION * (1 + len(network.body))
            instance = NetworkInstance(name, network, span)
            self._instances[name] = instance, arguments
            self._unvisited.append(name)
            reporter.frame = frame = Frame(span, f"in the instance `{name}`", outer)
            inner = self._with_locals(network, {**instance_scope(name), **arguments})
            self._result.append(Expanded(instance, inner, frame))
            watches = self._watches(node, scope, network, inner)
            self._result += [Expanded(each, inner, frame) for each in watches]
            self.add(body, inner, frame)
        reporter.frame, self._turns_ahead = outer, ahead

    def _refuse_hardware(self, checker: nodes.Network, arguments: Scope) -> None:
        for node in nodes.unnested(checker.body):
            if isinstance(node, nodes.Instance) and not (node.of_box or node.original.splices):
                inner = definition_of(self._evaluator, node, arguments)
                if inner is None or (isinstance(inner, nodes.Network) and inner.is_checker):
                    continue
            if not isinstance(node, _IN_CHECKER):
                message = "a checker holds only ghosts, free variables and properties"
                fix = "boxes and wires belong in a `network`"
                raise self._reporter.error("E0219", message, nodes.place(node), fix=fix)

    def _watches(
        self,
        node: nodes.Instance,
        scope: Scope,
        definition: nodes.Template | nodes.Network,
        inner: Scope,
    ) -> list[Watch]:
        evaluator, name = self._evaluator, definition.name
        groups = definition.watches if isinstance(definition, nodes.Network) else None
        declared = declared_names(evaluator, groups or [], inner, "watched value")
        given = [
            (value, turn)
            for value, loops in node.watching or ()
            for turn in evaluator.turns(loops, scope)
        ]
        if len(given) != len(declared):
            message = f"`{name.text}` watches {plural(len(declared), 'value')}, not {len(given)}"
            fix = "give them as `instantiate CHECKER as NAME watching (...)`"
            if groups is None:
                message, fix = f"`{name.text}` is not a checker", "connect its ports with `wire`"
            raise self._reporter.error("E0218", message, node.name.span, Label(name.span), fix=fix)
        return [
            Watch(nodes.Name(each.name, each.span), each.type, *value)
            for each, value in zip(declared, given, strict=True)
        ]

    def _with_locals(self, network: nodes.Network, scope: Scope) -> Scope:
        """Each of a network's constants and types sees the parameters, and those before it."""
        inner, spans = dict(scope), {each.text: each.span for each in network.parameters}
        for node in network.body:
            if isinstance(node, _LOCAL):
                name, span, _ = node.name
                if name in spans:
                    raise self._reporter.duplicate("name", name, span, spans[name])
                spans[name] = span
                if isinstance(node, nodes.Alias):
                    inner[name] = TypeArgument(alias_type(self._evaluator, name, node, inner), ())
                else:
                    inner[name] = Fixed(*constant_value(self._evaluator, node, inner))
        return inner

    def _unroll(self, loop: nodes.Loop, scope: Scope, outer: Frame | None) -> None:
        (index, first, last), _ = loop.head
        low, high, skipped = self._evaluator.bounds(loop.head, scope)
        if not scope.keys().isdisjoint(_names([first, last])):
            self._turns_ahead = 1
        self._count(loop.body, max(0, high - low + 1), last.span)
        ahead = self._turns_ahead
        for number in range(low, high + 1):
            if number not in skipped:
                self._turns_ahead = ahead * max(1, high + 1 - number - len(skipped))
                self._program.allowance += STEPS_PER_DECLARATION * len(loop.body)
                self.add(loop.body, *self._evaluator.turn(index, number, scope, outer))
        self._turns_ahead = ahead

    def _count(self, body: list[nodes.Declaration], times: int, span: Span) -> None:
        """Refuse as soon as it is plain that a limit will be passed."""
        boxes = times * sum(isinstance(each, nodes.Box | nodes.Instance) for each in body)
        expansions = times * max(1, len(body))
        for made, limit, what in [
            (self._boxes + boxes * self._turns_ahead, MAX_BOXES, "boxes"),
            (self._expansions + expansions * self._turns_ahead, MAX_EXPANSIONS, "declarations"),
        ]:
            if made > limit:
                makers = "loops and networks" if self._instances else "loops"
                raise self._reporter.too_big(f"{makers} make more than {limit:,} {what}", span)
        self._boxes += boxes
        self._expansions += expansions


def _names(expressions: list[nodes.Expression]) -> list[str]:
    found = (each for node in expressions for each in nodes.walk(node))
    return [each.text for each in found if isinstance(each, nodes.Name)]
