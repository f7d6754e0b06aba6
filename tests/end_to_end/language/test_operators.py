"""Every operator in a box: Python's integers, the simulator, both Promela models and each engine.

Operands come from wires, so nothing is worked out at compile time.
"""

from functools import cache

import pytest

import humec
from support.engines import ENGINES, PROMELA_BACKENDS
from support.marks import in_ci
from support.operators import (
    COMPILED_TYPES,
    WIDTHS,
    Int,
    operand_rows,
    operations,
    source_box,
    types_of,
)
from support.processes import simulate as simulate_in_spin
from support.running import simulate

ROWS = 16
STREAMS = 4  # SPIN allows a message only so many fields.
DIGEST = Int(64, False)


@cache
def all_operations(type_):
    return operations(type_, constants=False) + operations(type_, constants=True)


def streams_of(type_):
    every = all_operations(type_)
    return {f"{type_.name}_{at}": every[at::STREAMS] for at in range(STREAMS)}


@cache
def printing_program(width):
    """Prints every result."""
    text = ""
    for type_ in types_of(width):
        name, streams = type_.name, streams_of(type_)
        ports = ", ".join(
            f"{stream} :: ({', '.join(str(each.gives or 'bool') for each in group)})"
            for stream, group in streams.items()
        )
        results = ",\n".join(
            f"({', '.join(each.text for each in group)})" for group in streams.values()
        )
        text += source_box(type_, operand_rows(type_, ROWS))
        text += f"box alu{name} in (row :: Row{name}) out ({ports})\n"
        text += f"match (x, y, s) -> ({results});\n"
        text += f"wire alu{name} (gen{name}.row) ({', '.join(streams)});\n"
        text += "".join(f'stream {stream} to "std_out";\n' for stream in streams)
    return text


def printed_order(width):
    """Each line of output, as its stream, cycle, operands and operations."""
    for cycle in range(ROWS):
        for type_ in types_of(width):
            row = operand_rows(type_, ROWS)[cycle]
            for stream, group in streams_of(type_).items():
                yield stream, cycle, row, group


@pytest.mark.parametrize("width", WIDTHS)
def test_the_simulator(width):
    outputs = simulate(printing_program(width), cycles=ROWS).outputs
    wrong = [
        (stream, each.text, row, got, each.meaning(row))
        for stream, cycle, row, group in printed_order(width)
        for each, got in zip(group, outputs[stream][cycle], strict=True)
        if got != each.meaning(row)
    ]
    assert not wrong


@pytest.mark.parametrize("backend", PROMELA_BACKENDS)
@pytest.mark.parametrize("width", in_ci(WIDTHS, [1, 8, 9, 31, 32, 33, 64]))
def test_what_spin_prints(width, backend, tmp_path):
    model = humec.loads(printing_program(width)).emit(backend)
    lines = simulate_in_spin(tmp_path, model, steps=10**7)
    wrong = [
        (stream, each.text, row, got, each.meaning(row))
        for line, (stream, _, row, group) in zip(lines, printed_order(width), strict=True)
        for each, got in zip(group, line.split(), strict=True)
        if got != str(each.meaning(row)).lower()
    ]
    assert not wrong


def checking_box(type_):
    """Compares a digest of all results with Python's, which is wrong in the last row alone."""
    every, name = all_operations(type_), type_.name
    parts = [
        f"rotl (({each.text}) as {each.gives} as {DIGEST}) {place % 64}"
        if each.gives
        else f"(if {each.text} then {2 ** (place % 64)} else 0)"
        for place, each in enumerate(every)
    ]
    rows = []
    for cycle, row in enumerate(operand_rows(type_, ROWS), 1):
        words = [DIGEST.wrap(each.meaning(row)) << place % 64 for place, each in enumerate(every)]
        digest = sum(word % 2**64 + word // 2**64 for word in words)
        rows.append((*row, DIGEST.wrap(digest + (cycle == ROWS))))
    return f"""{source_box(type_, rows, str(DIGEST))}
box alu{name} in (row :: Row{name}) out (agrees :: bool)
match (x, y, s, digest) -> digest == vecsum <<{", ".join(parts)}>>;
stream {name} to "std_out";
wire alu{name} (gen{name}.row) ({name});
"""


@pytest.mark.system_cc
@pytest.mark.parametrize("engine", ENGINES)
def test_what_an_engine_computes(engine):
    """A verifier is compiled C, whose arithmetic is not that of SPIN's interpreter."""
    text = "".join(map(checking_box, COMPILED_TYPES))
    text += f"invariant agree: {' && '.join(each.name for each in COMPILED_TYPES)};"
    [result] = humec.verify(humec.loads(text), engine=engine, only="agree")
    assert result.verdict == "violated", result.reason
    assert len(result.trace.cycles) == ROWS
    assert not any(result.trace.cycles[-1].outputs.values())
