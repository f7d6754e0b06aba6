"""Reading a stored trace, and replaying it on a program."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple, get_args

from .._ir.network import Network, Schedule
from .._ir.properties import Check, Fairness, Free
from .._ir.shapes import shape_of
from .._runtime.values import BadValue, from_python
from .._simulate.simulator import Stepper, Stimulus, acceptor, as_leaves
from .._source.diagnostic import UsageError, did_you_mean
from .._source.wildcards import matching
from .run_checker import Run, RunChecker
from .trace import TRACE_VERSION


class SavedTrace(NamedTuple):
    """The parts of a trace that decide its run. All the rest is worked out again."""

    path: str
    check: str
    schedule: Schedule
    fairness: Fairness
    defines: dict[str, str]
    cycles: list[dict[str, Any]]
    loop: int | None
    claims: dict[str, str]
    top: str | None


def read_trace(
    path: str, only: str | None, defines: Collection[tuple[str, str]] = ()
) -> SavedTrace:
    """From a file with one trace or a whole report. Raises UsageError.

    Of a sweep's traces it takes the first that has most of the `defines`.
    """
    try:
        with open(path, "rb") as file:
            document = json.load(file)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except RecursionError:
        raise UsageError(f"{path} is not a trace: it is nested too deeply") from None
    except ValueError as error:
        raise UsageError(
            f"{path} is not JSON: {error}\ngive a .json file that `humec verify --out` saved"
        ) from None
    found = [document]
    if isinstance(document, dict) and isinstance(document.get("results"), list):
        results = [each for each in document["results"] if isinstance(each, dict)]
        found = [each["trace"] for each in results if each.get("trace") is not None]
    traces = [_validated(path, each) for each in found]
    checks = dict.fromkeys(trace.check for trace in traces)
    wanted = set(checks if only is None else matching(only, checks))
    if traces_of_checks := [trace for trace in traces if trace.check in wanted]:
        return max(traces_of_checks, key=lambda trace: len(trace.defines.items() & defines))
    if not traces:
        raise UsageError(f"{path} is a report with no trace in it")
    names = ", ".join(f"`{check}`" for check in checks)
    raise UsageError(f"{path} has no trace for `{only}`, only for {names}")


def _validated(path: str, trace: Any) -> SavedTrace:
    def require(condition: object, problem: str) -> None:
        if not condition:
            raise UsageError(f"{path} is not a trace: {problem}")

    require(isinstance(trace, dict), "expected an object, as `humec verify --json` writes")
    version, cycles, loop = trace.get("version"), trace.get("cycles"), trace.get("loop")
    require(type(version) is int and version >= 1, "it has no `version` number")
    if version > TRACE_VERSION:
        raise UsageError(f"{path} is a trace of version {version}, which needs a later humec")
    require(isinstance(cycles, list) and cycles, "`cycles` must be a list of one or more cycles")
    is_index = type(loop) is int and 0 <= loop < len(cycles)
    require(loop is None or is_index, "`loop` must be null or an index into `cycles`")
    require(isinstance(trace.get("check"), str), "`check` must be a check's name")
    schedule, fairness = trace.get("schedule", "sequential"), trace.get("fairness", "strong")
    require(schedule in get_args(Schedule), "`schedule` must be sequential or superstep")
    require(fairness in get_args(Fairness), "`fairness` must be strong, weak or none")
    defines = trace.get("defines", {})
    require(_holds_only(defines, dict, str), "`defines` must give a string for each name")
    claims = trace.get("claims", {})
    require(_holds_only(claims, dict, str), "`claims` must give a text for each file")
    top = trace.get("top")
    require(top is None or isinstance(top, str), "`top` must be a string")
    for number, cycle in enumerate(cycles, 1):
        where = f"in cycle {number}"
        require(isinstance(cycle, dict), f"cycle {number} must be an object")
        require(isinstance(cycle.get("inputs", {}), dict), f"`inputs` {where} must be an object")
        require(isinstance(cycle.get("free", {}), dict), f"`free` {where} must be an object")
        fired, stalled = cycle.get("fired", {}), cycle.get("stalled", [])
        require(_holds_only(fired, dict, int), f"`fired` {where} must give numbers")
        require(_holds_only(stalled, list, str), f"`stalled` {where} must list names")
    return SavedTrace(path, trace["check"], schedule, fairness, defines, cycles, loop, claims, top)


def _holds_only(group: Any, kind: type, item: type) -> bool:
    items = group.values() if isinstance(group, dict) else group
    return isinstance(group, kind) and all(type(each) is item for each in items)


def replay_saved(trace: SavedTrace, stepper: Stepper) -> tuple[Check, Run, bool]:
    """The trace's check, its run, and whether that still refutes it. Raises UsageError."""
    network = stepper.network
    checks = {check.name: check for check in network.checks}
    # A program with no expression that can fail has no `runtime` check, and passes it.
    checks.setdefault("runtime", Check("runtime", "runtime"))
    if trace.check not in checks:
        raise _mismatch(trace, _unknown("check", trace.check, list(checks)))
    check, stimuli = checks[trace.check], list(_stimuli(trace, network))
    stepper.watch(check)
    frames = stepper.run(stepper.start, stimuli)
    for cycle, (stimulus, frame) in enumerate(zip(stimuli, frames, strict=False), 1):
        for number in stimulus.offers:
            stream = network.streams[number]
            if frame.put[stream.wire] is None:
                raise _mismatch(trace, f"`{stream.name}` gives a value to a full wire", cycle)
        for box, rules in stimulus.preferred.items():
            if frame.fired[box] not in rules and not frame.aborted:
                problem = f"box `{network.boxes[box].name}` cannot take rule {min(rules) + 1}"
                raise _mismatch(trace, problem, cycle)
    checker = RunChecker(network, check, trace.fairness)
    if broken := checker.first_broken(frames):
        raise _mismatch(trace, f"the run breaks the assumption `{broken[1].name}`", broken[0])
    run = Run(frames) if trace.loop is None else checker.simulate(stepper, stimuli, trace.loop)
    confirmed = checker.confirm(run)
    return check, confirmed or Run(frames), confirmed is not None


