"""Whether a long `humec run` holds constant memory."""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measure import HUMEC, run, table, verdict
from simulation import prepare


def _peak(folder: Path, cycles: int, batched: bool) -> float:
    result = run([HUMEC, "run", "adder.hume"], folder, prepare(folder, cycles, batched))
    assert result.output.count("\n") == cycles
    return result.megabytes


def _row(folder: Path, batched: bool) -> list[str]:
    # A command's peak starts from its parent's, and a parent grows as it reads the output.
    with ProcessPoolExecutor(1) as parent:
        short, long = (
            parent.submit(_peak, folder, cycles, batched).result()
            for cycles in (100_000, 2_000_000)
        )
    ratio = long / short
    manner = "in batches" if batched else "cycle by cycle"
    return [manner, f"{short:.1f} MiB", f"{long:.1f} MiB", f"{ratio:.2f}", verdict(ratio <= 1.1)]


def main(folder: Path) -> None:
    table(
        "Peak memory of `humec run` on the 16-bit adder",
        ["Run", "100,000 cycles", "2,000,000 cycles", "Ratio", "Target: at most 1.1"],
        (_row(folder, batched) for batched in (True, False)),
    )
