"""`verify --cache` after a comment is added, against verifying without a cache."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from measure import EXAMPLES, HUMEC, run, table

_DESIGNS = [
    ("cpu/bench.hume", []),
    ("german/bench.hume", []),
    ("crossbar/bench.hume", []),
    ("adder.hume", ["-D", "N=256"]),
]


def _row(name: str, options: list[str], folder: Path) -> list[object]:
    command = [HUMEC, "verify", name, "--json", *options]
    plain = run(command, folder)
    first = run([*command, "--cache", "cache"], folder)
    (folder / name).write_text("-- A comment.\n" + (folder / name).read_text())
    again = run([*command, "--cache", "cache"], folder)
    results = json.loads(again.output)["results"]
    reused = f"{sum(each['cached'] for each in results)} of {len(results)}"
    title = f"`{' '.join([name, *options])}`"
    return [title, plain, first, again, reused, f"{plain.seconds / again.seconds:.1f}"]


def main(folder: Path) -> None:
    shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
    table(
        "Verifying again after a comment is added",
        ["Example", "No cache", "An empty cache", "After a comment", "Reused", "Times as fast"],
        (_row(name, options, folder) for name, options in _DESIGNS),
    )
