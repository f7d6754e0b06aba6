"""Recognising memories changes no value, and leaves a cycle nothing that grows with the length."""

import random

import pytest

import humec
from humec._ir.terms import compute
from humec._pipeline.keys import MEMORIES, MONITORED_MACHINE
from humec._runtime.driver import run_on_values
from humec._simulate.simulator import load_program
from humec.ir import Recogniser, ordered
from support.memories import memory_program


def values(roots, words, memories):
    """As `evaluate`, with the operations on memories."""
    found = {}
    for term in ordered(roots):
        args = [found[each] for each in term.args]
        if term.op in ("var", "choice"):
            found[term] = words(term)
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
        words = {t: draw.getrandbits(t.width) for t in free}
        before = {each[0].variable: [words[r.variable] for r in each] for each in columns}
        found = values(roots, words.get, before)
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


@pytest.mark.parametrize("seed", [13, 15, 16])
def test_random_programs_run_alike(seed):
    compare_runs(seed)


@pytest.mark.parametrize("seed", range(3))
def test_random_machines_step_alike(seed):
    compare_machines(seed)
