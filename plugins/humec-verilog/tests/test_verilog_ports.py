"""What the neighbours see, with random `valid` and `ready`."""

import random
import sys
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import pytest

import humec
from humec.ir import DataType, TupleType, VectorType, evaluate, ordered
from humec.testing import random_program

ROOT = Path(__file__).parents[3]
DESIGNS = Path(__file__).with_name("designs")
SCHEDULES = ["sequential", "superstep"]


@pytest.fixture(scope="module")
def released():
    """The released plugin prints the verifier's Machine, so it shares no logic with this one."""
    folder = ROOT / "tests/end_to_end/release/fixtures/2e18d7d"
    with (
        patch.dict(sys.modules),
        patch.multiple(sys, path=[str(folder), *sys.path], dont_write_bytecode=True),
    ):
        for name in [name for name in sys.modules if name.startswith("humec_verilog")]:
            del sys.modules[name]
        module = import_module("humec_verilog.module")
    assert folder in Path(module.__file__).parents
    return module.Module


def leaves(rng, type_):
    if isinstance(type_, TupleType | VectorType):
        return [leaf for item in type_.items for leaf in leaves(rng, item)]
    if not isinstance(type_, DataType):
        return [rng.getrandbits(rng.choice([min(2, type_.width), type_.width]))]
    result = [tag := rng.randrange(len(type_.constructors))] + [0] * (len(type_.widths) - 1)
    _, fields, offset = type_.constructors[tag]
    inner = leaves(rng, TupleType(fields))
    result[offset : offset + len(inner)] = inner
    return result


def values(network, stream, count=64):
    """A Verilog array of values that the stream accepts."""
    rng, type_, found = random.Random(stream.name), network.wires[stream.wire].type, []
    terms = ordered([stream.accepts])
    while len(found) < count:
        value = leaves(rng, type_)
        if evaluate(terms, lambda each, value=value: value[each.value.detail])[stream.accepts]:
            found.append("".join(f"{n:0{w}b}" for n, w in zip(value, type_.widths, strict=True)))
    name, width = f"pool{stream.wire}", len(found[0])
    filling = " ".join(f"{name}[{n}] = {width}'b{each};" for n, each in enumerate(found))
    return f"reg [{width - 1}:0] {name} [0:{count - 1}]; initial begin {filling} end"


def harness(name, lines, cycles):
    return f"""module {name}; reg clk = 0, rst = 0; integer seed = 1;
    initial repeat ({2 * cycles}) #1 clk = !clk;\n{chr(10).join(lines)}\nendmodule\n"""


def side_by_side(name, old, new):
    """Prints a line for each clock at which any port differs, and one if something happened."""
    lines, seen = [], {side: [f"{side}_active", f"{side}_error"] for side in "ab"}
    pins = {side: [".clk(clk), .rst(rst)"] for side in "ab"}
    for stream, stem, widths, _ in old.channels:
        size = f"[{sum(widths) - 1}:0]"
        lines.append(
            f"reg go_{stem} = 0; always @(posedge clk) go_{stem} <= $random(seed) % 3 != 0;"
        )
        if stream.is_input:
            lines += [values(old.network, stream), f"reg {size} in_{stem} = 0;"]
            lines.append(
                f"always @(posedge clk) in_{stem} <= pool{stream.wire}[$random(seed) & 63];"
            )
        for side in "ab":
            flag, data = f"{side}_{stem}_flag", f"{side}_{stem}_data"
            lines.append(f"wire {flag}; wire {size} {data};")
            nets = (
                (f"go_{stem}", flag, f"in_{stem}")
                if stream.is_input
                else (flag, f"go_{stem}", data)
            )
            pins[side].append(
                ".{0}_valid({1}), .{0}_ready({2}), .{0}_data({3})".format(stem, *nets)
            )
            seen[side] += [flag] if stream.is_input else [flag, f"{flag} ? {data} : 1'b0"]
    for side in "ab":
        lines.append(f"wire {side}_active, {side}_error;")
        status = f".active({side}_active), .error({side}_error)"
        lines.append(f"{name}_{side} {side} ({', '.join(pins[side])}, {status});")
    lines.append(f"""reg was_active = 0; always @(posedge clk) begin
      if ({{{", ".join(seen["a"])}}} !== {{{", ".join(seen["b"])}}}) $display("{name} differs");
      if (b_active && !was_active) begin was_active = 1; $display("active"); end
      rst <= $random(seed) % (b_error ? 4 : 150) == 0;
    end""")
    return old.text() + new + harness(name, lines, 250)


