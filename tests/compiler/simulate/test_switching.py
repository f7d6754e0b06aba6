"""Which simulator runs never shows, except in the time taken."""

import itertools
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

import humec
from humec._runtime import streams
from humec._simulate import native, switching
from support.c import run_on_both, switching_at_once
from support.simulation import Outcome, echo, humec_run
from support.tools import fake_tool

PAIRS = """stream input from "std_in"; stream output to "std_out";
box sum in (x :: (int 12, word 8)) out (y :: (int 12, word 8)) state (total :: word 8)
match (a, b) -> (y = (a, total), total = total + b);
wire sum (input) (output);"""
LINES = "".join(f"{n % 99 - 9} {n % 7}\n" for n in range(1100))


@pytest.fixture
def switches(monkeypatch):
    """The cycle at which each run went over to C."""
    cycles, run = [], native.run
    monkeypatch.setattr(native, "run", lambda *given: cycles.append(given[3]) or run(*given))
    return cycles


@pytest.fixture
def once(monkeypatch):
    """Each file is loaded once, and so built once."""
    from humec._cli import run

    designs, load = {}, run.load_design

    def load_once(path, *others):
        return designs.get(path) or designs.setdefault(path, load(path, *others))

    monkeypatch.setattr(run, "load_design", load_once)


def test_unusual_input_among_plain_lines(write, once, monkeypatch):
    monkeypatch.setattr(streams, "PIECE", 512)
    path, lines, codes = write(PAIRS), LINES.splitlines(keepends=True)[:200], []
    for odd in [
        *("0x10 +3\n", "1\n\n2\n", "1 2 3 4 5\n6\n", "1 2\r3 4\r\n", '"1";"2"\n', "−1 2\n"),
        *("(1,\n2)\n", "(1\n2)\n1,,2\n", "1" + " " * 600 + "2\n", "-0 -0\n", "0" * 99 + " 1\n"),
        *(
            "1 2 3 256\n",
            "2048 1\n",
            "1 -1\n",
            "1,,2\n",
            "1,5;2\n",
            "1 234;5\n",
            "(5),1\n",
            "a b\n",
        ),
        *(",\n", "1 2.0\n", "1\n", "1_0 1\n", f"1 {2**64 + 1}\n", "\ufeff1 2\n", "1\t\t2\t3\n"),
    ]:
        for separator in " ,":
            plain = "".join(lines).replace(" ", separator)
            codes.append(run_on_both(path, stdin=plain + odd + plain).code)
    assert codes.count(0) > 15 < codes.count(2)


@pytest.mark.parametrize(
    ("type_", "text"),
    [
        ("char", "aé\r\nb\n" * 50 + "€"),
        ("(char, bool)", "'a' true\n' ' FALSE\n" * 50 + "'ab' true"),
        ("(bool, Op)", "true Go\nFalse Stop\ntrue Standstill\n" * 50 + "true go"),
        ("(Op, bool)", "Go true\nStop false\n" * 50 + "Stop"),
        ("(Short, word 64)", f"A {2**64 - 1}\nBcdefgh8 100\n" * 50 + "XBcdefgh8 1\n"),
    ],
)
def test_other_types(write, type_, text):
    declarations = "data Op = Go | Stop | Standstill; data Short = A | Bcdefgh8;"
    outcome = run_on_both(write(echo(type_, declarations)), stdin=text)
    assert outcome.code == 2 and len(outcome.out) > 200


def test_a_long_run_goes_over_to_c_and_repeats_nothing(write, switches):
    path = write(PAIRS.replace("(output)", "(output trace)"))
    expected = humec_run(path, "--simulator", "python", stdin=LINES + "x")
    with switching_at_once():
        assert humec_run(path, stdin=LINES + "x") == expected
        assert humec_run(path, "--cycles", 1024, stdin=LINES).out.count("\n") == 1024
    assert switches == [1024, 1024] and "line 1101" in expected.err


def test_batches_give_way_to_c(write, switches):
    text = "".join(f"{n % 256}\n" for n in range(3000))
    with switching_at_once():
        assert humec_run(write(echo("word 8")), stdin=text) == Outcome(0, text, "")
    assert switches == [0]


def test_the_default_builds_only_for_a_long_run(write, switches):
    design = humec.load(write(PAIRS.replace("match", "match * -> (total = total) |")))
    assert humec.simulate(design, cycles=2000).cycles == 2000 and switches == []
    counter = """box c out (y :: word 8) state (n :: word 24)
match () -> (y = if n == 0 then 1 else *, n = n + 1);
stream o to "std_out"; wire c.y to o;"""
    assert humec.simulate(humec.loads(counter), cycles=2**24 + 1).outputs == {"o": [1, 1]}
    assert len(switches) == 1


