"""The built-in back ends. Private: their names and their output are the interface."""

from humec._hooks.components import Lazy
from humec._hooks.specs import hookimpl

__all__: list[str] = []


@hookimpl
def humec_passes() -> list[Lazy]:
    return [Lazy("build-search", "humec.backends.c:BuildSearch")]


@hookimpl
def humec_backends() -> list[Lazy]:
    return [
        Lazy("promela", "humec.backends.promela:PromelaBackend"),
        Lazy("promela-flat", "humec.backends.promela_flat:PromelaFlatBackend"),
        Lazy("aiger", "humec.backends.aiger:AigerBackend"),
        Lazy("boogie", "humec.backends.boogie:BoogieBackend"),
        Lazy("graphviz", "humec.backends.graphviz:GraphvizBackend"),
        Lazy("c", "humec.backends.c:CBackend"),
        Lazy("python", "humec.backends.python:PythonBackend"),
    ]
