"""W0201: every input wire of a box holds a value, and no rule fits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter

from .._ir.network import Behaviour, Box, Network
from .._ir.state import without_state
from .._ir.terms import Term, ordered
from .._source.diagnostic import Diagnostic, Label
from .._source.source import Span
from .final_states import FinalStates
from .search import Example, LintBudget, Row, Search
from .state_values import state_values
from .tables import Table, Tables
from .wire_values import Values, wire_values
from .wording import about_box, spell_inputs


def unmatched_inputs(network: Network, tables: Tables, budget: LintBudget) -> Iterator[Diagnostic]:
    @cache
    def is_complete(table: Table) -> bool:
        return Search(table, budget).is_impossible(table.stuck)

    @cache
    def gap(table: Table, inputs: tuple[Values | None, ...], excused: Term) -> Example | None:
        hints = [sorted(values.rows, key=str) if values else [] for values in inputs]
        arrives = [
            _can_arrive(table, port, hints[port], values.conditions)
            for port, values in enumerate(inputs)
            if values is not None
        ]
        stuck = table.graph.without(table.stuck, excused)
        return Search(table, budget).example(table.graph.all([stuck, *arrives]), hints)

    @cache
    def is_unreachable(behaviour: Behaviour) -> Term:
        table, states = tables[behaviour], state_values(behaviour, budget)
        graph = table.graph
        cases = (
            graph.all(graph.equals(table.leaf(*at), value) for at, value in known.items())
            for known in states or [{}]
        )
        return graph.not_(graph.any(cases))

    suspects = {n: b for n, b in enumerate(network.boxes) if not is_complete(tables[b.behaviour])}
    values = wire_values(network, (wire for box in suspects.values() for wire in box.inputs))
    finals = FinalStates(network)
    reported: set[Span] = set()
    for number, box in suspects.items():
        if box.behaviour.span not in reported:
            table, inputs = tables[box.behaviour], tuple([values[wire] for wire in box.inputs])
            example = gap(table, inputs, meant := finals.of(number, table))
            if example is not None and box.behaviour.state:
                example = gap(table, inputs, table.graph.or_(meant, is_unreachable(box.behaviour)))
            if example is not None:
                reported.add(box.behaviour.span)
                yield _warning(network, box, example)


def _can_arrive(table: Table, port: int, rows: Sequence[Row], conditions: frozenset[Term]) -> Term:
    in_order = sorted(conditions, key=attrgetter("serial"))
    copies = table.graph.substitute(ordered(in_order), lambda v: table.leaf(port, v.value))
    return table.graph.any(
        [*(table.equals(port, row) for row in rows), *map(copies.__getitem__, in_order)]
    )


def _warning(network: Network, box: Box, example: Example) -> Diagnostic:
    ports = box.behaviour.inputs
    inputs = spell_inputs(box.behaviour, example, range(len(ports)))
    shown = without_state(box.behaviour, ports) or ports
    label = Label(Span(shown[0].span.start, shown[-1].span.end), "the box would stop for good")
    fix = "add a rule for this input, or correct the one that was meant to take it"
    message = f"no rule of `{box.name}` matches {inputs}"
    return about_box(network, box, "W0201", message, [label], fix)
