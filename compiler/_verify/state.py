"""The state that checks depend on: how much there is, and which checks have the same."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container

from .._ir import register_names
from .._ir.components import components
from .._ir.machine import Machine, dependencies_in
from .._ir.network import Network
from .._ir.properties import Check
from .._ir.state import all_state_wires
from .._ir.terms import Term
from .._pipeline.compilation import Compilation
from .._pipeline.keys import CHECKS, MACHINE
from .._source.diagnostic import plural

_LARGEST_SHOWN = 4


def describe_state(network: Network, machine: Machine) -> str | None:
    """The number of bits, and the wires, state variables and ghosts that have the most."""
    state = all_state_wires(network)
    names = {
        wire.source.name: (wire.target if n in state else wire.source).name
        for n, wire in enumerate(network.wires)
    }
    bits: Counter[str] = Counter()
    for register in machine.registers:
        owner = register_names.owner(register.variable.value)
        bits[names.get(owner, owner)] += register.variable.width
    if not bits:
        return None
    largest = ", ".join(f"{name} ({count:,})" for name, count in bits.most_common(_LARGEST_SHOWN))
    more = ", ..." * (len(bits) > _LARGEST_SHOWN)
    return f"it depends on {plural(bits.total(), 'bit')} of state: {largest}{more}"


def can_share(check: Check) -> bool:
    """A `cover` stays out, as it is meant to be reached, which would end the search."""
    return check.is_invariant or check.kind in ("deadlock", "runtime")


def cones_of_checks(compilation: Compilation, names: Container[str] | None) -> dict[int, int]:
    """By position, for those that `can_share`: a bit for each register and choice in its cone."""
    checks = {
        n: check
        for n, check in enumerate(compilation[CHECKS])
        if can_share(check) and (names is None or check.name in names)
    }
    machine = compilation.given(CHECKS, tuple(checks.values()))[MACHINE]
    terms = {term.serial: term for term in machine.terms()}
    dependencies = dependencies_in(machine)

    def needs(serial: int) -> list[int]:
        term = terms.get(serial)
        read = () if term is None else dependencies(term)
        return [each.serial for each in read]

    # Each term's cone is a set of bits, so that thousands of checks cost only one walk.
    leaves = {n: 1 << bit for bit, n in enumerate(n for n in terms if _makes_states(terms[n]))}
    cones: dict[int, int] = defaultdict(int)
    for component in components(terms, needs):
        cone = 0
        for serial in component:
            cone |= leaves.get(serial, 0)
            for needed in needs(serial):
                cone |= cones[needed]
        cones.update(dict.fromkeys(component, cone))
    goals = zip(checks, machine.goals, strict=True)
    return {position: cones[goal.bad.serial] if goal.bad else 0 for position, goal in goals}


def _makes_states(term: Term) -> bool:
    """A flag that stays set, as after a run-time error, hardly adds any."""
    if term.op == "var":
        return not register_names.marks_end_of_run(term.value)
    return term.op == "choice"
