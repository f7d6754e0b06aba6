"""Compiling the smallest program, against importing the libraries that humec depends on."""

from __future__ import annotations

import sys
from pathlib import Path

from measure import EXAMPLES, HUMEC, best, run, table, verdict


def main(folder: Path) -> None:
    ours, imports = best(
        lambda: run([HUMEC, "-b", "promela", str(EXAMPLES / "not.hume")], folder),
        lambda: run([sys.executable, "-c", "import rich.console, pluggy, ply.yacc"], folder),
        rounds=20,
    )
    assert "proctype" in ours.output, ours.output
    ratio = ours.seconds / imports.seconds
    times = (f"{each.seconds * 1000:.0f} ms" for each in (ours, imports))
    table(
        "Start-up",
        ["`humec -b promela` on the NOT gate", "The imports", "Ratio", "Target: at most 3"],
        [[*times, f"{ratio:.2f}", verdict(ratio <= 3)]],
    )
