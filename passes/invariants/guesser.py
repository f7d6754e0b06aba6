"""Sampling a Machine, and gathering each kind of guess within its share of the work."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from humec._ir.machine import Candidate, Machine
from humec._ir.network import Network
from humec._ir.terms import TRUE, Term
from humec._ir.types import VectorType

from .evidence import Evidence, Exhausted, Guess
from .flows import Flows
from .implications import conditional_equalities, exclusions, find_literals
from .lanes import cost
from .linear import equations
from .places import find_places, registers_of
from .queues import find_queues
from .sampling import sample
from .values import contents, equal_registers, orders, watched_cells

T = TypeVar("T")
MAX_GATES = 400_000
MAX_OF_A_KIND = 1_000
MAX_CANDIDATES = 2_500


def guesses(network: Network, monitored: Machine, machine: Machine) -> tuple[Candidate, ...]:
    if not machine.registers or cost(machine.terms()) > MAX_GATES:
        return ()
    return tuple(islice(_Guesser(network, monitored, machine).candidates(), MAX_CANDIDATES))


class _Guesser:
    def __init__(self, network: Network, monitored: Machine, machine: Machine) -> None:
        samples = sample(machine, network)
        self._network = network
        self._terms = machine.terms()
        self._evidence = Evidence(samples)
        self._ended = self._evidence.graph.any(samples.ended)
        self._places = find_places(self._evidence, network, monitored, machine)
        self._seen: set[Term] = {TRUE}

    def candidates(self) -> Iterator[Candidate]:
        for guesses in self._kinds():
            yield from self._bounded(self._confirmed(guesses))

    def _kinds(self) -> Iterator[Iterable[Guess]]:
        """Those that most often help come first."""
        evidence, places = self._evidence, self._places
        yield equal_registers(evidence, places)
        yield watched_cells(evidence, places)
        queues = self._bounded(find_queues(evidence, places))
        yield (guess for queue in queues for guess in queue.ends)
        yield Flows(evidence, self._network, places, queues).guesses()
        items = [item for queue in queues for item in queue.items]
        compared = [arg for term in self._terms if term.op in ("eq", "ult") for arg in term.args]
        bounds = sorted({term.value for term in compared if term.op == "const"})
        yield contents(evidence, [*items, *places], bounds)
        yield orders(evidence, places)
        registers = registers_of(p for p in places if not isinstance(p.type, VectorType))
        yield equations(evidence, sorted(registers, key=lambda word: word.width > 1))
        literals = self._bounded(find_literals(evidence, places, self._terms))
        most = 4 * len(registers)
        yield islice(exclusions(evidence, literals), most)
        yield islice(conditional_equalities(evidence, places, literals), most)

    def _confirmed(self, guesses: Iterable[Guess]) -> Iterator[Candidate]:
        """Those that are new, and true in every sampled state."""
        evidence, graph = self._evidence, self._evidence.graph
        for guard, fact, text in guesses:
            term = graph.implies(guard.term, fact)
            if term in self._seen:
                continue
            self._seen.add(term)
            if evidence.word(fact, text).lanes & guard.lanes == guard.lanes:
                description = f"{guard.text} implies {text}" if guard.text else text
                yield Candidate(graph.or_(self._ended, term), description)

    def _bounded(self, items: Iterable[T]) -> list[T]:
        """As many as one share of the work gives."""
        found: list[T] = []
        self._evidence.renew()
        with suppress(Exhausted):
            for item in islice(items, MAX_OF_A_KIND):
                found += [item]
        return found
