"""The paper's listings and table, the examples, and the commands, with the real Boogie."""

import json
import re
from pathlib import Path

import pytest

import humec
from humec._cli.main import main
from support.harpo import LISTING
from support.paths import ROOT

EXAMPLES = ROOT / "examples" / "harpo"
TABLE_0 = {
    "class": "(class A class)",
    "interface": "(interface B interface) (class A implements B class)",
    "field": "(class A obj h: Int8 := 5 class)",
    "constant": "const c: real16 := 0.5",
    "while": "(class A (thread obj i := 0 (while i < 2 invariant i _< 2 do i := 2 while)))",
    "thread": "(class A obj h: Int8 := 5 (thread claim h assert h = 5 thread) class)",
}
BUGS = [
    ("counter", "count + 1, left + 1", "count + 2, left + 1", "the invariant count = left + right"),
    ("counter", "claim count, left", "claim count@0.5, left", "may not write count"),
    ("buffer", "when used < size", "when used _< size", "may not keep its invariant"),
    ("buffer", "(first + used) mod size", "first + used", "may be out of range"),
    ("buffer", "queue.put(i)", "queue.put(i - 1)", "put needs value >_ 0"),
    ("handover", "worker.collect()", "", "may not read worker.data[3]"),
    ("handover", "2 * data[i]", "3 * data[i]", "collect promises"),
]


def load(text):
    return humec.loads(text, "t.harpo")


def verify(text):
    return humec.verify(load(text), timeout=60)


def failures(text):
    return [each.reason for each in verify(text) if each.verdict == "violated"]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(text, *arguments):
        Path("t.harpo").write_text(text)
        return main([*arguments, "t.harpo"]), *capsys.readouterr()

    return run


def test_listing_0_has_two_errors_in_source_order(command):
    code, out, _ = command(LISTING % "", "verify")
    assert code == 1
    assert [line for line in out.splitlines() if line.startswith("error")] == [
        "error[E0650]: this thread may not write c: it holds 0, and needs 1",
        "error[E0650]: this thread may not read c: it holds no permission",
    ]


def test_listing_0_as_json(command):
    results = json.loads(command(LISTING % "", "verify", "--json")[1])["results"]
    failed = [(each["verdict"], each["line"], each["column"]) for each in results if each["reason"]]
    assert failed == [("violated", 4, 13), ("violated", 4, 27)]


def test_listing_2_has_none(command):
    assert command(LISTING % " claim c", "verify") == (0, "5 checks: 5 hold\n", "")


@pytest.mark.parametrize("row", TABLE_0)
def test_table_0(row, snapshot):
    prelude = load("").emit("boogie")
    assert load(TABLE_0[row]).emit("boogie").removeprefix(prelude) == snapshot


def test_boogie_takes_table_0():
    rows = [re.sub(r"\b([AB])\b", rf"\1_{row}", text) for row, text in TABLE_0.items()]
    proved = verify(" ".join(rows) + " (class Z(in n: Int8) (thread assert n < 128))")
    assert {each.exit_code for each in proved} == {0}


def test_prelude(snapshot):
    assert load("").emit("boogie") == snapshot
    assert failures("(class Z (thread assert false))") == ["the assertion false may be false"]


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.iterdir()))
def test_example_verifies(name):
    assert {each.exit_code for each in verify((EXAMPLES / name).read_text())} == {0}


@pytest.mark.parametrize("name", dict.fromkeys(name for name, *_ in BUGS))
def test_planted_bugs_are_found(name):
    """All at once, as one failure hides no other."""
    text = (EXAMPLES / f"{name}.harpo").read_text()
    bugs = [bug for example, *bug in BUGS if example == name]
    for right, wrong, _ in bugs:
        assert right in text
        text = text.replace(right, wrong)
    found = "\n".join(failures(text))
    assert [words for *_, words in bugs if words not in found] == []


def test_nothing_holds_by_an_invariant_that_another_thread_breaks(command):
    text = """(class C obj x := 0 claim x invariant x = 0
      (thread (with this do x := 1 with) thread)
      (thread (with this do assert x = 0 with) thread) class)"""
    assert {each.verdict for each in verify(text)} == {"violated", "unknown"}
    code, out, _ = command(text, "verify", "--only", "C.thread2:3:36:assert")
    assert code == 3
    assert "may lean on the obligation that fails at t.harpo:2:21" in out


