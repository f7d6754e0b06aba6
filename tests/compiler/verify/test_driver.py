"""The driver, with an engine that answers as it is told to."""

from multiprocessing import Event
from time import sleep

import pytest

import humec
from humec._hooks.components import Engine
from humec._hooks.specs import hookimpl
from humec._hooks.task import Answer
from humec._ir.properties import Check
from humec._pipeline.keys import CHECKS
from humec._source.diagnostic import CompileError, Diagnostic, UsageError
from humec._source.source import Source
from humec._tools.budget import LimitReached
from humec._tools.tool import ToolError
from humec._verify import driver
from humec._verify.job import Options
from humec._verify.plan import plan
from humec._verify.portfolio import limits
from support.paths import PROGRAMS
from support.running import one_box

COUNTER = PROGRAMS / "counter.hume"


class Told(Engine):
    name = "told"

    def __init__(self, solve):
        self.solve = solve

    @hookimpl
    def humec_engines(self):
        return [self]


def design_with(solve, *kinds):
    design = humec.load(COUNTER, plugins=[Told(solve)])
    if kinds:
        checks = tuple(Check(kind, kind) for kind in kinds)
        design._loaded.compilation = design._loaded.compilation.given(CHECKS, checks)
    return design


def none(task):
    return Answer("none")


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [
        (LimitReached("raise --timeout"), 3, "raise --timeout"),
        (CompileError([Diagnostic("E0001", "too many boxes", Source("a", ""))]), 3, "too many"),
        (ToolError("pan failed"), 4, "pan failed"),
        (KeyError("oops"), 4, "the plugin `Told` failed"),
    ],
)
def test_a_failing_engine_gives_unknown(error, code, words):
    def fail(task):
        raise error

    results = humec.verify(design_with(fail), engine="told")
    assert [(each.verdict, each.exit_code) for each in results] == [("unknown", code)] * 2
    assert words in results[0].reason


def test_a_run_that_does_not_replay_is_our_bug():
    design = design_with(lambda task: Answer("found", [{}]))
    [result] = humec.verify(design, engine="told", only="deadlock")
    assert (result.verdict, result.exit_code, result.trace) == ("unknown", 4, None)
    assert "bug in humec" in result.reason


def test_a_cover_that_no_run_reaches_is_violated():
    [result] = humec.verify(design_with(none, "cover"), engine="told")
    assert (result.verdict, result.exit_code) == ("violated", 1)


def test_holds_is_qualified_unless_run_time_errors_are_ruled_out(tmp_path):
    (path := tmp_path / "divides.hume").write_text(one_box("word 2", "word 2", "x -> 3 div x"))

    def notes(solve, **options):
        design = humec.load(path, plugins=[Told(solve)])
        return humec.verify(design, engine="told", **options)[0].notes

    assert notes(none) == ()
    assert "only runs up to a run-time error" in notes(none, only="deadlock")[0]
    assert notes(lambda task: Answer("unknown" if task.check.kind == "runtime" else "none"))


def test_results_are_reported_as_they_arrive_and_returned_in_order():
    arrived, first_shown = [], Event()

    class Watcher(driver.Listener):
        def finished(self, job, result):
            arrived.append(result.name)
            first_shown.set()

    def solve(task):
        assert task.check.name == "wraps" or first_shown.wait(30)
        return Answer("none")

    work = plan([design_with(solve)._loaded], Options("told", jobs=2))
    assert [result.name for result in driver.run(work, Watcher())] == ["deadlock", "wraps"]
    assert arrived == ["wraps", "deadlock"]


def test_a_slow_reader_of_results_costs_no_check_its_time():
    class Slow(driver.Listener):
        def finished(self, job, result):
            sleep(1.6 if result.name == "deadlock" else 0)

    def solve(task):
        for _ in range(8 if task.check.name == "wraps" else 2):
            sleep(0.05)
            task.report("working")
        return Answer("none")

    work = plan([design_with(solve)._loaded], Options("told", timeout=1, jobs=2))
    assert [each.verdict for each in driver.run(work, Slow())] == ["holds"] * 2


def test_the_timeout_binds_an_engine_that_ignores_it(monkeypatch):
    monkeypatch.setattr(limits, "_GRACE_SECONDS", 0)
    design = design_with(lambda task: sleep(60))
    results = humec.verify(design, engine="told", timeout=0.05, jobs=1)
    assert [result.reason for result in results] == ["no answer within 0.05 s; raise --timeout"] * 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"only": "warps"}, "did you mean `wraps`"),
        ({"only": "zzz"}, "choose from deadlock, wraps"),
        ({"only": []}, "names no check"),
        ({"engine": "spn"}, "did you mean `spin`"),
        ({"fairness": "fair"}, "`strong`"),
        ({"timeout": 0}, "--timeout"),
        ({"timeout": float("nan")}, "--timeout"),
        ({"jobs": -1}, "--jobs"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(UsageError, match=words):
        humec.verify(humec.load(COUNTER), **options)