def programs():
    paths = [*ROOT.glob("examples/*.hume"), *DESIGNS.glob("*.hume")]
    paths += [
        ROOT / f"examples/{each}.hume" for each in ("cpu/bench", "cpu/program", "german/bench")
    ]
    for number, path in enumerate(sorted(paths)):
        yield path.stem, humec.load(path, schedule=SCHEDULES[number % 4 == 3])
    for seed in range(20):
        text = random_program(seed, max_boxes=5, wide=seed % 3 == 0).text
        yield f"random{seed}", humec.loads(text, schedule=SCHEDULES[seed % 2])


def test_ports_behave_as_released(released, tool, tmp_path):
    texts = []
    for number, (stem, design) in enumerate(programs()):
        name = f"{stem}_{number}"
        old = released(design.network, f"{name}_a")
        texts.append(side_by_side(name, old, design.emit("verilog", module=f"{name}_b")))
    (tmp_path / "all.v").write_text("".join(texts))
    tool("iverilog", "-DSYNTHESIS", "-o", "sim", "all.v")
    lines = tool("vvp", "-n", "sim").stdout.decode().splitlines()
    assert set(lines) == {"active"}
    assert len(lines) > len(texts) * 0.8


def streams(name, design, gaps, stalls, **options):
    """Prints each value that comes out, and any offer that is withdrawn or changed."""
    network, lines, pins = design.network, [], []
    for stream in network.streams:
        v, r, d, n = (f"{each}{stream.wire}" for each in "vrdn")
        size = f"[{sum(network.wires[stream.wire].type.widths) - 1}:0]"
        pins += [v, r, d]
        if stream.is_input:
            lines.append(f"""{values(network, stream)} reg {v} = 1; wire {r}; reg [5:0] {n} = 0;
            wire {size} {d} = {v} ? pool{stream.wire}[{n}] : 'bx;
            always @(posedge clk) begin
              if ({v} && {r}) {n} <= {n} + 1;
              if (!{v} || {r}) {v} <= {"$random(seed)" if gaps else 1};
            end""")
        else:
            is_ready = "$random(seed) % 3 == 0" if stalls else "1'b1"
            lines.append(f"""wire {v}; reg {r} = 1, {n} = 0; wire {size} {d}; reg {size} old_{d};
            always @(posedge clk) begin
              if ({v} && {r}) $display("{name} {stream.wire} %h", {d});
              if ({n} && ({v} !== 1 || {d} !== old_{d})) $display("{name} broken 0");
              {{{n}, old_{d}, {r}}} <= {{{v} && !{r}, {d}, {is_ready}}};
            end""")
    lines.append(f"{name}_dut dut (clk, rst, {', '.join([*pins, ''])} , );")
    return design.emit("verilog", module=f"{name}_dut", **options) + harness(name, lines, 300)


SPLIT = """stream i from "std_in"; stream j from "std_in";
stream a to "std_out" {}; stream b to "std_out" {};
box f in (x, y :: word 8) out (p, q :: word 8) state (n :: word 8)
match (x, y) -> (p = x + n, q = if y > 2 then y else *, n = x);
box g in (q :: word 8) out (r :: word 8) match q -> q + 1;
wire f (i, j initially 5) (a, g.q); wire g.r to b;"""

# Its result depends on which inputs are there, yet must not change while it is on offer.
RACE = """stream i from "std_in"; stream j from "std_in"; stream a to "std_out" may stall;
box f in (x, y :: word 8) out (p :: word 8) match (x, *) -> x | (*, y) -> y; wire f (i, j) (a);"""


def test_without_buffers_the_streams_are_the_same(tool, tmp_path):
    paths = [DESIGNS / "mul.hume", DESIGNS / "crc32.hume", DESIGNS / "memories.hume"]
    designs = [*map(humec.load, paths), humec.load(ROOT / "examples/fifo.hume")]
    designs += [
        humec.loads(SPLIT.format(a, b)) for a in ("", "may stall") for b in ("", "may stall")
    ]
    texts = [streams("race", humec.loads(RACE), True, True, buffers=False)]
    for number, design in enumerate(designs):
        texts.append(streams(f"a{number}", design, False, False))
        texts.append(streams(f"b{number}", design, True, True, buffers=False))
    (tmp_path / "all.v").write_text("".join(texts))
    tool("iverilog", "-o", "sim", "all.v")
    printed = {}
    for name, wire, value in map(str.split, tool("vvp", "-n", "sim").stdout.decode().splitlines()):
        assert wire != "broken" and "x" not in value, name
        printed.setdefault((name, wire), []).append(value)
    for number, design in enumerate(designs):
        for wire in (str(each.wire) for each in design.network.streams if not each.is_input):
            wanted, got = printed[f"a{number}", wire], printed[f"b{number}", wire]
            assert len(got) > 10
            assert got == wanted[: len(got)], number
