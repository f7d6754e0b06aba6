import json
import random
import select
import subprocess
import sys

import pytest

import humec
from humec._ir.graph import Graph
from humec._ir.terms import evaluate, ordered
from humec.backends.python.expressions import Expressions
from support.paths import PROGRAMS
from support.simulation import echo, simulator

EXPECTED = json.loads((PROGRAMS / "expected.json").read_text())
PICK = """stream output to "std_out";
box pick in (t :: word 1) out (t' :: word 1, n :: word 2)
fair t -> (t, 1) | t -> (t, 2) | 1 -> (1, 3);
wire pick (pick.t' initially 0) (pick.t, output);"""


@pytest.mark.parametrize("schedule", ["sequential", "superstep"])
@pytest.mark.parametrize("name", [n for n in EXPECTED if EXPECTED[n]["sequential"]["output"]])
def test_expected_output(name, schedule):
    design = humec.load(PROGRAMS / f"{name}.hume", schedule=schedule)
    case = EXPECTED[name]
    inputs = {each.name: case["input"] for each in design.network.streams if each.is_input}
    fast, plain = (simulator(design, on)(inputs, case["cycles"]) for on in (True, False))
    assert fast == plain
    assert list(fast.outputs.values()) == [case[schedule]["output"]]
    if not inputs:
        deadlock = fast.cycles if fast.status == "deadlock" else None
        assert deadlock == case[schedule]["shortest_deadlock"]


def test_fair_rules_have_equal_chances_that_follow_the_seed():
    run = simulator(humec.loads(PICK))
    first, again, other = (run(cycles=2000, seed=seed).outputs["output"] for seed in (0, 0, 1))
    assert first == again != other
    assert set(first) == {1, 2}
    assert 900 < first.count(1) < 1100


def test_a_long_rule_table_compiles():
    rules = " | ".join(f"{n} -> {n + 1}" for n in range(1500))
    design = humec.loads(echo("word 16").replace("x -> x", f"{rules} | x -> x"))
    assert simulator(design)({"input": [0, 1499, 1500]}).outputs == {"output": [1, 1500, 1500]}


def test_python_values_are_checked():
    run = simulator(humec.loads(echo("(int 4, (char, word 1))")))
    assert run({"input": [(-8, ("a", 1))]}).outputs == {"output": [(-8, ("a", 1))]}
    for bad in [(8, ("a", 1)), (1, "a"), (1, ("a", 1, 1)), (1.5, ("a", 1))]:
        with pytest.raises(ValueError, match="expected"):
            run({"input": [bad]})
    with pytest.raises(ValueError, match="no input stream called 'inptu'"):
        run({"inptu": []})


def test_names_that_python_reserves_or_that_collide():
    design = humec.loads(
        """stream cycle from "std_in"; stream flush to "std_out";
    box import in (def :: word 2) out (a', a_next :: word 2) match x -> (x, 3);
    box log in (None, lambda :: word 2) out (pass :: (word 2, word 2)) match (a, b) -> (a, b);
    wire import (cycle) (log.None, log.lambda); wire log.pass to flush;""".replace("None", "del")
    )
    assert simulator(design)({"cycle": [1]}).outputs == {"flush": [(1, 3)]}


@pytest.mark.parametrize("width", [1, 3, 8, 64])
def test_every_operation_agrees_with_the_terms(width):
    graph, draw = Graph(), random.Random(width)
    a, b = graph.var("a", width), graph.var("b", width)
    binary = "and_ or_ xor add sub mul udiv urem shl lshr ashr eq ult slt concat".split()  # noqa: SIM905
    roots = [getattr(graph, name)(a, b) for name in binary]
    roots += [graph.not_(a), graph.ite(graph.ult(a, b), a, b), graph.slice(a, width - 1, 1)]
    roots += [graph.resize(a, width + 5, True), graph.resize(a, width + 5), graph.slice(a, 0, 1)]
    deep = a
    for _ in range(300):
        deep = graph.mul(graph.not_(deep), b)
    roots.append(deep)
    texts = Expressions(roots, str, str)
    code = compile(
        "\n".join([*texts.lines, f"got = [{', '.join(texts[r] for r in roots)}]"]), "", "exec"
    )
    edges = {0, 1, 2**width - 1, 2 ** (width - 1), draw.getrandbits(width), width % 2**width}
    for values in ({"a": x, "b": y} for x in edges for y in edges):
        words = evaluate(ordered(roots), lambda variable, values=values: values[variable.value])
        exec(code, values)
        assert values["got"] == [words[root] for root in roots]


@pytest.mark.parametrize("name", ["not", "ring"])
def test_the_cycle_reads_well(name, snapshot):
    text = humec.load(PROGRAMS / f"{name}.hume").emit("python")
    assert text[: text.index("# ---- ")].split("\n\n\n", 1)[1] == snapshot


def stand_alone(write, program):
    return [sys.executable, "-I", "-S", write(humec.loads(program).emit("python"), "sim.py")]


def test_stand_alone_exit_codes(write):
    command = stand_alone(write, (PROGRAMS / "unmatched_input.hume").read_text())
    for text, code, message in [("2 1", 0, ""), ("2 1 3", 1, "3 waits"), ("2 1\nx", 2, "line 2")]:
        done = subprocess.run(command, input=text, text=True, capture_output=True, timeout=60)
        assert (done.returncode, done.stdout) == (code, "2\n1\n")
        assert message in done.stderr


def test_a_pipe_gets_each_answer_before_the_next_question(write):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(stand_alone(write, echo("word 8")), **pipes) as process:
        for line in (b"7\n", b"9\n"):
            process.stdin.write(line)
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline() == line
    assert process.returncode == 0


def test_a_closed_pipe_ends_an_endless_run_quietly(write):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(stand_alone(write, PICK), **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0
