"""The HTML report: one file, with its style, script and data inside."""

from __future__ import annotations

import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from .._pipeline.keys import CHECKS
from .._source.diagnostic import HumecError
from .._source.render import printable
from .._verify.outcome import Combination, Outcome, titled
from .._verify.results import Result
from .picture import picture
from .wording import error_file, plain, remarks, status, title, trace_text

_PICTURE_BYTES = 3_000_000
_SCRIPTS = ("elements.js", "layout.js", "network.js", "waveform.js", "source.js", "report.js")


def report_html(outcome: Outcome, stems: Sequence[str]) -> str:
    """`stems` name the files of each result's trace."""
    results = outcome.results
    entries = [
        _entry(outcome.title(design), result, stem)
        for (design, result), stem in zip(results, stems, strict=True)
    ]
    room = _PICTURE_BYTES
    # Counterexamples get their pictures first, in case the space runs out.
    for (design, result), entry in sorted(
        zip(results, entries, strict=True), key=lambda pair: pair[0][1].verdict != "violated"
    ):
        if result.trace is None or room <= 0:
            continue
        checks = design.compilation[CHECKS]
        check = next((each for each in checks if each.name == result.trace.check), None)
        entry["explanation"] = trace_text(design, result.trace).partition("\n\n")[2].strip("\n")
        entry["picture"] = picture(design.network, result.trace, check)
        room -= len(_as_script(entry))
    return Template(_asset("report.html")).substitute(
        style=_asset("report.css"),
        script="\n".join(map(_asset, _SCRIPTS)),
        data=_as_script([*(_error_entry(*each) for each in outcome.errors), *entries]),
    )


def _entry(file: str, result: Result, stem: str) -> dict[str, Any]:
    return {
        "file": printable(file),
        "title": title(result),
        "status": status(result),
        "engine": result.engine,
        "remarks": remarks(result),
        "stem": stem if result.trace else None,
    }


def _error_entry(error: HumecError, combination: Combination) -> dict[str, Any]:
    remark = plain(str(error))
    file = printable(titled(error_file(error), combination))
    return {"file": file, "title": "input", "status": "error", "remarks": [remark]}


def _as_script(data: object) -> str:
    """JSON in which no text can end the element around it."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


def _asset(name: str) -> str:
    return files("humec._reports").joinpath(name).read_text(encoding="utf-8")
