"""A counterexample to induction, cut down to the values that make its last cycle fail."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from .._hooks.task import InductionStep
from .._ir import register_names
from .._ir.components import reachable
from .._ir.graph import Graph
from .._ir.machine import Machine
from .._ir.shapes import spell_leaves
from .._ir.stepping import stepper
from .._ir.terms import FALSE, Term
from .._ir.types import Type
from .._ir.well_formed import well_formed
from .._pipeline.compilation import Compilation
from .._pipeline.keys import MACHINE, MONITORED_MACHINE, NETWORK
from .._traces.reading import Kind, Subject, user_ghosts
from .evaluation import deciding_args
from .probes import Probe, Probes

_MAX_CYCLES = 4
_ABSENT = "·"
_Words = Mapping[Term, int]
_Leaves = Sequence[Term | None]


def induction_table(
    compilation: Compilation, steps: Sequence[InductionStep]
) -> dict[str, list[str]] | None:
    """Each value that matters, in every cycle. None unless the last step is indeed bad."""
    machine = compilation[MACHINE]
    bad, shown = machine.goals[0].bad, steps[-_MAX_CYCLES:]
    advance = stepper(machine, shown[0].registers if shown else {})
    cycles = [advance(step.choices) for step in shown]
    if not (bad and cycles and cycles[-1][bad]):
        return None
    needed = _causes(machine, cycles, bad)
    table: dict[str, list[str]] = {}
    named: set[Term | None] = set()
    for probe, flag, leaves in _places(compilation):
        named.update([flag, *leaves])
        rows = [each for each in _scalars(probe) if not needed.isdisjoint(_within(each, leaves))]
        for row in rows:
            table[row.titles[-1]] = [
                _spell(row.type, [words[t] if t else 0 for t in _within(row, leaves)])
                if flag is None or words[flag]
                else _ABSENT
                for words in cycles
            ]
        if flag in needed and not rows:
            cells = [str(bool(flag and words[flag])).lower() for words in cycles]
            table[f"present({probe.titles[-1]})"] = cells
    for variable, *_ in machine.registers:  # Such as `past`, and the states of a formula.
        if variable in needed and variable not in named and any(w[variable] for w in cycles):
            table[register_names.title(variable.value)] = [str(words[variable]) for words in cycles]
    return table or None


def _spell(type_: Type, words: Sequence[int]) -> str:
    """Induction starts from any bits, which may be those of no value."""
    graph = Graph()
    if well_formed(graph, type_, list(map(graph.const, words, type_.widths))) is FALSE:
        return f"no {type_}"
    return spell_leaves(type_, words)


def _causes(machine: Machine, cycles: Sequence[_Words], bad: Term) -> set[Term]:
    """The first cycle's registers, and the choices, that alone settle `bad` in the last."""
    following = {register.variable: register.next for register in machine.registers}

    def reasons(node: tuple[int, Term]) -> list[tuple[int, Term]]:
        cycle, term = node
        if term.op == "var":
            return [(cycle - 1, following[term])] if cycle else []
        if term.op == "choice":
            return []
        return [(cycle, each) for each in deciding_args(term, cycles[cycle])]

    found = reachable([(len(cycles) - 1, bad)], reasons)
    return {term for cycle, term in found if term.op == "choice" or not cycle}


def _places(compilation: Compilation) -> Iterator[tuple[Probe, Term | None, _Leaves]]:
    """Each ghost, wire, held result and input, the flag that says it is there, and its leaves."""
    network, machine = compilation[NETWORK], compilation[MACHINE]
    probes = Probes(network)
    registers = {each.variable.value: each.variable for each in machine.registers}
    choices = {term.value[:3]: term for term in machine.terms() if term.op == "choice"}
    monitors = register_names.by_monitor(compilation[MONITORED_MACHINE])
    for number in user_ghosts(network):
        leaves = [registers.get(name) for name in monitors[network.ghosts[number].name]]
        yield probes.of(Subject("ghost", number)), None, leaves
    for number, wire in enumerate(network.wires):
        full = registers.get(register_names.full(wire))
        pending = registers.get(register_names.pending(wire))
        leaves = [registers.get(name) for name in register_names.contents(wire)]
        held = [registers.get(name) for name in register_names.held(wire)]
        if full or any(leaves):
            kind: Kind = "state" if number in probes.state else "peek"
            yield probes.of(Subject(kind, number)), full, leaves
        if pending:  # A held result may share the registers of its wire.
            is_shared = full and not any(held)
            yield probes.of(Subject("held", number)), pending, leaves if is_shared else held
    for number, stream in enumerate(network.streams):
        if stream.is_input:
            probe = probes.of(Subject("put", stream.wire))
            leaves = [choices.get(("value", number, leaf)) for leaf in range(probe.shape.size)]
            yield probe, choices.get(("arrive", number, 0)), leaves


def _scalars(probe: Probe) -> Iterator[Probe]:
    parts = probe.parts(plain_too=True)
    if not parts:
        yield probe
    for part in parts:
        yield from _scalars(part)


def _within(probe: Probe, leaves: _Leaves) -> _Leaves:
    return leaves[probe.offset : probe.offset + probe.shape.size]
