"""What the table of a trace has, at any width, and what `--radix` and `--show` do to it."""

import io
import json
import pickle
import re
from functools import cache
from pathlib import Path

import pytest
from rich.console import Console

import humec
from humec._cli.common import _names
from humec._cli.main import main
from humec._cli.verify_report import _induction_lines
from humec._explain.display import Display
from humec._explain.evaluation import _words
from humec._explain.trace_view import show_trace
from humec._ir.terms import ordered
from humec._source.diagnostic import UsageError
from support.reports import CORE, bench, column, copier

EXAMPLES = Path(__file__).parents[3] / "examples"


def planted(file, right, wrong, checks=None):
    text = (EXAMPLES / file).read_text()
    assert right in text
    bench = re.sub("import .*", "", (EXAMPLES / checks).read_text()) if checks else ""
    return text.replace(right, wrong) + bench


FIFO = planted("fifo.hume", "wr = advance wr, count", "wr = wr, count")
GERMAN = planted("german/german.hume", "ReqE, sharers = 0)", "ReqE)", "german/bench.hume")
CPU = planted("cpu/cpu.hume", "i (after u r)", "i r", "cpu/bench.hume")
PARTS = bench("define twice = t.y.value * 2 - 11; invariant p: t.y.value < 5;", CORE)


@cache
def counterexample(text, check):
    design = humec.loads(text)
    (result,) = humec.verify(design, engine="abc", only=check)
    return design._loaded, result.trace


def table(text, check="p", width=80, radix=None, show=()):
    console = Console(file=io.StringIO(), width=width)
    show_trace(console, *counterexample(text, check), display=Display(radix, show))
    return console.file.getvalue().partition("┌─")[0]


@pytest.mark.parametrize("width", [40, 80, 200])
@pytest.mark.parametrize(
    ("text", "check", "titles"),
    [
        (FIFO, "in_order", "got fifo.oldest log due outlet.request fifo fifo.rd fifo.wr"),
        (GERMAN, "swmr", "c1.mode c2.mode c1.request c2.request dir.command1 dir.command2 dir"),
        (CPU, "value_ok", "retired.value value regs cpu.id.uop cpu.ex.bypass cpu.ex.done a b"),
    ],
    ids=["fifo", "german", "cpu"],
)
def test_the_checks_columns_and_the_messages_are_there_at_any_width(text, check, titles, width):
    shown = table(text, check, width)
    assert [title for title in titles.split() if not column(shown, title)] == []
    assert max(map(len, shown.split("\n"))) <= width
    assert "…" not in shown


def test_a_define_that_the_check_names_has_its_value():
    shown = table(CPU, "value_ok")
    expected, got = column(shown, "value"), column(shown, "retired.value")
    assert expected[:-1] == got[:-1] and "·" != expected[-1] != got[-1]


@pytest.mark.parametrize(("text", "check"), [(FIFO, "in_order"), (CPU, "value_ok")], ids="ab")
def test_terms_are_worked_out_as_the_simulator_does(text, check):
    design, trace = counterexample(text, check)
    terms = [each.term for each in design.network.conditions()]
    own = {c.term for each in design.network.checks[:2] for c in each.conditions()}
    for frame in trace._frames:
        words = _words(ordered(terms), frame)
        assert all(
            words[t] == truth for t, truth in zip(terms, frame.truths, strict=True) if t not in own
        )


def test_the_item_of_a_long_vector_that_differs_is_shown_though_it_never_changes():
    text = """type M = vector 0..31 of word 4;
    box b in (at :: word 5) state (m :: M) match (at = 17) -> () | (at = i) -> (m = update m i 9);
    stream input from "std_in"; wire input to b.at;
    ghost model :: M = update model b.at 9; invariant p: b.m == model;"""
    shown = table(text)
    assert (column(shown, "b.m@17"), column(shown, "model@17")) == (["0", "0"], ["0", "9"])


def test_a_folded_run_keeps_the_cycle_where_a_rule_first_fires():
    text = """box c state (n :: word 7) match (n = 20) -> (n = 22) | () -> (n = n + 1);
    invariant p: c.n < 50;"""
    assert re.search(r"⋮\n +21 +20 +rule 1.*\n +22 +22 +rule 2.*\n +⋮", table(text))


def test_a_stretch_of_equal_rows_is_folded():
    text = "box c state (n :: bool) match () -> (); property p: eventually within 20 c.n;"
    assert re.findall(r"^ +(\d+|⋮)", table(text), re.M) == ["1", "⋮", "20", "21"]


def test_past_the_limits_the_table_says_what_it_left_out():
    text = """template T in (x :: word 4) out (y :: word 4) match v -> v;
    instantiate T as b * 60; stream input from "std_in"; stream output to "std_out";
    for i = 2 to 60 wire b{i - 1}.y to b{i}.x; wire input to b1.x; wire b60.y to output;
    invariant p: output != 3;"""
    assert column(table(text), "b59.y") == ["3"]
    assert re.search(r"Left out: b\d+.y, .* and \d+ more", table(text))
    assert not column(table(text), "b7.y")
    assert column(table(text, show=["b?.y"]), "b7.y") == ["3"]


