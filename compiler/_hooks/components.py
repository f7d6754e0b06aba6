"""Front ends, back ends and engines: the things, besides passes, that a plugin registers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from humec._diagnostics.diagnostic import Diagnostic
    from humec._diagnostics.source import Source
    from humec._ir.network import Schedule
    from humec._pipeline.compilation import Context
    from humec._pipeline.keys import Key
    from humec._verify.task import Answer, Task, Tool


class Lazy(NamedTuple):
    """A component that is imported only when it is used. `target` is "module:Class"."""

    name: str
    target: str


class LoadOptions(NamedTuple):
    schedule: Schedule = "sequential"
    defines: tuple[tuple[str, str], ...] = ()
    claims: tuple[tuple[str, str], ...] = ()
    """The path and text of each never claim."""
    starvation: bool = False


class Loaded(NamedTuple):
    """The values that a compilation starts from. `lint` finds the warnings that take a search."""

    values: Mapping[Key[Any], Any]
    warnings: Sequence[Diagnostic] = ()
    lint: Callable[[], Sequence[Diagnostic]] = list


class Frontend:
    """Reads one language."""

    name: str
    description: str
    suffixes: tuple[str, ...]

    def load(self, source: Source, options: LoadOptions) -> Loaded:
        """Raises CompileError for a bad program."""
        raise NotImplementedError


class Backend:
    """Turns a program into a file."""

    name: str
    description: str
    needs: tuple[Key[Any], ...]

    def emit(self, context: Context) -> str | bytes:
        """Raises CompileError for a program that it cannot translate."""
        raise NotImplementedError


class Engine:
    """Searches for a run that refutes a check."""

    name: str
    description: str

    def tools(self) -> Sequence[Tool]:
        """The programs that it runs. The driver calls `solve` only if all are present."""
        return ()

    def suitability(self, task: Task) -> float:
        """From 0 to 1. `auto` starts the highest first, and never starts an engine that says 0.

        It must be quick and run no tool. It is asked even if the engine's tools are missing.
        """
        return 0

    def solve(self, task: Task) -> Answer:
        """Raises ToolError if a tool fails, and LimitReached when the task's budget is spent."""
        raise NotImplementedError
