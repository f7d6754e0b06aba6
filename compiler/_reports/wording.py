"""Results and errors as plain text, for reports."""

from __future__ import annotations

from io import StringIO

from rich.console import Console

from .._design.loaded import LoadedDesign
from .._explain.display import PLAIN, Display
from .._explain.trace_view import show_trace
from .._source.diagnostic import CompileError, HumecError
from .._source.render import printable
from .._traces.trace import Trace
from .._verify.results import Result, file_of


def status(result: Result) -> str:
    return "vacuous" if result.vacuous else result.verdict


def title(result: Result) -> str:
    return printable(result.name if result.name == result.kind else f"{result.kind} {result.name}")


def remarks(result: Result) -> list[str]:
    """Why there is no answer, and the limits to what the answer means."""
    lines = [result.reason] if result.reason else []
    if result.verdict == "violated" and result.diagnostics:
        lines = [str(each).rstrip() for each in result.diagnostics]
    if result.kind == "cover" and result.verdict == "violated":
        lines.append("no run reaches it")
    if result.assumptions:
        lines.append(f"assuming {', '.join(result.assumptions)}")
    return [plain(line) for line in (*lines, *result.notes)]


def trace_text(design: LoadedDesign, trace: Trace, display: Display = PLAIN) -> str:
    """What a terminal shows: the table and the explanation."""
    text = StringIO()
    console = Console(file=text, width=100, color_system=None, force_jupyter=False, highlight=False)
    show_trace(console, design, trace, display=display)
    return "\n".join(line.rstrip() for line in plain(text.getvalue()).split("\n"))


def error_file(error: HumecError) -> str:
    """The file at fault, or the program's own name if there is none."""
    if isinstance(error, CompileError) and error.diagnostics:
        return printable(file_of(error.diagnostics[0]))
    return "humec"


def plain(text: str) -> str:
    """Without control characters other than newlines. XML cannot hold them, even escaped."""
    return "\n".join(map(printable, text.split("\n")))
