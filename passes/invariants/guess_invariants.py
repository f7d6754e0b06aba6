"""guess-invariants: facts that held in random runs, for an engine to prove or drop."""

from __future__ import annotations

from humec._ir.machine import Candidate
from humec._pipeline.compilation import Context, Pass
from humec._pipeline.keys import CANDIDATES, MACHINE, MONITORED_MACHINE, NETWORK


class GuessInvariants(Pass[tuple[Candidate, ...]]):
    name = "guess-invariants"
    description = "guess helper invariants from random runs, for induction to prove"
    needs = (NETWORK, MONITORED_MACHINE, MACHINE)
    gives = CANDIDATES

    def run(self, context: Context) -> tuple[Candidate, ...]:
        from .guesser import guesses

        return guesses(context[NETWORK], context[MONITORED_MACHINE], context[MACHINE])

    def skip(self, context: Context) -> tuple[Candidate, ...]:
        return ()

    def dump(self, result: tuple[Candidate, ...], context: Context) -> str:
        return "".join(f"{candidate.description}\n" for candidate in result)
