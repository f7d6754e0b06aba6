import json
from xml.etree import ElementTree

import pytest

import humec
from humec._reports.junit import junit_xml
from humec._reports.saving import file_stems
from humec._verify.outcome import Outcome
from humec._verify.results import Result
from support.reports import copier, read_waves
from support.running import command

CHECKS = """invariant small: output < 3; -- <&> \x1b[31m
cover a': output == 2;
property empty: always (b.x != b.y implies eventually output == 0);"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    (folder / "p.hume").write_text(copier(CHECKS))
    options = ["--engine", "abc", "--out", "new/out", "--junit", "j.xml"]
    assert command("verify", "p.hume", "gone\x01.hume", *options, cwd=folder).returncode == 2
    return folder


def test_each_trace_is_saved_and_replays(saved):
    out = saved / "new/out"
    assert sorted(each.name for each in out.iterdir()) == [
        "p.a-prime.json", "p.a-prime.vcd", "p.small.json", "p.small.vcd", "report.html",
    ]  # fmt: skip
    assert read_waves(out / "p.small.vcd")["streams/output"] == [3]
    replay = command("run", "p.hume", "--replay", out / "p.small.json", cwd=saved)
    assert (replay.returncode, replay.stdout) == (1, "3\n")


def test_junit_has_a_case_for_each_check_and_bad_file(saved):
    root = ElementTree.parse(saved / "j.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["5", "1", "2"]
    assert {
        (suite.get("name"), case.get("name")): [(each.tag, each.get("type")) for each in case]
        for suite in root
        for case in suite
    } == {
        ("gone\ufffd.hume", "input"): [("error", "input")],
        ("p.hume", "deadlock"): [],
        ("p.hume", "invariant small"): [("failure", "violated")],
        ("p.hume", "cover a'"): [("system-out", None)],
        ("p.hume", "property empty"): [("error", "vacuous")],
    }
    assert "<&> \ufffd[31m" in root.find(".//failure").text
    assert "false in cycle 1" in root.find(".//failure").text


def test_unknown_is_a_junit_error():
    facts = {"file": "p", "name": "n", "kind": "invariant", "engine": "abc", "seconds": 1}
    result = Result(**facts, verdict="unknown", reason="out of\0 time")
    design = humec.loads(copier())._loaded
    error = ElementTree.fromstring(junit_xml(Outcome({design: ()}, [(design, result)])))[0][0][0]
    assert (error.tag, error.get("type"), error.text) == ("error", "unknown", "out of\ufffd time")


def test_file_names_are_safe_and_distinct():
    files = ["a/p.hume", "b/p.hume", "P.hume", "-p.hume", "..", "p.a.hume", "é" * 200]
    names = ["a", "A", "a'", "a-prime", "2", "a.2", "../x", "é", "è", "x" * 300, "x" * 301]
    sizes = [(("N", value),) for value in ("1", "(1, 2)", "(1,2)", "A", "a", "'" * 99)]
    stems = list(
        file_stems((file, size, name) for file in files for size in sizes for name in names)
    )
    assert len({stem.lower() for stem in stems}) == len(stems)
    assert all(s.isascii() and "/" not in s and s[0] not in ".-" and len(s) < 220 for s in stems)


@pytest.mark.parametrize(
    "option", [("--out", "p.hume"), ("--out", "p.hume/x"), ("--junit", "no/j.xml"),
               ("--junit", "p.hume"), ("--junit", ".")]
)  # fmt: skip
def test_a_bad_destination_is_refused_before_any_search(tmp_path, option):
    (tmp_path / "p.hume").write_text(copier())
    done = command("verify", "p.hume", "--json", *option, cwd=tmp_path)
    document = json.loads(done.stdout)
    assert (done.returncode, document["results"]) == (2, [])
    assert option[1] in document["errors"][0]["message"]
    assert (tmp_path / "p.hume").read_text() == copier()
