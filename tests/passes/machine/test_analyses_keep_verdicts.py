"""The analyses and the optional passes make models smaller, and never change a verdict."""

import random

import pytest

import humec
from humec._pipeline.keys import ANALYSES, MACHINE
from support.marks import in_ci
from support.networks import constant, random_network
from support.paths import EXAMPLES

OPTIONAL = ["share-registers", "normalise-words"]


def outcomes(text, analyses, schedule):
    design = humec.loads(text, schedule=schedule, no_passes=[] if analyses else OPTIONAL)
    design._loaded.compilation = design._loaded.compilation.given(ANALYSES, analyses)
    results = humec.verify(design, engine="abc", timeout=120)
    assert all(result.verdict != "unknown" for result in results), results
    found = [(r.name, r.verdict, len(r.trace.cycles) if r.shortest else None) for r in results]
    return found, len(design._loaded.compilation[MACHINE].registers)


@pytest.mark.parametrize("seed", in_ci(range(100, 120), range(100, 110)))
def test_random_networks(seed):
    rng = random.Random(seed)
    text, ports = random_network(seed, max_boxes=3, wide=seed % 4 == 0)
    a, b = (f"{port} == {constant(rng, type_)}" for port, type_ in rng.choices(ports, k=2))
    text += f"invariant i: !({a}); property p: always ({a} implies eventually {b});"
    schedule = rng.choice(["sequential", "superstep"])
    (on, fewer), (off, more) = (outcomes(text, each, schedule) for each in (True, False))
    assert on == off, text
    assert fewer <= more


@pytest.mark.parametrize("name", ["counter_stuck", "traffic_lights", "full_adder_gates"])
def test_examples(name):
    text = (EXAMPLES / f"{name}.hume").read_text()
    (on, fewer), (off, more) = (outcomes(text, each, "sequential") for each in (True, False))
    assert on == off
    assert fewer < more
