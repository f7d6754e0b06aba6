"""A third party's front end, made with the builder, and what humec does with its mistakes."""

import json

import pytest

import humec
from humec.hooks import Answer, Engine, hookimpl
from humec.ir import BOOL, NetworkBuilder
from support.paths import PROGRAMS
from support.running import forked_command

PLUGIN = """
from dataclasses import replace
from humec.hooks import *
from humec.ir import *

BOXES, BUILT = Key("boxes"), Key("built")

def build(source, options):
    make, word = NetworkBuilder(source, options.schedule), IntType(2)
    graph = make.graph
    make.box("top.add", {"x": word, "never": word}, {"y": word, "none": word})
    (x,) = make.leaves("top.add.x")
    make.rule("top.add", ["x"], {"y": [graph.add(x, graph.const(int(source.text), 2))]})
    make.box("top.idle", {"x": word}, {"y": word})
    make.rule("top.idle", ["x"], {"y": make.leaves("top.idle.x")})
    make.stream("input", "std_in", is_input=True)
    make.stream("output", "std_out", is_input=False)
    make.wire("input", "top.add.x")
    make.wire("top.add.y", "output")
    make.wire("top.add.none", "top.idle.x")
    make.wire("top.idle.y", "top.add.never")
    three = graph.equals(make.signal("put_value", "top.add.y"), 3)
    make.check("no_three", "invariant", graph.not_(graph.and_(make.signal("put", "output"), three)))
    make.check("adds", "progress", make.signal("fired", "top.add"))
    return make.build()

class Add(Frontend):
    name, suffixes = "add", (".add",)
    def load(self, source, options):
        network = build(source, options)
        return Loaded({NETWORK: network, CHECKS: network.checks})

class Count(Pass):
    name, needs, gives = "count", (NETWORK,), BOXES
    def run(self, context):
        return len(context[NETWORK].boxes)

class Again(Backend):
    name = "again"
    def emit(self, context):
        return str(derive(BOXES, {NETWORK: context[NETWORK]}))

humec_frontends = hookimpl(lambda: [Add()])
humec_passes = hookimpl(lambda: [Count()])
humec_backends = hookimpl(lambda: [Again()])
"""


@pytest.fixture
def run(tmp_path):
    def run(*arguments, plugin=PLUGIN, **options):
        (tmp_path / "one.add").write_text("1")
        (tmp_path / "add.py").write_text(plugin)
        return forked_command(*arguments, "one.add", "--plugin", "add.py", cwd=tmp_path, **options)

    return run


def test_a_built_network_runs_and_derive_keeps_the_plugin(run):
    assert run("run", input="0\n1\n").stdout == "1\n2\n"
    assert run("-b", "again").stdout == "2"


@pytest.mark.parametrize("engine", ["abc", "spin", "spin-processes"])
def test_a_built_network_is_verified(engine, run):
    done = run("verify", "--json", "--engine", engine, "--only", "no_three", "--only", "deadlock")
    verdicts = [each["verdict"] for each in json.loads(done.stdout)["results"]]
    assert verdicts == ["holds", "violated"]


def test_starvation_is_checked_and_replayed(run, tmp_path):
    report = run("verify", "--json", "--starvation", "--engine", "abc").stdout
    verdicts = {each["name"]: each["verdict"] for each in json.loads(report)["results"]}
    assert (verdicts["top.add.fires"], verdicts["top.idle.fires"]) == ("holds", "violated")
    (tmp_path / "report.json").write_text(report)
    done = run("run", "--replay", "report.json", "--only", "top.idle.fires")
    assert "`top.idle.fires` is violated" in done.stderr


def test_starvation_never_replaces_another_check(run):
    done = run("verify", "--starvation", plugin=PLUGIN.replace('"adds"', '"top.idle.fires"'))
    assert (done.returncode, "that name is taken" in done.stderr) == (2, True)


