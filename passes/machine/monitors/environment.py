"""The program's assumptions, as conditions on the runs that count."""

from __future__ import annotations

from typing import NamedTuple

from humec._ir.faulting import is_judged_despite_error
from humec._ir.terms import Term

from .observer import Observer
from .tableau import assumed


class Environment(NamedTuple):
    met: Term
    """No assumption is broken so far, in this cycle either."""
    justice: list[Term]
    """What an infinite run must also make true infinitely often."""


def environment(observer: Observer) -> Environment:
    graph, network = observer.graph, observer.network
    kept, justice = [], []
    for each in network.assumptions:
        if each.formula:
            holds, awaited = assumed(observer, each.name, each.formula)
            justice += awaited
        else:
            assert each.condition
            holds = observer.holds(each.condition)
        # An error ends the run. It must not be hidden by the values that it corrupts.
        errors = observer.read([condition.fault.fails for condition in each.conditions()])
        if network.boxes_can_fail and not is_judged_despite_error(network, each):
            errors.append(observer.flag("fault"))
        kept.append(graph.any([holds, *errors]))
    now = graph.all(kept)
    before = observer.held_before("an assumption is broken", graph.not_(now))
    return Environment(graph.without(now, before), justice)
