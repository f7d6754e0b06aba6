"""Running many cycles at once never shows, except in the time taken."""

import random
import subprocess
import sys

import pytest

import humec
from humec._runtime import batches, driver
from humec._simulate import switching
from humec.backends import python
from support.simulation import humec_run


def program(results, rules="", width=8, extra=""):
    return f"""stream input from "std_in"; stream output to "std_out"; type W = word {width};
box first in (ab :: (W, W)) out (a, b :: W) match (a, b) -> (a, b);
box f in (a, b :: W) out (z :: (W, W)) match {rules} (a, b) -> {results};
wire first (input) (f.a, f.b); wire f.z to output; {extra}"""


@pytest.fixture
def compare(write, monkeypatch):
    """Gives the outcome, which batches must not change, and the number of cycles batched."""
    counts, run_batches = [], driver.run_batches

    def counting(*arguments):
        counts.append(run_batches(*arguments))
        return counts[-1]

    monkeypatch.setattr(batches, "BATCH_BYTES", 64)
    monkeypatch.setattr(switching, "run_batches", counting)

    def compare(source, text, *options):
        path = write(source)
        batched = humec_run(path, *options, stdin=text)
        with monkeypatch.context() as patch:
            patch.setattr(python, "circuit_of", lambda *_: None)
            assert humec_run(path, *options, stdin=text) == batched
        return batched, counts[-2]

    return compare


LINES = "".join(f"{n} {n % 7 + 1}\n" for n in range(100))


@pytest.mark.parametrize("width", [1, 7, 8, 17, 64])
@pytest.mark.parametrize(
    "results", ["(a + b, a - b)", "(lshl a b, if a < b then ~a else b)", "(a ^ b, 1)"]
)
def test_values(compare, width, results):
    draw = random.Random(width)
    pairs = [
        [draw.getrandbits(draw.choice([width, min(width, 4)])) for _ in "ab"] for _ in range(40)
    ]
    outcome, batched = compare(
        program(results, width=width), "".join(f"{a} {b}\n" for a, b in pairs)
    )
    assert (outcome.code, outcome.out.count("\n"), batched) == (0, 40, 40)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("0x10 3\n", 0),
        ("1" + " " * 80 + "\n2\n", 0),
        ("1 2", 0),
        ("1 2\r3 4\r\nx\n", 2),
        ("(1, 2)\r\n" * 20 + "x\n", 2),
        ("256 1\n", 2),
        (f"{2**64} 1\n", 2),
        ("0" * 100 + " 1\n", 0),
        ("0" * 5000 + " 1\n", 2),
        ("1_0 1\n", 2),
        ("-1 1\n", 2),
        ("1\n", 2),
        ("1;2\n3\t4\n", 0),
        ("1,,2\n", 2),
        ("1,\n2,\n", 2),
        (",1\n,2\n", 2),
        ("1\t\n2\t\n", 2),
        ("1,5;2,5\n", 2),
        ("a,b\n", 2),
    ],
)
def test_unusual_input(compare, text, code):
    outcome, batched = compare(program("(a, b)"), LINES + text)
    assert outcome.code == code
    assert batched > 80


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (program("(b div (a ^ 90), b)"), "run-time error in cycle 91"),
        (program("(a, b)", extra="invariant small: f.a < 90;"), "violated in cycle 91"),
        (program("(a, b)", extra="progress p: 9 div (f.a - 90) < 99;"), "error in cycle 91"),
        (program("(a, b)", rules="(90, _) -> * |"), ""),
    ],
)
def test_unusual_cycles(compare, source, said):
    outcome, batched = compare(source, LINES)
    assert said in outcome.err
    assert 70 < batched <= 90


@pytest.mark.parametrize("cycles", [0, 1, 50, 100, 101])
def test_cycle_limit(compare, cycles):
    outcome, _ = compare(program("(a, b)"), LINES, "--cycles", cycles)
    assert outcome.out.splitlines() == LINES.splitlines()[:cycles]


@pytest.mark.parametrize(
    "source",
    [
        program("(a, b)").replace("to output", "to output trace"),
        program("(a, b)").replace("to output", "to output initially (1, 1)"),
        program("(a, b)").replace("match  (a, b)", "fair (a, b) -> (b, a) | (a, b)"),
    ],
)
def test_programs_that_need_each_cycle(compare, source):
    outcome, batched = compare(source, LINES)
    assert (outcome.code, batched) == (0, 0)


def test_the_stand_alone_command(write):
    write(humec.loads(program("(b, a)")).emit("python"), "sim.py")
    command = [sys.executable, "-I", "-S", "sim.py"]
    done = subprocess.run(command, input="1 2\n3 4\n", capture_output=True, text=True, check=True)
    assert done.stdout == "2 1\n4 3\n"
