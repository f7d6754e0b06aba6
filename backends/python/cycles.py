"""The function `simulate`: one loop, whose body is a cycle.

An observing one also takes an `observer` and a `state`; `humec._simulate.simulator` is its caller.
"""

from __future__ import annotations

from itertools import groupby

from humec._runtime.driver import FLUSH_EVERY

from ..simulation.text import indented
from .boxes import BoxSteps, when
from .expressions import comment, leaf_text, packed, tuple_of
from .layout import PythonLayout
from .monitors import Monitors


def simulate_function(layout: PythonLayout) -> list[str]:
    cycle = [
        *_reset(layout),
        *_drawing(layout, constants=False),
        *_inputs(layout),
        *_boxes(layout),
        *_outputs(layout),
        *_ending(layout),
        *_idling(layout),
        f"if not cycle % {FLUSH_EVERY}:",
        "    flush()",
    ]
    loop = ["for cycle in count(1) if cycles is None else range(1, cycles + 1):", *indented(cycle)]
    on_fault = ["site, subject = fault.args", "return Ending('fault', cycle, subject, site)"]
    if layout.observing:
        state = _state(layout, layout.ghosts, layout.pasts)
        report = f"observer.abort(put, take, fired, {state}, {tuple_of(layout.frees)}, fault.args)"
        on_fault = [
            "if not observed:",
            f"    {report}",
            "site, subject, *_ = fault.args",
            on_fault[-1],
        ]
    body = [
        *_prologue(layout),
        *_drawing(layout, constants=True),
        *(["assumed = True"] if layout.frees else []),
        "try:",
        *indented(loop),
        "except Fault as fault:",
        *indented(on_fault),
        "return Ending('limit', cycles)",
    ]
    parameters = "world, cycles, observer, state" if layout.observing else "world, cycles"
    return [f"def simulate({parameters}):", *indented(body)]


def _state(layout: PythonLayout, ghosts: list[str], pasts: list[str]) -> str:
    return tuple_of(map(tuple_of, (layout.wires, layout.results.values(), ghosts, pasts)))


def _prologue(layout: PythonLayout) -> list[str]:
    network = layout.network
    lines = ["choose, log, flush = world.choose, world.log, world.flush"]
    lines += ["idle, moved = None, 0"] if layout.inputs else []
    for name, stream in zip(layout.streams, network.streams, strict=True):
        lines.append(
            f"{name} = world.{'readers' if stream.is_input else 'writers'}[{stream.name!r}]"
        )
    if layout.observing:
        return [*lines, f"{_state(layout, layout.ghosts, layout.pasts)} = state"]
    lines.append("# A wire is named after its source. It holds a value, or None.")
    for name, wire in zip(layout.wires, network.wires, strict=True):
        initial = "None" if wire.initial is None else packed([*map(leaf_text, wire.initial)])
        lines.append(f"{name} = {initial}  {comment(f'to {wire.target.name}')}")
    lines += [f"{name} = None" for name in layout.results.values()]
    for name, ghost in zip(layout.ghosts, network.ghosts, strict=True):
        lines.append(f"{name} = {packed([*map(leaf_text, ghost.initial)])}")
    return lines + [f"{name} = False" for name in layout.pasts]


def _reset(layout: PythonLayout) -> list[str]:
    lines = [] if layout.occupancy.always_fire else ["active = False"]
    lines += [f"{name} = None" for name in (*layout.puts.values(), *layout.takes.values())]
    lines += [f"{name} = False" for name in layout.fired.values()]
    lines += [f"{name} = None" for name in layout.rules.values()]
    if layout.observing:
        wires, boxes = len(layout.wires), len(layout.network.boxes)
        lines.append(f"put, take, fired = [None] * {wires}, [None] * {wires}, [None] * {boxes}")
        lines.append("fits, observed = {}, False")
    return lines


def _drawing(layout: PythonLayout, *, constants: bool) -> list[str]:
    """Each free variable is a tuple of its leaves' bits."""
    lines = []
    for number, (name, free) in enumerate(zip(layout.frees, layout.network.frees, strict=True)):
        if free.is_constant == constants:
            leaves = enumerate(free.type.widths)
            bits = tuple_of(f"world.draw({number}, {leaf}, {width})" for leaf, width in leaves)
            lines.append(f"{name} = {bits}")
    return lines


