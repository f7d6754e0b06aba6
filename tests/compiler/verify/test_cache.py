"""`verify --cache`."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import pytest
from trust.edits import try_edits

import humec
from humec._cli.main import main
from humec._digest import code_digest
from humec._ir.graph import Graph
from humec._ir.machine import Choice, Goal, Machine, Register
from humec._verify.cache.cones import digest, goal_digests
from humec.plugins.abc.engine import AbcEngine
from humec.plugins.abc.tools import abc_tool
from humec.plugins.boogie.engine import BoogieEngine
from support.running import command


def counter(name, top=5):
    return f"""
box {name} in (step :: word 1) out (value :: word 3) state (n :: word 3 initially 0)
match s -> (value = n, n = if n == {top} then 0 else n + (s as word 3));
stream {name}_in from "{name}.in"; stream {name}_out to "{name}.out";
wire {name} ({name}_in) ({name}_out);
"""


LEFT = (
    counter("left")
    + """
invariant bounded: left.value <= 5;
invariant small: left.value < 3;
invariant steady: left.value == 2 implies not past (left.value == 4);
"""
)
RIGHT = counter("right") + "cover wraps: right.value == 0 && past (right.value == 5);\n"
TWO = RIGHT + LEFT


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def verify(cache):
    def by_name(text, name="design.hume", engine="abc", load=None, **options):
        design = humec.loads(text, name, **(load or {}))
        return {r.name: r for r in humec.verify(design, engine=engine, cache=cache, **options)}

    return by_name


def searched(results):
    return {name for name, result in results.items() if not result.cached}


def verdicts(results):
    return {name: (result.verdict, result.vacuous) for name, result in results.items()}


def forbid(monkeypatch, engine, method="solve"):
    monkeypatch.setattr(engine, method, lambda *_: pytest.fail("it searched"))


def test_a_comment_costs_no_search_even_about_vacuity_or_liveness(verify, monkeypatch):
    text = TWO + "invariant empty: left.value == 7 implies false; progress moves: left.value > 0;"
    first = verify(text)
    assert searched(first) == set(first)
    assert first["empty"].vacuous
    forbid(monkeypatch, AbcEngine)
    second = verify("-- A comment.\n\n" + text, "elsewhere/copy.hume", timeout=50)
    assert not searched(second)
    assert verdicts(second) == verdicts(first)
    for name, result in first.items():
        assert second[name].assumptions == result.assumptions
        assert second[name].to_json()["trace"] == result.to_json()["trace"]
    line = text[: text.index("invariant empty")].count("\n") + 3
    assert f"(line {line})" in second["empty"].notes[0]


def test_only_the_checks_whose_cones_changed_are_searched(verify):
    verify(TWO)
    assert searched(verify(TWO.replace("n == 5", "n == 4", 1))) <= {"wraps", "deadlock"}
    # The positions of the streams, and the numbers of the monitors' registers, all move.
    results = verify(LEFT)
    assert searched(results) <= {"deadlock"}
    assert "right" not in str(results["small"].to_json()["trace"])
    assert "left_in" in str(results["small"].to_json()["trace"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("n == 5", "n == 6"),
        ("word 3 initially 0", "word 3 initially 7"),
        ("<= 5", "<= 4"),
        ("n + (", "n - ("),
    ],
)
def test_an_edit_that_breaks_a_proof_is_seen(verify, old, new):
    assert verify(LEFT, only="bounded")["bounded"].verdict == "holds"
    assert verify(LEFT.replace(old, new), only="bounded")["bounded"].verdict == "violated"


def test_a_proof_goes_with_the_assumption_that_it_rests_on(verify):
    assumed = verify(LEFT + "assume still: left.step == 0;", only="small")["small"]
    assert (assumed.verdict, assumed.assumptions) == ("holds", ("`still`",))
    assert verify(LEFT, only="small")["small"].verdict == "violated"


def test_options_that_bear_on_a_verdict_are_in_the_key(verify):
    assert verify(LEFT, only="small")["small"].verdict == "violated"
    for _ in range(2):
        shallow = verify(LEFT, only="small", depth=2)["small"]
        assert (shallow.verdict, shallow.cached) == ("unknown", False)
    assert verify(LEFT, only="small", engine="induction")["small"].engine == "induction"


def test_another_version_of_a_tool_searches_again(verify, monkeypatch):
    verify(LEFT, only="bounded")
    newer = abc_tool()._replace(version_arguments=lambda _: "ABC 2")
    monkeypatch.setattr(AbcEngine, "tools", lambda _: [newer])
    assert searched(verify(LEFT, only="bounded"))
    assert not searched(verify(LEFT, only="bounded"))


PLUGIN = """
from humec.hooks import hookimpl

