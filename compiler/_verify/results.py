"""The verdict on one check."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from .._ir.properties import Fairness
    from .._source.diagnostic import Diagnostic
    from .._traces.run_checker import Run
    from .._traces.trace import Trace
    from .cache_entry import Entry

Verdict = Literal["holds", "violated", "unknown"]
Failure = Literal["missing", "error", "replay", "plugin"]
"""A tool is missing, a tool or humec failed, a run did not replay, or a plugin crashed."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """`holds` follows only from a complete search, or for a `cover` from a run that reaches it.

    `engine` is the one that answered; it is `auto` if several tried and none did.
    `reason` says why the verdict is `unknown`. `trace` is the run that violates the check or
    reaches the cover, and `shortest` is true if no run with fewer cycles does. `fairness` is what a
    verdict on infinite runs assumed, and `notes` are any other limits to what it means.
    `assumptions` has each `assume`, and what else a verdict takes for granted. A `holds`
    is `vacuous` if what the check speaks of can never happen. `diagnostics` are the proof
    obligations that failed; one that is `violated` has those and a `reason`, but no trace.

    A proof `uses` the other checks that it leaned on. If the verdict is `unknown`, no run of up
    to `safe_cycles` cycles violates the check, or reaches the cover. `induction_table` is then
    a counterexample to induction, which may be unreachable: by name, a text for each cycle.
    A `cached` verdict is from an earlier search.
    """

    file: str
    name: str
    kind: str
    verdict: Verdict
    engine: str
    seconds: float
    states: int | None = None
    reason: str | None = None
    trace: Trace | None = field(default=None, repr=False)
    shortest: bool = False
    fairness: Fairness | None = None
    notes: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    vacuous: bool = False
    diagnostics: tuple[Diagnostic, ...] = field(default=(), repr=False)
    uses: tuple[str, ...] = ()
    safe_cycles: int | None = None
    induction_table: Mapping[str, Sequence[str]] | None = field(default=None, repr=False)
    cached: bool = False
    _entry: Entry | None = field(default=None, repr=False, compare=False)
    _proves: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False, compare=False)
    _is_by_product: bool = field(default=False, repr=False, compare=False)
    _state: str | None = field(default=None, repr=False)
    _warnings: tuple[Diagnostic, ...] = field(default=(), repr=False)
    _run: Run | None = field(default=None, repr=False)
    _allow_vacuous: bool = field(default=False, repr=False)
    _failure: Failure | None = field(default=None, repr=False)

    @property
    def exit_code(self) -> int:
        """What `humec verify` would exit with, if this were its only result."""
        if self.vacuous and not self._allow_vacuous:
            return 3
        return 4 if self._failure else {"holds": 0, "violated": 1, "unknown": 3}[self.verdict]

    def to_json(self) -> dict[str, Any]:
        """This result's entry in the output of `humec verify --json`."""
        return {
            "file": self.file,
            "name": self.name,
            "kind": self.kind,
            "verdict": self.verdict,
            "engine": self.engine,
            "seconds": round(self.seconds, 3),
            "states": self.states,
            "reason": self.reason,
            "fairness": self.fairness,
            "assumptions": list(self.assumptions),
            "vacuous": self.vacuous,
            "notes": list(self.notes),
            "shortest": self.shortest,
            "uses": list(self.uses),
            "safe_cycles": self.safe_cycles,
            "induction_table": self.induction_table,
            "cached": self.cached,
            "trace": None if self.trace is None else self.trace.to_json(),
            **self._place(),
        }

    def _place(self) -> dict[str, Any]:
        if not self.diagnostics:
            return {}
        file = file_of(self.diagnostics[0])
        return place_of(self.diagnostics[0]) | ({} if file == self.file else {"source": file})


def file_of(diagnostic: Diagnostic) -> str:
    source, labels = diagnostic.source, diagnostic.labels
    return (source.locate(labels[0].span.start)[0] if labels else source).name


def place_of(diagnostic: Diagnostic) -> dict[str, Any]:
    labels = diagnostic.labels
    line, column = diagnostic.source.position(labels[0].span.start) if labels else (None, None)
    return {"line": line, "column": column, "code": diagnostic.code}
