"""The python back end: a stand-alone simulator, made from the Network alone."""

from __future__ import annotations

from humec._hooks.components import Backend
from humec._pipeline.compilation import Context
from humec._pipeline.keys import NETWORK, OBSERVING, OCCUPANCY
from humec.backends.python.layout import Layout
from humec.backends.python.module import module_text


class PythonBackend(Backend):
    name = "python"
    description = "a stand-alone simulator, to import or run"
    needs = (NETWORK, OCCUPANCY, OBSERVING)

    def emit(self, context: Context) -> str:
        return module_text(Layout(context[NETWORK], context[OCCUPANCY], context[OBSERVING]))
