"""The paper's Table 1.1, on both Promela models."""

from __future__ import annotations

import re
from pathlib import Path

from adders import paper_adder
from measure import HUMEC, best, run, table, verdict

# State vector in bytes, transitions, seconds and lines of Promela for each line of Hume.
_PAPER = {
    1: ("256", "694", "5.7", "4.27"),
    2: ("456", "1,273", "8.3", "5.84"),
    3: ("652", "1,852", "11.5", "7.02"),
    4: ("848", "2,431", "15.9", "7.87"),
    5: ("1,028", "failed", "failed", "8.51"),
}


def _lines(text: str) -> int:
    return sum(1 for line in text.splitlines() if line.strip())


def _search(folder: Path, backend: str) -> tuple[str, ...]:
    emitted = run([HUMEC, "-b", backend, "adder.hume", "-o", "m.pml"], folder)
    steps = [
        run(["spin", "-o2", "-o3", "-o7", "-a", "m.pml"], folder),
        run(["gcc", "-O0", "-DSAFETY", "-DNOREDUCE", "-DVECTORSZ=4096", "pan.c"], folder),
        run(["./a.out", "-n", "-w18", "-m100000"], folder),
    ]
    said = steps[-1].output
    vector = re.search(r"State-vector (\d+) byte.*errors: 0", said)
    transitions = re.search(r"(\d+) transitions", said)
    assert vector and transitions and "too small" not in said, said
    factor = _lines((folder / "m.pml").read_text()) / _lines((folder / "adder.hume").read_text())
    seconds = emitted.seconds + sum(step.seconds for step in steps)
    return f"{int(vector[1]):,}", f"{int(transitions[1]):,}", f"{seconds:.1f}", f"{factor:.2f}"


def _row(folder: Path, bits: int) -> list[object]:
    (folder / "adder.hume").write_text(paper_adder(bits))
    models = _PAPER.get(bits, "----"), _search(folder, "promela"), _search(folder, "promela-flat")
    return [bits, 8 * bits + 1, *(" / ".join(figures) for figures in zip(*models, strict=True))]


def main(folder: Path) -> None:
    table(
        "The paper's adders: paper / promela / promela-flat",
        ["Bits", "Boxes", "State vector (bytes)", "Transitions", "Seconds", "Lines factor"],
        (_row(folder, bits) for bits in range(1, 11)),
    )
    for bits in (10, 256):
        (folder / f"{bits}.hume").write_text(paper_adder(bits))
    flat, processes = best(
        lambda: run([HUMEC, "verify", "--engine", "spin", "256.hume"], folder),
        lambda: run([HUMEC, "verify", "--engine", "spin-processes", "10.hume"], folder),
    )
    ratio = flat.seconds / processes.seconds
    times = f"{flat.seconds:.2f} s", f"{processes.seconds:.2f} s"
    table(
        "`humec verify`",
        ["256 bits on `spin`", "10 bits on `spin-processes`", "Ratio", "Target: under 1"],
        [[*times, f"{ratio:.2f}", verdict(ratio < 1)]],
    )