def test_a_contradiction_is_no_proof(command):
    """Boogie is slow to start, so they are verified as one, with a class on each line."""
    places = {
        "pre n > 0, pre n < 0 (thread assert n = 1)": "on entry to this thread",
        "(thread assume n > 0 assume n < 0 assert n = 1)": "after this `assume`",
        "proc m() post false (thread m() assert n = 1)": "after this call of m",
        "proc m() pre n ~= n (thread (accept m() assert n = 1))": "on accepting m",
        "obj x := 0 proc m() gives x (thread claim x m() assert x = 1)": "after this call of m",
        "(thread (with this when false do assert n = 1))": "after this `when`",
        "obj k := 0 proc m() (thread claim k (accept m() when k > 0) assert n = 1)": (
            "after this `when`"
        ),
        f"(thread {'assume n > 0 ' * 20} assume n < 0 assume true assert n = 1)": "up to here",
    }
    classes = [f"(class C{n}(in n: Int8) {members})" for n, members in enumerate(places)]
    code, _, err = command("\n".join(classes), "verify")
    assert code == 3
    warned = r"warning\[W0650\]: the assumptions (.*) contradict each other.*\n.*t\.harpo:(\d+):"
    found = {int(line): where for where, line in re.findall(warned, err)}
    assert found == dict(enumerate(places.values(), 1))


def verify_threads(bodies):
    """One run, with each thread on the line of its number."""
    methods = "proc low(in v: Int8) pre v < 0 proc any() post n > 1"
    threads = "\n".join(f"(thread {each} assert n = n)" for each in bodies)
    return verify(f"(class C(in n: Int8) pre n > 0 {methods} {threads})")


def test_a_contradiction_is_found_wherever_it_stands():
    places = {
        "(if n > 5 then assume n < 3)": "after this `assume`",
        "(if n > 5 then else (if n > 2 then assume n = 6))": "after this `assume`",
        "(if n = 1 then any())": "after this call of any",
        "(if n > 5 then (with this when n = 1 do))": "after this `when`",
        "(for i: 4 do assume i > 9)": "after this `assume`",
        "(co i: 4 do assume i > 9)": "after this `assume`",
        "(accept any() when n > 5 assume n < 3 | low(in v: Int8))": "after this `assume`",
        "(accept low(in v: Int8) when v > 0 | any() when n > 1)": "on accepting low",
        "(co assume n > 5 || assume n < 3)": "after this `co`",
        "(while n > 0 do)": "after this loop",
        f"(if n > 5 then assume n < 3 {'assume true ' * 13})": "after this `assume`",
    }
    results = [each for each in verify_threads(places) if each.name.endswith(":assert")]
    assert [each.exit_code for each in results] == [3] * len(places)
    for line, (where, result) in enumerate(zip(places.values(), results, strict=True), 1):
        [note] = result.notes
        assert f"the assumptions {where} contradict each other" in note
        assert f"t.harpo:{line}:" in note


def test_dead_code_is_no_contradiction():
    results = verify_threads(
        [
            "(if n < 0 then assume true (if n = 3 then any()) assert n = 1)",
            "(while n < 0 do assume true)",
            "(for i: 0 do any())",
            "(co i: 0 do any())",
            "(accept low(in v: Int8) when n < 0 assume true | any() when n > 1)",
            "(if n > 5 then (while n > 0 do))",
        ]
    )
    assert {(each.exit_code, each._warnings) for each in results} == {(0, ())}


def doubling(count):
    levels = (f"(class C{n + 1} obj a := new C{n}() obj b := new C{n}())" for n in range(count))
    return "(class C0 obj v := 0)" + "".join(levels)


def chain(count):
    return (
        "".join(f"(class C{n} obj a := new C{n + 1}())" for n in range(count)) + f"(class C{count})"
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("(class A) (class B (thread obj a := new A()))", "made inside a thread"),
        ("(class B (thread obj a := (for i: 2 do (for j: 2 do 0))))", "local array of"),
        ("(interface I) (class B(obj i: I) (thread (with i do)))", "on an interface"),
        ("(class B obj x := 0 proc m() takes x@permission(x))", "depend on those held"),
        ("(class B obj x := 0 (thread claim x (co i: 2 claim x@i do)))", "differs from branch"),
        ("obj g := 0 (class B claim g@0) obj b := (for i: 257 do new B())", "more than 256"),
        (
            "obj g := 0 (class B claim g@0) (class C(in n: Int8) obj b := (for i: n do new B()))",
            "of unknown length",
        ),
        pytest.param(doubling(60), "paths to its fields", id="doubling"),
        pytest.param(chain(2000), "nested more than 100", id="chain"),
    ],
)
def test_what_cannot_be_translated_is_refused(text, words):
    with pytest.raises(humec.CompileError) as caught:
        load(text)
    [diagnostic] = caught.value.diagnostics
    assert diagnostic.code == "E0651"
    assert words in diagnostic.message


def test_names_that_mean_something_to_boogie_stay_names():
    text = """obj Heap := 1 const axiom := 2
    (class procedure obj havoc := 3 obj é := 4 (thread claim havoc, é, Heap
      obj old := 5 obj Permission := 6 assert Heap + axiom + havoc + é + old + Permission = 20))
    (class global obj Heap := 7) (class globals obj thread1 := 8 (thread)) (class É obj x := 1)"""
    [reason] = failures(text)
    assert "Heap is 1, axiom is 2, havoc is 3, é is 4" in reason
