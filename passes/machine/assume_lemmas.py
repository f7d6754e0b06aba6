"""assume-lemmas: seek only the runs that keep to what is already proved, as all runs do."""

from __future__ import annotations

from collections import defaultdict

from humec._ir import register_names
from humec._ir.components import reachable
from humec._ir.graph import Graph
from humec._ir.machine import Goal, Machine, Register, dump_machine
from humec._ir.terms import FALSE, Term
from humec._pipeline.compilation import Context, Pass
from humec._pipeline.keys import ASSUMING_MACHINE, MACHINE

from .slice_cone import cone

_Assuming = tuple[Machine, tuple[str, ...]]


class AssumeLemmas(Pass[_Assuming]):
    name = "assume-lemmas"
    description = "let the search for the first check assume that the others hold"
    needs = (MACHINE,)
    gives = ASSUMING_MACHINE

    def run(self, context: Context) -> _Assuming:
        machine, (alone, _) = context[MACHINE], self.skip(context)
        foreign = _depending_on_more(machine, alone)
        lemmas = {
            goal.name: goal.bad
            for goal in machine.goals[1:]
            if goal.bad and goal.bad is not FALSE and goal.bad not in foreign
        }
        if not lemmas:
            return alone, ()
        graph, (name, bad, justice) = Graph(), machine.goals[0]
        before = graph.var(register_names.monitor("a lemma broke"), 1)
        broken = graph.any([before, *lemmas.values()])
        goal = Goal(
            name,
            bad and graph.without(bad, broken),
            None if justice is None else (*justice, graph.not_(broken)),
        )
        registers = *machine.registers, Register(before, 0, broken)
        return cone(Machine(registers, (goal,), {})), tuple(lemmas)

    def skip(self, context: Context) -> _Assuming:
        machine = context[MACHINE]
        return cone(machine._replace(goals=machine.goals[:1])), ()

    def dump(self, result: _Assuming, context: Context) -> str:
        return dump_machine(result[0]) + "".join(f"assumes {name}\n" for name in result[1])


def _depending_on_more(machine: Machine, alone: Machine) -> set[Term]:
    """The terms that would add to the state of `alone`, apart from the monitors' flags."""
    users = defaultdict(list)
    for term in machine.terms():
        for arg in term.args:
            users[arg].append(term)
    for variable, _, following in machine.registers:
        users[following].append(variable)
    added = {each.variable for each in machine.registers} - {r.variable for r in alone.registers}
    costly = [v for v in added if v.width > 1 or not register_names.is_monitor(v.value)]
    return reachable(costly, users.__getitem__)
