"""Declarations, in any order, to a Network."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeVar

from humec._check.behaviours import check_behaviour
from humec._check.conditions import ConditionEvaluator
from humec._check.program import Program
from humec._check.properties import Properties
from humec._check.topology import Topology
from humec._check.wiring import Wiring
from humec._diagnostics.source import Span
from humec._ir.network import Network, Schedule
from humec._ir.properties import Check
from humec._syntax import nodes

D = TypeVar("D")


def elaborate(
    program: Program, declarations: list[nodes.Declaration], schedule: Schedule
) -> Network:
    """Raises CompileError."""
    reporter = program.reporter

    def each(kind: type[D]) -> Iterator[D]:
        return (node for node in declarations if isinstance(node, kind))

    for alias in each(nodes.Alias):
        with reporter:
            program.types.declare_alias(alias)
    program.types.declared.check_all()

    topology = Topology(program)
    for stream in each(nodes.Stream):
        with reporter:
            topology.add_stream(stream.name.text, stream)
    for box in each(nodes.Box):
        behaviour = None
        with reporter:
            behaviour = check_behaviour(program, box.body, {})
        with reporter:
            topology.add_box(box.name.text, box.name.span, behaviour)
    if not topology.boxes:
        fix = "a box looks like `box not in (a :: word 1) out (b :: word 1) match 0 -> 1 | 1 -> 0;`"
        reporter.error("E0200", "this program has no box", Span(0, 0), fix=fix)

    wiring = Wiring(program, topology)
    errors = reporter.errors
    for node in declarations:
        with reporter:
            if isinstance(node, nodes.BoxWiring):
                wiring.wire_box(node, {})
            elif isinstance(node, nodes.Wire):
                wiring.wire_link(node, {})
    # A loose port beside a wrong box or wire is most likely the same mistake.
    sound = errors == reporter.errors and all(box.behaviour for box in topology.boxes.values())
    boxes, streams = wiring.finish() if sound and topology.boxes else ((), ())

    properties = Properties(ConditionEvaluator(program, topology, wiring))
    for define in each(nodes.Define):
        with reporter:
            properties.formulas.declare(define.name.text, define, {})
    properties.formulas.check_defines()
    for claim in each(nodes.Property):
        with reporter:
            properties.add(claim.name.text, claim, {})

    checks = (Check("deadlock", "deadlock"), *properties.checks)
    return Network(program.source, schedule, boxes, tuple(wiring.wires), streams, checks)
