"""Choosing a simulator: a run starts in Python, and goes on in C if it proves long.

The C is built while Python runs on. No state is handed over. The C simulator starts from cycle 1
on a record of the inputs, and keeps quiet until it has caught up, which takes it a moment.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from itertools import count
from time import thread_time
from typing import TYPE_CHECKING, Any

from .._design.loaded import LoadedDesign
from .._runtime.driver import (
    FLUSH_EVERY,
    Ending,
    Program,
    Result,
    World,
    run_batches,
    run_on_values,
)
from .._runtime.values import Value
from .._source.diagnostic import HumecError
from .simulator import load_program

if TYPE_CHECKING:
    from .building import Build, Library
    from .native import Streams

PATIENCE = 0.05
"""Seconds in Python before a build starts, or as long as it took to load Python's simulator."""
_WORTHWHILE = 0.3
"""A run that is known to have fewer seconds left would end before the build."""
_CALL_SECONDS = 1e-5
"""What it costs to hand C a single value."""
_RECORDED_LEAVES = 1 << 21
"""With more input than this on record, a run waits for its build."""

_Connect = Callable[[Program, World], "Streams"]


class _Switch(Exception):
    """Leaves the Python simulator between two cycles."""


def fastest(
    design: LoadedDesign, seed: int, simulator: str | None, is_random: bool = False
) -> Program:
    """A program for `run_on_files`. With `simulator` "c", a failure to build raises ToolError.

    If it `is_random`, C draws the inputs for itself, and Python needs `with_random_inputs`.
    """

    def connect(program: Program, world: World) -> Streams:
        from .feeding import FileOutputs, FileStreams

        return (FileOutputs if is_random else FileStreams)(design.network, program, world)

    return _program(design, seed, simulator, connect, is_random=is_random)


def simulate_values(
    design: LoadedDesign,
    inputs: Mapping[str, Iterable[Any]],
    cycles: int | None,
    seed: int,
    simulator: str | None,
) -> Result:
    later: dict[str, list[Any]] = {}
    # Only these can be read ahead without anyone's noticing.
    lists = {name: each for name, each in inputs.items() if isinstance(each, list | tuple | range)}

    def connect(program: Program, world: World) -> Streams:
        from .feeding import ValueStreams

        return ValueStreams(design.network, program, world, lists, later)

    if not isinstance(seed, int):  # Python's generator takes others too.
        simulator = "python"
    program = _program(design, seed, simulator, connect, inputs.keys() - lists.keys())
    result = run_on_values(program, inputs, cycles, seed)
    for name, values in later.items():
        result.outputs[name] += values
    return result


def _program(
    design: LoadedDesign,
    seed: int,
    simulator: str | None,
    connect: _Connect,
    lazy: Iterable[str] = (),
    is_random: bool = False,
) -> Program:
    start = thread_time()
    program = load_program(design)
    if simulator == "python":
        return program
    if is_random:
        program = program._replace(circuit=None)
    run = _Run(
        design, program, seed, connect, lazy, PATIENCE and max(PATIENCE, thread_time() - start)
    )
    run.is_random = is_random
    if simulator == "c":
        from .building import Build

        # Before any file is opened, so that a failure leaves them all alone.
        with Build(design, is_random) as build:
            run.library = build.library(waits=True)
    return program._replace(simulate=run.simulate, circuit=None)


class _Run:
    def __init__(
        self,
        design: LoadedDesign,
        program: Program,
        seed: int,
        connect: _Connect,
        lazy: Iterable[str],
        patience: float,
    ) -> None:
        self.library: Library | None = None
        self.is_random = False
        self._design, self._program, self._seed = design, program, seed
        self._connect, self._lazy, self._patience = connect, lazy, patience
        self._records: dict[str, list[Value]] = {s.name: [] for s in program.streams if s.is_input}
        self._build: Build | None = None
        self._has_given_up = False
        self._cleanup = ExitStack()

    def simulate(self, world: World, cycles: int | None) -> Ending:
        self._cycles, self._start = cycles, thread_time()
        batched = done = 0
        with self._cleanup:
            if world.files and not self.library:
                batched = run_batches(self._program, world.files, cycles, self._stays_batched)
            cycles = cycles and cycles - batched
            try:
                if self.library:
                    raise _Switch(0)
                ending = self._program.simulate(self._watched(world, batched), cycles)
            except _Switch as switch:
                (done,) = switch.args
        if self.library:
            from .native import run

            streams = self._connect(self._program, world)
            ending = run(self.library, streams, self._records, done, cycles, self._seed)
        return ending._replace(cycle=batched + ending.cycle)

    def _watched(self, world: World, batched: int) -> World:
        def read(reader: Callable[[], Value], keep: Callable[[Value], None]) -> Value:
            if (value := reader()) is not None:
                keep(value)
            return value

        def flush() -> None:
            world.flush()
            if not self._stays(batched + (done := next(cycles))):
                raise _Switch(done)

        cycles = count(FLUSH_EVERY, FLUSH_EVERY)
        readers = {n: partial(read, world.readers[n], r.append) for n, r in self._records.items()}
        return world._replace(readers=world.readers if self.is_random else readers, flush=flush)

    def _stays_batched(self, done: int) -> bool:
        """Batches are quick enough that only a much longer run repays a build."""
        return thread_time() - self._start < 10 * self._patience or self._stays(done)

    def _stays(self, done: int) -> bool:
        """Whether to stay in Python after so many cycles."""
        try:
            if not self._has_given_up:
                self._advance(done)
        except HumecError:
            self._has_given_up = True
        if self._has_given_up:
            self._cleanup.close()
            for record in self._records.values():
                record.clear()
        return self.library is None

    def _advance(self, done: int) -> None:
        if not self._build and self._repays(done):
            from .building import Build

            self._build = self._cleanup.enter_context(Build(self._design, self.is_random))
        inputs = (each for each in self._program.streams if each.is_input)
        is_full = sum(len(self._records[s.name]) * s.shape.size for s in inputs) > _RECORDED_LEAVES
        if self._build:
            self.library = self._build.library(waits=is_full or not self._patience)
        else:
            self._has_given_up = is_full

    def _repays(self, done: int) -> bool:
        spent = thread_time() - self._start
        if not self._patience:
            return True
        calls = sum(len(self._records.get(name, ())) for name in self._lazy)
        if spent < max(self._patience, calls * _CALL_SECONDS):
            return False
        return self._cycles is None or self._cycles - done > _WORTHWHILE * done / spent
