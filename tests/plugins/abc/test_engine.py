"""The `abc` engine: each method on the real ABC, and an ABC that misleads."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

import humec
from captured.record import COUNTER
from humec._cli.main import main
from humec.plugins.abc import engine, plans, search, tools
from support.paths import EXAMPLES
from support.tools import captured, fake_tool, printed_by, processes_in, wait_for

WHEEL = tools.find_abc()
ENDLESS = """
stream output to "std_out";
box c in (n :: word 64) out (n' :: word 64, v :: word 64) match n -> (n * n + 12345, n);
wire c (c.n' initially 0) (c.n, output);
invariant far: c.v * c.v + (lshr c.v 7) != 98765432123456789;
"""
PROVED, REFUTED = captured("abc/proved"), captured("abc/refuted")
READ, _, CONFIRMED, CLAIMED, *_ = PROVED.splitlines(keepends=True)
# What pdr prints in place of its confirmation, before it goes on to claim a proof.
DENIED = printed_by(WHEEL, "Verification of clause %d failed.\n", 0) + printed_by(
    WHEEL, "Verification of %d clauses has failed.\n", 1
)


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


@pytest.mark.parametrize("name", ["proved", "equivalent", "unreachable"])
def test_a_whole_proof_is_believed(name, fake_abc):
    fake_abc(f"print({captured(f'abc/{name}')!r})")
    assert verify("right").verdict == "holds"


SPOILT = {
    "no input": (captured("abc/no_input"), ""),
    "no sizes": (PROVED.replace(READ, ""), ""),
    "other sizes": (PROVED.replace("lat =    8", "lat =    7"), ""),
    "no claim": (PROVED.replace(CLAIMED, ""), ""),
    "a claim on the way": (captured("abc/undecided").replace(READ, READ + CLAIMED), ""),
    "exit status": (PROVED, "sys.exit(1)"),
    "killed": (PROVED, "os.kill(os.getpid(), 9)"),
    "a harmless run": (REFUTED, f"open('witness', 'w').write({captured('abc/witness')!r})"),
}


@pytest.mark.parametrize("name", SPOILT)
def test_only_a_whole_proof_is_believed(name, fake_abc):
    output, ending = SPOILT[name]
    fake_abc(f"print({output!r}, flush=True)\n{ending}")
    assert verify("right").verdict == "unknown"


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        (PROVED.replace(CONFIRMED, DENIED), "Verification of clause 0 failed."),
        (captured("abc/equivalent").replace(READ, READ + DENIED), "its own check failed"),
        (PROVED.replace(CONFIRMED, ""), "did not confirm"),
    ],
    ids=["pdr", "inside dprove", "unchecked"],
)
def test_an_invariant_must_pass_abcs_own_check(output, reason, fake_abc):
    fake_abc(f"print({output!r})")
    result = verify("right")
    assert (result.verdict, result.exit_code) == ("unknown", 4)
    assert reason in result.reason


@pytest.mark.soak
def test_a_method_that_crashes_or_dawdles_gives_way(fake_abc, monkeypatch):
    monkeypatch.setattr(search, "_FIRST_SLICE_SECONDS", 0.3)
    fake_abc(
        "if 'pdr -nc' in sys.argv[3]: os.abort()\n"
        "if 'dprove' in sys.argv[3]: time.sleep(60)\n"
        f"os.execv({WHEEL!r}, sys.argv)"
    )
    assert verify("right").verdict == "holds"


def test_the_frame_that_fails_is_not_counted_as_safe(fake_abc):
    """The bounded search is stopped between the line for its last frame and its verdict."""
    deepening = captured("abc/deepening")
    assert "asserted in frame 7" in deepening
    fake_abc(f"print({deepening.partition('Output 0')[0]!r}, flush=True)\ntime.sleep(60)")
    result = verify("wrong", depth=20, timeout=2)
    assert (result.verdict, result.safe_cycles) == ("unknown", 7)


def test_a_bounded_search_goes_exactly_so_far(each_build):
    short = verify("wrong", depth=7)
    assert (short.verdict, short.safe_cycles, short.exit_code) == ("unknown", 7, 3)
    assert cycles(verify("wrong", depth=8)) == 8
    assert verify("right", depth=30).safe_cycles == 30
    assert verify("climbs", depth=2).verdict == "violated"
    live = verify("live", depth=3)
    assert (live.verdict, live.safe_cycles) == ("unknown", None)


def test_time_limit():
    result = verify("far", ENDLESS, timeout=0.4)
    assert result.verdict == "unknown"
    assert "within 0.4 s" in result.reason


def test_memory_limit():
    result = verify("far", ENDLESS, memory=1)
    assert result.verdict == "unknown"
    assert "--memory" in result.reason


def test_killed_in_mid_search(scratch, monkeypatch):
    monkeypatch.setattr(search, "_FIRST_SLICE_SECONDS", 30)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(verify, "far", ENDLESS, timeout=30)
        [pid] = wait_for(lambda: [p for p, name in processes_in(scratch).items() if name == WHEEL])
        os.kill(pid, signal.SIGKILL)
    assert running.result().verdict == "unknown"
    assert "signal 9" in running.result().reason


def test_the_wheel_is_found_but_not_imported():
    code = "import sys, humec.plugins.abc.tools as t; print(t.find_abc(), 'pyosys' in sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code], text=True, env={"PATH": ""})
    assert output.endswith("pyosys/yosys-abc False\n")


def test_without_the_wheel_the_path_is_searched(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [])
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert tools.find_abc() is None
    for name in ["abc", "berkeley-abc", "yosys-abc"]:
        path = fake_tool(tmp_path / "bin", name, "")
        assert tools.find_abc() == path


def test_a_proof_after_a_run_that_could_not_be_read_is_not_believed(fake_abc):
    fake_abc(f"print({REFUTED!r} if 'pdr -nc' in sys.argv[3] else {PROVED!r})")
    assert "disagree" in verify("right").reason


def test_without_any_engine_doctor_says_how_to_get_one(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tools, "PathFinder", Mock(find_spec=lambda name: None))
    monkeypatch.setattr("humec.plugins.induction.solvers.finding._origin", lambda name: None)
    system_abc = shutil.which("berkeley-abc")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["doctor"]) == 4
    said = capsys.readouterr().out
    assert "install berkeley-abc" in said
    assert "no engine can run" in said
    (tmp_path / "berkeley-abc").symlink_to(system_abc)
    assert main(["doctor"]) == 0
    assert verify("right").verdict == "holds"
