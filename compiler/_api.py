"""The functions of the Python API: loading, simulating, verifying, and running the passes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

from ._design.loaded import LoadedDesign
from ._design.options import FilePaths, load_options
from ._hooks.registry import Registry, current_registry
from ._ir.network import Network, Schedule
from ._ir.properties import Fairness
from ._ir.validate_structure import without_structure
from ._pipeline.compilation import Compilation, validate_values
from ._pipeline.keys import NETWORK, Key
from ._source.diagnostic import Diagnostic, UsageError
from ._source.reading import FilePath, read_source
from ._source.source import Source
from ._verify.results import Result

T = TypeVar("T")


class Design:
    """A program that has passed its checks. Make one with `load` or `loads`."""

    def __init__(self, loaded: LoadedDesign) -> None:
        self._loaded = loaded
        self.source = loaded.source
        self.warnings = loaded.warnings

    @property
    def network(self) -> Network:
        return self._loaded.network

    def lint(self) -> list[Diagnostic]:
        """What `humec check` reports: `warnings`, and those that take longer to find."""
        return self._loaded.lint()

    def emit(self, backend: str, /, **options: str | int | bool) -> str | bytes:
        """What `humec -b BACKEND` prints."""
        return self._loaded.emit(backend, **options)

    def __reduce__(self) -> tuple[Any, ...]:
        return Design, (self._loaded,)


def load(
    path: FilePath,
    *,
    schedule: Schedule = "sequential",
    defines: Mapping[str, object] | None = None,
    never: FilePaths = (),
    plugins: Iterable[object] = (),
    top: str | None = None,
    no_passes: str | Iterable[str] = (),
) -> Design:
    """Read and check a file, and the never claims in the files `never`. Raises CompileError.

    `plugins` are modules, objects or paths of Python files, to use beside the installed ones.
    `top`, such as "Fifo (word 8, 4)", makes one network or template the whole program.
    `no_passes` names the optional passes to switch off.
    """
    source, options = read_source(path), load_options(schedule, defines, never, top, no_passes)
    return Design(LoadedDesign(source, options, Registry(plugins)))


def loads(
    text: str,
    name: str = "<string>",
    *,
    schedule: Schedule = "sequential",
    defines: Mapping[str, object] | None = None,
    never: FilePaths = (),
    plugins: Iterable[object] = (),
    top: str | None = None,
    no_passes: str | Iterable[str] = (),
) -> Design:
    """Check a program's text, whose imports are relative to `name`. Raises CompileError."""
    options = load_options(schedule, defines, never, top, no_passes)
    return Design(LoadedDesign(Source(name, text), options, Registry(plugins)))


class Simulation(NamedTuple):
    """`status` is "limit", "finished", "deadlock", "invariant" or "fault"; `message` says more."""

    outputs: dict[str, list[Any]]
    cycles: int
    status: str
    message: str


def simulate(
    design: Design,
    inputs: Mapping[str, Iterable[Any]] | None = None,
    *,
    cycles: int | None = None,
    seed: int = 0,
    simulator: Literal["c", "python"] | None = None,
) -> Simulation:
    """Feed each input stream its values, and collect each output stream's.

    A value is an int, a bool, a str or a tuple. A `data` value is its constructor's name, or a
    tuple that starts with it. A record comes out as a named tuple, and may go in as a mapping.
    Without `cycles`, a program that never stops never returns. A long run goes on in C if there is
    a compiler, unless `simulator` names one.
    """
    from ._simulate.switching import simulate_values

    if not isinstance(inputs or {}, Mapping) or (cycles or 0) < 0:
        raise UsageError("`inputs` maps stream names to values, and `cycles` is at least 0")
    if simulator not in (None, "c", "python"):
        raise UsageError(f"`simulator` is 'c', 'python' or None, not {simulator!r}")
    try:
        return Simulation(*simulate_values(design._loaded, inputs or {}, cycles, seed, simulator))
    except ValueError as error:
        raise UsageError(str(error)) from None


def verify(
    design: Design,
    *,
    engine: str = "auto",
    only: str | Iterable[str] | None = None,
    timeout: float | None = None,
    fairness: Fairness = "strong",
    jobs: int | None = None,
    memory: int | None = None,
    allow_vacuous: bool = False,
    starvation: bool = False,
    depth: int | None = None,
    cache: FilePath | None = None,
    cluster: str | None = None,
) -> list[Result]:
    """A result for each of the design's checks, or `only` those named, in the design's order.

    A name in `only` may have the wildcards `*` and `?`.
    `jobs` checks run at once, and each may take `timeout` seconds and `memory` megabytes. A limit
    or a failing tool makes a result `unknown`; a bad argument raises HumecError. A vacuous proof
    has the `exit_code` 3 unless `allow_vacuous`. `starvation` adds a check that each box goes on
    firing. With a `depth`, only runs of up to so many cycles are searched. Verdicts are kept in
    the folder `cache`, and reused. The searches run on the Dask scheduler at `cluster`, if given.
    """
    from ._verify.driver import Listener, run
    from ._verify.job import Options
    from ._verify.plan import plan

    loaded = design._loaded.with_starvation_checks() if starvation else design._loaded
    names = None if only is None else [only] if isinstance(only, str) else list(only)
    options = Options(engine, names, timeout, fairness, jobs, memory, allow_vacuous, depth)
    options = options._replace(cache=None if cache is None else os.fspath(cache), cluster=cluster)
    return run(plan([loaded], options), Listener())


def derive(key: Key[T], values: Mapping[Key[Any], Any]) -> T:
    """What the passes make of `values`: say, the Machine of a rewritten Network.

    Called by a component, it has the passes of every plugin that the design was loaded with.
    Elsewhere it has the installed ones. It validates `values`, and raises HumecError.
    """
    if NETWORK in values:  # A pass that rewrote it may have known nothing of its structure.
        values = {**values, NETWORK: without_structure(values[NETWORK])}
    validate_values(values)
    passes = (current_registry.get() or Registry()).passes
    return Compilation(passes.all(), values, passes.blaming)[key]