WIDE = "replace({0}, wires=({0}.wires[0]._replace(type=IntType(3)), *{0}.wires[1:]))"
MISTAKES = {
    "front end `add`: malformed Network: box `top.add`: `x` is word 2, but its wire is word 3": {
        "NETWORK: network": f"NETWORK: {WIDE.format('network')}"
    },
    "front end `add`: malformed Network: expected Network, not NoneType": {
        "NETWORK: network": "NETWORK: None"
    },
    "malformed CHECKS: expected Check, not int": {"CHECKS: network.checks": "CHECKS: [1]"},
    "malformed Machine": {"CHECKS: network.checks": "MACHINE: 1"},
    "expected Loaded, not dict": {"return Loaded(": "return ("},
    "there is no wire at `top.add.y`": {'make.wire("top.add.y", "output")': ""},
    "back end `again`: malformed Network": {
        "{NETWORK: context[NETWORK]}": f"{{NETWORK: {WIDE.format('context[NETWORK]')}}}"
    },
    "pass `count`: malformed Network: expected Network, not int": {
        "NETWORK: network, ": "BUILT: network, ",
        "(NETWORK,), BOXES": "(BUILT,), NETWORK",
        "len(context[NETWORK].boxes)": "1",
    },
}


@pytest.mark.parametrize("expected", MISTAKES)
def test_a_mistake_names_the_plugin(expected, run):
    plugin = PLUGIN
    for old, new in MISTAKES[expected].items():
        plugin = plugin.replace(old, new)
    done = run("-b", "again", plugin=plugin)
    assert (done.returncode, done.stdout) == (4, "")
    assert "the plugin `add.py`" in done.stderr and expected in done.stderr


@pytest.mark.parametrize(
    ("mistake", "expected"),
    [
        (lambda make: make.box("a", {}, {}), "more than one box"),
        (lambda make: make.stream("a.x", "std_in", is_input=True), "more than one port or stream"),
        (lambda make: make.wire("a.y", "a.x"), "`a.y` has two wires"),
        (lambda make: make.wire("a.x", "a.y"), "no output port or input stream `a.x`"),
        (lambda make: make.rule("a", ["y"], {}), "no input `y`"),
        (lambda make: make.rule("a", [], {"x": []}), "no output `x`"),
        (lambda make: make.signal("ghost", "a.x"), "no box or wire has"),
    ],
)
def test_the_builder_refuses_a_wrong_name(mistake, expected):
    make = NetworkBuilder(humec.Source("a", ""))
    make.box("a", {"x": BOOL}, {"y": BOOL})
    make.wire("a.y", "a.x", initial=[1])
    with pytest.raises(humec.HumecError, match=expected):
        mistake(make)


ANSWERS = {
    "expected Answer, not NoneType": None,
    "no status is 'proved'": Answer("proved"),
    "neither steps nor an error": Answer("found"),
    "no step to loop back to at position 1": Answer("found", [{}], 1),
    "step 1: expected Mapping": Answer("found", [{}, 3]),
    "no stream at position 9": Answer("found", [{("arrive", 9, 0): 1}]),
    "`input` has no choice `stall`": Answer("found", [{("stall", 0, 0): 1}]),
    "2 is not an unsigned number of width 1": Answer("found", [{("value", 0, 0): 2}]),
    "expected str, not int": Answer("unknown", reason=3),
}


@pytest.mark.parametrize("is_batched", [False, True])
@pytest.mark.parametrize("expected", ANSWERS)
def test_a_malformed_answer_names_the_plugin(expected, is_batched):
    class Wrong(Engine):
        name = "wrong"

        def solve(self, task):
            return ANSWERS[expected]

        @hookimpl
        def humec_engines(self):
            return [self]

    Wrong.is_batched = is_batched
    (result,) = humec.verify(humec.load(PROGRAMS / "not.hume", plugins=[Wrong()]), engine="wrong")
    assert (result.verdict, result.exit_code) == ("unknown", 4)
    assert "the plugin `Wrong`" in result.reason and expected in result.reason
