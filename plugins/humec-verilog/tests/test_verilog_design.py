"""The design as hardware, and the plugin as a package."""

import ast
import re
from pathlib import Path

import pytest

import humec

ROOT = Path(__file__).parents[1]
EXAMPLES = sorted((ROOT.parents[1] / "examples").glob("*.hume"))
DESIGNS = ROOT / "tests/designs"
BENCHES = ["cpu/bench", "cpu/program", "crossbar/bench", "german/bench"]


def test_examples_pass_verilators_lint(tool, tmp_path):
    paths = [*EXAMPLES, *(EXAMPLES[0].parent / f"{each}.hume" for each in BENCHES)]
    texts = []
    for number, path in enumerate([*paths, *DESIGNS.glob("*.hume")]):
        design = humec.load(path)
        texts.append(design.emit("verilog", module=f"a{number}"))
        if path.stem in ("bench", "fifo", "memories"):
            options = {"buffers": False, "reset_memories": False}
            texts.append(design.emit("verilog", module=f"b{number}", **options))
    assert set(re.findall(r"lint_off.*", "".join(texts))) == {"lint_off DECLFILENAME"}
    (tmp_path / "all.v").write_text("".join(texts))
    # Only this file has several top modules.
    assert tool("verilator", "--lint-only", "-Wall", "-Wno-MULTITOP", "all.v").stderr == b""


def test_the_source_shows():
    text = humec.load(EXAMPLES[0].parent / "cpu/bench.hume").emit("verilog", module="top")
    modules = " ".join(re.findall(r"^module (\w+)", text, re.M))
    assert modules == "top__wb top__ex top__id top__Cpu top__checks top"
    assert re.findall(r"top__\w+ u_(\w+)", text) == ["wb", "ex", "id", "cpu", "checks"]
    for line in [
        "// Rule 2, cpu.hume:33: * -> (view = regs)",
        "wire [2:0] rule1_u_instr_op = rule1_u[24:22];",
        "wire rule1_at = rule1_u_a[0];  // at cpu.hume:30",
        "wire [3:0] rule1_alu = rule1_u_instr_op == Op_Li ?",
        "reg [3:0] pc_q = 4'd0;  // at cpu.hume:42",
    ]:
        assert line in text


def test_equal_instances_share_a_module():
    text = """import std; stream i from "std_in"; stream o to "std_out" may stall;
    instantiate std.Lossy (word 8) as link * 9; for k = 1 to 8 wire link{k}.y to link{k + 1}.x;
    wire i to link1.x; wire link9.y to o; """
    text = humec.loads(text).emit("verilog", module="top")
    assert text.count("top__Lossy u_link") == 9
    assert text.count("\nmodule top__Lossy") == 1


def cells(tool, tmp_path, texts, script):
    """For each module's name, the number of each type of cell under it."""
    (tmp_path / "d.v").write_text("".join(texts.values()))
    script = f"read_verilog d.v; {script}; flatten"
    script += "".join(f"; tee -o {name}.txt stat {name}" for name in texts)
    assert tool("yosys", "-q", "-p", script).stderr == b""
    reports = {name: (tmp_path / f"{name}.txt").read_text() for name in texts}
    return {
        name: {kind: int(n) for kind, n in re.findall(r"(\$\w+) +(\d+)", text)}
        for name, text in reports.items()
    }


def flip_flops(counts):
    return sum(n for kind, n in counts.items() if "DFF" in kind)


def test_size_against_hand_written_verilog(tool, tmp_path):
    mul, crc = (
        humec.load(DESIGNS / "mul.hume", defines={"W": 16}),
        humec.load(DESIGNS / "crc32.hume"),
    )
    texts = {
        "hand_mul": (DESIGNS / "mul.v").read_text(),
        "hand_crc": (DESIGNS / "crc32.v").read_text(),
    }
    texts["mul"] = mul.emit("verilog", module="mul", buffers=False)
    texts["crc"] = crc.emit("verilog", module="crc", buffers=False)
    texts["buffered"] = mul.emit("verilog", module="buffered")
    found = cells(tool, tmp_path, texts, "synth")
    for name in ("mul", "crc"):
        ours, theirs = found[name], found[f"hand_{name}"]
        assert 32 <= flip_flops(ours) <= 1.5 * flip_flops(theirs)
        assert sum(ours.values()) <= 2 * sum(theirs.values())
    # The state once; then the input's wire, the held result, the output's wire and its buffer.
    assert flip_flops(found["buffered"]) == 88 + 4 * 33


