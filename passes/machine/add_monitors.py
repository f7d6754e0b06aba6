"""add-monitors: a goal for each check."""

from __future__ import annotations

from humec._ir.graph import Graph
from humec._ir.machine import Machine, dump_machine
from humec._pipeline.compilation import Context, Pass
from humec._pipeline.keys import (
    CHECKS,
    FAIRNESS,
    MONITORED_MACHINE,
    NETWORK,
    PROGRAM_MACHINE,
    STARVABLE,
)


class AddMonitors(Pass[Machine]):
    name = "add-monitors"
    description = "add registers that watch for a run that breaks each check"
    needs = (NETWORK, PROGRAM_MACHINE, CHECKS, FAIRNESS, STARVABLE)
    gives = MONITORED_MACHINE

    def run(self, context: Context) -> Machine:
        from .monitors.goals import build_monitors

        program = context[PROGRAM_MACHINE]
        registers, goals = build_monitors(
            Graph(),
            context[NETWORK],
            context[CHECKS],
            context[FAIRNESS],
            lambda signal, _width: program.signals[signal],
            context[STARVABLE],
            known=program.signals,
        )
        return Machine(program.registers + registers, goals, program.signals)

    def dump(self, result: Machine, context: Context) -> str:
        return dump_machine(result._replace(signals={}))
