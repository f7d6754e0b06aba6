"""Random programs give the same bytes in C as in Python. `make soak` tries many more."""

from trust.simulators import compare_simulators

SEEDS = 100, 101, 102, 104, 107, 108, 115, 117, 118, 123


def test_random_programs():
    trials = [trial for seed in SEEDS for trial in compare_simulators(seed)]
    assert [each.fault for each in trials if each.fault] == []
    assert {each.ending for each in trials} == {"ran", "deadlock", "violated", "run-time error"}
