"""What the page says in words: of each design, verdict, coverage and error."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from .._design.loaded import LoadedDesign
from .._elaborate.overrides import override_constants
from .._explain.causes import culprits, deadlock_in
from .._explain.remarks import Excerpt, Remark
from .._explain.trace_view import remarks_on
from .._ir.properties import Check
from .._resolve.imports import Loader
from .._source.diagnostic import CompileError, HumecError, Label, plural
from .._source.render import printable
from .._source.source import Source, Span
from .._syntax import nodes
from .._verify.coverage import Coverage
from .._verify.fair_rules import ABOUT_INFINITE_RUNS
from .._verify.results import Result
from .sources import Json, Sources, about
from .wording import status, title

_MAX_NAMES = 50
_MEANINGS = {
    "deadlock": "No run comes to a cycle in which nothing can happen, except in a `final` state.",
    "runtime": "No run meets a run-time error.",
}


def design_entry(design: LoadedDesign, name: str, sources: Sources) -> Json:
    options = design.options
    facts = [("-D", f"{constant}={value}") for constant, value in dict(options.defines).items()]
    facts += [("--top", options.top)] if options.top else []
    facts += [("schedule", options.schedule)] if design.has_network else []
    return {
        "title": printable(name),
        "facts": [("file", printable(design.source.name)), *((k, printable(v)) for k, v in facts)],
        "files": list(dict.fromkeys(map(sources.number, design.source.files))),
        "overrides": sources.blocks(_overrides(design)),
    }


def _overrides(design: LoadedDesign) -> Iterator[Excerpt]:
    """The constants whose values in the source are not those that were verified."""
    if not (design.options.defines and design.has_network):
        return
    source = Source(design.source.name, design.source.text)
    source.imports = design.source.imports
    with suppress(HumecError, RecursionError):  # A plugin's language is not Hume.
        files = Loader(source, design.options.top)
        for name, value in dict(design.options.defines).items():
            changed = override_constants(files, {name: value})
            for old, new in zip(files.tree.declarations, changed, strict=True):
                if old is not new and isinstance(old, nodes.Constant):
                    yield Excerpt(source, [Label(old.value.span, f"-D {name}={value}")], "yellow")


def result_entry(
    design: LoadedDesign, result: Result, checks: Mapping[str, Check], sources: Sources, radix: int
) -> Json:
    """`blocks` say what was found, and `footing` what that rests on."""
    check, trace = checks[result.name], result.trace
    found, at_fault = list(_findings(design, result, check)), []
    if trace:
        deadlock = deadlock_in(design.network, trace, check, radix)
        found += remarks_on(design.network, trace, check, deadlock, radix)
        at_fault = culprits(trace, deadlock)
    fairness: str | None = trace.fairness if trace else result.fairness
    if not fairness and design.has_network and check.kind not in ABOUT_INFINITE_RUNS:
        fairness = "not needed"
    facts = [("fairness", fairness)] if fairness else []
    facts.append(("engine", f"{result.engine}, {result.seconds:.1f} s"))
    facts += [("states", f"{result.states:,}")] if result.states else []
    facts += [("", "shortest run")] * result.shortest + [("", "cached")] * result.cached
    return {
        "name": printable(result.name),
        "title": title(result),
        "status": status(result),
        "facts": facts,
        "blocks": sources.blocks(found),
        "footing": sources.blocks(_footing(design, result, checks)),
        "files": [sources.number(check.claim.source)] if check.claim else [],
        "culprits": at_fault,
        "induction": list(result.induction_table.items()) if result.induction_table else None,
    }


def _statement(design: LoadedDesign, check: Check) -> Iterator[Remark]:
    if check.span:
        yield Excerpt(design.source, [Label(check.span)], "blue")
    elif check.claim:
        whole = Span(0, len(check.claim.source.text.rstrip()))
        yield Excerpt(check.claim.source, [Label(whole, "no run may match this claim")], "blue")
    elif check.watched_box is not None:
        box = design.network.boxes[check.watched_box]
        yield Excerpt(design.source, [Label(box.span, f"{box.name} goes on firing")], "blue")
    elif check.kind in _MEANINGS:
        yield _MEANINGS[check.kind], ""
        finals = design.network.finals if check.kind == "deadlock" and design.has_network else ()
        labels = [Label(span, "final") for *_, span in finals if span.end > span.start]
        yield Excerpt(design.source, labels, "blue")


def _findings(design: LoadedDesign, result: Result, check: Check) -> Iterator[Remark]:
    errors = result.diagnostics if result.verdict == "violated" else ()
    if not (result.trace or errors):
        yield from _statement(design, check)
    if result.reason and not errors:
        yield result.reason, "bold"
    if result.kind == "cover" and result.verdict == "violated":
        yield "No run reaches it.", "bold"
    yield from ((note, "") for note in result.notes)
    for diagnostic in (*errors, *result._warnings):
        yield from about(diagnostic)


def _footing(design: LoadedDesign, result: Result, checks: Mapping[str, Check]) -> Iterator[Remark]:
    is_proof = result.verdict == "holds" and not result.trace
    if result.assumptions or is_proof:
        yield "The proof assumed" if is_proof else "Assuming", "heading"
    if is_proof and not result.assumptions:
        yield "Nothing beyond the program's own text.", "dim"
    assumed = design.network.assumed if design.has_network else {}
    yield from _quoted(design, {name: assumed.get(name.strip("`")) for name in result.assumptions})
    if result.uses:
        yield "It uses these checks", "heading"
    used = {f"`{name}`": checks[name].span if name in checks else None for name in result.uses}
    yield from _quoted(design, used)


def _quoted(design: LoadedDesign, spans: Mapping[str, Span | None]) -> Iterator[Remark]:
    """Each text once. A loop or a network gives one text several names."""
    names: dict[Span, list[str]] = {}
    for name, span in spans.items():
        if span:
            names.setdefault(span, []).append(name)
    labels = [Label(span, _some(own) if own[1:] else "") for span, own in names.items()]
    yield Excerpt(design.source, labels, "blue")
    yield from ((name, "") for name, span in spans.items() if not span)


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES:,} more" if names[_MAX_NAMES:] else ""
    return ", ".join(names[:_MAX_NAMES]) + more


def coverage_entry(coverage: Coverage, sources: Sources) -> Json:
    design, gaps = coverage.design, [*coverage.dead, *coverage.unknown]
    summary = f"{coverage.covered:,} of {plural(coverage.rules, 'rule')} can fire."
    remarks: list[Remark] = [(summary, "bold")]
    for heading, group in (("Never fire", coverage.dead), ("No answer", coverage.unknown)):
        remarks += [(heading, "heading")] if group else []
        for span, number, boxes, _, reason in group:
            label = f"rule {number} of {_some(boxes)}" + (f": {reason}" if reason else "")
            remarks.append(Excerpt(design.source, [Label(span, label)], "yellow"))
    lacking = {name for gap in gaps for name in gap.boxes}
    return {
        "name": "--coverage",
        "title": f"coverage, {coverage.covered:,} of {coverage.rules:,}",
        "status": "gaps" if gaps else "covered",
        "blocks": sources.blocks(remarks),
        "culprits": [n for n, box in enumerate(design.network.boxes) if box.name in lacking],
    }


def error_entry(error: HumecError, sources: Sources) -> Json:
    remarks: list[Remark] = [(str(error), "bold")]
    if isinstance(error, CompileError):
        remarks = [remark for each in error.diagnostics for remark in about(each)]
    return {"name": "input", "title": "input", "status": "error", "blocks": sources.blocks(remarks)}
