"""Whether a long `humec run` holds constant memory."""

from __future__ import annotations

from pathlib import Path

from measure import HUMEC, run, table, verdict
from simulation import prepare


def _peak(folder: Path, cycles: int) -> float:
    result = run([HUMEC, "run", "adder.hume"], folder, prepare(folder, cycles))
    assert result.output.count("\n") == cycles
    return result.megabytes


def main(folder: Path) -> None:
    short, long = _peak(folder, 100_000), _peak(folder, 2_000_000)
    ratio = long / short
    table(
        "Peak memory of `humec run` on the 16-bit adder",
        ["100,000 cycles", "2,000,000 cycles", "Ratio", "Target: at most 1.1"],
        [[f"{short:.1f} MiB", f"{long:.1f} MiB", f"{ratio:.2f}", verdict(ratio <= 1.1)]],
    )
