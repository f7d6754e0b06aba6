"""`humec run` on designs with state, against Verilator and Icarus. `native:ROW` runs one table.

HUMEC_BENCHMARK_SCALE, such as 0.01, shortens the runs, to see that they work.
"""

from __future__ import annotations

import os
from pathlib import Path
from random import Random
from time import perf_counter

from measure import EXAMPLES, HUMEC, Run, best, in_sequence, run, table, verdict

_HERE = Path(__file__).resolve().parent
_SCALE = float(os.environ.get("HUMEC_BENCHMARK_SCALE", "1"))
_CYCLES = int(100_000_000 * _SCALE)
_LINES = int(20_000_000 * _SCALE)
_BLOCK = _LINES // 100
"""Icarus gets only so many lines, as it takes the same time over each."""
_OPERATIONS = "Nop", "Li", "Add", "Sub", "Xor", "Ld", "St", "Bnz"


def _ours(design: str, cycles: int, folder: Path, *options: str, stdin: Path | None = None) -> Run:
    path = str(_HERE / "hume" / f"{design}.hume")
    return run([HUMEC, "run", path, "--cycles", str(cycles), *options], folder, stdin)


def _verilog(*names: str) -> list[str]:
    return [str(_HERE / "verilog" / name) for name in names]


def _against_verilator(design: str, title: str, folder: Path) -> list[object]:
    sources = _verilog(f"{design}.v", "pipeline.v", "clock.cpp")
    # The designs share a folder, so that Verilator's own library is compiled once.
    options = "--cc --exe --build -j 2 -O3 --x-assign fast --x-initial fast --top-module top"
    flags = ["-MAKEFLAGS", "OPT_FAST=-O2 OPT_GLOBAL=-O2", "-o", design]
    run(["verilator", *options.split(), *flags, *sources], folder)
    ours, theirs = best(
        lambda: _ours(design, _CYCLES, folder),
        lambda: run([str(folder / "obj_dir" / design), str(_CYCLES)], folder),
        rounds=2,
    )
    assert ours.output and ours.output == theirs.output, f"the outputs of {design} differ"
    ratio = ours.seconds / theirs.seconds
    return [title, ours, theirs, f"{ratio:.2f}", verdict(ratio <= 1)]


def verilator(folder: Path) -> None:
    designs = {"cpu_loop": "the CPU", "uart_loop": "the UART", "table": "a table of 16 words"}
    table(
        f"{_CYCLES:,} cycles with little output",
        [
            "Design",
            "`humec run`, with its build",
            "Verilator's binary",
            "Ratio",
            "Target: at most 1",
        ],
        (_against_verilator(design, title, folder) for design, title in designs.items()),
    )


def icarus(folder: Path) -> None:
    draw = Random(0).getrandbits
    rows = [(draw(3), f"{draw(2)} {draw(2)} {draw(2)} {draw(4)}\n") for _ in range(_BLOCK)]
    names, numbers = folder / "names.txt", folder / "numbers.txt"
    numbers.write_text("".join(f"{op} {rest}" for op, rest in rows))
    with names.open("w") as file:
        file.writelines(["".join(f"{_OPERATIONS[op]} {rest}" for op, rest in rows)] * 100)
    ours, theirs = best(
        lambda: _ours("cpu_lines", _LINES, folder, stdin=names),
        lambda: in_sequence(
            run(["iverilog", "-o", "cpu.vvp", *_verilog("cpu_lines.v", "pipeline.v")], folder),
            run(["vvp", "-n", "cpu.vvp"], folder, numbers),
        ),
        rounds=2,
    )
    assert ours.output.count("\n") == _LINES and theirs.output.count("\n") == _BLOCK
    assert ours.output.startswith(theirs.output), "the outputs of cpu_lines differ"
    ratio = 100 * theirs.seconds / ours.seconds
    table(
        "The CPU, with a line of text in and out in each cycle",
        [
            f"`humec run`, {_LINES:,} cycles",
            f"Icarus, {_BLOCK:,} cycles",
            "Times as many cycles a second",
            "Target: at least 100",
        ],
        [[ours, theirs, f"{ratio:.0f}", verdict(ratio >= 100)]],
    )


def _cycle_seconds(bits: int, folder: Path) -> tuple[float, float]:
    """The time to load and build, and the time for a cycle."""
    import humec

    start = perf_counter()
    design = humec.load(_HERE / "hume" / "table.hume", defines={"A": bits})
    times = [start]
    for cycles in (0, 0, 2 * _CYCLES):
        assert humec.simulate(design, cycles=cycles, simulator="c").cycles == cycles
        times.append(perf_counter())
    return times[1] - start, (times[3] - 2 * times[2] + times[1]) / (2 * _CYCLES)


def memories(folder: Path) -> None:
    small, large = (_cycle_seconds(bits, folder) for bits in (4, 16))
    ratio = large[1] / small[1]
    cells = (f"{cycle * 1e9:.1f} ns, after {start:.1f} s" for start, cycle in (small, large))
    table(
        "A cycle that reads and writes a memory, after loading and building",
        ["16 words", "65,536 words", "Ratio", "Target: at most 2"],
        [[*cells, f"{ratio:.2f}", verdict(ratio <= 2)]],
    )


def short(folder: Path) -> None:
    command = [HUMEC, "run", str(EXAMPLES / "cpu" / "program.hume"), "--cycles", "10"]
    default, python = best(
        lambda: run(command, folder),
        lambda: run([*command, "--simulator", "python"], folder),
        rounds=10,
    )
    assert default.output == python.output != ""
    ratio = default.seconds / python.seconds
    table(
        "Ten cycles of the CPU",
        ["`humec run`", "`--simulator python`", "Ratio", "Target: at most 1, within 5% of noise"],
        [[default, python, f"{ratio:.2f}", verdict(ratio <= 1.05)]],
    )


def main(folder: Path, *rows: str) -> None:
    for each in (verilator, icarus, memories, short):
        if not rows or each.__name__ in rows:
            each(folder)
