"""Random programs give the same bytes in C as in Python. `make soak` tries many more."""

from trust.simulators import compare_simulators

SEEDS = range(24, 35)


def test_random_programs():
    trials = [trial for seed in SEEDS for trial in compare_simulators(seed)]
    assert [each.fault for each in trials if each.fault] == []
    assert {each.ending for each in trials} == {"ran", "deadlock", "violated", "run-time error"}
