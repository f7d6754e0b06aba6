"""One SPIN search for the safety checks that have the same states."""

import humec
from humec.hooks import CHECKS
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
    text = TWO_COUNTERS.replace(
        "invariant small", "invariant both: c.n + c.k < 24; invariant small"
    )
    names = ["both", "small", "not_4", "even"]
    results = humec.verify(humec.loads(text), engine="spin", only=names, jobs=1)
    assert [each.verdict for each in results] == ["holds", "holds", "violated", "holds"]
    assert results[0].states == results[3].states
