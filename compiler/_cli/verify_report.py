"""What `humec verify` shows to a person."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from time import monotonic
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from .._design.loaded import LoadedDesign
from .._source.diagnostic import Diagnostic, plural, render
from .._source.render import Styled, printable
from .._verify.coverage import Coverage, Gap
from .._verify.driver import Listener
from .._verify.job import CheckJob
from .._verify.results import Result
from .common import show_diagnostics

_STYLES = {"holds": "green", "violated": "bold red", "unknown": "yellow"}
_INDENT = " " * 10
_WIDEST_ALIGNED_NAME = 60
_MAX_NAMES = 6
_MAX_ROWS, _MAX_CELL = 24, 20


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with 1, which means a violation.


class Report(Listener):
    """Shows each result as it arrives. A terminal gets live progress too."""

    def __init__(self, jobs: Sequence[CheckJob]) -> None:
        self._console = _Console(highlight=False, markup=False, emoji=False)
        self._several_files = len({job.design for job in jobs}) > 1
        self._width = min(_WIDEST_ALIGNED_NAME, max(len(self._title(job)) for job in jobs))
        self._running: dict[CheckJob, tuple[float, str]] = {}
        self._reasons: dict[str, CheckJob] = {}
        self._unanswered = Counter(job.design for job in jobs if job.check.kind == "obligation")
        self._obligations: dict[LoadedDesign, dict[CheckJob, Result]] = {
            each: {} for each in self._unanswered
        }
        self._ends_in_blank = True
        self._live = None
        if self._console.file.isatty() and self._console.is_interactive:
            self._live = Live(console=self._console, get_renderable=self._status, transient=True)

    def __enter__(self) -> Self:
        if self._live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    def progress(self, job: CheckJob, words: str) -> None:
        if words:
            started, _ = self._running.get(job, (monotonic(), ""))
            self._running[job] = started, words
        else:
            self._running.pop(job, None)

    def finished(self, job: CheckJob, result: Result) -> None:
        self._running.pop(job, None)
        if result.kind != "obligation":
            self._show(job, result)
        else:
            owed = self._obligations[job.design]
            owed[job] = result
            self._unanswered[job.design] -= 1
            if not self._unanswered[job.design]:
                self._show_obligations(owed)
        self._console.file.flush()

    def warned(self, warning: Diagnostic) -> None:
        if self._live:
            self._live.stop()
        show_diagnostics([warning])
        if self._live:
            self._live.start()

    def show_coverage(self, coverage: Coverage) -> None:
        self._print(Text.assemble("\n", *_describe_coverage(coverage)), end="")

    def summarise(self, results: Sequence[Result]) -> None:
        counts = Counter[str](result.verdict for result in results)
        words = {"holds": "holds" if counts["holds"] == 1 else "hold"}
        parts = [
            Text(f"{counts[verdict]} {words.get(verdict, verdict)}", style)
            for verdict, style in _STYLES.items()
            if verdict in counts
        ]
        if vacuous := sum(result.vacuous for result in results):
            parts[0].append(f" ({vacuous} vacuously)", "yellow")
        if not self._ends_in_blank:
            self._console.print()
        self._print(Text.assemble(f"{plural(len(results), 'check')}: ", Text(", ").join(parts)))

    def _show_obligations(self, results: dict[CheckJob, Result]) -> None:
        """They are many, so the summary stands for those that add nothing to what is shown."""
        jobs = sorted(results, key=lambda job: job.position)
        shown = [job for job in jobs if results[job].verdict == "violated"]
        if not shown:
            limits = {(results[job].reason, results[job].notes): job for job in reversed(jobs)}
            shown = [job for limit, job in reversed(limits.items()) if any(limit)]
        for job in shown:
            self._show(job, results[job])
        unknown = [results[job] for job in jobs if results[job].verdict == "unknown"]
        if unknown and results[shown[0]].verdict == "violated":
            self._print(Text(f"{plural(len(unknown), 'other check')} may lean on what failed"))

    def _status(self) -> Group:
        return Group(
            *(
                Text(
                    f"{monotonic() - started:6.0f} s  {self._title(job):{self._width}}  "
                    f"{printable(words)}",
                    "dim",
                    no_wrap=True,
                    overflow="ellipsis",
                )
                for job, (started, words) in self._running.copy().items()
            )
        )

    def _title(self, job: CheckJob) -> str:
        check = job.check
        title = check.name if check.name == check.kind else f"{check.kind} {check.name}"
        return printable(f"{job.design.source.name}: {title}" if self._several_files else title)

    def _show(self, job: CheckJob, result: Result) -> None:
        verdict = f"{result.verdict:{len(_INDENT)}}", _STYLES[result.verdict]
        if result.vacuous:
            verdict = f"{'holds (!)':{len(_INDENT)}}", "yellow"
        title = f"{self._title(job):{self._width}}  "
        self._print(Text.assemble(verdict, title, (_facts(result), "dim")))
        for line in [*self._reason(job, result), *result.notes]:
            self._print(Text(_INDENT + printable(line)))
        if result.uses:
            self._print(Text(f"{_INDENT}uses {printable(_some(result.uses))}", "dim"))
        if result.induction_table:
            self._print(Text("\n".join(_induction_lines(result.induction_table))))
        errors = result.diagnostics if result.verdict == "violated" else ()
        self._ends_in_blank = result.trace is not None or bool(errors)
        for error in errors:
            self._print(Text.assemble(*render(error)))
        if result.trace is not None:
            from .._explain.trace_view import show_trace

            self._console.print()
            show_trace(self._console, job.design, result.trace)
            self._console.print()

    def _reason(self, job: CheckJob, result: Result) -> list[str]:
        if result.kind == "cover" and result.verdict == "violated":
            return ["no run reaches it"]
        if result.reason is None or result.verdict == "violated":
            return []
        lines = result.reason.split("\n")
        first = self._reasons.setdefault(result.reason, job)
        return lines if first is job or len(lines) == 1 else [f"as for {self._title(first)}"]

    def _print(self, text: Text, end: str = "\n") -> None:
        self._console.print(text, end=end, soft_wrap=True)


def _facts(result: Result) -> str:
    facts = [f"cached from {result.engine}" if result.cached else result.engine]
    if result.states:
        facts.append(plural(result.states, "state"))
    facts.append(f"{result.seconds:.1f} s")
    if result.assumptions:
        *others, last = result.assumptions
        facts.append(f"assuming {', '.join(others)}{' and ' * bool(others)}{last}")
    if result.shortest:
        facts.append("shortest run")
    elif result.trace is not None and result.trace.loop is None:
        facts.append("a shorter run may exist")
    return ", ".join(facts)


def _describe_coverage(coverage: Coverage) -> Iterator[Styled]:
    source = coverage.design.source
    dead, unknown = (sum(len(gap.boxes) for gap in g) for g in (coverage.dead, coverage.unknown))
    parts = [f"{coverage.covered:,} of {plural(coverage.rules, 'rule')} can fire"]
    parts += [f"{dead:,} never"] * bool(dead) + [f"{unknown:,} with no answer"] * bool(unknown)
    yield printable(f"Coverage of {source.name}: {', '.join(parts)}") + "\n", "bold"
    for word, gaps in (("never", coverage.dead), ("no answer", coverage.unknown)):
        for gap in gaps:
            yield f"{word:10}", "yellow"
            yield printable(f"{source.location(gap.span)}  rule {gap.number} of {_boxes(gap)}"), ""
            yield f"\n{'':10}  {printable(source.excerpt(gap.span, 80))}\n", "dim"
    for reason in dict.fromkeys(gap.reason for gap in coverage.unknown if gap.reason):
        for line in reason.split("\n"):
            yield f"{'':10}{printable(line)}\n", ""


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MAX_NAMES
    return ", ".join(names[:_MAX_NAMES]) + (f" and {more:,} more" if more > 0 else "")


def _induction_lines(table: Mapping[str, Sequence[str]]) -> Iterator[str]:
    from .._explain.trace_table import abridged

    cycles = len(next(iter(table.values())))
    heading = ["as a cycle begins", *(f"n + {n}" if n else "n" for n in range(cycles))]
    shown = [[printable(name), *(abridged(c, _MAX_CELL) for c in table[name])] for name in table]
    rows = [heading, *shown[:_MAX_ROWS]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield f"{_INDENT}induction fails from this state, which may be unreachable:"
    for row in rows:
        line = f"{_INDENT}  {'  '.join(map(str.ljust, row, widths))}"
        yield f"{line}  ◀ fails" if row is heading else line.rstrip()
    if len(shown) > _MAX_ROWS:
        yield f"{_INDENT}  and {len(shown) - _MAX_ROWS:,} more, which --json shows"
    yield f"{_INDENT}if no run gets there, add an invariant that says why"


def _boxes(gap: Gap) -> str:
    names = _some(gap.boxes)
    if gap.instances == 1:
        return names
    share = "all" if len(gap.boxes) == gap.instances else f"{len(gap.boxes):,} of"
    return f"{names} ({share} {gap.instances:,} instances)"