def test_yosys_infers_ram(tool, tmp_path):
    ram = humec.loads("import std;", top="std.Ram (word 16, 256)")
    texts = {"ram": ram.emit("verilog", module="ram")}
    texts["kept"] = ram.emit("verilog", module="kept", buffers=False, reset_memories=False)
    texts["mixed"] = humec.load(DESIGNS / "memories.hume").emit("verilog", module="mixed")
    found = cells(tool, tmp_path, texts, "synth -run coarse:fine; techmap t:*dff*")
    assert [each["$mem_v2"] for each in found.values()] == [1, 1, 4]  # One is a ROM.
    assert 256 < flip_flops(found["ram"]) < 256 + 100
    assert flip_flops(found["kept"]) < 10


def test_a_ram_can_keep_its_words_through_a_reset(tool, tmp_path):
    text = """stream i from "std_in"; stream o to "std_out";
    box f in (x :: word 2) out (y :: word 8)
    state (v :: vector 0..3 of word 8 initially <<1, 2, 3, 4>>)
    match a -> (y = v @ a, v = update v a (v @ a + 10)); wire f (i) (o);"""
    top = """module top; reg clk = 0, rst = 0; wire [7:0] a, b;
    cleared c (clk, rst, 1'b1, , 2'd2, , 1'b1, a, , );
    kept k (clk, rst, 1'b1, , 2'd2, , 1'b1, b, , );
    initial repeat (4) begin #1 $write("%0d/%0d ", a, b); rst = a == 13; #1 clk = 1; #1 clk = 0; end
    endmodule"""
    design = humec.loads(text)
    text = design.emit("verilog", module="cleared") + design.emit(
        "verilog", module="kept", reset_memories=False
    )
    (tmp_path / "d.v").write_text(text + top)
    tool("iverilog", "-o", "sim", "d.v")
    assert tool("vvp", "-n", "sim").stdout == b"3/3 13/13 3/13 13/23 "


def test_examples_synthesise_without_latches(tool, tmp_path):
    designs = [humec.load(path).emit("verilog") for path in EXAMPLES]
    (tmp_path / "all.v").write_text("".join(designs))
    script = "read_verilog -noautowire all.v; proc; check -assert; synth -noabc -run coarse:fine"
    script += "; techmap; select -assert-none t:*latch* t:*LATCH*; select -assert-min 1 t:*DFF*"
    assert tool("yosys", "-q", "-p", script).stderr == b""


@pytest.mark.parametrize(
    ("assumption", "holds"),
    [
        ("assume low: i < 3;", True),
        ("assume low: i < 4;", False),
        ("", False),
        ("assume low: i < 3; free k :: word 4; invariant other: f.y != k || k < 4;", False),
        (
            "assume low: i < 3; free constant k :: word 4; ghost g :: word 4 = k;"
            "invariant same: g == 0 || g == k;",
            True,
        ),
    ],
)
def test_yosys_proves_an_invariant_only_under_its_assumption(assumption, holds, tool, tmp_path):
    text = f"""stream i from "std_in"; stream o to "std_out"; {assumption}
    box f in (x :: word 4, old :: word 4) out (y :: word 4, new :: word 4)
    match (a, b) -> (a + b, a);
    wire f (i, f.new initially 0) (o, f.old); invariant small: f.y < 6;"""
    (tmp_path / "d.v").write_text(humec.loads(text).emit("verilog"))
    script = (
        "read_verilog -formal d.v; prep -flatten -auto-top; sat -seq 4 -prove-asserts -set-assumes"
    )
    verdict = b"no model found: SUCCESS" if holds else b"model found: FAIL"
    assert verdict in tool("yosys", "-p", script).stdout


def test_without_buffers_yosys_assumes_that_an_offer_stands(tool, tmp_path):
    text = """stream i from "std_in"; stream o to "std_out";
    box f in (x :: word 4) out (y :: word 4) state (on :: bool)
    match (on = false) -> (on = true) | (x = v) -> (y = v, on = false);
    wire f (i) (o); ghost last :: word 4 = i; invariant same: present(i) || o == last;"""
    script = "read_verilog -formal d.v; prep -flatten -auto-top; sat -seq 5 -prove-asserts"
    (tmp_path / "d.v").write_text(humec.loads(text).emit("verilog", buffers=False))
    assert b"SUCCESS" in tool("yosys", "-p", f"{script} -set-assumes").stdout
    assert b"FAIL" in tool("yosys", "-p", script).stdout


