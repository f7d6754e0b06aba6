"""Each kind of component from a third party, and each way for a plugin to be broken."""

import json
import os
import pickle

import pytest

import humec
from support.paths import PROGRAMS
from support.running import command, forked_command

NOT = PROGRAMS / "not.hume"
HEADER = "from humec.hooks import *\n"

GOOD = """
COUNT = Key("count")
LOUD = Option("loud", False, "shout")
TIMES = Option("times", 1)

class Count(Pass):
    name, needs, gives = "count-boxes", (NETWORK,), COUNT
    def run(self, context):
        return len(context[NETWORK].boxes)

class Tally(Backend):
    name, needs, options = "tally", (NETWORK, COUNT), (LOUD, TIMES)
    def emit(self, context):
        print("chatter")
        if context[TIMES] == 0:
            raise Unsupported("no fair boxes", context[NETWORK].boxes[0].span, "use `match`")
        return f"{context[COUNT]} box{'!' * context[LOUD]}" * context[TIMES]

class Guess(Engine):
    name = "guess"
    def solve(self, task):
        return Answer("found", [{("arrive", 0, 0): 1, ("value", 0, 0): 3}])

class Words(Frontend):
    name, suffixes = "words", (".words",)
    def load(self, source, options):
        return Loaded({COUNT: len(source.text.split()), NETWORK: None, CHECKS: ()})

humec_passes = hookimpl(lambda: [Count()])
humec_backends = hookimpl(lambda: [Tally()])
humec_engines = hookimpl(lambda: [Guess()])
humec_frontends = hookimpl(lambda: [Words()])
"""


@pytest.fixture
def plugin(tmp_path):
    def write(text, name="extra.py"):
        (tmp_path / name).write_text(HEADER + text)
        return tmp_path / name

    return write


def test_a_back_end_with_a_pass_and_options(plugin):
    done = forked_command(
        "-b", "tally", NOT, "--plugin", plugin(GOOD), "-O", "loud=true", "-Otimes=2"
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "1 box!1 box!", "chatter\n")
    assert "-O loud=false: shout" in forked_command("--plugin", plugin(GOOD), "list").stdout
    design = pickle.loads(pickle.dumps(humec.load(NOT, plugins=[plugin(GOOD)])))
    assert design.emit("tally", loud=True) == "1 box!"


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("times=0", "not.hume:6:5"),
        ("times=many", "takes a whole number"),
        ("luod=true", "did you mean `loud`"),
    ],
)
def test_a_refusal_or_a_bad_option_is_exit_2(option, expected, plugin):
    done = forked_command("-b", "tally", NOT, "--plugin", plugin(GOOD), "-O", option)
    assert (done.returncode, expected in done.stderr) == (2, True), done.stderr


def test_a_front_end(plugin):
    design = humec.loads("one two three", "a.words", plugins=[plugin(GOOD)])
    assert design.emit("tally") == "3 box"


def test_an_engines_run_counts_only_if_it_replays(plugin):
    def verdict(name):
        design = humec.load(PROGRAMS / f"{name}.hume", plugins=[plugin(GOOD)])
        return humec.verify(design, engine="guess")[0].verdict

    assert (verdict("unmatched_input"), verdict("network2")) == ("violated", "unknown")


def offering(component):
    backend = "class B(Backend):\n    name, emit = 'b', print\n"
    return f"{backend}humec_backends = hookimpl(lambda: [{component}])"


