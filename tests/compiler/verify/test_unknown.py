"""What an `unknown` tells, and `--depth`."""

import json
import time

import pytest

import humec
from humec._cli.main import main
from humec.hooks import Answer, Engine, InductionStep, hookimpl

STORE = """
stream input from "std_in";
stream output to "std_out";
box m in (at :: word 1) out (value :: word 8) state (cells :: vector 0..1 of word 8, n :: word 3)
match at -> (value = cells @ at, n = n + 1);
wire m (input) (output);
ghost copy :: vector 0..1 of word 8 = copy;
invariant same: output == copy @ input;
invariant early: m.n < 5;
"""
READS_CELL_1 = {("arrive", 0, 0): 1, ("value", 0, 0): 1}


class Stuck(Engine):
    """It posts an answer, and never comes back."""

    name = "stuck"

    def __init__(self, cell):
        self._step = InductionStep({f"m.cells'[{cell}]": 7, "copy:1": 0}, READS_CELL_1)

    @hookimpl
    def humec_engines(self):
        return [self]

    def solve(self, task):
        task.post(
            Answer("unknown", reason="tried hard", safe_cycles=9, induction_steps=[self._step])
        )
        time.sleep(60)


def stuck(cell):
    design = humec.loads(STORE, plugins=[Stuck(cell)])
    return humec.verify(design, engine="stuck", only="same", timeout=2)[0]


def test_what_was_posted_outlives_the_search():
    result = stuck(1)
    assert (result.verdict, result.to_json()["safe_cycles"]) == ("unknown", 9)
    assert result.notes[:2] == ("no run of up to 9 cycles breaks it", "stuck: tried hard")
    assert "m.cells (16), copy (16)" in result.notes[2]
    assert result.induction_table == {"copy@1": ["0"], "m.cells@1": ["7"], "input": ["1"]}


def test_steps_that_break_nothing_are_not_shown():
    assert stuck(0).induction_table is None


@pytest.mark.parametrize("engine", ["auto", "abc", "induction"])
def test_depth_is_exact(engine):
    def early(depth):
        return humec.verify(humec.loads(STORE), engine=engine, only="early", depth=depth)[0]

    length = len(early(9).trace.cycles)
    assert early(length).verdict == "violated"
    short = early(length - 1)
    assert (short.verdict, short.safe_cycles, short.exit_code) == ("unknown", length - 1, 3)
    assert "--depth" in short.reason


@pytest.mark.parametrize("more", [["--depth", "0"], ["--depth", "3", "--engine", "spin"]])
def test_a_depth_that_cannot_be_kept_is_refused(more, tmp_path, capsys):
    (tmp_path / "m.hume").write_text(STORE)
    assert main(["verify", str(tmp_path / "m.hume"), "--json", *more]) == 2
    assert "--depth" in json.loads(capsys.readouterr().out)["errors"][0]["message"]


def test_a_state_that_is_no_value_of_its_type_is_shown_as_such():
    text = """
    data Mode = A | B | C;
    box m in (go :: bool) out (o :: bool) state (mode :: Mode, n :: word 8)
    match g -> (o = n != 99 || mode == A || mode == B || mode == C, n = n + 1);
    stream i from "std_in"; stream o to "std_out"; wire m (i) (o);
    invariant known: o;
    """
    design = humec.loads(text, no_passes="guess-invariants")
    [result] = humec.verify(design, engine="induction", only="known", depth=2)
    assert set(result.induction_table["m.mode"]) == {"no Mode"}
