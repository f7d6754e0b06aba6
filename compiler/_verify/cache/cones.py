"""A digest of each goal's cone of influence: two goals with one digest have the same runs."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from ..._ir.components import components
from ..._ir.machine import Goal, Machine, Register, dependencies_in
from ..._ir.terms import Term
from ..cache_entry import choice_labels

_COMMUTATIVE = {"and", "or", "xor", "add", "mul", "eq"}


def digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()


def goal_digests(machine: Machine) -> list[str]:
    """One walk serves all the goals.

    It is a Merkle hash of the strongly connected components. Names of registers are left out, as
    a monitor's are numbered across the whole design. That is sound, since two components with the
    same logic, initial values and inputs always have the same values.
    """
    cones = _Cones(machine)
    return [cones.of_goal(goal) for goal in machine.goals]


class _Cones:
    def __init__(self, machine: Machine) -> None:
        ordered = machine.terms()
        terms = {term.serial: term for term in ordered}
        self._labels = choice_labels(ordered)
        self._registers = {each.variable: (n, each) for n, each in enumerate(machine.registers)}
        self._digests: dict[Term, str] = {}
        dependencies = dependencies_in(machine)

        def needs(serial: int) -> list[int]:
            return [each.serial for each in dependencies(terms[serial])]

        for component in components(terms, needs):
            self._add([terms[serial] for serial in sorted(component)])

    def of_goal(self, goal: Goal) -> str:
        digests = self._digests
        justice = None if goal.justice is None else sorted({digests[t] for t in goal.justice})
        return digest(goal.bad and digests[goal.bad], justice)

    def _add(self, component: Sequence[Term]) -> None:
        """Inside a component a register is known by its rank, which breaks the cycles."""
        digests = self._digests
        placed = sorted(self._registers[term] for term in component if term.op == "var")
        registers: list[Register] = [register for _, register in placed]
        for rank, register in enumerate(registers):
            digests[register.variable] = digest("var", register.variable.width, rank)
        for term in component:
            if term.op != "var":
                digests[term] = self._of_operation(term)
        if registers:
            whole = digest(
                *((r.variable.width, hex(r.initial), digests[r.next]) for r in registers)
            )
            digests.update({term: digest(whole, digests[term]) for term in component})

    def _of_operation(self, term: Term) -> str:
        args = [self._digests[each] for each in term.args]
        value: Any = self._labels[term.value] if term.op == "choice" else term.value
        return digest(
            term.op,
            term.width,
            hex(value) if term.op == "const" else value,  # Python limits the length of a decimal.
            sorted(args) if term.op in _COMMUTATIVE else args,
        )
