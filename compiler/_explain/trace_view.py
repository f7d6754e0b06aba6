"""Showing a trace on a terminal: its cycles, then the place in the source that it is about."""

from __future__ import annotations

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from .._design.loaded import LoadedDesign
from .._ir.network import Network
from .._ir.properties import Check
from .._ir.shapes import shape_of
from .._source.diagnostic import Label
from .._source.render import Styled, printable
from .._traces.trace import Cycle, Trace
from .causes import culprits, deadlock_in
from .deadlock import Deadlock
from .display import PLAIN, Display
from .probes import shown
from .remarks import Excerpt, Remark, rendered
from .trace_table import cycle_table, listed

_LAST_MARKS = {"deadlock": "deadlock", "runtime": "error", "cover": "reached"}


def show_trace(
    console: Console,
    design: LoadedDesign,
    trace: Trace,
    *,
    refutes: bool = True,
    display: Display = PLAIN,
) -> None:
    """`refutes` is false for a run that no longer violates its check, or reaches its cover."""
    network, radix = design.network, display.radix
    check = next((each for each in network.checks if each.name == trace.check), None)
    deadlock = deadlock_in(network, trace, check, radix) if refutes else None
    at_fault = culprits(trace, deadlock)
    mark = _LAST_MARKS.get(trace.kind, "violated") if refutes else ""
    table = list(cycle_table(network, trace, check, at_fault, mark, console.width, display))
    if constants := ", ".join(f"{name}={value}" for name, value in trace.defines.items()):
        table.insert(0, (printable(f"With {constants}:") + "\n", ""))
    pieces = list(rendered(remarks_on(network, trace, check if refutes else None, deadlock, radix)))
    if console.is_terminal:
        from .._highlight.lexer import colour_source

        pieces = list(colour_source(pieces))
    console.print(Text.assemble(*table, "\n", *pieces), end="", soft_wrap=True)


def remarks_on(
    network: Network,
    trace: Trace,
    check: Check | None,
    deadlock: Deadlock | None,
    radix: int | None = None,
) -> Iterator[Remark]:
    """What goes wrong at the end of the trace, or in its loop."""
    if check:
        yield from _about_check(network, trace, check)
    if trace.note:
        yield f"Note: {trace.note}.\n", "dim"
    if error := trace.error:
        headline = f"Run-time error in cycle {len(trace.cycles)}, in {error.subject}."
        yield f"{printable(headline)}\n", "bold"
        yield Excerpt(network.source, [Label(error.span, error.message)])
        for box in culprits(trace, deadlock):
            yield _inputs_of(network, box, trace.cycles[-1], radix)
    if deadlock:
        yield from deadlock.remarks()


def _inputs_of(network: Network, position: int, cycle: Cycle, radix: int | None) -> Styled:
    """What a box had when it met an error."""
    box, values = network.boxes[position], {**cycle.waiting, **cycle.ports, **cycle.state}
    had = {
        port.name: shown(shape_of(port.type), values[name], radix)
        for port, wire in zip(box.behaviour.inputs, box.inputs, strict=True)
        if (name := network.wires[wire].target.name) in values
    }
    return printable(f"It had {listed(had) or 'no input'}.") + "\n", ""


def _about_check(network: Network, trace: Trace, check: Check) -> Iterator[Remark]:
    last = len(trace.cycles)
    if trace.loop is None:
        remark = {
            **dict.fromkeys(["invariant", "pre", "post"], f"false in cycle {last}"),
            "cover": f"reached in cycle {last}",
            "never": f"true by cycle {last}, whatever follows",
        }.get(check.kind, f"false by cycle {last}, whatever follows")
    else:
        first = trace.loop + 1
        lap = f"Cycle {last} repeats" if first == last else f"Cycles {first} to {last} repeat"
        yield f"{lap} for ever.\n", "bold"
        remark = {"progress": "never true in the loop", "never": "true of this run"}.get(
            check.kind, "false of this run"
        )
    if check.claim and trace.matched:
        remark = f"the claim matches here in cycle {last}"
        if trace.loop is not None:
            remark = "the claim matches here as the loop repeats"
        yield Excerpt(check.claim.source, [Label(trace.matched, remark)], "red")
    if check.span:
        colour = "green" if check.kind == "cover" else "red"
        yield Excerpt(network.source, [Label(check.span, remark)], colour)
