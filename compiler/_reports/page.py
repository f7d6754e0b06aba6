"""The HTML report: one file, with its style, scripts and data inside."""

from __future__ import annotations

import json
import zlib
from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from .._design.loaded import LoadedDesign
from .._pipeline.keys import CHECKS
from .._source.render import printable
from .._verify.outcome import Outcome, titled
from .design_data import DesignData
from .entries import coverage_entry, design_entry, error_entry, result_entry
from .run_data import MAX_CHANGES, run_data
from .sources import Json, Sources
from .wording import error_file

_MAX_MEGABYTES = 200
"""Once the packed runs fill this, the rest are left out."""
_STYLES = ("theme", "frame", "cause", "source", "waveform", "network")
_SCRIPTS = (
    "dom", "virtual", "store", "types", "design", "run", "terms", "origins", "address", "files",
    "source", "blocks", "values", "cause", "rows", "waves", "waveform", "layout", "scene", "nodes",
    "network", "search", "checks", "controls", "main",
)  # fmt: skip


class _Packs:
    """Compressed JSON, each in an element of its own, which the page unpacks when it needs it."""

    def __init__(self) -> None:
        self.elements: list[str] = []
        self.size = 0

    def add(self, data: object) -> int:
        text = b64encode(zlib.compress(_as_json(data).encode(), 4)).decode()
        number = len(self.elements)
        self.elements.append(f'<script type="text/plain" id="pack{number}">{text}</script>')
        self.size += len(text)
        return number


def report_html(outcome: Outcome, stems: Sequence[str], radix: int = 10) -> str:
    """`stems` name the files of each result's trace."""
    sources, packs = Sources(), _Packs()
    groups: list[Json] = []
    for error, combination in outcome.errors:
        name = printable(titled(error_file(error), combination))
        groups.append({"title": name, "entries": [error_entry(error, sources)]})
    own: dict[LoadedDesign, Json] = {
        design: design_entry(design, outcome.title(design), sources) | {"entries": []}
        for design in outcome.designs
    }
    checks = {each: {check.name: check for check in each.compilation[CHECKS]} for each in own}
    data = {design: DesignData(design.network, sources) for design in own if design.has_network}
    traced = []
    for (design, result), stem in zip(outcome.results, stems, strict=True):
        entry = result_entry(design, result, checks[design], sources, radix)
        own[design]["entries"].append(entry)
        if result.trace:
            entry["stem"] = stem
            traced.append((design, result.trace, entry))
    for each in outcome.coverage:
        own[each.design]["entries"].append(coverage_entry(each, sources))
    # Counterexamples go first, in case the space runs out.
    for design, trace, entry in sorted(traced, key=lambda each: each[1].kind == "cover"):
        if packs.size < _MAX_MEGABYTES * 1e6:
            entry["run"] = packs.add(run_data(data[design], trace, checks[design][trace.check]))
    for design, described in data.items():
        own[design]["design"] = packs.add(described.to_json())
    index = {
        "groups": [*groups, *own.values()],
        "sources": packs.add(sources.to_json()),
        "radix": {2: "bin", 10: "dec", 16: "hex"}[radix],
        "limits": {"changes": MAX_CHANGES, "megabytes": _MAX_MEGABYTES},
    }
    return Template(_asset("page.html")).substitute(
        style="\n".join(_asset(f"{name}.css") for name in _STYLES),
        script="\n".join(_asset(f"{name}.js") for name in _SCRIPTS),
        index=_as_json(index).replace("<", "\\u003c"),  # No text can then end its element.
        packs="\n".join(packs.elements),
    )


def _as_json(data: object) -> str:
    return json.dumps(data, separators=(",", ":"))


def _asset(name: str) -> str:
    return files("humec._reports").joinpath("web", name).read_text(encoding="utf-8")
