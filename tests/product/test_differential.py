"""On random networks, the simulator and both Promela models agree."""

import random

import pytest

import humec
from humec._verify.simulator import is_stuck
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


@pytest.mark.parametrize("seed", range(12))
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
    for engine in ["spin", "spin-processes"]:
        for result in humec.verify(design, engine=engine):
            cycles = expected[result.name]
            assert result.verdict == ("violated" if cycles else "holds"), (result, text)
            if result.shortest:
                assert len(result.trace.to_json()["cycles"]) == cycles