def test_a_wider_assumption_is_refused():
    text = (DESIGNS / "mul.hume").read_text() + "assume quiet: !past(present(input));"
    with pytest.raises(humec.CompileError, match="only an `assume` on the value"):
        humec.loads(text).emit("verilog")


HANDSHAKES = """module top;
  reg clk = 0, rst = 0, iv = 0, ar = 0, br = 0; reg [7:0] i = 0, na = 0, nb = 0;
  wire ir, av, bv; wire [7:0] a, b; reg owed = 0;
  dut d (clk, rst, iv, ir, i, av, ar, a, bv, br, b, , );
  always @(posedge clk) begin
    if (av && a !== na || bv && b !== nb || owed && !av && !rst) $display("wrong");
    owed <= av && !ar;
    if (iv && ir) i <= i + 1;
    if (av && ar) na <= na + 1;
    if (bv && br) nb <= nb + 1;
    if (rst) {i, na, nb} <= 0;
    {iv, ar, br} <= $random;
  end
  initial begin
    repeat (100) #1 clk = !clk;
    #1 rst = 1;
    repeat (2) #1 clk = !clk;
    #1 rst = 0;
    repeat (600) #1 clk = !clk;
    $display("%0d %0d", na > 50, nb > 50);
  end
endmodule"""


@pytest.mark.parametrize("stall", ["", "may stall"])
def test_slow_neighbours_and_reset_lose_nothing(stall, tool, tmp_path):
    text = f"""stream i from "std_in"; stream a to "std_out" {stall}; stream b to "std_err";
    box f in (x :: word 8, n :: word 8) out (y :: word 8, z :: word 8, m :: word 8)
    match (v, k) -> (v, k, k + 1); wire f (i, f.m initially 0) (a, b, f.n);"""
    (tmp_path / "d.v").write_text(humec.loads(text).emit("verilog", module="dut") + HANDSHAKES)
    tool("iverilog", "-o", "sim", "d.v")
    assert tool("vvp", "-n", "sim").stdout == b"1 1\n"


def test_awkward_names(icarus):
    text = """stream reg' from "std_in"; stream reg_next to "std_out";
    box module in (x :: word 8, n :: word 8) out (begin' :: word 8, begin_next :: word 8)
    match (v, k) -> (v + k, v);
    wire module (reg', module.begin_next initially 1) (reg_next, module.n);
    invariant endmodule: module.n < 9;
    box always in (ff :: bool) out (comb :: bool) state (step, clk :: bool)
    match rst -> (comb = let fires = rst != step in fires {- */ `x {0} -}, step = clk);
    wire always.comb to always.ff initially true;"""
    design = humec.loads(text, "1 café\n.hume")
    assert icarus(design)(b"2 3").stdout == b"3\n5\n"
    assert "module hume_1_cafu00e9 (" in design.emit("verilog")
    for name in ("wire", "1st", "a b"):
        with pytest.raises(humec.UsageError, match="cannot name"):
            design.emit("verilog", module=name)


def test_only_the_public_api_is_imported():
    for folder, extra in (("humec_verilog", set()), ("tests", {"humec.testing"})):
        modules = set()
        for path in (ROOT / folder).glob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Import):
                    modules |= {alias.name for alias in node.names}
                elif isinstance(node, ast.ImportFrom):
                    modules.add(node.module)
                    if node.module == "humec":
                        assert {alias.name for alias in node.names} <= set(humec.__all__)
        ours = {name for name in modules if name.split(".")[0] == "humec"}
        assert {"humec"} <= ours <= {"humec", "humec.ir", "humec.hooks", *extra}


def test_verilator_takes_an_index_that_is_too_narrow_to_be_out_of_range(tool, tmp_path):
    design = humec.loads("""stream i from "std_in"; stream o to "std_out";
        box b in (x :: word 2) out (y :: word 8) state (m :: vector 0..3 of word 8)
        match x -> (y = m @ (x as word 8), m = update m (x as word 8 + 1) 1);
        wire b (i) (o);""")
    (tmp_path / "design.v").write_text(design.emit("verilog"))
    assert tool("verilator", "--lint-only", "-Wall", "design.v").stderr == b""
