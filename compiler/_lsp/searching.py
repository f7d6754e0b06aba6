"""Verifying checks for the editor. This runs in a worker of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from textwrap import shorten
from typing import TYPE_CHECKING, NamedTuple

from .._design.loaded import LoadedDesign
from .._source.diagnostic import UsageError
from .files import Files, Reads

if TYPE_CHECKING:
    from .._verify.job import CheckJob
    from .._verify.results import Result

Describe = Callable[["CheckJob", "Result"], str]
"""Gives what `humec verify` prints for a result."""


class Settings(NamedTuple):
    describe: Describe
    timeout: float | None


class Answer(NamedTuple):
    """`verdict` is also "vacuous". A `remark` limits or explains it in a few words."""

    name: str
    verdict: str
    remark: str
    text: str


def search(
    send: Callable[[Answer], None],
    files: Files,
    settings: Settings,
    path: str,
    expected: Reads,
    names: Sequence[str] | None,
) -> None:
    """The answers are about the `expected` texts, or there are none."""
    from .._verify.driver import Listener, run
    from .._verify.job import Options
    from .._verify.plan import plan

    class Sender(Listener):
        def finished(self, job: CheckJob, result: Result) -> None:
            verdict = "vacuous" if result.vacuous else result.verdict
            parts = [settings.describe(job, result).rstrip(), *map(str, result._warnings)]
            text = "\n\n".join(filter(None, parts)).rstrip()
            send(Answer(job.check.name, verdict, _remark(result), text))

    source, reads = files.source(path)
    design = LoadedDesign(source, files.options, files.registry)
    if reads != expected:
        raise UsageError("a file changed as the search began")
    run(plan([design], Options(only=names, timeout=settings.timeout)), Sender())


def _remark(result: Result) -> str:
    if result.verdict == "unknown":
        return shorten((result.reason or "").partition("\n")[0], 80, placeholder="...")
    if result.verdict == "violated":
        return "no run reaches it" if result.kind == "cover" else ""
    limits = [f"assuming {', '.join(result.assumptions)}"] * bool(result.assumptions)
    return "; ".join(limits + ["see the note"] * bool(result.notes))
