"""Running a program: on files, on Python values, or from the command line."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

from .batches import Batches, Circuit
from .paths import FileUses, StreamError, StreamInfo
from .process import reason, stopping_on_failure, take_standard_streams, unwinding_on_signals
from .streams import Files, standard_writer
from .values import Shape, Value, from_python, spell, to_python

FLUSH_EVERY = 1024
"""A simulator calls `flush` at the end of each cycle whose number is a multiple of this."""


class World(NamedTuple):
    """All that a program's cycles need from outside. Readers and writers go by stream name."""

    readers: Mapping[str, Callable[[], Value]]
    writers: Mapping[str, Callable[[Value], object]]
    choose: Callable[[int, list[int]], int]
    """Given a `fair` box and the rules that fit, the one to take."""
    log: Callable[[int, int, Value], object] = lambda cycle, wire, value: None
    flush: Callable[[], object] = lambda: None
    draw: Callable[[int, int, int], int] = lambda variable, leaf, width: 0
    """The bits for one leaf of a free variable."""
    files: Files | None = None
    """What is behind the readers and writers, if they are on files."""


class Fault(Exception):
    """A run-time error. Its arguments are its site's number, and what was being evaluated.

    An observing simulator adds the number of the box, if it was in one.
    """


class Ending(NamedTuple):
    """How a run ended, in cycle `cycle`: limit, finished, deadlock, invariant or fault.

    `subject` is the invariant's name, or what met the fault at `site`. After a deadlock, `wires`
    has each wire's value or None, and `blocked` the names of the boxes that hold results.
    """

    status: str
    cycle: int
    subject: str = ""
    site: int = 0
    wires: Sequence[Value] = ()
    blocked: Sequence[str] = ()
    is_contract: bool = False

    @property
    def failed(self) -> bool:
        return self.status not in ("limit", "finished")


class Program(NamedTuple):
    """`wires` has each wire's source, target and type; `sites` each fault's message and place.

    `printed` is the text of the program's `expression` declarations.
    """

    simulate: Callable[[World, int | None], Ending]
    streams: Sequence[StreamInfo]
    wires: Sequence[tuple[str, str, Shape]]
    sites: Sequence[tuple[str, str]]
    circuit: Circuit | None = None
    printed: str = ""


class Result(NamedTuple):
    """What `run` gives: each output stream's values, the cycles run, and how the run ended."""

    outputs: dict[str, list[Any]]
    cycles: int
    status: str
    message: str


def headline(program: Program, ending: Ending) -> str:
    """What went wrong, on one line; nothing if all is well."""
    if ending.status == "fault":
        message, place = program.sites[ending.site]
        return f"run-time error in cycle {ending.cycle}, in {ending.subject}: {message} at {place}"
    if ending.status == "invariant":
        noun = "contract" if ending.is_contract else "invariant"
        return f"{noun} `{ending.subject}` is violated in cycle {ending.cycle}"
    return f"deadlock in cycle {ending.cycle}" if ending.failed else ""


def seeded_chooser(seed: int) -> Callable[[int, list[int]], int]:
    # Only `random()` is promised to give the same numbers in every version of Python.
    draw = Random(seed).random
    return lambda _, rules: rules[int(draw() * len(rules))] if len(rules) > 1 else rules[0]


def seeded_bits(seed: int) -> Callable[[int, int, int], int]:
    """Apart from the choices of boxes, so that a free variable changes no output."""
    draw = Random(abs(seed) << 32 | int.from_bytes(b"free")).random

    def bits(_variable: int, _leaf: int, width: int) -> int:
        return sum(int(draw() * 2**32) << low for low in range(0, width, 32)) % (1 << width)

    return bits


def run_on_values(
    program: Program, inputs: Mapping[str, Iterable[Any]], cycles: int | None, seed: int
) -> Result:
    readers: dict[str, Callable[[], Value]] = {}
    writers: dict[str, Callable[[Value], object]] = {}
    outputs: dict[str, list[Any]] = {}

    def keep(stream: StreamInfo, value: Value) -> None:
        outputs[stream.name].append(to_python(stream.shape, value))

    for stream in program.streams:
        if stream.is_input:
            values = map(partial(from_python, stream.shape), inputs.get(stream.name, ()))
            readers[stream.name] = partial(next, values, None)
        else:
            outputs[stream.name] = []
            writers[stream.name] = partial(keep, stream)
    if unknown := [name for name in inputs if name not in readers]:
        raise ValueError(f"there is no input stream called {unknown[0]!r}")
    world = World(readers, writers, seeded_chooser(seed), draw=seeded_bits(seed))
    ending = program.simulate(world, cycles)
    return Result(outputs, ending.cycle, ending.status, headline(program, ending))


def run_on_files(program: Program, cycles: int | None, seed: int) -> Ending:
    """Raises StreamError, after flushing all earlier output."""

    def log(cycle: int, wire: int, value: Value) -> None:
        source, target, shape = program.wires[wire]
        shown = spell(shape, to_python(shape, value))
        sys.stdout.flush()
        sys.stderr.write(f"cycle {cycle}: {source} -> {target} = {shown}\n")

    try:
        with stopping_on_failure(sys.stdout), stopping_on_failure(sys.stderr), Files() as files:
            # Inputs first, so that a missing one leaves every output alone.
            readers = files.readers(program.streams)
            writers, choose = files.writers(program.streams), seeded_chooser(seed)
            world = World(readers, writers, choose, log, files.flush, seeded_bits(seed), files)
            with files.running():
                if program.printed:
                    standard_writer("std_out")(program.printed)
                done = run_batches(program, files, cycles)
                ending = program.simulate(world, cycles and cycles - done)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StreamError(f"cannot write the program's output: {reason(error)}") from None
    return ending._replace(cycle=done + ending.cycle)


def run_batches(
    program: Program,
    files: Files,
    cycles: int | None,
    goes_on: Callable[[int], bool] = lambda done: True,
) -> int:
    """Run as many of the first cycles as can be run in batches, and say how many."""
    if program.circuit is None or cycles == 0:
        return 0
    output, input_ = sorted(program.streams, key=lambda stream: stream.is_input)
    batches = Batches(program.circuit, files.destination(output), cycles)
    files.source(input_).read_batches(
        lambda text: goes_on(batches.cycles) and batches.run(text), batches.size
    )
    return batches.cycles


def _cycle_count(text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise ArgumentTypeError(f"expected a number of cycles, not {text!r}")
    return int(text)


def add_run_options(parser: ArgumentParser) -> None:
    parser.add_argument("--cycles", type=_cycle_count, metavar="N", help="stop after N cycles")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="seed the choices of `fair` boxes"
    )


def main(program: Program) -> int:
    take_standard_streams()
    parser = ArgumentParser(description="Simulate a Hume program.")
    add_run_options(parser)
    arguments = parser.parse_args()
    try:
        uses = FileUses()
        uses.protect(sys.argv[:1], "the simulator")
        uses.run(program.streams)
        with unwinding_on_signals():
            ending = run_on_files(program, arguments.cycles, arguments.seed)
    except StreamError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        return 0  # The reader has all it wants.
    except KeyboardInterrupt:
        return 130
    if not ending.failed:
        return 0
    print(f"error: {headline(program, ending)}", file=sys.stderr)
    for (_, target, shape), value in zip(program.wires, ending.wires, strict=False):
        if value is not None:
            print(f"  {spell(shape, to_python(shape, value))} waits at {target}", file=sys.stderr)
    for box in ending.blocked:
        print(f"  {box} is blocked", file=sys.stderr)
    return 1
