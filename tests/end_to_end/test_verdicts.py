"""Whole programs, through `humec.verify` and the real SPIN and ABC."""

import json
import pickle
from itertools import cycle, product, repeat

import pytest

import humec
from support.paths import PROGRAMS

EXPECTED = json.loads((PROGRAMS / "expected.json").read_text())
SCHEDULES = ["sequential", "superstep"]
CASES = [
    *product(["abc"], EXPECTED, SCHEDULES),
    *zip(repeat("spin"), EXPECTED, cycle(SCHEDULES)),
    ("spin-processes", "not", "sequential"),
    ("spin-processes", "counter_stuck", "superstep"),
    ("spin-processes", "unmatched_input", "sequential"),
]


@pytest.mark.parametrize(("engine", "name", "schedule"), CASES)
def test_shortest_deadlock(engine, name, schedule):
    design = humec.load(PROGRAMS / f"{name}.hume", schedule=schedule)
    [result] = humec.verify(design, engine=engine, only="deadlock")
    cycles = EXPECTED[name][schedule]["shortest_deadlock"]
    assert result.verdict == ("holds" if cycles is None else "violated"), result.reason
    if cycles is not None:
        assert len(result.to_json()["trace"]["cycles"]) == cycles
        assert result.shortest or engine == "spin-processes"


@pytest.mark.parametrize("engine", ["abc", "spin", "spin-processes"])
def test_liveness_over_inputs(engine):
    properties = """
    progress flows: present(output);
    property settles: eventually always !(output == 1);
    """
    design = humec.loads((PROGRAMS / "not.hume").read_text() + properties)
    flows, settles = humec.verify(design, engine=engine, only=["settles", "flows"])
    assert (flows.name, flows.verdict, flows.fairness) == ("flows", "holds", "strong"), flows
    assert settles.verdict == "violated", settles.reason
    assert settles.to_json()["trace"]["loop"] is not None


def test_a_design_and_its_result_survive_pickling():
    design = pickle.loads(pickle.dumps(humec.load(PROGRAMS / "counter_stuck.hume")))
    (result,) = humec.verify(design, engine="spin", only="deadlock")
    assert (result.name, result.verdict) == ("deadlock", "violated"), result.reason
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


def test_liveness_of_a_deep_counter():
    design = humec.loads("""
    stream output to "std_out";
    box c in (n :: word 16) out (n' :: word 16, v :: word 16) match n -> (n + 1, n);
    wire c (c.n' initially 0) (c.n, output);
    progress wraps: c.v == 0;
    """)
    [result] = humec.verify(design, engine="spin", only="wraps")
    assert result.verdict == "holds", result.reason
    assert result.states >= 2**16
