"""`humec list`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from humec._hooks.registry import Components, Registry


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def execute(arguments: Namespace, registry: Registry) -> int:
    sections: dict[str, Components[Any]] = {
        "Front ends": registry.frontends,
        "Passes": registry.passes,
        "Back ends (-b)": registry.backends,
        "Engines (verify --engine)": registry.engines,
    }
    for title, components in sections.items():
        print(f"{title}:")
        for name, owner in components.owners.items():
            origin = "" if owner.startswith("humec.") else f" [{owner}]"
            print(f"  {name:20}{components[name].description}{origin}")
    return 0
