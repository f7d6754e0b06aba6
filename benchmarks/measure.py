"""Timing whole commands, and printing tables."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Container, Iterable, Sequence
from pathlib import Path
from threading import Timer
from time import perf_counter
from typing import NamedTuple

HUMEC = str(Path(sys.executable).with_name("humec"))
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


class Run(NamedTuple):
    """`code` is the exit code, or None if the command was stopped at its time limit."""

    seconds: float
    megabytes: float
    output: str
    code: int | None

    def __str__(self) -> str:
        return f"over {self.seconds:.0f} s" if self.code is None else f"{self.seconds:.2f} s"


def run(
    command: Sequence[str],
    folder: Path,
    stdin: Path | None = None,
    codes: Container[int | None] = (0,),
    limit: float = 300,
) -> Run:
    """Wall time and peak memory. A command that ends in none of `codes` ends the benchmark."""
    with tempfile.TemporaryFile() as output, open(stdin or os.devnull) as source:
        start = perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdin=source, stdout=output, stderr=output)
        # Not `process.terminate`, which may reap the process before its usage has been read.
        alarm = Timer(limit, os.kill, (process.pid, signal.SIGTERM))
        alarm.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = perf_counter() - start
        finally:
            alarm.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read().decode(errors="replace")
    code = None if seconds >= limit else process.returncode
    if code not in codes:
        ending = f"took over {limit} s" if code is None else f"exited with {code}"
        sys.exit(f"{' '.join(command)} {ending}:\n{text[-2000:]}")
    return Run(seconds, usage.ru_maxrss / 1024, text, code)


def in_sequence(*steps: Run) -> Run:
    """Several commands as one, with the last one's output."""
    return steps[-1]._replace(
        seconds=sum(step.seconds for step in steps),
        megabytes=max(step.megabytes for step in steps),
    )


def best(*contenders: Callable[[], Run], rounds: int = 3) -> list[Run]:
    """The quickest run of each. They take turns, so that a slow spell falls on all alike."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [min(runs, key=lambda each: each.seconds) for runs in zip(*results, strict=True)]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"