TWO_PARTS = """type R = {first, second, third, fourth, fifth :: word 8};
box other in (x :: R) out (y :: R) match v -> v;
box count in (tick :: bool) state (n :: word 2) match true -> (n = n + 1) | false -> ();
stream records from "r"; stream copies to "c"; stream ticks from "t";
wire other (records) (copies); wire ticks to count.tick;
assume busy: present(records); invariant p: count.n < 2;"""


def test_the_cause_comes_before_an_input_that_has_no_part_in_it():
    titles = table(TWO_PARTS, width=200).partition("cycle")[2].split()
    assert titles[:4] == ["ticks", "count.n", "count", "first"]


def test_the_fields_of_a_shown_value_share_a_heading():
    shown = table(TWO_PARTS, show=["other.y"])
    assert shown.count("other.y") == 1 and "third" in shown


@pytest.mark.parametrize("typed", ["a.b regs@3 peek(c)", " a.b, regs @ 3,peek ( c ) "])
def test_spaces_and_commas_part_the_names_to_show(typed):
    assert _names(typed) == ["a.b", "regs@3", "peek(c)"]


def test_a_trace_that_was_pickled_still_has_a_table():
    design, trace = counterexample(FIFO, "in_order")
    console = Console(file=io.StringIO())
    show_trace(console, design, pickle.loads(pickle.dumps(trace)))
    assert column(console.file.getvalue(), "fifo.wr") == ["1", "1", "2"]


@pytest.mark.parametrize(
    ("radix", "cell"),
    [
        (None, "(10, A (-3), '7')"),
        (16, "(0x0a, A (-0x3), '7')"),
        (2, "(0b01010, A (-0b011), '7')"),
    ],
)
def test_the_radix_reaches_every_number_in_a_value(radix, cell):
    check = "data D = N | A (int 3); invariant p: output != (10, A (-3), '7');"
    assert column(table(copier(check, "(word 5, D, char)"), radix=radix), "output") == [cell]


def test_the_radix_of_the_induction_table():
    rows = {"x": ["5", "200"], "d": ["S1 (-3) '7'", "no word 3"]}
    lines = [line.split() for line in _induction_lines(rows, 16, 70)]
    assert lines[2:4] == [["x", "0x05", "0xc8"], ["d", "S1", "(-0x3)", "'7'", "no", "word", "3"]]


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("t.core.exec", "t.core.exec t.core.exec.count"),
        ("t", "t.y.dest t.core.exec.count"),
        ("t.core.last.dest", "t.core.last.dest"),
        ("*.regs@?", "t.core.exec.regs@0 t.core.exec.regs@3"),
        ("peek(output)", "peek(output)"),
        ("blocked(*exec)", "blocked(t.core.exec)"),
        ("tw*", "twice"),
    ],
)
def test_show_takes_every_kind_of_name(name, titles):
    Display(None, [name]).require_names([counterexample(PARTS, "p")[0].network])
    shown = table(PARTS, show=[name])
    assert all(column(shown, title) for title in titles.split()), shown


def test_a_define_is_shown_exactly():
    shown = table(PARTS, show=["twice"])
    assert int(column(shown, "twice")[-1]) == int(column(shown, "t.y.value")[-1]) * 2 - 11


@pytest.mark.parametrize(
    ("name", "hint"),
    [("count", "t.core.exec.count"), ("output.vlaue", "output.value"), ("reg?", r"\*.reg\?")],
)
def test_an_unknown_name_gets_a_suggestion(name, hint):
    with pytest.raises(UsageError, match=f"did you mean `{hint}`"):
        Display(None, [name]).require_names([counterexample(PARTS, "p")[0].network])


def test_the_flags_on_the_command_line(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("p.hume").write_text(copier("define d = output + 1; invariant p: output < 255;", "word 8"))
    verify = ["verify", "p.hume", "--engine", "abc", "--only", "p"]
    assert main([*verify, "--show", "outptu"]) == 2
    out, err = capfd.readouterr()
    assert not out and "did you mean `output`?" in err
    assert main([*verify, "--radix", "16", "--show", "d", "--out", ".", "--junit", "j.xml"]) == 1
    assert "0x100" in capfd.readouterr().out and "0x100" in Path("j.xml").read_text()
    assert json.loads(Path("p.p.json").read_text())["cycles"][0]["outputs"] == {"output": 255}
    assert main(["run", "p.hume", "--replay", "p.p.json", "--radix", "bin", "--show", "d"]) == 1
    out, err = capfd.readouterr()
    assert (out, column(err, "d")[0]) == ("255\n", "0b100000000")
    assert main(["run", "p.hume", "--radix", "hex"]) == main(["run", "p.hume", "--show", "d"]) == 2
