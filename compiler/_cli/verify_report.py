"""What `humec verify` shows to a person."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from time import monotonic
from typing import Self

from rich.console import Console
from rich.containers import Renderables
from rich.live import Live
from rich.text import Text

from .._design.loaded import LoadedDesign
from .._explain.blocks import Column, Group, lay_out
from .._explain.display import Display
from .._explain.probes import numeral
from .._source.diagnostic import Diagnostic, plural, render
from .._source.render import Styled, printable
from .._verify.coverage import Coverage, Gap
from .._verify.driver import Listener
from .._verify.job import CheckJob
from .._verify.outcome import Combination, Outcome, titled
from .._verify.results import Result
from .sweep_table import STYLES, sweep_tables

_INDENT = " " * 10
_WIDEST_ALIGNED_NAME = 60
_MAX_NAMES = 6
_MAX_ROWS, _MAX_CELL = 24, 72
_WORD = re.compile(r"'(?:\\.|[^'])*'|no .*|\w[\w']*")
"""In a cell: a character, the type that some bits are no value of, or a name or number."""


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit with 1, which means a violation.


class Report(Listener):
    """Shows each result as it arrives. A terminal gets live progress too."""

    def __init__(
        self,
        jobs: Sequence[CheckJob],
        combinations: Mapping[LoadedDesign, Combination],
        display: Display,
        warn: Callable[[Diagnostic], None],
    ) -> None:
        self._combinations = combinations
        self._display = display
        self._warn = warn
        self._console = _Console(highlight=False, markup=False, emoji=False)
        self._several_files = len({job.design.source.name for job in jobs}) > 1
        self._width = min(_WIDEST_ALIGNED_NAME, max(map(len, map(self._title, jobs)), default=0))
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
        self._warn(warning)
        if self._live:
            self._live.start()

    def show_coverage(self, coverage: Coverage) -> None:
        title = titled(coverage.design.source.name, self._combinations[coverage.design])
        self._print(Text.assemble("\n", *_describe_coverage(title, coverage)), end="")

    def show_sweep(self, outcome: Outcome) -> None:
        self._print(Text.assemble(*sweep_tables(outcome, self._console.width)), end="")

    def summarise(self, results: Sequence[Result]) -> None:
        counts = Counter[str](result.verdict for result in results)
        words = {"holds": "holds" if counts["holds"] == 1 else "hold"}
        parts = [
            Text(f"{counts[verdict]} {words.get(verdict, verdict)}", style)
            for verdict, style in STYLES.items()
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

    def _status(self) -> Renderables:
        return Renderables(
            (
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
        title = titled(title, self._combinations[job.design])
        return printable(f"{job.design.source.name}: {title}" if self._several_files else title)

    def _show(self, job: CheckJob, result: Result) -> None:
        verdict = f"{result.verdict:{len(_INDENT)}}", STYLES[result.verdict]
        if result.vacuous:
            verdict = f"{'holds (!)':{len(_INDENT)}}", "yellow"
        title = f"{self._title(job):{self._width}}  "
        self._print(Text.assemble(verdict, title, (_facts(result), "dim")))
        for line in [*self._reason(job, result), *result.notes]:
            self._print(Text(_INDENT + printable(line)))
        if result.uses:
            self._print(Text(f"{_INDENT}uses {printable(_some(result.uses))}", "dim"))
        if result.induction_table:
            width = self._console.width - len(_INDENT)
            for line in _induction_lines(result.induction_table, self._display.radix, width):
                self._print(Text((_INDENT + line).rstrip()))
        errors = result.diagnostics if result.verdict == "violated" else ()
        self._ends_in_blank = result.trace is not None or bool(errors)
        for error in errors:
            self._print(Text.assemble(*render(error)))
        if result.trace is not None:
            from .._explain.trace_view import show_trace

            self._console.print()
            show_trace(self._console, job.design, result.trace, display=self._display)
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


def _describe_coverage(title: str, coverage: Coverage) -> Iterator[Styled]:
    source = coverage.design.source
    dead, unknown = (sum(len(gap.boxes) for gap in g) for g in (coverage.dead, coverage.unknown))
    parts = [f"{coverage.covered:,} of {plural(coverage.rules, 'rule')} can fire"]
    parts += [f"{dead:,} never"] * bool(dead) + [f"{unknown:,} with no answer"] * bool(unknown)
    yield printable(f"Coverage of {title}: {', '.join(parts)}") + "\n", "bold"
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


def _induction_lines(
    table: Mapping[str, Sequence[str]], radix: int | None, width: int
) -> Iterator[str]:
    from .._explain.trace_table import abridged

    names = list(table)[:_MAX_ROWS]
    rows = [[abridged(cell, _MAX_CELL) for cell in _in_radix(table[name], radix)] for name in names]
    titles = [f"n + {n}" if n else "n" for n in range(len(rows[0]))]
    titles[-1] += "  ◀ fails"
    key = Column(["as a cycle begins"], [*map(printable, names)])
    columns = (Group([Column([title], [row[n] for row in rows])]) for n, title in enumerate(titles))
    text = "".join(text for text, _ in lay_out(key, columns, width - 2, ruled=False))
    yield "induction fails from this state, which may be unreachable:"
    yield from (f"  {line}" for line in text.splitlines())
    if len(table) > _MAX_ROWS:
        yield f"  and {len(table) - _MAX_ROWS:,} more, which --json shows"
    yield "if no run gets there, add an invariant that says why"


def _in_radix(cells: Sequence[str], radix: int | None) -> Sequence[str]:
    """A result has only the decimal text, so the row's largest number sets the width."""
    if radix is None:
        return cells
    numbers = [int(each) for cell in cells for each in _WORD.findall(cell) if each.isdecimal()]
    bits = max(numbers, default=0).bit_length()
    return [
        _WORD.sub(lambda m: numeral(int(m[0]), radix, bits) if m[0].isdecimal() else m[0], cell)
        for cell in cells
    ]


def _boxes(gap: Gap) -> str:
    names = _some(gap.boxes)
    if gap.instances == 1:
        return names
    share = "all" if len(gap.boxes) == gap.instances else f"{len(gap.boxes):,} of"
    return f"{names} ({share} {gap.instances:,} instances)"
