"""Front ends, back ends and engines: the things, besides passes, that a plugin registers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from .._ir.network import Schedule
from .._pipeline.compilation import Context
from .._pipeline.keys import NETWORK, Key
from .._source.diagnostic import Diagnostic, HumecError
from .._source.source import Source, Span
from .._tools.tool import Tool
from .task import Answer, Task

T = TypeVar("T", bound=str | int)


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
    top: str | None = None
    """The network or template, with its arguments, that is to be the whole program."""
    no_passes: tuple[str, ...] = ()
    """The optional passes that are switched off."""


class Loaded(NamedTuple):
    """The values that a compilation starts from. `lint` finds the warnings that take a search."""

    values: Mapping[Key[Any], Any]
    warnings: Sequence[Diagnostic] = ()
    lint: Callable[[], Sequence[Diagnostic]] = list


class Frontend:
    """Reads one language."""

    name: str
    description: str = ""
    suffixes: tuple[str, ...]

    def load(self, source: Source, options: LoadOptions) -> Loaded:
        """Called on the first front end with the file's suffix, before any pass runs.

        What it gives is validated. Raises CompileError for a bad program.
        """
        raise NotImplementedError


class Option(Key[T]):
    """A back end's setting, `-O NAME=VALUE`. Its values have the type of its `default`."""

    def __init__(self, name: str, default: T, description: str = "") -> None:
        if not isinstance(default, str | int):
            raise TypeError(f"the default of the option `{name}` must be a str, an int or a bool")
        super().__init__(name, default=default)
        self.description = description


class Unsupported(HumecError):
    """Raised by a back end for a construct that it cannot translate. The user sees the source."""

    def __init__(self, message: str, span: Span | None = None, fix: str | None = None) -> None:
        if span is not None and not isinstance(span, Span):
            raise TypeError(f"expected a Span, such as `box.span`, not {type(span).__name__}")
        super().__init__(message)
        self.span = span
        self.fix = fix


class Backend:
    """Turns a program into a file, which by custom ends in `suffix`.

    `emit` can read what `needs` and `options` list, and the passes behind those run first.

    One that needs the Network and no Machine with goals gets no program with `frees` or
    `assumptions`, unless it says that it `reads_environment`.
    """

    name: str
    description: str = ""
    needs: tuple[Key[Any], ...] = (NETWORK,)
    options: tuple[Option[Any], ...] = ()
    suffix: str = ".txt"
    reads_environment = False

    def emit(self, context: Context) -> str | bytes:
        """The file's contents. Raises Unsupported for a program that it cannot translate."""
        raise NotImplementedError


class Engine:
    """Searches for a run that refutes a check.

    `suitability`, `solve` and `solve_all` run in forked worker processes, which may be killed. The
    caller never sees what they change in memory, and what they print goes to standard error.

    One that `is_prover` reasons about the source, and not about runs. Only it gets the checks of
    kind `obligation`. One that `is_batched` gets all of a design's checks at once, in `solve_all`.
    Only one that `takes_depth` gets a task with a `depth`, unless it is a prover.
    One that `shares_states` may get several safety checks in a task's CHECKS, all on the first's
    state, and seeks a run that refutes any of them. One that `shares_proofs` often `proves` other
    checks along with its own, so `auto` lets one of its searches run ahead of the rest.
    One that `only_refutes` never gives a proof, so `auto` starts it late, gives it a small share of
    the time, and does not wait for it.
    """

    name: str
    description: str = ""
    is_prover = False
    is_batched = False
    takes_depth = False
    shares_states = False
    shares_proofs = False
    only_refutes = False

    def tools(self) -> Sequence[Tool]:
        """The programs that it runs. The driver calls `solve` only if all are present."""
        return ()

    def suitability(self, task: Task) -> float:
        """From 0 to 1. `auto` starts the highest first, and never starts an engine that says 0.

        It must be quick and run no tool. It is asked even if the engine's tools are missing.
        """
        return 0

    def solve(self, task: Task) -> Answer:
        """Called for each check, and for humec's own queries, such as those about vacuity.

        Raises ToolError if a tool fails, and LimitReached when the task's budget is spent.
        """
        raise NotImplementedError

    def solve_all(self, tasks: Sequence[Task]) -> Iterable[Answer | HumecError]:
        """For each task in order, an answer or what `solve` would raise. They share one budget."""
        return map(self.solve, tasks)
