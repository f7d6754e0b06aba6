"""Whether a long `humec run` holds constant memory."""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measure import HUMEC, run, table, verdict
from simulation import prepare

_MANNERS = [
    ("in batches", True, "python"),
    ("cycle by cycle", False, "python"),
    ("in C, with its compiler", False, "c"),
]


def _peak(folder: Path, cycles: int, batched: bool, simulator: str) -> float:
    command = [HUMEC, "run", "adder.hume", "--simulator", simulator]
    result = run(command, folder, prepare(folder, cycles, batched))
    assert result.output.count("\n") == cycles
    return result.megabytes


def _row(folder: Path, manner: str, batched: bool, simulator: str) -> list[str]:
    # A command's peak starts from its parent's, and a parent grows as it reads the output.
    with ProcessPoolExecutor(1) as parent:
        short, long = (
            parent.submit(_peak, folder, cycles, batched, simulator).result()
            for cycles in (100_000, 2_000_000)
        )
    ratio = long / short
    return [manner, f"{short:.1f} MiB", f"{long:.1f} MiB", f"{ratio:.2f}", verdict(ratio <= 1.1)]


def main(folder: Path) -> None:
    table(
        "Peak memory of `humec run` on the 16-bit adder",
        ["Run", "100,000 cycles", "2,000,000 cycles", "Ratio", "Target: at most 1.1"],
        (_row(folder, *manner) for manner in _MANNERS),
    )
