"""The python back end: a stand-alone simulator, whose cycle is made from the Network alone."""

from __future__ import annotations

from typing import Any

from humec._hooks.components import Backend
from humec._ir.machine import Machine, Sharing
from humec._pipeline.compilation import Compilation, Context
from humec._pipeline.keys import (
    AS_LIBRARY,
    EVERY_RULE,
    LOWERED,
    NETWORK,
    OBSERVING,
    OCCUPANCY,
    PROGRAM_MACHINE,
    SHARING,
    Key,
)
from humec.passes.machine.build_machine import BuildMachine

from .circuit import circuit_of
from .layout import PythonLayout
from .module import module_text


class PythonBackend(Backend):
    name = "python"
    description = "a stand-alone simulator, to import or run"
    suffix = ".py"
    needs = (NETWORK, LOWERED, OCCUPANCY, OBSERVING, EVERY_RULE, AS_LIBRARY)

    def emit(self, context: Context) -> str:
        layout = PythonLayout(
            context[NETWORK], context[LOWERED], context[OCCUPANCY], context[OBSERVING]
        )
        # The Machine is not among the needs, as few programs have any use for it here.
        circuit = circuit_of(layout.original, layout.occupancy, lambda: _machine(context))
        return module_text(layout, circuit, context[AS_LIBRARY])


def _machine(context: Context) -> Machine:
    """For a program with no state, which has no register to share."""
    keys: tuple[Key[Any], ...] = NETWORK, OCCUPANCY, EVERY_RULE
    given = {key: context[key] for key in keys} | {SHARING: Sharing(frozenset(), frozenset())}
    return Compilation([BuildMachine()], given)[PROGRAM_MACHINE]
