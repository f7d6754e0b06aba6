"""Each kind of check, as the runs that refute it."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from functools import cached_property

from humec._ir import register_names
from humec._ir.graph import Graph
from humec._ir.machine import Goal, Register
from humec._ir.network import Network
from humec._ir.properties import Check, Condition, Fairness, Signal
from humec._ir.terms import FALSE, TRUE, Term

from .claim import claim_monitor
from .environment import environment
from .fairness import assumptions
from .observer import Observe, Observer
from .tableau import tableau


def build_monitors(
    graph: Graph,
    network: Network,
    checks: Sequence[Check],
    fairness: Fairness,
    observe: Observe,
    starvable: Container[tuple[int, int]] = (),
    *,
    known: Container[Signal] = (),
    together: bool = False,
) -> tuple[tuple[Register, ...], tuple[Goal, ...]]:
    """`observe` gives the term for each of the program's signals, and for the ghosts in `known`.

    A search for all the checks `together` reports any run-time error, so that may end its runs.
    """
    runtime = next((check for check in checks if together and check.kind == "runtime"), None)
    observer = Observer(graph, network, observe, known)
    builder = _Goals(observer, fairness, starvable)
    goals = tuple(builder.goal(check, runtime or check) for check in checks)
    return tuple(observer.registers), goals


class _Goals:
    def __init__(
        self, observer: Observer, fairness: Fairness, starvable: Container[tuple[int, int]]
    ) -> None:
        self._observer = observer
        self._graph = observer.graph
        self._finals = observer.network.finals
        self._fairness = fairness
        self._starvable = starvable
        self._environment = environment(observer)

    def goal(self, check: Check, errors_of: Check) -> Goal:
        """Its runs end at the run-time errors that end those of `errors_of`."""
        observer, graph = self._observer, self._graph
        self._errors_of = errors_of
        if check.kind == "runtime":
            return Goal(check.name, graph.and_(self._running(), observer.fault(check)), None)
        if check.kind == "deadlock":
            deadlock = graph.without(self._stops, self._final)
            return Goal(check.name, self._finite(deadlock, self._finals), None)
        monitor = None
        if check.claim:
            monitor = claim_monitor(observer, check.name, check.claim)
        elif check.formula:
            monitor = tableau(observer, check.name, check.formula, check.kind == "never")
        if monitor:
            finished, justice = monitor
            return Goal(
                check.name,
                finished and self._finite(finished, check.conditions()),
                self._infinite(justice) if justice else None,
            )
        assert check.condition
        holds = observer.holds(check.condition)
        if check.kind == "progress":
            return Goal(check.name, None, self._infinite(self._starves(check.name, holds)))
        event = holds if check.kind == "cover" else graph.not_(holds)
        return Goal(check.name, self._finite(event, check.conditions()), None)

    def _running(self) -> Term:
        """The run counts: no error has ended it, and it meets the assumptions."""
        return self._graph.and_(self._observer.running(self._errors_of), self._environment.met)

    def _finite(self, event: Term, conditions: Iterable[Condition]) -> Term:
        """An event counts only if no run-time error comes before it is evaluated."""
        observer, graph = self._observer, self._graph
        return graph.without(graph.and_(self._running(), event), observer.fails(conditions))

    def _infinite(self, justice: list[Term]) -> tuple[Term, ...]:
        assumed = [*self._assumptions, *self._environment.justice]
        conditions = dict.fromkeys([*justice, self._running(), *assumed])
        return tuple(each for each in conditions if each is not TRUE) or (TRUE,)

    def _starves(self, name: str, holds: Term) -> list[Term]:
        """From some cycle on it never holds, and no `final` state excuses that."""
        observer, graph = self._observer, self._graph
        since = observer.guess_start(f"{name} starves", graph.not_(holds))
        wrong = graph.or_(graph.and_(since, holds), graph.and_(self._stops, self._final))
        alive = graph.without(since, observer.held_before(f"{name} dead", wrong))
        return [alive, graph.not_(self._final)]

    @cached_property
    def _assumptions(self) -> list[Term]:
        return assumptions(self._observer, self._fairness, self._starvable)

    @cached_property
    def _final(self) -> Term:
        return self._graph.any([self._observer.holds(final) for final in self._finals])

    @cached_property
    def _stops(self) -> Term:
        """The first cycle in which nothing moves, though no stream is holding anything up."""
        observer, graph = self._observer, self._graph
        ready = [
            observer.flag("ready", position)
            for position, stream in enumerate(observer.network.streams)
            if stream.is_input or stream.may_pause
        ]
        idle = graph.without(graph.all(ready), observer.flag("active"))
        was_idle = observer.held_before(register_names.STOPPED, idle) if self._finals else FALSE
        return graph.without(idle, was_idle)
