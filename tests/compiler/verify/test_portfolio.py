"""`--engine auto`: the real engines first, then ones that do as they are told."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from statistics import median_high
from types import SimpleNamespace

import psutil
import pytest

import humec
from humec._api import Design
from humec._design.loaded import LoadedDesign
from humec._hooks.components import Engine, LoadOptions
from humec._hooks.registry import Registry
from humec._hooks.task import Answer
from humec._pipeline.keys import PROGRAM_MACHINE
from humec._source.reading import read_source
from humec._tools.budget import Budget, LimitReached
from humec._tools.tool import ToolError
from humec._tools.workspace import Workspace
from humec._traces.replay import replay
from humec._verify.job import CheckJob, Options
from humec._verify.portfolio import limits, pace, placement, scheduler
from humec._verify.portfolio.favour import Favour
from humec._verify.portfolio.portfolio import Search
from humec._workers.local import LocalExecutor
from support.calls import Calls
from support.paths import ROOT
from support.tools import assert_nothing_left, processes_in, wait_for

HUMEC = str(Path(sys.executable).with_name("humec"))
DEEP = """
stream output to "std_out";
box count in (n :: word 16) out (n' :: word 16, shown :: word 16) match n -> (n + 1, n);
wire count (count.n' initially 0) (count.n, output);
property wraps: always eventually count.shown == 0;
"""
WIDE = """
stream input from "std_in";
stream output to "std_out";
box same in (a :: word 64) out (b :: word 64) match x -> x;
wire same (input) (output);
invariant rare: output != 0xF123456789ABCDEF;
"""
STUCK = Answer("found", [{}] * 17)


def test_a_deep_design_finishes():
    [result] = humec.verify(humec.loads(DEEP), only="wraps", timeout=120)
    assert result.verdict == "holds"


def test_spin_is_not_started_on_a_wide_design(monkeypatch):
    def give_up(task):
        raise LimitReached("too hard")

    design = humec.loads(WIDE)
    [result] = humec.verify(design, only="rare")
    assert (result.verdict, result.engine) == ("violated", "abc")
    for name in "abc", "induction":
        monkeypatch.setattr(design._loaded.registry.engines[name], "solve", give_up)
    [result] = humec.verify(design, only="rare", timeout=5)
    assert result.reason == "abc, induction: too hard"


def test_the_command_verifies_with_nothing_on_the_path(tmp_path):
    examples = [ROOT / "examples" / f"{name}.hume" for name in ("counter", "counter_stuck")]
    command = [HUMEC, "verify", "--json", *examples]
    done = subprocess.run(command, env={**os.environ, "PATH": str(tmp_path)}, capture_output=True)
    results = json.loads(done.stdout)["results"]
    assert len({each["file"] for each in results}) == len(examples)
    assert {each["engine"] for each in results} - {"induction"} == {"abc"}
    failing = {Path(each["file"]).stem for each in results if each["verdict"] != "holds"}
    assert (done.returncode, failing) == (1, {"counter_stuck"})


def test_with_no_engine_each_install_command_is_given(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("humec.plugins.abc.tools.find_abc", lambda: None)
    monkeypatch.setattr("humec.plugins.induction.solvers.finding.find_spec", lambda _: None)
    [result] = humec.verify(humec.loads(DEEP), only="wraps")
    assert result.exit_code == 4
    assert "pip install bitwuzla" in result.reason
    assert "pip install pyosys" in result.reason
    assert "install spin" in result.reason


def is_stopped(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "T"
    except OSError:
        return False


def test_a_pipe_gets_results_early_and_a_kill_leaves_no_paused_tool(tmp_path, scratch):
    hard = WIDE + "invariant easy: true;\ncover rarer: output == 0xF123456789ABCDEE;"
    (tmp_path / "hard.hume").write_text(hard)
    command = [HUMEC, "verify", tmp_path / "hard.hume", "--engine", "spin", "--jobs", "1"]
    command += ["--only", "rare", "--only", "rarer", "--only", "easy"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline().split()[:3] == [b"holds", b"invariant", b"easy"]
            wait_for(lambda: any(map(is_stopped, processes_in(scratch))))
        finally:
            process.send_signal(signal.SIGKILL)
    assert_nothing_left(scratch)


class Told(Engine):
    def __init__(self, name, score, solve):
        self.name, self.solve = name, solve
        if score:
            self.suitability = lambda task: score


def design_with(*solvers, program="counter_stuck", outsider=None):
    """The engines are called a, b and so on, best first."""
    registry = Registry()
    engines = [Told(chr(97 + n), 1 / (n + 1), solve) for n, solve in enumerate(solvers)]
    engines += [Told("outsider", None, outsider)] if outsider else []
    registry.engines._entries = {each.name: each for each in engines}
    registry.engines.owners = dict.fromkeys(registry.engines._entries, "test")
    return Design(
        LoadedDesign(read_source(ROOT / f"tests/programs/{program}.hume"), LoadOptions(), registry)
    )


def deadlock(*solvers, outsider=None, **options):
    return humec.verify(design_with(*solvers, outsider=outsider), only="deadlock", **options)[0]


def proves(task):
    return Answer("none")


def raises(error):
    def solve(task):
        raise error

    return solve


def tool(code, on_line=lambda line: None):
    def solve(task):
        with Workspace() as workspace:
            workspace.run([sys.executable, "-S", "-u", "-c", code], task.budget, on_line)
        return Answer("none")

    return solve


ENDLESS = tool("import time; time.sleep(600)")


@pytest.fixture
def quick_turns(monkeypatch):
    for name in ("_HEAD_START_SECONDS", "_TURN_SECONDS", "_FIRST_RESTART_SECONDS"):
        monkeypatch.setattr(pace, name, 0.05)


def test_an_easy_check_starts_no_second_engine(tmp_path):
    started = Calls(tmp_path)
    assert deadlock(proves, lambda task: started.append(1), jobs=4).engine == "a"
    assert [*started] == []


def test_an_engine_stays_out_unless_it_opts_in():
    assert deadlock(raises(LimitReached("no")), outsider=proves).verdict == "unknown"
    assert "name one with --engine" in deadlock(outsider=proves).reason


@pytest.mark.parametrize("error", [LimitReached("full"), ToolError("broke"), SystemExit(1)])
def test_an_answer_stands_whatever_befell_the_other_engine(error):
    result = deadlock(raises(error), proves)
    assert (result.verdict, result.engine, result.exit_code) == ("holds", "b", 0)


def test_unknown_gives_every_reason():
    result = deadlock(raises(LimitReached("full")), raises(ToolError("broke")))
    assert (result.engine, result.reason, result.exit_code) == ("auto", "a: full\nb: broke", 4)


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_timeout_ends_a_race(jobs, quick_turns):
    result = deadlock(ENDLESS, ENDLESS, timeout=0.4, jobs=jobs)
    assert (result.reason, result.exit_code) == ("a, b: no answer within 0.4 s; raise --timeout", 3)


def test_a_run_that_does_not_replay_is_always_reported():
    def wrong(task):
        return Answer("found", [{}])

    confirmed, disputed = deadlock(wrong, lambda task: STUCK), deadlock(wrong, proves)
    assert (confirmed.verdict, confirmed.engine) == ("violated", "b")
    assert "bug in humec" in confirmed.notes[0]
    assert (disputed.verdict, disputed.exit_code) == ("unknown", 4)
    assert "bug in humec" in disputed.reason


@pytest.mark.parametrize("room", [16, 0], ids=["pausing", "starting again"])
def test_one_slot_starves_nobody_and_is_never_shared(
    room, quick_turns, monkeypatch, scratch, tmp_path
):
    monkeypatch.setattr(placement, "_MAX_PAUSED", room)
    awake = Calls(tmp_path)

    def count_awake(line):
        tools = [p for p in processes_in(scratch) if b"\0-u\0" in read_command(p)]
        awake.append(sum(not is_stopped(pid) for pid in tools))

    slow = tool("import time\nfor _ in range(5): print(); time.sleep(0.02)", count_awake)
    results = humec.verify(design_with(ENDLESS, slow, program="counter"), jobs=1)
    assert [(each.verdict, each.engine) for each in results] == [("holds", "b")] * 2
    # The count is not taken in one instant, so it may straddle a change of turn.
    assert median_high(awake) <= 1


def read_command(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return b""


def spins(*_):
    while True:
        pass


def hoards(*_):
    held = []
    while True:
        if len(held) < 300:
            held.append(b"x" * 2**20)
        time.sleep(0.002)


@pytest.mark.parametrize(
    ("work", "limit"), [(spins, {"timeout": 0.1}), (hoards, {"memory": 30, "timeout": 20})]
)
@pytest.mark.parametrize("is_shared", [False, True], ids=["in an engine", "in a shared pass"])
def test_limits_end_python_code(work, limit, is_shared, monkeypatch):
    monkeypatch.setattr(limits, "_GRACE_SECONDS", 0.1)
    children = psutil.Process().children()
    design = design_with(proves if is_shared else work, program="counter")
    if is_shared:
        monkeypatch.setattr(type(design._loaded.compilation._passes[PROGRAM_MACHINE]), "run", work)
    results = humec.verify(design, jobs=1, **limit)
    assert [each.reason.split()[-1] for each in results] == [f"--{next(iter(limit))}"] * 2
    assert psutil.Process().children() == children


@pytest.mark.parametrize(
    ("die", "words"),
    [(lambda: os.kill(os.getpid(), 9), "ended by signal 9"), (lambda: os._exit(0), "failed")],
)
def test_a_worker_that_dies_gives_no_verdict(die, words):
    result = deadlock(lambda task: die())
    assert (result.verdict, result.exit_code) == ("unknown", 4)
    assert words in result.reason
    assert deadlock(lambda task: die(), proves).engine == "b"


def test_an_engine_may_verify_another_design():
    def solve(task):
        return Answer.proof() if deadlock(proves).verdict == "holds" else None

    assert deadlock(solve, timeout=3).verdict == "holds"


def test_a_short_limit_on_the_shared_passes_spares_jobs_with_a_longer_one(monkeypatch):
    monkeypatch.setattr(limits, "_GRACE_SECONDS", 0)
    design = design_with(proves, program="counter")._loaded
    slow = type(design.compilation._passes[PROGRAM_MACHINE])
    monkeypatch.setattr(slow, "run", lambda *_: time.sleep(0.3))
    with LocalExecutor([design, design.source], 1) as executor:
        queue = scheduler.Scheduler(executor, 1, lambda *_: None)
        for timeout in (None, 0.05):
            queue.add(CheckJob(design, Options("a", timeout=timeout), 0))
        assert [result.verdict for _, result in queue.results()] == ["unknown", "holds"]


def test_the_timeout_ends_code_that_never_returns_to_python():
    assert "--timeout" in deadlock(lambda task: sum(range(10**15)), timeout=0.1).reason


def test_a_program_that_an_engine_starts_by_itself_is_ended(scratch):
    def solve(task):
        subprocess.run(["sleep", "600"], cwd=scratch)

    assert "--timeout" in deadlock(solve, timeout=0.1).reason
    assert_nothing_left(scratch)


def test_time_spent_paused_is_not_charged(quick_turns):
    def busy(task):
        started = time.process_time()
        while time.process_time() < started + 0.3:
            task.budget.check()
        return Answer("none")

    began = time.monotonic()
    results = humec.verify(design_with(busy, program="counter"), jobs=1)
    assert [each.verdict for each in results] == ["holds"] * 2
    assert sum(each.seconds for each in results) <= time.monotonic() - began


@pytest.mark.parametrize(("spent", "is_favoured"), [(4, True), (6, False)])
def test_a_favourite_leaves_half_of_the_timeout_to_share(spent, is_favoured):
    job = CheckJob(humec.loads(WIDE)._loaded, Options(timeout=10), 1)
    lead = Search(job, "induction", None, SimpleNamespace(seconds=lambda: spent))
    assert Favour().best([lead], is_last_job=False) == [lead] * is_favoured


def test_what_an_engine_prints_stays_out_of_the_output(capfd):
    assert deadlock(lambda task: print("chatter") or proves(task)).verdict == "holds"
    assert tuple(capfd.readouterr()) == ("", "chatter\n")


def test_a_batched_engine_gets_every_check_at_once(tmp_path):
    design, batches = design_with(proves, program="counter"), Calls(tmp_path)
    engine = design._loaded.registry.engines["a"]
    engine.is_batched = True
    engine.solve_all = lambda tasks: batches.append(len(tasks)) or map(proves, tasks)
    assert [each.verdict for each in humec.verify(design)] == ["holds"] * 2
    assert [*batches] == [2]
    engine.solve_all = lambda tasks: [Answer.proof()]
    assert {each.exit_code for each in humec.verify(design)} == {4}


def test_replay_obeys_the_budget():
    design = design_with()
    budget = Budget()
    budget.cancelled.set()
    with pytest.raises(LimitReached):
        replay(design._loaded, design.network.checks[0], STUCK, "strong", budget)


def test_the_report_admits_that_a_run_may_not_be_the_shortest(capsys):
    from humec._cli.verify_report import Report
    from humec._explain.display import PLAIN
    from humec._verify.driver import run
    from humec._verify.job import Options
    from humec._verify.plan import plan

    work = plan([design_with(lambda task: STUCK)._loaded], Options(only=["deadlock"]))
    with Report(work.jobs, dict.fromkeys(work.designs, ()), PLAIN, print) as report:
        run(work, report)
    assert "a shorter run may exist" in capsys.readouterr().out
