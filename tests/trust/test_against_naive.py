import re
from itertools import product

import pytest

from trust.compare import compare, compare_environment, compare_seed, compare_std, program_for
from trust.cycles import Runs
from trust.layout import source
from trust.model import Box, Check, Program, Rule, Stream, Wire
from trust.naive import HOLDS, Checker
from trust.random_expressions import BIT
from trust.standard import IN_ORDER

SEEDS = {"abc": [1, 3, 8], "induction": [4, 7], "spin": [2], "spin-processes": [5]}
FAST_SEEDS = range(62, 90)


@pytest.mark.parametrize("engine", SEEDS)
def test_random_programs(engine):
    done = [each for seed in SEEDS[engine] for each in compare_seed(seed, engine, limit=8)]
    assert not [each.fault for each in done if each.fault]
    assert {each.verdict for each in done} == {"holds", "violated"}


def test_random_runs_find_what_the_naive_checker_does():
    done = compare_environment(122, "random", limit=3)
    assert not [each.fault for each in done if each.fault]
    assert "violated" in {each.verdict for each in done}


def test_many_random_programs_through_what_the_engines_share():
    done = [each for seed in FAST_SEEDS for each in compare_seed(seed, "explicit")]
    assert not [each.fault for each in done if each.fault]
    assert {each.verdict for each in done} == {"holds", "violated", "unknown"}
    assert {each.vacuous for each in done} == {True, False, None}
    assert {"pre", "post"} < {each.kind for each in done}


def test_random_programs_with_free_variables_assumptions_and_checkers():
    done = [each for seed in range(120, 128) for each in compare_environment(seed, "explicit")]
    assert not [each.fault for each in done if each.fault]
    assert {each.verdict for each in done} >= {"holds", "violated"}
    assert {each.vacuous for each in done} == {True, False, None}


def test_random_programs_with_standard_parts():
    done = [each for seed in (5, 16, 18) for each in compare_std(seed, "explicit")]
    assert not [each.fault for each in done if each.fault]
    verdicts = {(each.kind, each.verdict) for each in done}
    assert verdicts >= set(product(IN_ORDER, ["holds", "violated"]))


def test_those_programs_use_the_whole_language():
    text = "".join(source(program_for(seed, "explicit")) for seed in FAST_SEEDS)
    words = "let case data template vector int 64 define ghost final assume past peek lshl bittest"
    words += " weakuntil release within state held network top import fold vecdef vecmap vecfoldr"
    assert all(form in text for form in [" with ", "..", "[0:0]", "()", " for r ", "{j}", "q.f"])
    assert re.search(r"network \w+ \(P0", text) and "word P" in text
    assert set(words.split()) <= set(re.findall(r"\w+", text))


def stepper(pattern, unfair):
    """A bit flips for ever. A second rule, which fits when the bit matches, prints a 1."""
    flip = Rule(("v",), None, (("wrap", BIT, ("+", "v", 1)), 0), False)
    shout = Rule((pattern,), None, (0, 1), unfair)
    return Program(
        "sequential",
        (Box("b", (0,), (0, 1), True, (flip, shout)),),
        (Wire("b.o0", "b.i0", BIT, (0,)), Wire("b.o1", "sink", BIT)),
        (),
        (Stream("sink", 1, False),),
        checks=(Check("progress", "shouts", ("==", ("signal", "sink", BIT), 1)),),
    )


@pytest.mark.parametrize(
    ("pattern", "unfair", "levels"),
    [("_", False, ["strong", "weak"]), (1, False, ["strong"]), ("_", True, [])],
)
def test_both_agree_with_known_verdicts(pattern, unfair, levels):
    program = stepper(pattern, unfair)
    answers = Checker(Runs(program)).answers(*program.checks)
    assert [level for level, answer in answers.items() if answer.verdicts == HOLDS] == levels
    assert {each.fault for each in compare(program, "abc")} == {""}


@pytest.mark.parametrize(("values", "verdict"), [((0, 1), "holds"), ((0,), "violated")])
def test_final_conditions_may_take_turns_to_excuse_progress(values, verdict):
    finals = tuple(("==", ("signal", "b.o0", BIT), value) for value in values)
    program = stepper("_", unfair=True)._replace(finals=finals)
    assert {(each.verdict, each.fault) for each in compare(program, "abc")} == {(verdict, "")}
