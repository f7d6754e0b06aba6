"""`humec run`: simulate a program, or play a saved trace against it."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count

from .._design.loaded import LoadedDesign
from .._explain.deadlock import Deadlock
from .._explain.probes import shown as shown_in
from .._hooks.registry import Registry
from .._ir.network import Network
from .._ir.types import has_text
from .._runtime.driver import Ending, Program, add_run_options, headline, run_on_files
from .._runtime.paths import StreamInfo
from .._runtime.process import stopping_on_failure
from .._runtime.streams import Files
from .._runtime.values import spell, to_python
from .._simulate.simulator import Frame, Recorder, Stepper, initial_state, load_program
from .._simulate.switching import fastest
from .._source.diagnostic import Label, UsageError
from .._source.render import Styled, printable, render_labels
from .._traces.trace import FrameNamer
from .common import (
    add_program_options,
    add_table_options,
    files_in_use,
    load_design,
    show,
    show_diagnostics,
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    add_run_options(parser)
    parser.add_argument(
        "--random", action="store_true", help="give the inputs random legal values, from --seed"
    )
    parser.add_argument(
        "--trace", action="store_true", help="log each cycle's firings on standard error"
    )
    parser.add_argument(
        "--simulator",
        choices=("c", "python"),
        help="default: Python, and C once the run proves long, if there is a compiler",
    )
    parser.add_argument("--vcd", metavar="OUT", help="write the run as a waveform")
    parser.add_argument(
        "--replay", metavar="TRACE.json", help="play a trace, or a report from `verify --json`"
    )
    parser.add_argument("--only", metavar="NAME", help="the check whose trace to replay")
    add_table_options(parser)
    add_program_options(parser)


def execute(arguments: Namespace, registry: Registry) -> int:
    if arguments.only is not None and arguments.replay is None:
        raise UsageError("--only picks a trace from a report, so it needs --replay")
    if arguments.show and arguments.replay is None:
        raise UsageError("--show adds to the table of a trace, so it needs --replay")
    if arguments.radix and arguments.replay is None and not arguments.trace:
        raise UsageError("--radix leaves the streams as they are, so it needs --replay or --trace")
    if arguments.random and arguments.replay is not None:
        raise UsageError("--replay plays the trace's own inputs, so it cannot take --random")
    needs_python = arguments.trace or arguments.vcd is not None or arguments.replay is not None
    if arguments.simulator == "c" and needs_python:
        raise UsageError("--trace, --vcd and --replay need the Python simulator, not --simulator c")
    return (_simulate if arguments.replay is None else _replay)(arguments, registry)


def _simulate(arguments: Namespace, registry: Registry) -> int:
    design = load_design(arguments.file, arguments, registry)
    design.require_network("`run`")
    show_diagnostics(design.warnings)
    is_watched = arguments.trace or arguments.vcd is not None
    if is_watched:
        program = load_program(design, observing=True)
    else:
        program = fastest(design, arguments.seed, arguments.simulator, arguments.random)
    opened = [each for each in program.streams if not (each.is_input and arguments.random)]
    _require_safe_files(design, opened, arguments)
    with _watching(design.network, arguments) as watch:
        if is_watched:
            program = Recorder(initial_state(design.network), watch).watching(program)
        if arguments.random:
            program = _randomised(program, design.network, arguments.seed)
        ending = run_on_files(program, arguments.cycles, arguments.seed)
    if ending.failed:
        _start_line(design.network)
        show(_explain(design.network, program, ending))
    return int(ending.failed)


def _randomised(program: Program, network: Network, seed: int) -> Program:
    from .._simulate.random_inputs import with_random_inputs

    if names := ", ".join(f"`{printable(each.name)}`" for each in network.assumptions):
        note = (
            f": --random obeys only the assumptions on one input's value, so it may break {names}; "
            "`verify --engine random` obeys them all\n"
        )
        show([("note", "bold"), (note, "")])
    return with_random_inputs(program, network, seed)


def _require_safe_files(
    design: LoadedDesign, streams: Iterable[StreamInfo], arguments: Namespace
) -> None:
    uses = files_in_use(arguments, [file.name for file in design.source.files])
    uses.protect([arguments.replay] if arguments.replay else [], "the trace")
    uses.run(streams)
    if arguments.vcd is not None:
        from .._reports.writing import require_writable

        if arguments.trace:
            uses.protect_standard("std_err")
        require_writable(arguments.vcd, "--vcd", uses)


@contextmanager
def _watching(
    network: Network, arguments: Namespace, loop: int | None = None
) -> Iterator[Callable[[Frame], None]]:
    """Give a function that passes a cycle to `--trace` and `--vcd`, if they were asked for."""
    watchers: list[Callable[[Frame], None]] = []
    if arguments.trace:
        watchers.append(_Logger(network, arguments.radix).log)

    def watch(frame: Frame) -> None:
        for each in watchers:
            each(frame)

    with ExitStack() as stack:
        if arguments.vcd is not None:
            from .._reports.waves import recording

            watchers.append(stack.enter_context(recording(arguments.vcd, network, loop)))
        yield watch


def _start_line(network: Network) -> None:
    """Printed text need not end in a newline, and a report must not run on from it."""
    printed = [network.wires[each.wire].type for each in network.streams if not each.is_input]
    if any(map(has_text, printed)):
        sys.stdout.flush()
        sys.stderr.write("\n")


def _explain(network: Network, program: Program, ending: Ending) -> Iterator[Styled]:
    yield "error", "bold red"
    yield f": {printable(headline(program, ending))}\n", "bold"
    if ending.status == "deadlock":
        waiting = {
            target: to_python(shape, value)
            for (_, target, shape), value in zip(program.wires, ending.wires, strict=True)
            if value is not None
        }
        yield from Deadlock(network, waiting, ending.blocked).explain()
    elif ending.status == "fault":
        site = network.fault_sites[ending.site]
        yield from render_labels(network.source, [Label(site.span, site.message)])
    else:
        span = next(check.span for check in network.checks if check.name == ending.subject)
        yield from render_labels(network.source, [Label(span)] if span else [])


class _Logger:
    """Writes each cycle as it happens: a line for each stream and box that did something."""

    def __init__(self, network: Network, radix: int | None) -> None:
        self._network = network
        self._spell = partial(shown_in, radix=radix) if radix else spell
        self._namer = FrameNamer(network)
        self._shapes = self._namer.shapes()
        self._numbers = count(1)

    def log(self, frame: Frame) -> None:
        cycle = self._namer.cycle(frame)
        before = {**cycle.ghosts, **cycle.free, **cycle.state, **cycle.inputs}
        values = {**before, **cycle.ports, **cycle.outputs}
        shown = {name: self._spell(self._shapes[name], value) for name, value in values.items()}
        lines = [f"{name} = {shown[name]}" for name in before]
        blocked = set(cycle.blocked)
        for box in self._network.boxes:
            taken, given = (
                ", ".join(
                    f"{p.name} = {shown[n]}"
                    for p in ports
                    if (n := f"{box.name}.{p.name}") in cycle.ports
                )
                for ports in (box.behaviour.inputs, box.behaviour.outputs)
            )
            words = [f"rule {cycle.fired[box.name]}"] if box.name in cycle.fired else []
            words += [
                f"{verb} {text}" for verb, text in (("takes", taken), ("writes", given)) if text
            ]
            words += ["blocked"] if box.name in blocked else []
            lines += [f"{box.name}: {'; '.join(words)}"] if words else []
        lines += [f"{name} = {shown[name]}" for name in cycle.outputs]
        body = "".join(f"  {printable(line)}\n" for line in lines or ["nothing happens"])
        sys.stdout.flush()
        sys.stderr.write(f"cycle {next(self._numbers)}\n{body}")


def _replay(arguments: Namespace, registry: Registry) -> int:
    from rich.console import Console

    from .._explain.display import Display
    from .._explain.trace_view import show_trace
    from .._ir.starvation import starvation_checks
    from .._traces.replay import trace_of
    from .._traces.saved_trace import read_trace, replay_saved

    if arguments.cycles is not None:
        raise UsageError("--replay plays the trace's own cycles, so it cannot take --cycles")
    saved = read_trace(arguments.replay, arguments.only, arguments.defines)
    if arguments.schedule not in (None, saved.schedule):
        raise UsageError(f"this trace is of the {saved.schedule} schedule; leave out --schedule")
    options = Namespace(
        schedule=saved.schedule,
        defines=[*saved.defines.items(), *arguments.defines],
        top=saved.top if arguments.top is None else arguments.top,
    )
    design = load_design(arguments.file, options, registry, saved.claims.items())
    design.require_network("`run`")
    added = {each.name for each in starvation_checks(design.network)}
    if saved.check in added - {each.name for each in design.network.checks}:
        design = design.with_starvation_checks()
    display = Display(arguments.radix, arguments.show)
    display.require_names([design.network])
    check, run, refutes = replay_saved(saved, Stepper(design))
    shapes = FrameNamer(design.network).wire_shapes
    streams = [
        StreamInfo(s.name, s.is_input, s.path, shapes[s.wire]) for s in design.network.streams
    ]
    _require_safe_files(design, streams, arguments)
    with _watching(design.network, arguments, run.loop) as watch:
        for frame in run.frames:
            watch(frame)
    _print_outputs(design.network, streams, run.frames)
    _start_line(design.network)
    trace = trace_of(design, check, saved.fairness, run)
    show_trace(Console(stderr=True), design, trace, refutes=refutes, display=display)
    is_cover = check.kind == "cover"
    outcome = f"{'is' if refutes else 'is not'} {'reached' if is_cover else 'violated'}"
    show([(f"`{printable(check.name)}` {outcome} in this replay.\n", "bold")])
    return int((refutes and not is_cover) or trace.error is not None)


def _print_outputs(network: Network, streams: list[StreamInfo], frames: list[Frame]) -> None:
    outputs = [stream for stream in network.streams if not stream.is_input]
    # The run is short, so its files are finished even if standard output has lost its reader.
    with stopping_on_failure(sys.stdout, False), Files() as files:
        writers = files.writers(streams)
        with files.running():
            for frame in frames:
                for stream in outputs:
                    if frame.take[stream.wire] is not None:
                        writers[stream.name](frame.take[stream.wire])
