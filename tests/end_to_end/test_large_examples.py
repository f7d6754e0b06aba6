"""The examples that are built from parts verify, and their benches find bugs planted in them."""

import shutil

import pytest

import humec
from support.paths import ROOT
from support.running import forked_command

FOLDER = ROOT / "examples"
SMALL = {"cpu": {"W": 2, "RB": 1}, "german": {"N": 2}, "crossbar": {"N": 1, "M": 2}}

LOSS = "std.Fifo ((word (std.bits M), T), DEPTH)", "std.Lossy ((word (std.bits M), T))"

# The example, the check that finds the bug, the right text and the wrong text.
BUGS = [
    ("cpu", "value_ok", "issue pc i (after u r)", "issue pc i r"),
    ("cpu", "value_ok", "d == i.ra || d == i.rb", "d == i.ra"),
    ("cpu", "pc_ok", "when a != 0", "when a > 1"),
    ("cpu", "regs_ok", " && i.op != Bnz", ""),
    ("cpu", "fetch_ok", "(address = t as Pc, pc", "(address = pc, pc"),
    ("german", "swmr", "wants = ReqE, sharers = 0", "wants = ReqE"),
    ("german", "data_ok", ", memory = if exclusive then v else *", ""),
    ("german", "served", "r == ReqE || exclusive", "r == ReqE"),
    ("crossbar", "routed1", "(route{i}.y{j} for", "(route{i}.y{M + 1 - j} for"),
    ("crossbar", "flow.in_order", *LOSS),
    ("crossbar", "delivered", *LOSS),
]


def failures(design, **options):
    results = humec.verify(design, **options)
    assert results
    return [each for each in results if each.verdict != "holds" or each.vacuous]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("cpu", {"engine": "induction"}),
        ("german", {}),
        ("crossbar", {"only": ["deadlock", "routed1", "routed2", "flow.was_sent"]}),
        pytest.param("cpu", {}, marks=pytest.mark.soak),
        pytest.param("crossbar", {}, marks=pytest.mark.soak),
    ],
)
def test_its_bench_verifies(name, options):
    design = humec.load(FOLDER / name / "bench.hume", defines=SMALL[name])
    assert design.lint() == []
    assert failures(design, **options) == []


@pytest.mark.parametrize(("name", "check", "right", "wrong"), BUGS)
def test_a_planted_bug_is_found(name, check, right, wrong, tmp_path):
    shutil.copytree(FOLDER / name, tmp_path, dirs_exist_ok=True)
    design = tmp_path / f"{name}.hume"
    text = design.read_text()
    assert text.count(right) == 1
    design.write_text(text.replace(right, wrong))
    engine = "induction" if name == "cpu" else "auto"  # The quickest for wide words.
    [result] = humec.verify(humec.load(tmp_path / "bench.hume"), only=check, engine=engine)
    assert result.verdict == "violated", result.reason


@pytest.mark.parametrize("defines", [[], ["-D", "W=32", "-D", "RB=5"]])
def test_the_cpu_runs_its_program(defines):
    done = forked_command("run", FOLDER / "cpu" / "program.hume", "--cycles", 50, *defines)
    assert done.stdout.split() == ["5", "9", "12", "14", "15"], done.stderr


@pytest.mark.soak
def test_three_caches_stay_coherent():
    design = humec.load(FOLDER / "german" / "bench.hume", defines={"N": 3})
    assert failures(design, only=["swmr", "data_ok"]) == []


@pytest.mark.soak
def test_a_larger_crossbar_routes():
    design = humec.load(FOLDER / "crossbar" / "bench.hume", defines={"N": 3, "M": 3, "DEPTH": 2})
    assert failures(design, only=["routed1", "routed3", "xbar.queue2.in_order"]) == []


def test_the_crossbar_verifies_alone():
    design = humec.load(FOLDER / "crossbar" / "crossbar.hume", top="Crossbar (2, 2, bool, 2)")
    assert failures(design, engine="abc") == []