def _inputs(layout: PythonLayout) -> list[str]:
    lines = []
    for read, stream in zip(layout.streams, layout.network.streams, strict=True):
        if stream.is_input:
            wire, notes = layout.wires[stream.wire], layout.note_put(stream.wire)
            notes += ["moved = cycle"] if layout.inputs > 1 else []
            arrival = [
                f"{wire} = {read}()",
                f"if {wire} is None:",
                "    if cycles is None and not idle:",
                "        idle = Idleness(choose)",
                "        choose = idle.choose",
                *(["else:", *indented(notes)] if notes else []),
            ]
            lines += when([f"{wire} is None"], arrival)
    return ["", "# Inputs", *lines] if lines else []


def _boxes(layout: PythonLayout) -> list[str]:
    """Neighbours that fire together share one test."""
    network, occupancy = layout.network, layout.occupancy
    boxes = [BoxSteps(layout, number) for number in range(len(network.boxes))]
    blocks: list[tuple[str | None, list[str]]] = []
    for step, number in network.steps():
        name = network.boxes[number].name
        leader = occupancy.fires_with.get(number)
        flag = None if leader is None else layout.fired.get(leader)
        if step == "match":
            blocks.append((flag, ["", comment(f"box {name}"), *boxes[number].match()]))
        elif lines := boxes[number].write():
            heading = ["", comment(f"box {name} writes")] if network.schedule == "superstep" else []
            blocks.append((None, heading + lines))
    lines = []
    for flag, group in groupby(blocks, key=lambda block: block[0]):
        body = [line for _, block in group for line in block]
        lines += ["", *when([flag], [*body[1:], *_filler(body)])] if flag else body
    return lines


def _filler(body: list[str]) -> list[str]:
    return [] if any(line and not line.startswith("#") for line in body) else ["pass"]


def _outputs(layout: PythonLayout) -> list[str]:
    lines = []
    for number, stream in enumerate(layout.network.streams):
        if not stream.is_input:
            wire = layout.wires[stream.wire]
            tests = [f"{wire} is not None"]
            if layout.observing and stream.may_pause:
                tests.append(f"not observer.stalls({number})")
            printing = [f"{layout.streams[number]}({wire})", *layout.note_take(stream.wire)]
            printing += ["moved = cycle"] if layout.inputs else []
            lines += when(tests, [*printing, f"{wire} = None"])
    return ["", "# Outputs", *lines] if lines else []


def _ending(layout: PythonLayout) -> list[str]:
    monitors = Monitors(layout)
    ghosts, pasts = monitors.next_state()
    lines = ["", *monitors.evaluation()]
    if layout.observing:
        facts = f"put, take, fired, fits, active, {_state(layout, ghosts, pasts)}"
        facts += f", {tuple_of(layout.frees)}, {monitors.observations()}"
        lines += [f"observer.observe({facts})", "observed = True"]
    lines += monitors.exits()
    if not layout.occupancy.always_fire:
        lines += when(["not active"], _stopping(layout, monitors.is_final()))
    if ghosts or pasts:
        lines.append(f"{', '.join(layout.ghosts + layout.pasts)} = {', '.join(ghosts + pasts)}")
    return lines + monitors.writes()


def _idling(layout: PythonLayout) -> list[str]:
    """A run with no limit also ends when, after an input's end, boxes fire to no effect."""
    if not layout.inputs:
        return []
    # What remembers a free variable might never repeat.
    history = [] if layout.frees else [*layout.ghosts, *layout.pasts]
    wires = map(layout.at_end, range(len(layout.wires)))
    names, holders = [*wires, *layout.results.values(), *history], set(layout.holders())
    state = tuple_of(f"digests({name})" if name in holders else name for name in names)
    lines = [f"{name} = with_digests({name})" for name in names if name in holders]
    lines += when([f"idle.is_final(moved, {state})"], ["return Ending('finished', cycle)"])
    return when(["idle"], lines)


def _stopping(layout: PythonLayout, is_final: str) -> list[str]:
    network = layout.network
    reasons = [f"{layout.wires[each.wire]} is None" for each in network.streams if each.is_input]
    reasons += [is_final] if is_final else []
    lines = when([" or ".join(reasons)], ["return Ending('finished', cycle)"]) if reasons else []
    lines.append(f"wires = {tuple_of(map(layout.leaves_at_end, range(len(layout.wires))))}")
    lines.append("blocked = []")
    for box, results in layout.results.items():
        lines += when([f"{results} is not None"], [f"blocked.append({network.boxes[box].name!r})"])
    return [*lines, "return Ending('deadlock', cycle, wires=wires, blocked=blocked)"]
