"""The design as hardware, and the plugin as a package."""

import ast
from pathlib import Path

import pytest

import humec

ROOT = Path(__file__).parents[1]
EXAMPLES = sorted((ROOT.parents[1] / "examples").glob("*.hume"))


def test_examples_synthesise_without_latches(tool, tmp_path):
    designs = [humec.load(path).emit("verilog") for path in EXAMPLES]
    (tmp_path / "all.v").write_text("".join(designs))
    script = "read_verilog -noautowire all.v; proc; check -assert; synth -noabc -run coarse:fine"
    script += "; techmap; select -assert-none t:*latch* t:*LATCH*; select -assert-min 1 t:*DFF*"
    assert tool("yosys", "-q", "-p", script).stderr == b""


@pytest.mark.parametrize(
    ("assumption", "holds"),
    [("assume low: i < 3;", True), ("assume low: i < 4;", False), ("", False)],
)
def test_yosys_proves_an_invariant_only_under_its_assumption(assumption, holds, tool, tmp_path):
    text = f"""stream i from "std_in"; stream o to "std_out"; {assumption}
    box f in (x :: word 4, old :: word 4) out (y :: word 4, new :: word 4)
    match (a, b) -> (a + b, a);
    wire f (i, f.new initially 0) (o, f.old); invariant small: f.y < 6;"""
    (tmp_path / "d.v").write_text(humec.loads(text).emit("verilog"))
    script = "read_verilog -formal d.v; prep; sat -seq 4 -prove-asserts -set-assumes"
    verdict = b"no model found: SUCCESS" if holds else b"model found: FAIL"
    assert verdict in tool("yosys", "-p", script).stdout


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
    invariant endmodule: module.n < 9;"""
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
