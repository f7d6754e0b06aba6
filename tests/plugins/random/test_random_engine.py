"""The engine `random`, alone and under `auto`."""

import time

import pytest

import humec
from humec._tools.budget import LimitReached
from humec._verify.portfolio import refuters

STREAMS = 'stream input from "std_in" may stop; stream output to "std_out" may stall;'
DEEP = f"""{STREAMS}
data Op = Clear | Add (word 96) | Keep;
box total in (op :: Op) out (alarm :: bool) state (count :: word 32 initially 0) match
  (op = Clear) -> (alarm = false, count = 0) |
  (op = Keep) -> (alarm = false) |
  (op = Add x, count = n) -> (alarm = n >= 700 && x == 0xDEADBEEF0123456789ABCDEF, count = n + 1);
wire total (input) (output);
invariant quiet: output == false;
"""
ECHO = f"""{STREAMS}
box echo in (a :: word 32) out (b :: word 32) state (count :: word 16 initially 0) match
  (a = x, count = n) when x != 77777 -> (b = 100 div (x ^& 0xFFFF), count = n + 1);
wire echo (input) (output);
"""


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr("humec.plugins.random.engine._SHORTENING_CHARACTERS", 1 << 30)


def verify(text, only, **options):
    [result] = humec.verify(humec.loads(text), only=only, **{"engine": "random", **options})
    return result


@pytest.mark.system_cc
def test_it_finds_a_wide_and_deep_bug():
    result = verify(DEEP, "quiet")
    assert result.verdict == "violated"
    assert len(result.trace.cycles) > 700


@pytest.mark.parametrize(
    ("text", "name", "verdict"),
    [
        ("", "deadlock", "violated"),
        ("", "runtime", "violated"),
        ("cover far: echo.count == 300;", "far", "holds"),
        ("property p: always (input == 4 implies next not (input == 5));", "p", "violated"),
        ("free constant k :: word 32; invariant i: input != k + 9;", "i", "violated"),
    ],
)
def test_each_kind_of_check(text, name, verdict):
    assert verify(ECHO + text, name).verdict == verdict


def test_a_long_run_keeps_to_an_assumption_that_chance_would_soon_break():
    assumed = """
    ghost last :: word 32 initially 0 = input;
    assume alternates: (input ^& 1) != (last ^& 1);
    cover far: echo.count == 500;
    """
    assert verify(ECHO + assumed, "far").verdict == "holds"


def test_it_ends_by_itself_and_proves_nothing(monkeypatch):
    monkeypatch.setattr("humec.plugins.random.engine.SECONDS", 0.02)
    result = verify(ECHO + "assume fine: input > 0 && input < 9;", "runtime")
    assert (result.verdict, result.exit_code) == ("unknown", 3)
    assert "found nothing in" in result.reason and "found nothing" not in str(result.notes)
    assert "infinite" in verify(ECHO + "progress on: output == 1;", "on").reason


def under_auto(monkeypatch, text, only, solve):
    monkeypatch.setattr(refuters, "LATE_SECONDS", 0)
    design = humec.loads(text)
    engines = design._loaded.registry.engines
    monkeypatch.setattr(engines["abc"], "solve", solve)
    for name in "spin", "induction":
        monkeypatch.setattr(engines[name], "suitability", lambda _: 0)
    [result] = humec.verify(design, only=only, jobs=2, timeout=60)
    return result


def give_up(task):
    time.sleep(0.3)
    raise LimitReached("too hard")


def test_auto_takes_its_run(monkeypatch):
    result = under_auto(monkeypatch, DEEP, "quiet", lambda _: time.sleep(60))
    assert (result.verdict, result.engine) == ("violated", "random")


def test_auto_does_not_wait_for_it(monkeypatch):
    monkeypatch.setattr(
        "humec.plugins.random.engine.RandomEngine.solve", lambda *_: time.sleep(2) or 1 / 0
    )
    assert under_auto(monkeypatch, DEEP, "quiet", give_up).reason == "too hard"


def test_without_a_compiler_only_naming_it_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = under_auto(monkeypatch, DEEP, "quiet", give_up)
    assert (result.reason, result.notes) == ("too hard", ())
    assert "cc is missing" in verify(DEEP, "quiet").reason
