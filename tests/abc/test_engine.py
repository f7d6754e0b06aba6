"""The `abc` engine: each method on the real ABC, and an ABC that misleads."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import humec
from humec._verify.job import Job
from humec.plugins.abc import engine, plans, search, tools
from support.tools import fake_tool, processes_in, wait_for

EXAMPLES = Path(__file__).parents[2] / "examples"
WHEEL = tools.find_abc()
COUNTER = """
stream step from "std_in";
stream output to "std_out";
box c in (by :: word 2, n :: word 8) out (n' :: word 8, v :: word 8)
match (by, n) when n < 20 -> (n + (by as word 8), n) | (_, n) -> (0, n);
wire c (step, c.n' initially 1) (c.n, output);
invariant right: c.v < 23;
invariant wrong: c.v != 22;
progress climbs: output >= 20;
progress live: output >= 20 || step == 0;
"""
ENDLESS = """
stream output to "std_out";
box c in (n :: word 64) out (n' :: word 64, v :: word 64) match n -> (n * n + 12345, n);
wire c (c.n' initially 0) (c.n, output);
invariant far: c.v * c.v + (lshr c.v 7) != 98765432123456789;
"""
READ = "model: i/o = 3/ 1  lat = 8  and = 9"
PROVED = "Property proved.\nStatus = 1  Frames = 1   Cex is not defined."


def verify(name, text=COUNTER, **options):
    [result] = humec.verify(humec.loads(text), engine="abc", only=name, **options)
    return result


def cycles(result):
    assert result.verdict == "violated", result.reason
    return len(result.trace.to_json()["cycles"])


def keep_attempt(monkeypatch, planner, position):
    plan = getattr(plans, planner)
    monkeypatch.setattr(engine, planner, lambda *given: [plan(*given)[position]])


@pytest.fixture(params=[WHEEL, "berkeley-abc"], ids=["wheel", "debian"])
def each_build(request, monkeypatch):
    monkeypatch.setattr(engine, "find_abc", lambda: shutil.which(request.param))


@pytest.fixture
def fake_abc(tmp_path, monkeypatch):
    def install(python):
        path = fake_tool(tmp_path / "bin", "abc", python)
        monkeypatch.setattr(engine, "find_abc", lambda: path)

    return install


@pytest.mark.parametrize("position", [0, 1, 2, 4, 5])
def test_each_method_proves_and_refutes_alone(position, each_build, monkeypatch):
    keep_attempt(monkeypatch, "for_finite_runs", position)
    assert verify("right").verdict == "holds"
    wrong = verify("wrong")
    assert (cycles(wrong), wrong.shortest) == (8, True)


def test_counting_rounds_proves_only_what_is_true(monkeypatch):
    keep_attempt(monkeypatch, "for_infinite_runs", 1)
    assert verify("live").verdict == "holds"
    assert verify("climbs", timeout=0.5).verdict == "unknown"


def test_a_lasso_is_short(each_build):
    result = verify("climbs")
    assert cycles(result) <= 2
    assert result.trace.loop is not None
    assert not result.shortest


def test_a_run_is_not_called_shortest_if_that_search_is_cut_short(fake_abc, monkeypatch):
    monkeypatch.setattr(engine, "_SECONDS_TO_SHORTEN_RUN", 0)
    fake_abc(f"if 'bmc3' in sys.argv[3]: time.sleep(60)\nos.execv({WHEEL!r}, sys.argv)")
    result = verify("wrong")
    assert cycles(result) >= 8
    assert not result.shortest


@pytest.mark.parametrize(
    ("example", "defines", "check"),
    [("adder", {"N": 64}, "adds"), ("arbiter", {"N": 64}, "one_winner")],
)
def test_wide_designs(example, defines, check):
    design = humec.load(EXAMPLES / f"{example}.hume", defines=defines)
    assert [r.verdict for r in humec.verify(design, engine="abc", only=check)] == ["holds"]


def test_one_bad_input_among_2_to_the_64(each_build):
    text = """
    stream input from "std_in"; stream output to "std_out";
    box b in (x :: word 64) out (y :: word 64) match x -> x * 3 + 1;
    wire b (input) (output);
    invariant rare: output != 0;
    invariant moves: input != output;
    """
    result = verify("rare", text)
    assert (cycles(result), result.shortest) == (1, True)
    assert str(2**64 // 3) in str(result.trace.to_json())
    assert verify("moves", text).verdict == "holds"


@pytest.mark.parametrize(
    ("output", "ending", "verdict"),
    [
        (f"{READ}\n{PROVED}", "", "holds"),
        ("Cannot open input file", "", "unknown"),
        (PROVED, "", "unknown"),
        (f"{READ.replace('8', '7')}\n{PROVED}", "", "unknown"),
        (f"{READ}\nStatus = 1  Frames = 1  Cex", "", "unknown"),
        (f"{READ}\nUNSATISFIABLE\nStatus = -1  Frames = 1  Cex", "", "unknown"),
        (f"{READ}\nVerification of invariant with 2 clauses FAILED.\n{PROVED}", "", "unknown"),
        (f"{READ}\n{PROVED}", "sys.exit(1)", "unknown"),
        (f"{READ}\n{PROVED}", "os.kill(os.getpid(), 9)", "unknown"),
        (
            f"{READ}\nStatus = 0  Frames = 1  Cex",
            "open('witness', 'w').write('\\n000# DONE')",
            "unknown",
        ),
    ],
)
def test_only_a_whole_proof_is_believed(output, ending, verdict, fake_abc):
    fake_abc(f"print({output!r}, flush=True)\n{ending}")
    assert verify("right").verdict == verdict


def test_a_method_that_crashes_or_dawdles_gives_way(fake_abc, monkeypatch):
    monkeypatch.setattr(search, "_FIRST_TURN_SECONDS", 0.3)
    fake_abc(
        "if 'pdr -nc' in sys.argv[3]: os.abort()\n"
        "if 'dprove' in sys.argv[3]: time.sleep(60)\n"
        f"os.execv({WHEEL!r}, sys.argv)"
    )
    assert verify("right").verdict == "holds"


def test_time_limit():
    result = verify("far", ENDLESS, timeout=0.4)
    assert result.verdict == "unknown"
    assert "within 0.4 s" in result.reason


def test_memory_limit():
    result = Job(humec.loads(ENDLESS), 1, "abc", megabytes=1).run()
    assert result.verdict == "unknown"
    assert "--memory" in result.reason


@pytest.mark.parametrize("how", ["cancel", "kill"])
def test_stopping_in_mid_search(how, scratch, monkeypatch):
    monkeypatch.setattr(search, "_FIRST_TURN_SECONDS", 30)
    job = Job(humec.loads(ENDLESS), 1, "abc", seconds=30)
    budget = job.budget()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(job.run, budget)
        [pid] = wait_for(lambda: [p for p, name in processes_in(scratch).items() if name == WHEEL])
        if how == "kill":
            os.kill(pid, signal.SIGKILL)
        else:
            budget.cancelled.set()
    assert running.result().verdict == "unknown"
    assert {"kill": "signal 9", "cancel": "interrupted"}[how] in running.result().reason


def test_the_wheel_is_found_but_not_imported():
    code = "import sys, humec.plugins.abc.tools as t; print(t.find_abc(), 'pyosys' in sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code], text=True, env={"PATH": ""})
    assert output.endswith("pyosys/yosys-abc False\n")


def test_without_the_wheel_the_path_is_searched(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [])
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert tools.find_abc() is None
    for name in ["berkeley-abc", "abc", "yosys-abc"]:
        path = fake_tool(tmp_path / "bin", name, "")
        assert tools.find_abc() == path


def test_a_proof_after_a_run_that_could_not_be_read_is_not_believed(fake_abc):
    refuted = f"{READ}\nStatus = 0  Frames = 1  Cex"
    proved = f"{READ}\n{PROVED}"
    fake_abc(f"print({refuted!r} if 'pdr -nc' in sys.argv[3] else {proved!r})")
    assert "disagree" in verify("right").reason
