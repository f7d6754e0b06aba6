"""The commands on a design with no network, with a script in Boogie's place."""

import json
import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import humec
from humec._cli.main import main
from humec._targets.boogie import tree as t
from humec.plugins.boogie.tools import environment
from support.paths import ROOT
from support.theories import Theories, procedure, source_for
from support.tools import CAPTURED

ODOMETER = ROOT / "examples" / "odometer.hume"
PLUGIN = """\
from support.theories import Theories, procedure, t
from humec.hooks import hookimpl

@hookimpl
def humec_frontends():
    return [Theories([procedure("p", *(t.Assert(True, n) for n in range(3)))], smoke_tests={})]
"""


def replay(name):
    return f"cat '{CAPTURED}/boogie3/{name}.txt'"


def first_then(first, later):
    return f'if [ "$(wc -l < "$log")" -eq 1 ]; then {first}; else {later}; fi'


PROVED = replay("proved")
SECOND_FAILS = first_then(replay("second_fails"), PROVED)


@pytest.fixture
def boogie(tmp_path, monkeypatch):
    """Installs a script, and gives a function that lists the process of each start."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    log = tmp_path / "starts"

    def install(script):
        (tmp_path / "boogie").write_text(f"#!/bin/sh\nlog='{log}'\necho $$ >> \"$log\"\n{script}\n")
        (tmp_path / "boogie").chmod(0o755)
        return lambda: list(map(int, log.read_text().split()))

    return install


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.theory").write_text(source_for(3))

    def run(*arguments, smoke_tests=()):
        Path("plugin.py").write_text(PLUGIN.format(smoke_tests))
        code = main([*arguments, "--plugin", "plugin.py"])
        return code, *capsys.readouterr()

    return run


def design(count, **settings):
    body = (t.Assert(True, number) for number in range(count))
    plugin = Theories([procedure("p", *body)], **settings)
    return humec.loads(source_for(count), "a.theory", plugins=[plugin])


@pytest.mark.parametrize("jobs", [1, 3])
def test_many_checks_share_a_run_that_outlasts_a_turn(boogie, jobs):
    starts = boogie(f"sleep 1.2; {PROVED}")
    results = humec.verify(design(500), jobs=jobs)
    assert [each.verdict for each in results] == ["holds"] * 500
    assert len(starts()) == 1


def test_a_time_out_is_not_repeated_and_leaves_no_process(boogie):
    starts = boogie("exec sleep 60")
    results = humec.verify(design(20), timeout=0.5)
    assert {(each.verdict, each.exit_code) for each in results} == {("unknown", 3)}
    [process] = starts()
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)


def test_a_rival_answers_while_boogie_is_stuck(boogie):
    starts = boogie("exec sleep 60")
    [result] = humec.verify(humec.load(ODOMETER), only="count.pre", jobs=2, timeout=10)
    assert (result.verdict, result.engine != "boogie") == ("holds", True)
    with pytest.raises(ProcessLookupError):
        os.kill(starts()[0], 0)


def test_auto_gives_boogie_time_to_start(boogie):
    boogie(f"sleep 1.5; {replay('two_proved')}")
    [result] = humec.verify(humec.load(ODOMETER), only="count.pre", jobs=2)
    assert (result.verdict, result.engine) == ("holds", "boogie")


def test_a_good_summary_does_not_excuse_a_crash(boogie):
    boogie(f"{PROVED}; exit 1")
    assert {each.exit_code for each in humec.verify(design(2))} == {4}


def test_a_boogie_that_lingers_after_its_summary_is_ended(boogie):
    starts = boogie(f"{PROVED}; exec sleep 600")
    assert [each.verdict for each in humec.verify(design(1))] == ["holds"]
    with pytest.raises(ProcessLookupError):
        os.kill(starts()[0], 0)


@pytest.mark.parametrize(("name", "words"), [("z3_killed", "stalled"), ("z3_starved", "of memory")])
def test_boogie_3_is_not_left_to_wait_for_a_dead_solver(name, words, boogie, monkeypatch):
    monkeypatch.setattr("humec._tools.workspace._SAMPLE_SECONDS", 0.05)
    starts = boogie(f"{replay(name)}; exec sleep 600")
    [result] = humec.verify(design(1), timeout=60)
    assert (result.verdict, result.exit_code) == ("unknown", 4)
    assert words in result.reason
    with pytest.raises(ProcessLookupError):
        os.kill(starts()[0], 0)


def test_a_boogie_that_works_with_no_solver_is_left_alone(boogie, monkeypatch):
    monkeypatch.setattr("humec._tools.workspace._SAMPLE_SECONDS", 0.01)
    in_a_thread = "import threading; threading.Thread(target=exec, args=['while 1: 0', {}]).start()"
    boogie(f'exec {sys.executable} -c "{in_a_thread}"')
    assert humec.verify(design(1), timeout=1.2)[0].exit_code == 3


def test_a_failure_stands_if_the_rest_cannot_be_proved(boogie):
    boogie(first_then(replay("second_fails"), replay("z3_ended_at_once")))
    first, second = humec.verify(design(2))
    assert (first.verdict, first.exit_code, second.verdict) == ("unknown", 4, "violated")


def test_a_check_needs_all_its_obligations_and_may_be_inexact(boogie):
    boogie(SECOND_FAILS)
    both, first = humec.verify(design(2, is_exact=False, needs={"both": [0, 1], "first": [0]}))
    assert (both.verdict, both.exit_code, first.verdict) == ("unknown", 3, "holds")
    assert "a.theory:2:7: broken\n  <here>" in both.reason


def test_nothing_holds_by_a_premise_that_fails(boogie):
    starts = boogie(SECOND_FAILS)
    [result] = humec.verify(design(2, roles={1: "premise"}), only="o0")
    assert len(starts()) == 1
    assert (result.verdict, result.reason[-12:]) == ("unknown", "a.theory:2:7")


def test_a_proof_beside_a_fault_says_what_it_covers(boogie):
    boogie(SECOND_FAILS)
    [result] = humec.verify(design(2, roles={1: "fault"}), only="o0")
    assert result.verdict == "holds"
    assert result.notes == (
        "covers only runs up to an error, and there may be one at a.theory:2:7",
    )


def test_an_obligation_that_is_never_asserted_is_not_proved(boogie):
    boogie(PROVED)
    plugin = Theories([procedure("p", t.Assert(True, 0))])
    [result] = humec.verify(humec.loads(source_for(2), "a.theory", plugins=[plugin]), only="o1")
    assert (result.verdict, result.exit_code) == ("unknown", 4)


def test_without_boogie(monkeypatch):
    monkeypatch.setattr("humec.plugins.boogie.tools.find_boogie", lambda: None)
    [obligation] = humec.verify(design(1))
    assert (obligation.exit_code, obligation.reason[:17]) == (4, "boogie is missing")
    [contract] = humec.verify(humec.load(ODOMETER), only="count.pre")
    assert (contract.verdict, contract.reason, contract.notes) == ("holds", None, ())


def test_each_engine_keeps_to_its_own_checks(boogie):
    boogie(PROVED)
    [obligation] = humec.verify(design(1), engine="abc")
    assert (obligation.exit_code, obligation.reason) == (3, "abc checks only Hume programs")
    [deadlock] = humec.verify(humec.load(ODOMETER), engine="boogie", only="deadlock")
    assert (deadlock.exit_code, deadlock.reason) == (3, "boogie checks only contracts")


def test_the_terminal_shows_failures_and_counts_the_rest(boogie, command):
    boogie(SECOND_FAILS)
    code, out, _ = command("verify", "a.theory", "--junit", "j.xml", "--out", "out")
    assert code == 1
    assert "2│ claim 0001" in out
    assert "o0" not in out
    assert out.endswith("3 checks: 2 hold, 1 violated\n")
    assert "^^^^ <here>" in ElementTree.parse("j.xml").find(".//failure").text
    assert '"label":"\\u003chere>"' in Path("out/report.html").read_text()


def test_json_has_the_place(boogie, command):
    boogie(SECOND_FAILS)
    [entry] = json.loads(command("verify", "a.theory", "--json", "--only", "o1")[1])["results"]
    keys = "kind", "verdict", "reason", "line", "column", "code", "trace"
    assert [entry[key] for key in keys] == ["obligation", "violated", "broken", 2, 7, "E0402", None]


def test_a_contradiction_is_warned_of_once(boogie, command):
    boogie(replay("two_proved"))
    code, out, err = command("verify", "a.theory", smoke_tests=[0])
    assert (code, out.count("holds (!)"), err.count("warning[")) == (3, 1, 1)
    assert out.endswith("2 checks: 2 hold (2 vacuously)\n")
    assert command("verify", "a.theory", "--allow-vacuous", smoke_tests=[0])[0] == 0


def test_no_obligations_verify(command):
    Path("a.theory").write_text("")
    assert command("verify", "a.theory")[:2] == (0, "0 checks: there is nothing to prove\n")


def test_check_and_the_back_end_need_no_network(command):
    assert command("check", "a.theory")[:2] == (0, "a.theory: ok\n")
    assert command("-b", "boogie", "a.theory")[1].count("assert true;") == 3


@pytest.mark.parametrize(
    "line",
    [
        "run",
        "fmt",
        *(f"-b {name}" for name in ("promela", "promela-flat", "aiger", "graphviz", "python")),
        "verify --coverage",
        "verify --starvation",
        "verify --never a.theory",
    ],
)
def test_what_needs_a_network_says_so(command, line):
    code, out, err = command(*line.split(), "a.theory")
    assert (code, out) == (2, "")
    assert "needs a network of boxes" in err or "formats only Hume" in err


def test_condas_launcher_is_given_its_own_environment(tmp_path):
    launcher = str(tmp_path / "bin" / "boogie")
    assert environment(launcher) == {}
    (tmp_path / "conda-meta").mkdir()
    assert environment(launcher)["DOTNET_ROOT"] == str(tmp_path / "lib" / "dotnet")
