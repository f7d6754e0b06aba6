"""On random networks, the simulator, both Promela models and the circuit agree."""

import random

import pytest

import humec
from humec._simulate.simulator import is_stuck
from support.engines import ENGINES
from support.marks import in_ci
from support.networks import constant, random_network
from support.processes import simulate as simulate_in_spin
from support.running import simulate
from support.stepping import shortest_run

SCHEDULES = ["sequential", "superstep"]


def scalars(value):
    return (
        [part for item in value for part in scalars(item)] if isinstance(value, tuple) else [value]
    )


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("backend", ["promela", "promela-flat"])
def test_closed_networks_print_the_same(backend, schedule, tmp_path):
    compared = 0
    for seed in range(25):
        text, _ = random_network(seed, streams=False, fair=False)
        values = simulate(text, cycles=12, schedule=schedule).outputs["output"]
        expected = [" ".join(map(str, scalars(value))) for value in values]
        model = humec.loads(text, schedule=schedule).emit(backend)
        assert simulate_in_spin(tmp_path, model, steps=6000)[: len(expected)] == expected, text
        compared += len(expected)
    assert compared > 60


@pytest.mark.parametrize("seed", in_ci(range(12), range(6)))
def test_engines_find_what_a_search_of_the_simulator_finds(seed):
    text, ports = random_network(seed, max_boxes=3, wide=seed % 3 == 0)
    rng = random.Random(seed)
    port, type_ = rng.choice(ports)
    text += f"invariant odd: {port} != {constant(rng, type_)};"
    design = humec.loads(text, schedule=SCHEDULES[seed % 2])
    expected = {
        "deadlock": shortest_run(design, lambda frame: is_stuck(design.network, frame)),
        "odd": shortest_run(design, lambda frame: not frame.truths[0]),
    }
    for engine in ENGINES:
        for result in humec.verify(design, engine=engine):
            cycles = expected[result.name]
            assert result.verdict == ("violated" if cycles else "holds"), (result, text)
            assert result.shortest or engine != "abc" or not cycles
            if result.shortest:
                assert len(result.trace.to_json()["cycles"]) == cycles


SHAPES = [
    "always eventually {}",
    "eventually always {}",
    "always ({} implies eventually {})",
    "(always eventually {}) implies (always eventually {})",
    "{} until {}",
]
CHOOSER = """
box ticker in (t :: bool) out (t' :: bool, flag :: bool) match t -> (!t, t);
box chooser in (flag :: bool) out (pick :: word 2) fair _ -> 0 | true -> 1 | _ -> 2;
stream picks to "std_out";
wire ticker (ticker.t' initially true) (ticker.t, chooser.flag);
wire chooser.pick to picks;
progress needs_weak: picks == 2;
progress needs_strong: picks == 1;
"""


@pytest.mark.parametrize(("fairness", "kept"), [("none", 0), ("weak", 1), ("strong", 2)])
def test_abc_and_spin_agree_on_liveness(fairness, kept):
    seen = []
    for seed in range(3 * kept, 3 * kept + 3):
        text, ports = random_network(seed, max_boxes=3)
        rng = random.Random(seed)
        atoms = [
            rng.choice([f"present({port})", f"!({port} == {constant(rng, type_)})"])
            for port, type_ in rng.choices(ports, k=4)
        ]
        text += f"property p: {SHAPES[seed % len(SHAPES)].format(*atoms)};"
        text += f"progress q: {atoms[2]} || {atoms[3]};"
        design = humec.loads(text, schedule=SCHEDULES[seed % 2])
        abc, spin = (
            [r.verdict for r in humec.verify(design, engine=e, only=["p", "q"], fairness=fairness)]
            for e in ["abc", "spin"]
        )
        assert abc == spin, text
        seen += abc
    assert set(seen) == {"holds", "violated"}
    results = humec.verify(humec.loads(CHOOSER), engine="abc", fairness=fairness)
    assert [r.verdict for r in results] == ["holds"] * (1 + kept) + ["violated"] * (2 - kept)
