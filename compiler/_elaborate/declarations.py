"""Declarations, in any order, to a Network."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from .._ir.network import Box, Network, Schedule, Stream
from .._ir.properties import NO_FAULT, Condition
from .._ir.terms import TRUE
from .._source.source import Span
from .._syntax import nodes
from .expressions.dispatch import RuleEvaluator
from .expressions.globals import declare_globals
from .expressions.program import Program
from .expressions.values import Scope
from .network.boxes import Boxes
from .network.expansion import NetworkInstance, Watch, expand
from .network.structure import boxes_of, instances_of, streams_of
from .network.topology import Topology
from .network.wiring import Wiring
from .printed import check_printed
from .properties.checks import Properties
from .properties.conditions import ConditionEvaluator, Observed
from .properties.defines import defines_of
from .properties.mirrors import Mirrors
from .properties.released import ReleasedProperties

T = TypeVar("T")

_LONG_STATE = 1_000


def elaborate(
    program: Program,
    declarations: list[nodes.Declaration],
    top: nodes.Instance | None,
    schedule: Schedule,
    claims: tuple[tuple[str, str], ...] = (),
) -> Network:
    """With `top`, that instance replaces the program's own boxes. Raises CompileError."""
    declare_globals(program, declarations)
    stages = _Stages(program, [top] if top else declarations, top.name if top else None)
    stages.declare_boxes()
    boxes, streams = stages.wire()
    printed = stages.each(partial(check_printed, RuleEvaluator(program)), nodes.Printed)
    released, properties = stages.read_properties(boxes, streams, claims)
    network = Network(
        program.source,
        schedule,
        boxes,
        tuple(stages.wiring.wires),
        streams,
        (),
        instances=instances_of(stages.topology, stages.wiring),
        printed=tuple(printed),
    )
    if not boxes:  # It only prints, so stopping is no deadlock.
        properties.finals.append(Condition(TRUE, NO_FAULT, Span(0, 0)))
        return properties.complete(network)
    network = properties.complete(network)
    network = released.keep_terms_in(network) if released else network
    return replace(network, _defines=tuple(defines_of(properties.conditions)))


class _Stages:
    def __init__(
        self, program: Program, declarations: list[nodes.Declaration], top: nodes.Name | None
    ) -> None:
        self._program = program
        self._reporter = reporter = program.reporter
        self._top = top
        errors = reporter.errors
        self._expanded = list(expand(program, declarations))
        if reporter.errors > errors:
            reporter.finish()  # All that a broken loop or instance would make is missing.
        self.topology = Topology(program)
        self.wiring = Wiring(program, self.topology)

    def each(self, action: Callable[[Any, Scope], T], *kinds: type) -> list[T]:
        """Act on every declaration of these kinds, and carry on after one that is wrong."""
        reporter, results = self._reporter, []
        for node, scope, frame in self._expanded:
            if isinstance(node, kinds):
                reporter.frame = frame
                with reporter:
                    results.append(action(node, scope))
        reporter.frame = None
        return results

    def declare_boxes(self) -> None:
        program, topology, spell = self._program, self.topology, RuleEvaluator(self._program).spell
        self.each(lambda node, at: topology.add_stream(spell(node.name, at), node), nodes.Stream)
        self.each(topology.add_instance, NetworkInstance)
        boxes = Boxes(program, topology)
        self.each(boxes.add, nodes.Box, nodes.Instance)
        boxes.finish()
        prints = any(isinstance(each.node, nodes.Printed) for each in self._expanded)
        if not (topology.boxes or prints or self._reporter.errors):
            fix = "a box looks like `box not in (a :: word 1) out (b :: word 1) "
            fix += "match 0 -> 1 | 1 -> 0;`"
            if own := [name for name in program.templates if "." not in name and not self._top]:
                fix = f"to make one part the whole program, name it, as in `--top {own[-1]}`"
            self._reporter.error("E0200", "this program has no box", Span(0, 0), fix=fix)

    def wire(self) -> tuple[tuple[Box, ...], tuple[Stream, ...]]:
        """Gives nothing if the wiring is wrong."""
        reporter, topology, wiring = self._reporter, self.topology, self.wiring
        errors = reporter.errors
        self.each(wiring.add, nodes.BoxWiring, nodes.Wire)
        if self._top and topology.has_part(self._top.text):
            with reporter:
                wiring.add_streams(self._top.text, self._top.span)
        # A loose port beside a wrong box or wire is most likely the same mistake.
        is_sound = topology.is_sound and not reporter.is_partial and (topology.boxes or not errors)
        if is_sound and errors == reporter.errors:
            wiring.report_loose_ends()
        wiring.join_segments()
        if not (is_sound and errors == reporter.errors and wiring.is_whole):
            return (), ()
        return boxes_of(topology, wiring), streams_of(self._program.graph, topology, wiring)

    def read_properties(
        self,
        boxes: tuple[Box, ...],
        streams: tuple[Stream, ...],
        claims: tuple[tuple[str, str], ...],
    ) -> tuple[ReleasedProperties | None, Properties]:
        program, top = self._program, self._top.text if self._top else None
        ghosts = sum(isinstance(each.node, nodes.Ghost) for each in self._expanded)
        has_rules = len(boxes) == len(self.topology.boxes) and all(b.behaviour.rules for b in boxes)
        mirrors = Mirrors(program.graph, boxes, self.wiring.wires, ghosts) if has_rules else None
        observed = partial(Observed, self.topology, self.wiring, mirrors, self._reporter)
        released, steps = None, program.steps
        # No released program has instances or state, and reading twice is slow for a long vector.
        has_memory = any(len(each) > _LONG_STATE for box in boxes for each in box.behaviour.state)
        if not (self.topology.instances or has_memory):
            self._read(released := ReleasedProperties(program, observed(), streams, top), claims)
            program.steps = steps
        properties = Properties(ConditionEvaluator(program, observed()), streams, top)
        self._read(properties, claims)
        return released, properties

    def _read(self, properties: Properties, claims: tuple[tuple[str, str], ...]) -> None:
        self.each(properties.ghosts.declare, nodes.Ghost)
        self.each(properties.ghosts.declare_free, nodes.Free)
        self.each(properties.formulas.declare, nodes.Define, Watch)
        properties.formulas.check_defines()
        self.each(properties.ghosts.check, nodes.Ghost)
        self.each(properties.add, nodes.Property)
        self._reporter.finish()
        if claims:
            properties.add_claims(claims)
