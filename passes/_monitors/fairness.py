"""What an infinite run must do to count, as conditions that hold infinitely often."""

from __future__ import annotations

from collections.abc import Iterator

from humec._ir.properties import Fairness
from humec._ir.terms import FALSE, TRUE, Term
from humec.passes._monitors.observer import Observer


def assumptions(observer: Observer, fairness: Fairness) -> list[Term]:
    graph = observer.graph
    conditions = []
    for position, stream in enumerate(observer.network.streams):
        if stream.is_input and not stream.may_pause:
            conditions.append(observer.flag("ready", position))
        elif not stream.is_input and stream.may_pause:
            conditions.append(graph.not_(observer.flag("full", stream.wire)))
    promises = [each for each in _promises(observer, fairness) if each[1] is not FALSE]
    conditions += [answer for _, request, answer in promises if request is TRUE]
    promises = [each for each in promises if each[1] is not TRUE]
    if promises:
        # "Infinitely many requests get infinitely many answers" needs only one guess for all
        # rules: the cycle after which each request that is still made will be made for ever.
        settled = observer.switch("fairness counts")
        conditions.append(settled)
        owed: dict[Term, Term] = {}
        for name, request, answer in promises:
            if request not in owed:
                owed[request] = observer.earlier(f"{name} is owed", graph.and_(settled, request))
            conditions.append(graph.implies(owed[request], answer))
    return conditions


def _promises(observer: Observer, fairness: Fairness) -> Iterator[tuple[str, Term, Term]]:
    """For each fair rule: if `request` holds infinitely often, so does `answer`."""
    graph = observer.graph
    for position, box in enumerate(observer.network.boxes):
        if fairness == "none" or not box.behaviour.fair or not box.behaviour.has_rivals:
            continue
        for number, rule in enumerate(box.behaviour.rules):
            if rule.unfair:
                continue
            name = f"{box.name} rule {number + 1}"
            chosen = observer.flag("chosen", position, number)
            passed_over = graph.without(observer.flag("fits", position, number), chosen)
            if fairness == "strong":
                yield name, passed_over, chosen
            else:
                turn = observer.flag("turn", position)
                yield name, turn, graph.without(turn, passed_over)
