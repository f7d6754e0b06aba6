"""`humec verify --out` and `--junit`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from .._explain.display import PLAIN, Display
from .._files import make_folder
from .._runtime.paths import FileUses
from .._verify.outcome import Combination, Outcome
from .junit import junit_xml
from .page import report_html
from .waves import write_waves
from .writing import require_writable, writing

_REPORT = "report.html"
_MAX_PART, _MAX_SIZE = 80, 48


def prepare(folder: str | None, junit: str | None, uses: FileUses) -> None:
    """Raises UsageError now for what could not be written after the search."""
    if folder is not None:
        make_folder(folder, "--out")
        require_writable(Path(folder, _REPORT), "--out", uses)
    if junit is not None:
        require_writable(junit, "--junit", uses)


def save(
    folder: str | None,
    junit: str | None,
    outcome: Outcome,
    uses: FileUses,
    display: Display = PLAIN,
) -> None:
    if junit is not None:
        with writing(junit) as file:
            file.write(junit_xml(outcome, display))
    if folder is None:
        return
    checks = ((each.file, outcome.designs[design], each.name) for design, each in outcome.results)
    stems = list(file_stems(checks))
    # The verdicts go first: a trace that cannot be written must not leave an old report in place.
    with writing(Path(folder, _REPORT)) as file:
        file.write(report_html(outcome, stems, display.radix or 10))
    for (design, result), stem in zip(outcome.results, stems, strict=True):
        if trace := result.trace:
            for suffix in (".json", ".vcd"):
                require_writable(Path(folder, stem + suffix), "--out", uses)
            with writing(Path(folder, f"{stem}.json")) as file:
                file.write(json.dumps(trace.to_json()) + "\n")
            with writing(Path(folder, f"{stem}.vcd")) as file:
                write_waves(file, design.network, trace.cycles, trace.loop)


def file_stems(checks: Iterable[tuple[str, Combination, str]]) -> Iterator[str]:
    """A name for each file, size and check, distinct even where the file system ignores case."""
    repeats: dict[str, Iterator[int]] = {}
    for file, combination, check in checks:
        size = "_".join(f"{name}-{value}" for name, value in combination)
        size = size and f"{_safe(size)[:_MAX_SIZE]}."
        stem = f"{_safe(Path(file).stem)}.{size}{_safe(check)}"
        number = next(repeats.setdefault(stem.lower(), count(1)))
        yield stem if number == 1 else f"{stem}.{number}"


def _safe(name: str) -> str:
    return re.sub(r"[^\w-]|^-", "_", name.replace("'", "-prime"), flags=re.ASCII)[:_MAX_PART] or "_"
