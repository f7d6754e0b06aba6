"""Both solvers, and the abstraction, mean by a term what `evaluate` does."""

from random import Random

import pytest

from humec.ir import Graph, evaluate, ordered
from humec.plugins.induction.abstraction import hints, without_products, without_words
from humec.plugins.induction.solvers.with_bitwuzla import BitwuzlaSolver
from humec.plugins.induction.solvers.with_z3 import Z3Solver

SOLVERS = pytest.mark.parametrize("solver_class", [BitwuzlaSolver, Z3Solver])
ALIKE = ["and_", "or_", "xor", "add", "sub", "mul", "udiv", "urem", "eq", "ult", "slt"]


def true_formulas(seed):
    """Equations that give the value of each of some random terms, and the variables' values."""
    random, graph = Random(seed), Graph()
    pool = [graph.var(n, width) for n, width in enumerate([1, 1, 3, 9, 9, 9, 12])]
    given = {v: random.choice([0, 1, random.getrandbits(v.width)]) for v in pool}
    pool.append(graph.const(random.getrandbits(9), 9))
    for _ in range(25):
        a, b, c = random.choices(pool, k=3)
        alike, low = graph.resize(b, a.width, random.random() < 0.5), random.randrange(a.width)
        made = [getattr(graph, op)(a, alike) for op in random.sample(ALIKE, 4)]
        made += [getattr(graph, random.choice(["shl", "lshr", "ashr"]))(a, b), graph.not_(a)]
        made += [graph.ite(graph.slice(c, 0, 1), a, alike), graph.concat(a, graph.resize(b, 2))]
        made += [graph.slice(a, at, random.randint(1, a.width - at)) for at in (0, low)]
        pool.append(random.choice(made))
    words = evaluate(ordered(pool), given.get)
    return graph, [graph.equals(each, words[each]) for each in pool], given


@SOLVERS
def test_each_operation_has_its_value(solver_class):
    for seed in range(25):
        graph, formulas, given = true_formulas(seed)
        solver = solver_class("many")
        for each in [*formulas[: len(given)], *hints(formulas)]:
            solver.add(each)
        assert solver.check([], 60) is True
        assert {each: solver.value(each) for each in given} == given
        assert solver.check([graph.not_(graph.all(formulas))], 60) is False


@SOLVERS
@pytest.mark.parametrize("use", ["many", "one"])
def test_a_core_leaves_out_what_has_no_part(solver_class, use):
    graph = Graph()
    x, y = graph.var("x", 20_000), graph.var("y", 8)
    needed = [graph.equals(x, 2**19_999), graph.not_(graph.slice(x, 19_999, 1))]
    solver = solver_class(use)
    assert solver.check([graph.equals(y, 3), *needed], 60) is False
    assert solver.core() == set(needed)


def test_what_has_a_model_has_an_abstract_one():
    for seed in range(80):
        formulas, laws = without_words(true_formulas(seed)[1], (2, 8)[seed % 2])
        assert BitwuzlaSolver("many").check([*formulas, *laws], 60) is True, seed


def test_the_laws_of_products_are_true():
    found = [without_products(true_formulas(seed)[1]) for seed in range(40)]
    assert any(found)
    for formulas, laws in filter(None, found):
        assert BitwuzlaSolver("many").check([*formulas, *laws], 60) is True


def test_the_abstraction_knows_that_a_sum_is_a_function_however_it_is_cut():
    graph = Graph()
    a, b, c = (graph.var(name, 64) for name in "abc")
    wider = graph.add(graph.resize(b, 65), graph.resize(c, 65))
    differ = graph.not_(graph.eq(graph.slice(wider, 0, 64), graph.add(a, b)))
    formulas, laws = without_words([graph.eq(a, c), differ], 8)
    assert max(each.width for each in ordered(formulas)) < 8
    assert BitwuzlaSolver("many").check([*formulas, *laws], 60) is False