def _stimuli(trace: SavedTrace, network: Network) -> Iterator[Stimulus]:
    inputs = {
        each.name: (number, shape_of(network.wires[each.wire].type), acceptor(each))
        for number, each in enumerate(network.streams)
        if each.is_input
    }
    stalling = {s.name: n for n, s in enumerate(network.streams) if s.may_pause and not s.is_input}
    boxes = {box.name: number for number, box in enumerate(network.boxes)}
    for at, cycle in enumerate(trace.cycles, 1):
        for kind, key, known in (
            ("input stream", "inputs", inputs),
            ("output stream that may stall", "stalled", stalling),
            ("box", "fired", boxes),
            ("free variable", "free", [each.name for each in network.frees]),
        ):
            for name in cycle.get(key, ()):
                if name not in known:
                    raise _mismatch(trace, _unknown(kind, name, list(known)), at)
        offers = {}
        for name, item in cycle.get("inputs", {}).items():
            number, shape, accepts = inputs[name]
            try:
                offers[number] = from_python(shape, item)
            except BadValue as error:
                raise _mismatch(trace, f"stream `{name}`: {error}", at) from None
            if not accepts(as_leaves(offers[number])):
                raise _mismatch(trace, f"the value for `{name}` breaks an `assume`", at)
        preferred = {
            boxes[name]: [rule - 1]
            for name, rule in cycle.get("fired", {}).items()
            if network.boxes[boxes[name]].behaviour.fair
        }
        stalls = [stalling[name] for name in cycle.get("stalled", ())]
        free = tuple(_free_value(trace, each, at) for each in network.frees)
        yield Stimulus(offers, stalls, preferred, free)


def _free_value(trace: SavedTrace, free: Free, at: int) -> tuple[int, ...]:
    """One that the trace does not give is zero, as it may be newer than the trace."""
    first, own = (trace.cycles[n].get("free", {}) for n in (0, at - 1))
    given = first if free.is_constant else own
    if own.get(free.name, given.get(free.name)) != given.get(free.name):
        raise _mismatch(trace, f"the free constant `{free.name}` changes", at)
    if free.name not in given:
        return (0,) * len(free.type.widths)
    try:
        return as_leaves(from_python(shape_of(free.type), given[free.name]))
    except BadValue as error:
        raise _mismatch(trace, f"free variable `{free.name}`: {error}", at) from None


def _unknown(kind: str, name: str, known: list[str]) -> str:
    hint = did_you_mean(name, known)
    return f"there is no {kind} called `{name}`" + (f"; {hint}" if hint else "")


def _mismatch(trace: SavedTrace, problem: str, cycle: int | None = None) -> UsageError:
    where = f"in cycle {cycle}, " if cycle else ""
    return UsageError(f"{trace.path} does not fit this program: {where}{problem}")
