"""Random programs with memories, which must mean the same recognised or not."""

import random
from itertools import combinations
from unittest.mock import patch

import humec
from humec._elaborate.expressions import indexed
from humec._ir.terms import compute
from humec._pipeline.keys import MEMORIES, MONITORED_MACHINE
from humec._runtime.driver import run_on_values
from humec._simulate.simulator import load_program
from humec.ir import FALSE, Graph, Recogniser, evaluate, ordered
from humec.plugins.induction.facts import Fact, Problem
from humec.plugins.induction.memories import Reduction
from humec.plugins.induction.solvers.finding import new_solver
from humec.plugins.induction.unrolling import Unrolling
from support.memories import memory_program


def values(roots, words, memories):
    """As `evaluate`, with the operations on memories."""
    found = {}
    for term in ordered(roots):
        args = [found[each] for each in term.args]
        if term.op in ("var", "choice"):
            found[term] = words[term.value]
        elif term.op in ("const", "table", "items"):
            found[term] = args if term.op == "items" else term.value
        elif term.op == "read":
            assert args[1] < term.value
            found[term] = memories.get(term.args[0], args[0])[args[1]]
        else:
            found[term] = compute(term.op, term.width, term.args, term.value, args)
    return found


def compare_machines(seed):
    """From any state at all, as induction may start there, and with indices out of range too."""
    draw, design = random.Random(seed), humec.loads(memory_program(seed)[0])
    compilation = design._loaded.compilation
    machine = compilation[MONITORED_MACHINE]
    columns = list(compilation[MEMORIES].registers(design.network, machine))
    assert len(columns) >= 5
    recogniser = Recogniser([[r.variable for r in each] for each in columns], machine.terms())
    scalars = {each: recogniser.scalar(each) for each in [r.next for r in machine.registers]}
    updates = [recogniser.contents([r.next for r in each]) for each in columns]
    roots = [*scalars, *scalars.values(), *(t for each in updates for t in each.terms())]
    for _ in range(6):
        free = [t for t in ordered(roots) if t.op in ("var", "choice")]
        free += [r.variable for r in machine.registers]
        words = {t.value: draw.getrandbits(t.width) for t in free}
        before = {each[0].variable: [words[r.variable.value] for r in each] for each in columns}
        found = values(roots, words, before)
        assert all(found[old] == found[new] for old, new in scalars.items())
        for column, (loads, writes) in zip(columns, updates, strict=True):
            (memory,) = [each.memory for each in loads if found[each.when]]
            items = list(before.get(memory, found[memory]))
            items *= len(column) // len(items)
            for when, index, value in writes:
                if found[when]:
                    items[found[index]] = found[value]
            assert items == [found[r.next] for r in column]


def compare_runs(seed):
    text, inputs = memory_program(seed)
    schedule = ["sequential", "superstep"][seed % 2]
    on, off = (
        load_program(humec.loads(text, schedule=schedule, no_passes=each)._loaded)
        for each in ([], ["find-memories"])
    )
    for cycles in (60, None):
        assert run_on_values(on, inputs, cycles, seed) == run_on_values(off, inputs, cycles, seed)


def compare_effects(seed):
    """A long vector's effects are kept by index, and a short one's for each leaf."""
    draw, sides = random.Random(seed), []
    for longest in (2, 100):
        with patch.object(indexed, "LONGEST_WRITTEN_OUT", longest):
            ghosts = humec.loads(memory_program(seed)[0]).network.ghosts
        sides.append([(each.fault.fails, each.updated, *each.update) for each in ghosts])
    terms = ordered(term for side in sides for ghost in side for term in ghost)
    for _ in range(20):
        words = {t.value: draw.getrandbits(t.width) for t in terms if t.op == "var"}
        found = evaluate(terms, lambda term: words[term.value])  # noqa: B023
        for one, other in zip(*sides, strict=True):
            assert found[one[0]] == found[other[0]]
            assert found[one[0]] or [found[t] for t in one] == [found[t] for t in other]


def compare_reduction(seed):
    """What is true of some state must stay possible, or induction would prove too much."""
    draw, design = random.Random(seed), humec.loads(memory_program(seed)[0])
    compilation = design._loaded.compilation
    machine, graph = compilation[MONITORED_MACHINE], Graph()
    columns = list(compilation[MEMORIES].registers(design.network, machine))
    steps = Unrolling(Problem(machine, Fact(FALSE), [], ()), is_initial=False)
    memories = [[each.variable for each in column] for column in columns]
    pairs = [(a, b) for a, b in combinations(memories, 2) if a[0].width == b[0].width]
    claims = [
        graph.all(
            graph.eq(steps.at(x, step), steps.at(y, step)) for x, y in zip(*pair, strict=True)
        )
        for pair in draw.sample(pairs, 3)
        for step in (0, 1)
    ]
    claims += [graph.equals(steps.at(item, 1), 0) for each in memories[:3] for item in each]
    terms = ordered(claims)
    words = {t: draw.getrandbits(t.width) for t in terms if t.op == "var"}
    words |= {item: int(draw.random() < 0.05) for memory in memories for item in memory}
    found = evaluate(terms, words.get)
    reduction = Reduction(memories, [t if found[t] else graph.not_(t) for t in claims], {})
    assert new_solver().check([*reduction.formulas, *reduction.laws], 60)


COMPARISONS = compare_runs, compare_machines, compare_effects, compare_reduction
