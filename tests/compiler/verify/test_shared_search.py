"""One SPIN search for the safety checks that have the same states."""

import time

import humec
from humec._traces import replay
from humec._verify.portfolio import pace, placement
from humec.hooks import CHECKS, Answer
from humec.plugins.spin.engines import SpinEngine
from support.calls import Calls

TWO_COUNTERS = """
stream output to "std_out";
box c out (v :: word 4) state (n, k :: word 4)
match () -> (v = n, n = if n == 9 then 0 else n + 1, k = k + 2);
wire c.v to output;
invariant small: c.n < 10;
invariant not_4: c.n != 4;
invariant not_12: c.n != 12;
invariant even: c.k != 3;
"""
WITH_BOTH = TWO_COUNTERS.replace("invariant", "invariant both: c.n + c.k < 24; invariant", 1)


def test_checks_with_one_cone_share_a_search_and_each_gets_its_own_verdict(tmp_path, monkeypatch):
    searches, solve = Calls(tmp_path), SpinEngine.solve

    def counted(self, task):
        searches.append(" ".join(sorted(each.name for each in task.compilation[CHECKS])))
        return solve(self, task)

    monkeypatch.setattr(SpinEngine, "solve", counted)
    names = ["small", "not_4", "not_12", "even"]
    results = humec.verify(humec.loads(TWO_COUNTERS), engine="spin", only=names, jobs=1)
    assert [each.verdict for each in results] == ["holds", "violated", "holds", "holds"]
    assert (results[1].trace.check, results[1].shortest) == ("not_4", True)
    assert sorted(searches) == ["even", "not_12 not_4 small", "not_12 small"]


def test_a_search_also_answers_the_checks_on_part_of_its_state():
    names = ["both", "small", "not_4", "even"]
    results = humec.verify(humec.loads(WITH_BOTH), engine="spin", only=names, jobs=1)
    assert [each.verdict for each in results] == ["holds", "holds", "violated", "holds"]
    assert results[0].states == results[3].states


def test_a_search_that_starts_again_leaves_no_check_waiting(monkeypatch):
    def give_up(self, task):
        time.sleep(0.3 if task.check.name == "both" else 0)
        return Answer.unknown("too hard")

    monkeypatch.setattr(SpinEngine, "solve", give_up)
    monkeypatch.setattr(placement, "_MAX_PAUSED", 0)
    for name in ("_TURN_SECONDS", "_FIRST_RESTART_SECONDS"):
        monkeypatch.setattr(pace, name, 0.05)
    results = humec.verify(humec.loads(WITH_BOTH), engine="spin", only=["both", "small"], jobs=1)
    assert [each.reason for each in results] == ["too hard"] * 2


def test_a_run_that_does_not_replay_is_reported_for_a_check_on_part_of_the_state(monkeypatch):
    def refuse(*_):
        raise replay.ReplayError("no such run")

    def solve(self, task):
        is_broken = [each.name for each in task.compilation[CHECKS]] == ["both", "not_4"]
        return Answer.counterexample([{}] * 5) if is_broken else Answer.proof()

    monkeypatch.setattr(SpinEngine, "solve", solve)
    monkeypatch.setattr(replay, "replay", refuse)
    both, part = humec.verify(humec.loads(WITH_BOTH), engine="spin", only=["both", "not_4"], jobs=1)
    assert (both.verdict, part.verdict, part.exit_code) == ("holds", "unknown", 4)
    assert "no such run" in part.reason
