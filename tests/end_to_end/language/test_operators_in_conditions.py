"""Every operator in a condition, where integers are unbounded."""

import re

import pytest

import humec
from support.engines import ENGINES
from support.marks import in_ci
from support.operators import COMPILED_TYPES, WIDTHS, operand_rows, operations, types_of
from support.running import simulate

ROWS = 12


def all_operations(type_):
    return [each for c in (False, True) for each in operations(type_, constants=c, exact=True)]


def operand_box(type_):
    """Box `<type>`, which writes a row a cycle to its ports x, y and s, and reads them back."""
    name = type_.name
    rules = " | ".join(
        f"({n}, _*, _*, _*) -> ({n + 1}, {x}, {y}, {s})"
        for n, (x, y, s) in enumerate(operand_rows(type_, ROWS))
    )
    return f"""
box {name} in (n :: word 8, x', y' :: {type_}, s' :: int 8)
out (n' :: word 8, x, y :: {type_}, s :: int 8) match {rules};
wire {name} ({name}.n' initially 0, {name}.x, {name}.y, {name}.s)
            ({name}.n, {name}.x', {name}.y', {name}.s');
"""


def as_number(type_, operation):
    text = re.sub(r"\b[xys]\b", rf"{type_.name}.\g<0>", operation.text)
    return f"({text})" if operation.gives else f"(if {text} then 1 else 0)"


def by_row(type_, numbers):
    *first, last = numbers
    arms = "".join(f"{n} -> {number:d} | " for n, number in enumerate(first))
    return f"(case {type_.name}.n of {arms}_ -> {last:d})"


@pytest.mark.parametrize("type_", in_ci(types_of(*WIDTHS), types_of(1, 2, 8, 33, 64)), ids=str)
def test_the_simulator(type_):
    rows, every = operand_rows(type_, ROWS), all_operations(type_)
    text = operand_box(type_)
    for place, each in enumerate(every):
        expected = by_row(type_, map(each.meaning, rows))
        text += f"invariant op{place}: {as_number(type_, each)} == {expected};\n"
    text += f"invariant last: {type_.name}.n < {ROWS - 1};"
    result = simulate(text, cycles=ROWS)
    culprit = re.search(r"op(\d+)", result.message)
    assert not culprit, (every[int(culprit[1])].text, rows[result.cycles - 1])
    assert result.message == f"invariant `last` is violated in cycle {ROWS}"


def digest_agrees(type_):
    """Compares a digest of all results with Python's, which is wrong in the last row alone."""
    every = all_operations(type_)
    parts = [f"lshl {as_number(type_, each)} {place % 16}" for place, each in enumerate(every)]
    digests = [
        sum(each.meaning(row) << place % 16 for place, each in enumerate(every)) + (cycle == ROWS)
        for cycle, row in enumerate(operand_rows(type_, ROWS), 1)
    ]
    return f"vecsum <<{', '.join(parts)}>> == {by_row(type_, digests)}"


@pytest.mark.system_cc
@pytest.mark.parametrize("engine", in_ci(ENGINES, ["abc", "spin"]))
def test_what_an_engine_computes(engine):
    text = "".join(map(operand_box, COMPILED_TYPES))
    text += f"invariant agree: {' && '.join(map(digest_agrees, COMPILED_TYPES))};"
    [result] = humec.verify(humec.loads(text), engine=engine, only="agree")
    assert result.verdict == "violated", result.reason
    assert len(result.trace.cycles) == ROWS
