"""Timing whole commands, and printing tables."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

HUMEC = str(Path(sys.executable).with_name("humec"))


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(command: Sequence[str], folder: Path, stdin: Path | None = None) -> Run:
    """Wall time and peak memory. A command that fails ends the benchmark."""
    with tempfile.TemporaryFile() as output, open(stdin or os.devnull) as source:
        start = perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdin=source, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read().decode(errors="replace")
    if process.returncode:
        sys.exit(f"{' '.join(command)} exited with {process.returncode}:\n{text[-2000:]}")
    return Run(seconds, usage.ru_maxrss / 1024, text)


def best(*contenders: Callable[[], Run], rounds: int = 3) -> list[Run]:
    """The quickest run of each. They take turns, so that a slow spell falls on all alike."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [min(runs) for runs in zip(*results, strict=True)]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
