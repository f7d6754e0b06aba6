"""How compile time and memory grow with the number of boxes."""

from __future__ import annotations

from pathlib import Path

from adders import paper_adder
from measure import HUMEC, best, run, table, verdict


def _row(folder: Path, backend: str) -> list[str]:
    small, large = best(
        lambda: run([HUMEC, "-b", backend, "125.hume", "-o", "out"], folder),
        lambda: run([HUMEC, "-b", backend, "1250.hume", "-o", "out"], folder),
        rounds=2,
    )
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    return [
        f"`{backend}`",
        f"{small.seconds:.2f} s, {small.megabytes:.0f} MiB",
        f"{large.seconds:.2f} s, {large.megabytes:.0f} MiB",
        f"{time:.1f}, {memory:.1f}",
        verdict(max(time, memory) <= 12 and large.megabytes < 1024),
    ]


def main(folder: Path) -> None:
    for bits in (125, 1250):
        (folder / f"{bits}.hume").write_text(paper_adder(bits))
    table(
        "Compiling ten times the boxes",
        ["Back end", "1,001 boxes", "10,001 boxes", "Ratios", "Target: at most 12, under 1 GiB"],
        (_row(folder, backend) for backend in ("promela-flat", "aiger", "python", "graphviz")),
    )
