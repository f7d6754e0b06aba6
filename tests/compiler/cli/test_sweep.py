"""`verify --sweep`, and wildcards in `--only`."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import humec
from humec._cli.main import main
from humec._cli.sweep import combinations
from humec._cli.sweep_table import _table
from humec._source.diagnostic import UsageError
from humec._source.wildcards import matching, suggestion
from humec._verify.job import Options
from humec._verify.plan import plan
from support.running import one_box

SIZED = one_box(
    "word N",
    "word N",
    "x -> x",
    """constant N = 1; constant FAST = false;
    invariant small: output < 2;
    invariant odd: input == 3 implies output == 3;
    for i = 2 to N invariant bit{i}: output == input;
    property warned: always full(output) || present(output);""",
)


@pytest.fixture
def verify(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("p.hume").write_text(SIZED)

    def run(*arguments):
        return main(["verify", "p.hume", "--engine", "abc", *arguments]), *capfd.readouterr()

    return run


def test_a_sweep_from_end_to_end(verify, capfd):
    only = "--only", "small", "--only", "odd", "--only", "bit*"
    code, out, err = verify("--sweep", "N=3, 0,1,2,3", *only, "--out", "o", "--junit", "j.xml")
    assert code == 2
    assert [line.split() for line in out.partition("Sweep of p.hume\n")[2].split("\n")[:6]] == [
        ["check", "N=3", "N=0", "N=1", "N=2"],
        ["─" * 41],
        ["small", "violated", "error", "holds", "violated"],
        ["odd", "holds", "error", "vacuous", "holds"],
        ["bit2", "holds", "error", "-", "holds"],
        ["bit3", "holds", "error", "-", "-"],
    ]
    assert "violated  invariant small [N=2]" in out and "With N=2:" in out
    assert "note: with N=0\n" in err and err.count("W0301") == 1
    suites = ElementTree.parse("j.xml").getroot()
    assert [each.get("name") for each in suites] == [f"p.hume [N={n}]" for n in (3, 0, 1, 2)]
    assert [each.get("value") for each in suites.iter("property")] == ["3", "0", "1", "2"]
    for size in 2, 3:
        assert main(["run", "p.hume", "--replay", f"o/p.N-{size}.small.json"]) == 1
        assert f"With N={size}:" in capfd.readouterr().err


def test_json_names_the_values_in_the_order_given(verify, capfd):
    sweeps = "--sweep", "N=2,0,1+2", "--sweep", "FAST=true"
    _, out, _ = verify(*sweeps, "--only", "small", "--coverage", "--json")
    report = json.loads(out)
    sizes = [[("N", 2), ("FAST", True)], [("N", "1+2"), ("FAST", True)]]
    for key in "results", "coverage":
        assert [list(each["sweep"].items()) for each in report[key]] == sizes
    assert report["errors"][0]["sweep"] == {"N": 0, "FAST": True}
    Path("r.json").write_text(out)
    assert main(["run", "p.hume", "--replay", "r.json", "--only", "sm*", "-D", "N=1+2"]) == 1
    assert "With N=1+2, FAST=true:" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sweep", "NN=1,2,3"], "no constant `NN` for --sweep; did you mean `N`?"),
        (["--sweep", "N=1,2", "-D", "X=1"], "no constant `X` for -D"),
        (["--sweep", "N=2+", "--sweep", "FAST=true,false"], "--sweep N=2+: "),
        (["--sweep", "N=1,2", "--sweep", "N=3"], "swept twice"),
        (["--sweep", "N=1,2", "-D", "N=3"], "both a --sweep and a -D"),
        (["--sweep", "N=1", "2"], "`2` is not a file; if it is a value"),
        (["--sweep", "N=1", "N=2"], "`N=2` is not a file; if it is a value"),
        (["--sweep", "N=1,2", "--only", "bit3"], "no check called `bit3`"),
        (["--sweep", "N=1,2", "-D", "FAST=nothing"], "at every size"),
    ],
)
def test_a_mistake_gets_one_message(verify, arguments, message):
    code, out, err = verify(*arguments)
    assert (code, err.count(message), "holds" in out) == (2, 1, False), err


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (" 8 , 2,8", ["8", "2"]),
        ("(1, 2),<<3, 4>>,{a = 1, b = 2}", ["(1, 2)", "<<3, 4>>", "{a = 1, b = 2}"]),
        ("',','(',\"a,\\\",b\"", ["','", "'('", '"a,\\",b"']),
        ("x',y'", ["x'", "y'"]),
        ("M==2,M-1,8 - 1", ["M==2", "M-1", "8 - 1"]),
    ],
)
def test_values_end_at_commas_outside_brackets_and_quotes(text, values):
    assert combinations([("N", text)], ()) == [(("N", each),) for each in values]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2,,4", "empty"),
        ("2,", "in quotes"),
        ("2 4 8", "commas"),
        ("2..8", "commas"),
        ("2-8", "commas"),
        ("2 to 8", "commas"),
        ("[2, 4]", "commas"),
        ("{2..8}", "commas"),
        ("1,2,W=3,4", "a --sweep of its own"),
        ("(1,2", "brackets"),
        (",".join(map(str, range(1001))), "1,001 combinations"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_list_of_values(text, message):
    with pytest.raises(UsageError, match=message):
        combinations([("N", text)], ())


def lines_of(sizes, rows):
    table = _table([(("N", str(n)),) for n in range(sizes)], rows, 80)
    return "".join(text for text, _ in table).splitlines()


def test_many_checks_that_hold_become_one_row():
    rows = {f"c{n}": ["-", "holds"] for n in range(500)} | {"bad": ["holds", "unknown"]}
    assert [line.split() for line in lines_of(2, rows)[2:4]] == [
        ["bad", "holds", "unknown"],
        ["(500", "other", "checks)", "-", "holds"],
    ]


def test_many_sizes_become_the_rows():
    lines = lines_of(60, {name: ["violated"] * 60 for name in "abcdef"})
    assert (lines[0].split(), len(lines)) == (["size", *"abcdef"], 62)


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("cell[3].*", ["cell[3].ok"]),
        ("cell[?].ok", ["cell[3].ok"]),
        ("cell?.ok", ["cell3.ok"]),
        ("a*", ["a*"]),
        ("cell", []),
        ("*x" * 40 + "y", []),
    ],
)
def test_only_stars_and_question_marks_are_wild(pattern, names):
    assert matching(pattern, ["cell[3].ok", "cell3.ok", "a*", "ab", "x" * 99]) == names


@pytest.mark.parametrize(
    ("typed", "meant"), [("link", "link.*"), ("tx", "*.tx.*"), ("invariant routed", "routed")]
)
def test_an_instance_or_a_pasted_title_gets_a_suggestion(typed, meant):
    assert suggestion(typed, ["link.tx.pre", "routed"]) == f"did you mean `{meant}`?"


def test_the_plan_has_exact_names():
    design = humec.loads(SIZED, defines={"N": 3})
    assert plan([design._loaded], Options(only=["bit?", "odd"])).options.only == {
        "bit2",
        "bit3",
        "odd",
    }
    assert plan([design._loaded], Options(only=["bit2, odd"])).options.only == {"bit2", "odd"}
    with pytest.raises(UsageError, match=r"no check that matches `smal.*did you mean `small`"):
        humec.verify(design, only="smal??")
