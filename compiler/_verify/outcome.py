"""All that one `humec verify` found, for its reports."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .._design.loaded import LoadedDesign
    from .._source.diagnostic import HumecError
    from .coverage import Coverage
    from .results import Result

Combination = tuple[tuple[str, str], ...]
"""The name and value of each swept constant, in the order given; empty without `--sweep`."""


@dataclass
class Outcome:
    """A sweep loads one file as several designs, so a file's name does not identify one."""

    designs: dict[LoadedDesign, Combination] = field(default_factory=dict)
    results: list[tuple[LoadedDesign, Result]] = field(default_factory=list)
    errors: list[tuple[HumecError, Combination]] = field(default_factory=list)
    coverage: list[Coverage] = field(default_factory=list)
    sizes: dict[str, dict[Combination, LoadedDesign | HumecError]] = field(default_factory=dict)
    """Under `--sweep`, what came of loading each file with each combination, in order."""

    def title(self, design: LoadedDesign) -> str:
        return titled(design.source.name, self.designs[design])


def spelled(combination: Combination) -> str:
    return ", ".join(f"{name}={value}" for name, value in combination)


def titled(file: str, combination: Combination) -> str:
    """`fifo.hume [N=2]`"""
    return f"{file} [{spelled(combination)}]" if combination else file
