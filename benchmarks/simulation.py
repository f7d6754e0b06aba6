"""Simulating a 16-bit adder of gates on random operands."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

from adders import open_adder
from measure import HUMEC, best, in_sequence, run, table, verdict
from verilog_adder import verilog_adder

_CYCLES = 200_000
_HERE = Path(__file__).resolve().parent


def _operands(cycles: int) -> Iterator[tuple[int, int]]:
    draw = Random(0).getrandbits
    return ((draw(16), draw(16)) for _ in range(cycles))


def prepare(folder: Path, cycles: int, batched: bool = True) -> Path:
    """Writes adder.hume, and gives a file with a line of input for each cycle.

    A plus sign on the first number makes humec go cycle by cycle, as for a design with state.
    """
    (folder / "adder.hume").write_text(open_adder(16, invariant=False))
    path = folder / ("plain.txt" if batched else "signed.txt")
    with path.open("w") as file:
        file.write("" if batched else "+")
        file.writelines(f"{a} {b}\n" for a, b in _operands(cycles))
    return path


def main(folder: Path) -> None:
    operands, signed = prepare(folder, _CYCLES), prepare(folder, _CYCLES, batched=False)
    (folder / "adder.v").write_text(verilog_adder(16, assertion=False))
    bench = str(_HERE / "verilog" / "adder_bench.v")
    ours, unbatched, native, icarus = best(
        lambda: run([HUMEC, "run", "adder.hume"], folder, operands),
        lambda: run([HUMEC, "run", "adder.hume", "--simulator", "python"], folder, signed),
        lambda: run([HUMEC, "run", "adder.hume", "--simulator", "c"], folder, operands),
        lambda: in_sequence(
            run(["iverilog", "-o", "adder.vvp", "adder.v", bench], folder),
            run(["vvp", "-n", "adder.vvp"], folder, operands),
        ),
    )
    command = [sys.executable, str(_HERE / "amaranth_adder.py")]
    amaranth = run(command, folder, operands, codes=(0, None), limit=120)
    sums = "".join(f"{(a + b) >> 16} {(a + b) & 0xFFFF}\n" for a, b in _operands(_CYCLES))
    assert ours.output == unbatched.output == native.output == sums, "humec printed the wrong sums"
    assert icarus.output == sums, "Icarus printed the wrong sums"
    assert amaranth.code is None or amaranth.output == sums, "Amaranth printed the wrong sums"
    ratio = icarus.seconds / ours.seconds
    table(
        f"A 16-bit adder of gates, for {_CYCLES:,} cycles",
        [
            "`humec run`",
            "Icarus",
            "Times as fast",
            "Target: at least 5",
            "Python, cycle by cycle",
            "C, with its build",
            "Amaranth",
        ],
        [[ours, icarus, f"{ratio:.1f}", verdict(ratio >= 5), unbatched, native, amaranth]],
    )
