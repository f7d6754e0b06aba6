"""Syntax tree to Network: names, types, wiring and properties."""

from humec._hooks.components import Lazy
from humec._hooks.specs import hookimpl

__all__: list[str] = []


@hookimpl
def humec_frontends() -> list[Lazy]:
    return [
        Lazy("hume", "humec._check.frontend:HumeFrontend"),
    ]