@hookimpl
def humec_engines():
    return []
"""


def test_a_plugin_is_in_the_key_and_one_with_state_turns_the_cache_off(verify, tmp_path):
    plugin = tmp_path / "plugin.py"
    for code, is_searched in ("x = 1", True), ("x = 1", False), ("x = 2", True):
        plugin.write_text(PLUGIN + code)
        results = verify(LEFT, only="bounded", load={"plugins": [plugin]})
        assert bool(searched(results)) == is_searched
    exec(PLUGIN, vars(module := ModuleType("stateful")))
    for _ in range(2):
        assert searched(verify(LEFT, only="bounded", load={"plugins": [module]}))


BATCHED = """
import pathlib
from humec.hooks import Answer, Engine, Tool, hookimpl

class Batched(Engine):
    name = description = "batched"
    is_batched = True

    def tools(self):
        return [Tool("t", "", "", lambda: "t", lambda _: pathlib.Path("version").read_text())]

    def solve(self, task):
        raise NotImplementedError

    def solve_all(self, tasks):
        with open("batches", "a") as log:
            print(len(tasks), file=log)
        return [Answer.proof() for _ in tasks]

@hookimpl
def humec_engines():
    return [Batched()]
"""


def test_checks_that_miss_after_a_batch_has_started_share_another(verify, write):
    options = {"engine": "batched", "jobs": 1, "load": {"plugins": [write(BATCHED, "batched.py")]}}
    write("1", "version")
    verify(LEFT, **options, only=["bounded", "small"])
    write("2", "version")
    batches = Path(write("", "batches"))
    results = verify(LEFT, **options, only=["bounded", "small", "deadlock"])
    assert {(each.verdict, each.cached) for each in results.values()} == {("holds", False)}
    assert len(batches.read_text().split()) <= 2


def test_a_key_is_of_the_code_that_was_loaded_not_of_a_later_edit(verify, monkeypatch):
    """Under `--watch`, humec or a plugin may be upgraded between two rounds."""
    code_digest.cache_clear()
    verify(LEFT, only="bounded")
    monkeypatch.setattr("humec._digest._files", lambda _: ())
    assert not searched(verify(LEFT, only="bounded"))


HELPED = """
box pair in (step :: word 32) out (gap :: word 32)
state (a :: word 32 initially 0, b :: word 32 initially 0)
match s -> (gap = if s == 77 then a - b else 0, a = a + s * s, b = b + s * s);
stream input from "std_in"; stream output to "std_out"; wire pair (input) (output);
invariant level: pair.gap == 0;
"""


def test_a_proof_goes_with_its_helper(verify):
    options = {"engine": "induction", "only": "level"}
    text = HELPED + "invariant equal: pair.a == pair.b;"
    load = {"no_passes": "guess-invariants"}
    assert verify(text, load=load, **options)["level"].uses == ("equal",)
    again = verify(text, load=load, **options)["level"]
    assert (again.cached, again.uses) == (True, ("equal",))
    weaker = HELPED + "invariant equal: pair.a >= pair.b && pair.a <= pair.b || pair.a == 9;"
    assert searched(verify(weaker, load=load, timeout=0.5, **options))


def test_a_run_that_does_not_replay_is_searched_for_again(verify, cache):
    verify(LEFT, only="small")
    (path,) = cache.iterdir()
    stored = json.loads(path.read_text().partition("\n")[2])
    stored["entry"]["choices"] = {}
    text = json.dumps(stored)
    path.write_text(f"{digest(path.name, text)}\n{text}")
    result = verify(LEFT, only="small")["small"]
    assert (result.verdict, result.cached) == ("violated", False)


def test_damaged_entries_are_ignored_and_mended(verify, cache):
    only = ["bounded", "small"]
    expected = verdicts(verify(LEFT, only=only))
    entries = {path: path.read_bytes() for path in cache.iterdir()}
    first, *rest = entries.values()
    swapped = dict(zip([first, *rest], [*rest, first], strict=True))
    for harm in (
        lambda data: data[:-9],
        lambda _: b"\xff\x00",
        lambda data: data.replace(b'"cycles": ', b'"cycles": 0, "was": '),
        swapped.get,
    ):
        for path, data in entries.items():
            path.write_bytes(harm(data))
        results = verify(LEFT, only=only)
        assert (verdicts(results), searched(results)) == (expected, set(only))
    assert not searched(verify(LEFT, only=only))


def test_runs_share_a_folder_and_say_what_is_cached(write, cache, capfd):
    arguments = ["verify", str(write(LEFT)), "--engine", "abc", "--cache", str(cache)]
    with ThreadPoolExecutor() as pool:
        runs = [*pool.map(lambda _: command(*arguments), range(2))]
    assert [(each.returncode, each.stderr) for each in runs] == [(1, "")] * 2
    main([*arguments, "--json"])
    results = json.loads(capfd.readouterr().out)["results"]
    assert [each["cached"] for each in results] == [True] * 4
    for path in cache.iterdir():
        path.unlink()
        path.mkdir()
    assert (main(arguments), capfd.readouterr().err.count("not kept in the cache")) == (1, 1)
    shutil.rmtree(cache)
    cache.write_text("mine")
    assert (main(arguments), cache.read_text()) == (2, "mine")
    assert "it is not a folder" in capfd.readouterr().err


def test_a_prover_is_asked_again_if_a_clause_can_now_fail(verify):
    text = """
    box b in (x :: word 2) out (y :: word 2) post y div (1 as word 2) == y div (1 as word 2);
    match v -> v;
    stream input from "std_in"; stream output to "std_out"; wire b (input) (output);"""
    (name,) = (each.name for each in humec.loads(text).network.checks if each.kind == "post")
    assert verify(text, engine="auto", only=name)[name].verdict == "holds"
    failing = text.replace("(1 as word 2)", "x")
    assert verify(failing, engine="auto", only=name)[name].verdict == "unknown"


def test_harpo(verify, monkeypatch):
    thread = "(thread obj x: Int32 := 2 x := x + 1 assert x = 3 thread)"
    text = f"(class C() {thread} class) obj c := new C()"
    verify(text, "c.harpo", "auto")
    broken = verify(text.replace("x + 1", "x + 2"), "c.harpo", "auto")
    assert "violated" in {each.verdict for each in broken.values()}
    forbid(monkeypatch, BoogieEngine, "solve_all")
    assert not searched(verify("// A comment.\n" + text, "c.harpo", "auto"))


def test_digests_tell_machines_apart_but_not_the_names_of_registers():
    def of(names="ab", initial=0, crossed=False, inputs=(0, 0), compare=Graph.ult):
        graph = Graph()
        a, b = (graph.var(name, 4) for name in names)
        x, y = (graph.choice(Choice("value", n, 0, "same name"), 4) for n in inputs)
        after = [graph.add(a, x), graph.sub(b, y)][:: -1 if crossed else 1]
        registers = Register(a, initial, after[0]), Register(b, 0, after[1])
        return goal_digests(Machine(registers, (Goal("g", compare(graph, a, b), None),), {}))[0]

    assert of() == of(names="pq") == of(inputs=(3, 3))
    flipped = of(compare=lambda graph, a, b: graph.ult(b, a))
    assert len({of(), of(initial=1), of(crossed=True), of(inputs=(0, 1)), flipped}) == 5


def test_random_edits_change_no_verdict():
    trials = try_edits(13, rounds=2)
    assert not [each.fault for each in trials if each.fault]
    assert {each.cached for each in trials} == {True, False}