@pytest.mark.parametrize("is_missing", [True, False])
def test_with_no_working_compiler(write, tmp_path, monkeypatch, switches, is_missing):
    if not is_missing:
        fake_tool(tmp_path / "bin", "cc", "print('no stdint.h'); sys.exit(1)")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    path = write(PAIRS.replace("std_out", "out.txt"))
    code, _, err = humec_run(path, "--simulator", "c", stdin=LINES)
    assert code == 4 and ("needs a C compiler" if is_missing else "no stdint.h") in err
    assert not (tmp_path / "out.txt").exists()
    with switching_at_once():
        assert humec_run(path, stdin=LINES) == (0, "", "")
    assert (tmp_path / "out.txt").read_text().count("\n") == 1100 and switches == []


def test_a_run_does_not_wait_for_a_slow_compiler(write, tmp_path, monkeypatch):
    fake_tool(tmp_path / "bin", "cc", "time.sleep(600)")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(switching._Run, "_repays", lambda *_: True)
    assert humec_run(write(PAIRS), stdin=LINES).out.count("\n") == 1100


def test_c_cannot_watch_a_run(write):
    code, _, err = humec_run(write(PAIRS), "--simulator", "c", "--trace")
    assert code == 2 and "need the Python simulator" in err


def test_line_by_line_and_then_ctrl_c(write):
    spinning = PAIRS.replace(
        "match", "match (_, 9) -> (y = (9, 9), total = 9) | (x = *, total = 9) -> () |"
    )
    command = [sys.executable, "-m", "humec", "run", write(spinning), "--simulator", "c"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, bufsize=0) as process:
        for line, answer in [
            *((f"{n} 1\n", f"{n} {n}\n") for n in range(5)),
            ("0 9\n0 0\n", "9 9\n"),
        ]:
            process.stdin.write(line.encode())
            assert process.stdout.readline() == answer.encode()
        os.kill(process.pid, signal.SIGINT)
        assert process.wait(30) == 130


def test_python_values(switches):
    design = humec.loads(PAIRS.replace("int 12", "word 12"))
    values = [(n, n % 7) for n in range(1100)]
    expected = humec.simulate(design, {"input": values}, simulator="python")
    for given in (values, iter(values), [[str(a), b] for a, b in values]):
        with switching_at_once():
            assert humec.simulate(design, {"input": given}) == expected
    assert switches == [1024] * 3
    endless = zip(itertools.count(), itertools.repeat(0))
    assert humec.simulate(design, {"input": endless}, cycles=5, simulator="c").cycles == 5
    assert next(endless) == (5, 0)
    for bad in [(4096, 0), (-1, 0), (True, 0), (1,), 1.5]:
        inputs = {"input": [(1, 1), bad]}
        assert humec.simulate(design, inputs, cycles=1, simulator="c").status == "limit"
        with pytest.raises(humec.UsageError, match="expected"):
            humec.simulate(design, inputs, simulator="c")


IDLE = """stream input from "std_in"; stream output to "std_out";
box b in (x :: word 4) out (y :: word 4) state (m :: vector 0..7 of word 2, n :: word 3)
fair x -> (y = x) | * -> (n = n + 1, m = update m n {}) | * when n == {} -> (n = n + 3);
wire b (input) (output);"""


@pytest.mark.parametrize("holes", [("(m @ n + 1)", "0 && false"), ("1", "2")])
def test_an_idle_loop_ends_in_the_same_cycle(holes):
    design = humec.loads(IDLE.format(*holes))
    for seed in range(4):
        python, c = (
            humec.simulate(design, {"input": [1, 2]}, seed=seed, simulator=each)
            for each in ("python", "c")
        )
        assert c == python and c.status == "finished" and c.cycles > 20


def test_free_variables_get_the_same_bits():
    frees = "free f :: (word 70, word 40); free constant k :: word 5;"
    check = "invariant rare: let (a, b) = f in (a + b) mod 211 != k;"
    design = humec.loads(echo("bool", frees + check))
    for seed in (0, 1, -5, 2**32, 3**90):
        python, c = (
            humec.simulate(design, {"input": [True] * 5000}, seed=seed, simulator=each)
            for each in ("python", "c")
        )
        assert c == python and c.status == "invariant"


def test_a_limit_too_large_for_a_float(monkeypatch):
    monkeypatch.setattr(switching, "PATIENCE", 1e-9)
    monkeypatch.setattr(switching, "thread_time", partial(next, itertools.count(0.0)))
    result = humec.simulate(humec.loads(PAIRS), {"input": [(1, 1)] * 1100}, cycles=10**400)
    assert (result.status, result.cycles) == ("finished", 1101)
