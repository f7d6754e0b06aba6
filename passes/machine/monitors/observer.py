"""What monitors build on: the cycle's signals, conditions, ghosts, and registers of their own."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence

from humec._ir import register_names
from humec._ir.graph import Graph
from humec._ir.machine import Choice, Register
from humec._ir.network import Network
from humec._ir.properties import Check, Condition, Signal, SignalKind
from humec._ir.reads import failing_parts
from humec._ir.terms import FALSE, TRUE, Term, ordered

Observe = Callable[[Signal, int], Term]


class Observer:
    """A ghost needs no registers if its leaves are among the `known` signals, as a mirror's are."""

    def __init__(
        self, graph: Graph, network: Network, observe: Observe, known: Container[Signal] = ()
    ) -> None:
        self.graph = graph
        self.network = network
        self._observe = observe
        self._names: set[str] = set()
        self._guesses = 0
        self.registers: list[Register] = []
        self._own: dict[Signal, Term] = {}
        self._running: dict[Term, Term] = {}
        self._add_frees()
        self._add_history(known)

    def _add_frees(self) -> None:
        graph, frees = self.graph, self.network.frees
        is_later = self.held_before("started", TRUE) if any(f.is_constant for f in frees) else FALSE
        for position, (name, type_, is_constant, _) in enumerate(frees):
            for leaf, width in enumerate(type_.widths):
                choice = Choice("free", position, leaf, f"{name}[{leaf}]")
                value = graph.choice(choice, width, graph.not_(is_later) if is_constant else TRUE)
                if is_constant:
                    kept = self.register(name, width)
                    self.drive(kept, value := graph.ite(is_later, kept, value))
                self._own[Signal("free", position, leaf)] = value

    def _add_history(self, known: Container[Signal]) -> None:
        numbered = enumerate(self.network.ghosts)
        ghosts = [(n, ghost) for n, ghost in numbered if Signal("ghost", n) not in known]
        for position, ghost in ghosts:
            for leaf, width in enumerate(ghost.type.widths):
                self._own[Signal("ghost", position, leaf)] = self.register(ghost.name, width)
        for position in range(len(self.network.pasts)):
            self._own[Signal("past", position)] = self.register("past")
        for position, ghost in ghosts:
            for leaf, update in enumerate(self.read(ghost.update)):
                self.drive(self._own[Signal("ghost", position, leaf)], update, ghost.initial[leaf])
        for position, term in enumerate(self.read([past.term for past in self.network.pasts])):
            self.drive(self._own[Signal("past", position)], term)

    def register(self, name: str, width: int = 1) -> Term:
        """A new register's variable. Give it its next value with `drive`."""
        unique = register_names.monitor(name, self._names)
        self._names.add(unique)
        return self.graph.var(unique, width)

    def drive(self, variable: Term, following: Term, initial: int = 0) -> None:
        self.registers.append(Register(variable, initial, following))

    def held_before(self, name: str, condition: Term) -> Term:
        """Whether the condition held in any cycle before this one."""
        if condition is FALSE:
            return FALSE
        seen = self.register(name)
        self.drive(seen, self.graph.or_(seen, condition))
        return seen

    def guess(self, name: str, care: Term) -> Term:
        """A free bit, which is false unless `care` is true."""
        self._guesses += 1
        choice = self.graph.choice(Choice("guess", self._guesses, 0, name), 1, care)
        return self.graph.and_(care, choice)

    def guess_start(self, name: str, ready: Term = TRUE) -> Term:
        """False until a guessed cycle in which `ready` is true, and true from that cycle on."""
        before = self.register(name)
        now = self.graph.or_(before, self.guess(name, self.graph.without(ready, before)))
        self.drive(before, now)
        return now

    def flag(self, kind: SignalKind, owner: int = 0, detail: int = 0) -> Term:
        return self._observe(Signal(kind, owner, detail), 1)

    def read(self, terms: Sequence[Term]) -> list[Term]:
        """Terms over signals, as terms of the Machine."""
        copies = self.graph.substitute(
            ordered(terms), lambda v: self._own.get(v.value) or self._observe(v.value, v.width)
        )
        return [copies[term] for term in terms]

    def holds(self, condition: Condition) -> Term:
        return self.read([condition.term])[0]

    def fails(self, conditions: Iterable[Condition]) -> Term:
        """A box, or one of these conditions, meets a run-time error in this cycle."""
        failures = self.read([condition.fault.fails for condition in conditions])
        if self.network.boxes_can_fail:
            failures.append(self.flag("fault"))
        return self.graph.any(failures)

    def fault(self, check: Check) -> Term:
        """A run-time error in this cycle ends the run, as far as the check is concerned."""
        failures = [each.fault.fails for each in failing_parts(self.network, check)]
        return self.graph.any([self.fails([]), *self.read(failures)])

    def running(self, check: Check) -> Term:
        """No such error came before this cycle."""
        fault = self.fault(check)
        if fault not in self._running:
            has_ended = self.held_before(register_names.ENDED_BY_ERROR, fault)
            self._running[fault] = self.graph.not_(has_ended)
        return self._running[fault]
