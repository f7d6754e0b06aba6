import pytest

from trust.compare import compare, compare_seed
from trust.cycles import Runs
from trust.model import FAIRNESS, Box, Check, Program, Rule, Stream, Wire
from trust.naive import answer

SEEDS = {"abc": [0, 1, 3, 4, 6], "spin": [2], "spin-processes": [5]}


@pytest.mark.parametrize("engine", SEEDS)
def test_random_programs(engine):
    done = [each for seed in SEEDS[engine] for each in compare_seed(seed, engine)]
    assert not [each.fault for each in done if each.fault]
    assert {each.verdict for each in done} == {"holds", "violated"}


def stepper(pattern, unfair):
    """A bit flips for ever. A second rule, which fits when the bit matches, prints a 1."""
    flip = Rule(("v",), None, (("+", "v", 1), 0), False)
    shout = Rule((pattern,), None, (0, 1), unfair)
    return Program(
        1,
        "sequential",
        (Box("b", (0,), (0, 1), True, (flip, shout)),),
        (Wire("b.o0", "b.i0", 0), Wire("b.o1", "sink", None)),
        (),
        (Stream("sink", 1, False),),
        checks=(Check("progress", "shouts", ("==", "sink", 1)),),
    )


@pytest.mark.parametrize(
    ("pattern", "unfair", "levels"),
    [("_", False, ["strong", "weak"]), (1, False, ["strong"]), ("_", True, [])],
)
def test_both_agree_with_verdicts_worked_by_hand(pattern, unfair, levels):
    program = stepper(pattern, unfair)
    runs, [check] = Runs(program), program.checks
    assert [each for each in FAIRNESS if answer(runs, check, each).verdict == "holds"] == levels
    assert {each.fault for each in compare(program, "abc")} == {""}


@pytest.mark.parametrize(("values", "verdict"), [((0, 1), "holds"), ((0,), "violated")])
def test_final_conditions_may_take_turns_to_excuse_progress(values, verdict):
    finals = tuple(("==", "b.o0", value) for value in values)
    program = stepper("_", unfair=True)._replace(finals=finals)
    assert {(each.verdict, each.fault) for each in compare(program, "abc")} == {(verdict, "")}