BROKEN = {
    "syntax": ("def (", "SyntaxError"),
    "import": ("import no_such_module", "no_such_module"),
    "exit": ("raise SystemExit(0)", "SystemExit"),
    "version": ("HUMEC_API_VERSION = 99", "wants version 99"),
    "misspelt hook": ("humec_backend = hookimpl(lambda: [])", "humec_backend"),
    "hook crashes": ("humec_backends = hookimpl(lambda: 1 / 0)", "ZeroDivisionError"),
    "class for instance": (offering("B"), "not an instance of Backend"),
    "no name": (offering("Backend()"), "has no `name`"),
    "no hook": ("def humec_backends(): return []", "marked `@hookimpl`"),
    "no emit": (offering("B()").replace("emit", "emits"), "has no `emit`"),
    "bad needs": (offering("B()").replace("name,", "needs = NETWORK; name,"), "a tuple of Keys"),
    "bad option": ("Option('p', None)", "must be a str"),
    "name taken": (offering("B()").replace("'b'", "'promela'"), "`humec` already has that name"),
    "lazy pass": ("humec_passes = hookimpl(lambda: [Lazy('p', 'nowhere:P')])", "nowhere"),
    "usurping pass": (
        "class P(Pass):\n    name, needs, gives = 'p', (), OCCUPANCY; run = print\n"
        "humec_passes = hookimpl(lambda: [P()])",
        "`analyze-occupancy` already does",
    ),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_plugin_is_named_and_the_rest_works(name, plugin):
    text, expected = BROKEN[name]
    done = forked_command("-b", "promela", NOT, "--plugin", plugin(text, "broken.py"))
    assert (done.returncode, "proctype not" in done.stdout) == (0, True), done.stderr
    assert done.stderr.count("warning: the plugin") == 1
    assert "broken.py`" in done.stderr and expected in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('print("chatter")', "1 / 0", "in its back end `tally`: ZeroDivisionError"),
        ("return len(context[NETWORK].boxes)", "exit(0)", "in its pass `count-boxes`: SystemExit"),
        ('print("chatter")', "__import__('json').loads('x')", "extra.py:15)"),
        ('print("chatter")', "raise Unsupported('no', 3)", "expected a Span"),
        ('print("chatter")', "return None", "gave NoneType"),
    ],
)
def test_a_crash_at_work_names_the_plugin_and_spares_the_output(old, new, expected, plugin):
    out = plugin("", "out.txt")
    done = forked_command("-b", "tally", NOT, "-o", out, "--plugin", plugin(GOOD.replace(old, new)))
    assert (done.returncode, out.read_text()) == (4, HEADER)
    assert "extra.py`" in done.stderr and expected in done.stderr


def test_an_engine_that_crashes_proves_nothing(plugin):
    path = plugin(GOOD.replace('return Answer("found"', 'return 1 / 0, ("found"'))
    done = forked_command("verify", NOT, "--engine", "guess", "--json", "--plugin", path)
    (result,) = json.loads(done.stdout)["results"]
    assert (done.returncode, result["verdict"], "extra.py" in result["reason"]) == (
        4,
        "unknown",
        True,
    )


def test_installed_plugins_load_unless_that_is_turned_off(plugin, tmp_path):
    plugin(GOOD, "tally.py")
    for name, target in [("tally", "tally"), ("ruin", "no_such_module")]:
        (info := tmp_path / f"humec_{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: humec-{name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[humec]\n{name} = {target}\n")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = command("list", env=env)
    assert "[humec-tally]" in done.stdout and "`humec-ruin` failed to load" in done.stderr
    done = command("list", env=env | {"HUMEC_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert ("tally" in done.stdout, "promela" in done.stdout, done.stderr) == (False, True, "")


def test_a_plugin_keeps_a_name_that_humec_took_later(plugin):
    path = plugin(GOOD.replace('"tally"', '"c"').replace('"guess"', '"random"'))
    design = humec.load(NOT, plugins=[path])
    assert design.emit("c") == "1 box"
    assert not design._loaded.registry.engines.is_built_in("random")
    with pytest.raises(humec.HumecError, match="has replaced the back end `c`"):
        humec.simulate(design, simulator="c")


def test_a_pass_keeps_a_name_that_humec_took_later_and_both_run(plugin):
    path = plugin(GOOD.replace('"count-boxes"', '"share-registers"'))
    design = humec.load(NOT, plugins=[path])
    assert design.emit("tally") == "1 box"
    assert design.emit("aiger") == humec.load(NOT).emit("aiger")
    assert humec.load(NOT, plugins=[path], no_passes="humec.share-registers").emit("aiger")
