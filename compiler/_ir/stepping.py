"""Running a Machine on given choices."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from .machine import Machine, roots_of
from .terms import Term, evaluate, ordered


def stepper(
    machine: Machine, start: Mapping[str, int]
) -> Callable[[Mapping[tuple[str, int, int], int]], dict[Term, int]]:
    """Each call takes one cycle's choices, and gives the word of each term and register in it.

    `start` has, by name, the registers that do not begin with their initial value.
    """
    state = {r.variable: start.get(r.variable.value, r.initial) for r in machine.registers}
    terms = ordered([*state, *roots_of(machine)])
    choices = [term for term in terms if term.op == "choice"]

    def step(chosen: Mapping[tuple[str, int, int], int]) -> dict[Term, int]:
        state.update((term, chosen.get(term.value[:3], 0)) for term in choices)
        words = evaluate(terms, state.__getitem__)
        state.update((each.variable, words[each.next]) for each in machine.registers)
        return words

    return step
