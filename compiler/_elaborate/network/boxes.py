"""Boxes: written out, made from templates, or copied from others."""

from __future__ import annotations

from collections.abc import Hashable

from ..._ir.network import Behaviour
from ..._source.source import Span
from ..._syntax import nodes
from ..._syntax.limits import MAX_PROGRAM_SIZE
from ..expressions.dispatch import RuleEvaluator
from ..expressions.program import Program
from ..expressions.reporter import Frame
from ..expressions.values import Scope
from .behaviours import check_behaviour, shifted
from .instances import bind_parameters, definition_of, full_name, instance_names, refuse_if_hidden
from .topology import Topology


class Boxes:
    """Checks each body once for each set of values of the constants that it names."""

    def __init__(self, program: Program, topology: Topology) -> None:
        self._program = program
        self._reporter = program.reporter
        self._evaluator = RuleEvaluator(program)
        self._topology = topology
        self._mentions: dict[Span, tuple[set[str], tuple[str, ...]]] = {}
        """The names in each body, and the start of those that have numbers spliced in."""
        self._checked: dict[Hashable, Behaviour | None] = {}
        self._sizes: dict[Behaviour | None, int] = {None: 0}
        """A measure of how much the later stages will make of each instance."""
        self._total_size = 0
        self._moved: dict[Span, nodes.Body] = {}
        self._originals: dict[str, nodes.Name] = {}

    def add(self, node: nodes.Box | nodes.Instance, scope: Scope) -> None:
        evaluator, span, outer = self._evaluator, node.name.span, self._reporter.frame
        if isinstance(node, nodes.Box):
            names = [full_name(evaluator, node.name, scope)]
        else:
            names = instance_names(evaluator, node, scope, len(self._topology.boxes))
        behaviour = None
        with self._reporter:
            for name in names:
                refuse_if_hidden(evaluator, "box", name, span, scope)
            if isinstance(node, nodes.Box):
                behaviour = self._written_out(node, scope)
            elif not node.of_box:
                behaviour = self._instantiate(node, scope, names[0] if names else node.name.text)
            else:
                original = full_name(evaluator, node.original, scope)
                self._originals |= dict.fromkeys(names, nodes.Name(original, node.original.span))
        for name in names:
            is_copy = isinstance(node, nodes.Instance)
            frame = Frame(span, f"in the instance `{name}`", outer) if is_copy else outer
            self._topology.add_box(name, span, behaviour, frame)
            self._count(behaviour, span)

    def _count(self, behaviour: Behaviour | None, span: Span) -> None:
        self._total_size += self._sizes[behaviour]
        if self._total_size > MAX_PROGRAM_SIZE:
            message = f"the boxes' ports and rules come to more than {MAX_PROGRAM_SIZE:,} parts"
            raise self._reporter.too_big(message, span)

    def _written_out(self, node: nodes.Box, scope: Scope) -> Behaviour | None:
        if not node.shift:
            return self._check(node.body, scope)
        if not scope:
            original = self._checked.get((node.body.span,))
            if original and not original.can_fail:  # A run-time error needs a place of its own.
                copy = shifted(original, node.shift)
                self._sizes[copy] = self._sizes[original]
                return copy
        if node.name.span not in self._moved:
            self._moved[node.name.span] = nodes.unshared_body(node)
        return self._check(self._moved[node.name.span], scope)

    def _instantiate(self, node: nodes.Instance, scope: Scope, name: str) -> Behaviour | None:
        template = definition_of(self._evaluator, node, scope)
        if not isinstance(template, nodes.Template):
            wanted, span = self._evaluator.spell(node.original, scope), node.original.span
            if self._topology.has_part(full_name(self._evaluator, node.original, scope)):
                message, fix = f"`{wanted}` is a box, not a template", "use `replicate`"
                raise self._reporter.error("E0201", message, span, fix=fix)
            raise self._reporter.unknown(
                "template or network", wanted, span, self._program.templates
            )
        constants = bind_parameters(self._evaluator, node, template, scope)
        with self._reporter.inside(node.name.span, f"in the instance `{name}`"):
            return self._check(template.body, constants, template.name.text)

    def _mentioned(self, body: nodes.Body, scope: Scope) -> list[Hashable]:
        if scope and body.span not in self._mentions:
            found = [each for each in nodes.walk(body) if isinstance(each, nodes.Name)]
            stems = {each.text for each in found if each.splices}
            self._mentions[body.span] = {each.text for each in found}, tuple(stems)
        names, starts = self._mentions.get(body.span, ((), ()))
        return [item for item in scope.items() if item[0] in names or item[0].startswith(starts)]

    def _check(self, body: nodes.Body, scope: Scope, template: str = "") -> Behaviour | None:
        key = body.span, *self._mentioned(body, scope)
        if key not in self._checked:
            self._checked[key] = None
            steps = self._program.steps
            behaviour = self._checked[key] = check_behaviour(self._program, body, scope, template)
            leaves = sum(len(port.type.widths) for port in behaviour.inputs + behaviour.outputs)
            self._program.spend(leaves * len(behaviour.rules) // 8, body.span)
            self._sizes[behaviour] = self._program.steps - steps + leaves
        return self._checked[key]

    def finish(self) -> None:
        """Give each copy its original's behaviour, and check the templates that nothing used."""
        boxes = self._topology.boxes
        for name in filter(boxes.__contains__, self._originals):
            with self._reporter:
                self._reporter.frame = (frame := boxes[name].frame) and frame.outer
                chain = self._chain(name)
                behaviour = boxes[chain.pop()].behaviour
                for copy in chain:
                    boxes[copy] = boxes[copy]._replace(behaviour=behaviour)
                    self._count(behaviour, boxes[copy].span)
        namespaces = self._program.namespaces
        for template in self._program.templates.values():
            is_own = namespaces.at(template.name.span) is namespaces.main
            if isinstance(template, nodes.Template) and is_own and not template.parameters:
                with self._reporter:
                    self._check(template.body, {}, template.name.text)

    def _chain(self, name: str) -> list[str]:
        """A copy, its original, and so on to a box whose behaviour is known."""
        boxes, chain = self._topology.boxes, {name: None}
        while name in self._originals and boxes[name].behaviour is None:
            name, span, _ = self._originals[name]
            written = name.rpartition(".")[2]
            definition = self._program.templates.get(self._program.key(written, span))
            if definition and name not in boxes:
                message = f"`{written}` is a {type(definition).__name__.lower()}, not a box"
                raise self._reporter.error("E0201", message, span, fix="use `instantiate`")
            if name not in boxes:
                raise self._reporter.unknown("box", name, span, boxes)
            if name in chain:
                raise self._reporter.unsupported("recursive definitions", span)
            chain[name] = None
        return list(chain)
