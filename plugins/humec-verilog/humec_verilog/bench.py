"""The bench: `humec run`, around the design."""

import posixpath
from collections.abc import Iterator
from importlib.resources import files

from humec.hooks import Unsupported
from humec.ir import CHAR, Stream, Type
from humec_verilog.module import Channel, Module
from humec_verilog.printing import wrapped
from humec_verilog.syntax import indented, joined, sized, string
from humec_verilog.values import Printer, literal_counts, literal_names, reading, write_text

_STANDARD = {"std_in": "STDIN", "std_out": "STDOUT", "std_err": "STDERR"}


def _path(stream: Stream) -> str:
    return stream.path if stream.path in _STANDARD else posixpath.normpath(stream.path)


class Bench:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._inputs = [each for each in module.channels if each.stream.is_input]
        self._outputs = [each for each in module.channels if not each.stream.is_input]
        self._sources = list(dict.fromkeys(_path(each.stream) for each in self._inputs))
        self._sinks = list(dict.fromkeys(_path(each.stream) for each in self._outputs))
        state = list(module.top.state("dut"))
        self._registers = {path: width for path, width, depth in state if not depth}
        self._arrays = [each for each in state if each[2]]
        self._tasks: list[str] = []
        for stream, *_ in self._outputs:
            if _path(stream) in self._sources:
                message = f"stream `{stream.name}` would overwrite the input {stream.path}"
                raise Unsupported(message, stream.span, "write to another file")

    def text(self) -> str:
        module = self._module
        design = module.text()
        names = ["false", *(each.stream.name for each in self._inputs)]
        for channel in self._inputs:
            names += literal_names(module.network.wires[channel.stream.wire].type)
        widest = max((width for each in self._inputs for width in each.widths), default=0)
        printed = "".join(each.text() for each in module.network.printed)
        run = [
            *self._opening(),
            *([f"sink = STDOUT; {write_text(printed)}"] if printed else []),
            'limited = $value$plusargs("cycles=%d", cycles);',
            *_stop("limited && (cycles >= 0) !== 1", "+cycles takes a number of cycles", 2),
            "#1 clk = 1;",
            "#1 clk = 0;",
            "rst = 0;",
            "for (cycle = 1; !limited || cycle <= cycles; cycle = cycle + 1) begin",
            *indented(self._cycle()),
            "end",
            "quit(0);",
        ]
        lines = [
            design,
            "// Reads and prints as `humec run` does. +cycles=N stops it after N cycles.",
            "// verilator lint_off WIDTH",
            f"module {module.name}_bench;",
            f"  localparam SOURCES = {max(1, len(self._sources))};",
            f"  localparam LONGEST = {max(len(name.encode()) for name in names) + 3};",
            f"  localparam WIDEST = {max(32, widest)};",
            *indented(self._declarations()),
            "",
            files("humec_verilog").joinpath("streams.vh").read_text("utf-8"),
            *indented([*self._tasks, "initial begin", *indented(run), "end"]),
            "endmodule",
            "// verilator lint_on WIDTH",
        ]
        return "\n".join(lines) + "\n"

    def _declarations(self) -> Iterator[str]:
        yield "reg clk = 0, rst = 1, limited;"
        yield "reg signed [63:0] cycle, cycles;"
        yield f"integer sinks [0:{max(0, len(self._sinks) - 1)}];"
        yield "wire active, error;"
        yield "reg ended = 0, moved, same;"
        yield "reg [63:0] quiet = 0;"
        yield f"reg {sized('earlier', sum(self._registers.values()) or 1)};"
        for position, (_, width, depth) in enumerate(self._arrays):
            yield f"reg {sized(f'earlier{position}', width)} [0:{depth}];"
        ports = [f".{port}({port})" for port in ("clk", "rst", "active", "error")]
        for stream, stem, widths, _ in self._module.channels:
            data = sized(f"{stem}_data", sum(widths))
            if stream.is_input:
                yield f"reg {stem}_valid = 0; wire {stem}_ready; reg {data} = 0;"
                yield f"reg {stem}_taken = 1; reg {sized(f'{stem}_offer', sum(widths))} = 0;"
            else:
                yield f"wire {stem}_valid; wire {stem}_ready = 1; wire {data};"
            ports += [f".{stem}_{port}({stem}_{port})" for port in ("valid", "ready")]
            ports.append(f".{stem}_data({stem}_{'offer' if stream.is_input else 'data'})")
        yield from wrapped(f"{self._module.name} dut ({', '.join(ports)});")

    def _opening(self) -> Iterator[str]:
        yield "for (i = 0; i < SOURCES; i = i + 1) begin"
        yield "  ahead[i] = NONE; previous[i] = NONE; line[i] = 1;"
        yield "  depth[i] = 0; last[i] = NONE; source = i; start_row;"
        yield "end"
        types: dict[str, list[Type]] = {path: [] for path in self._sources}
        for stream, *_ in self._inputs:
            types[_path(stream)].append(self._module.network.wires[stream.wire].type)
        for position, shared in enumerate(types.values()):
            fewest, most = (0, 0) if CHAR in shared else literal_counts(shared)
            yield f"fewest[{position}] = {fewest}; most[{position}] = {most};"
        for array, paths, mode in (("file", self._sources, "rb"), ("sinks", self._sinks, "wb")):
            for position, path in enumerate(paths):
                handle = f"{array}[{position}]"
                if path in _STANDARD:
                    yield f"{handle} = {_STANDARD[path]};"
                else:
                    yield f'{handle} = $fopen({string(path)}, "{mode}");'
                    yield from _stop(f"{handle} == 0", f"cannot open {path}", 2)

    def _cycle(self) -> Iterator[str]:
        yield "#1 moved = 0;"
        for channel in self._inputs:
            yield from self._feeding(channel)
        yield "#1;"
        yield from _stop("error", "run-time error", 1)
        for channel in self._outputs:
            wire = channel.stream.wire
            printer = Printer(channel, self._module.messages.get(wire, {}))
            yield f"if ({channel.stem}_valid) begin"
            yield f"  moved = 1; sink = sinks[{self._sinks.index(_path(channel.stream))}];"
            yield from indented(printer.statements(self._module.network.wires[wire].type))
            yield "end"
            self._tasks += printer.tasks
        for stream, stem, *_ in self._inputs:
            if self._module.is_direct(stream):
                yield f"{stem}_taken = {stem}_ready || !{stem}_valid;"
        for check, holds in self._module.assertions.items():
            violated = f"invariant `{check.name}` is violated"
            message = "run-time error" if check.kind == "runtime" else violated
            yield from _stop(f"!dut.{holds}", message, 1)
        for rests in self._module.rests:
            yield f"if (!active && {rests.format('dut')}) quit(0);"
        yield from _stop("!active", "deadlock", 1)
        yield "clk = 1;"
        yield "#1 clk = 0;"
        if self._inputs:
            yield from self._idling()

    def _idling(self) -> Iterator[str]:
        """Brent's method finds a state that comes again with no stream moved in between."""
        state = joined([*self._registers] or ["1'b0"])
        words = [
            (f"earlier{position}[i]", f"{path}[i]", depth)
            for position, (path, _, depth) in enumerate(self._arrays)
        ]
        yield "quiet = ended && !limited && !moved ? quiet + 1 : 0;"
        yield "if (quiet > 1) begin"
        yield from indented(wrapped(f"same = earlier == {state};"))
        for earlier, now, depth in words:
            yield f"  for (i = 0; same && i < {depth}; i = i + 1) same = {earlier} === {now};"
        yield "  if (same) quit(0);"
        yield "end"
        yield "if (quiet && !(quiet & quiet - 1)) begin"
        yield from indented(wrapped(f"earlier = {state};"))
        for earlier, now, depth in words:
            yield f"  for (i = 0; i < {depth}; i = i + 1) {earlier} = {now};"
        yield "end"

    def _feeding(self, channel: Channel) -> Iterator[str]:
        stream, stem = channel.stream, channel.stem
        type_ = self._module.network.wires[stream.wire].type
        if type_ == CHAR:
            start, value = "get;", ["if (code > 255) refuse;", f"{stem}_data = code;"]
        else:
            start, value = "read(SKIP, 0, 0);", [f"{stem}_data = 0;", *reading(channel, [type_])]
        is_direct = self._module.is_direct(stream)
        yield f"if ({stem}_{'taken' if is_direct else 'ready'}) begin"
        yield f"  source = {self._sources.index(_path(stream))}; stream = {string(stream.name)};"
        yield f"  $fflush; {start}"
        yield "  if (code != END) begin"
        yield from indented(value, 2)
        yield f"    {stem}_offer = {stem}_data; {stem}_valid = 1; moved = 1;"
        yield "  end else begin"
        yield f"    {stem}_valid = 0; ended = 1;"
        yield "  end"
        yield "end" if is_direct else f"end else {stem}_valid = 0;"


def _stop(condition: str, message: str, status: int) -> Iterator[str]:
    """Status 1 is for something that went wrong in a cycle."""
    form, cycle = ("%0s in cycle %0d", ", cycle") if status == 1 else ("%0s", "")
    yield f"if ({condition}) begin"
    yield f'  $fflush; $fdisplay(STDERR, "error: {form}", {string(message)}{cycle});'
    yield f"  quit({status});"
    yield "end"
