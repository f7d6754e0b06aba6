"""slice-cone: keep only the goals' cone of influence, the state that they can depend on."""

from __future__ import annotations

from collections.abc import Iterable

from humec._ir.components import reachable
from humec._ir.machine import Machine, dependencies_in, dump_machine
from humec._ir.properties import Signal
from humec._pipeline.compilation import Context, Pass
from humec._pipeline.keys import ANALYSES, MONITORED_MACHINE, SLICED_MACHINE


class SliceCone(Pass[Machine]):
    name = "slice-cone"
    description = "drop the registers that no goal can depend on"
    needs = (MONITORED_MACHINE, ANALYSES)
    gives = SLICED_MACHINE

    def run(self, context: Context) -> Machine:
        machine = context[MONITORED_MACHINE]
        return cone(machine) if context[ANALYSES] else machine._replace(signals={})

    def dump(self, result: Machine, context: Context) -> str:
        return dump_machine(result)


def cone(machine: Machine, keep: Iterable[Signal] = ()) -> Machine:
    """The cone of influence of a Machine's goals, and of the signals in `keep`."""
    signals = {signal: machine.signals[signal] for signal in keep}
    roots = [*machine.goal_terms(), *signals.values()]
    seen = reachable(roots, dependencies_in(machine))
    registers = tuple(register for register in machine.registers if register.variable in seen)
    return Machine(registers, machine.goals, signals)
