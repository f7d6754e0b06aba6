"""The searches that the user asked for, and their verdicts, each tied to the texts it is about."""

from __future__ import annotations

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from .._source.diagnostic import HumecError, plural
from .checking import ERROR, INFORMATION, WARNING, Problem, Program, Report
from .files import Files, Json
from .places import START
from .searching import Answer, Settings, search
from .worker import Worker

VERIFY, CANCEL, SHOW = "humec.verify", "humec.cancel", "humec.show"
_WORDS = {
    "violated": "✗ violated", "unknown": "? unknown", "vacuous": "! vacuous", "holds": "✓ holds",
}  # fmt: skip
"""The worst first."""
_SEVERITIES = {"violated": ERROR, "unknown": WARNING, "vacuous": WARNING, "holds": INFORMATION}
_MAX_PROBLEMS = 200
_BATCH_SECONDS = 0.2
"""Thousands of answers may come at once, and each piece of news redraws all the lenses."""


@dataclass
class _Session:
    """All that was asked about one state of one program."""

    program: Program
    answers: dict[str, Answer] = field(default_factory=dict)
    searches: dict[asyncio.Task[None], set[str]] = field(default_factory=dict)
    """With the checks that each has yet to answer."""

    def searches_for(self, names: Sequence[str]) -> list[asyncio.Task[None]]:
        return [task for task, left in self.searches.items() if not left.isdisjoint(names)]


class Verdicts:
    """It calls `changed` when there is news, with a search's answers when that ends."""

    def __init__(self, settings: Settings, changed: Callable[[Sequence[Answer]], None]) -> None:
        self._settings = settings
        self._changed = changed
        self._sessions: dict[str, _Session] = {}
        self._timer: asyncio.TimerHandle | None = None

    def forget_stale(self, files: Files) -> bool:
        """Whether any program has changed, or has no file open. Its verdicts and searches go."""
        stale = [
            path
            for path, reads, _ in (each.program for each in self._sessions.values())
            if not (any(map(files.buffer, reads)) and files.still_has(reads))
        ]
        for path in stale:
            self.forget(path)
        return bool(stale)

    def forget(self, path: str) -> None:
        for task in self._sessions.pop(path).searches if path in self._sessions else ():
            task.cancel()

    def start(self, files: Files, program: Program, names: Sequence[str] | None) -> None:
        """`files` must still have the program's texts. No `names` means every check."""
        self.forget_stale(files)
        session = self._sessions.setdefault(program.path, _Session(program))
        wanted = _names(program) if names is None else names
        if left := {each for each in wanted if not session.searches_for([each])}:
            only = None if len(left) == len(program.checks) else [n for n in wanted if n in left]
            session.answers = {n: each for n, each in session.answers.items() if n not in left}
            session.searches[asyncio.create_task(self._search(files, session, only, left))] = left
            self._changed(())

    def cancel(self, path: str, names: Sequence[str] | None) -> None:
        if session := self._sessions.get(path):
            for task in session.searches_for(names or _names(session.program)):
                del session.searches[task]
                task.cancel()
            self._changed(())

    async def _search(
        self, files: Files, session: _Session, only: Sequence[str] | None, left: set[str]
    ) -> None:
        worker, (path, reads, _), answers = Worker(), session.program, []

        def answered(answer: Answer) -> None:
            answers.append(answer)
            session.answers[answer.name] = answer
            left.discard(answer.name)
            if left and not self._timer:
                self._timer = asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._progress)

        try:
            await worker.call(search, files, self._settings, path, reads, only, listener=answered)
        except HumecError as error:
            for name in sorted(left):
                answered(
                    Answer(name, "unknown", "the search failed", f"the search failed: {error}")
                )
        finally:
            worker.close()
        session.searches = {task: each for task, each in session.searches.items() if each}
        self._changed(())  # It may find that the answers are stale already.
        if self._sessions.get(path) is session:
            self._changed(answers)

    def _progress(self) -> None:
        self._timer = None
        self._changed(())

    def text(self, path: str, names: Sequence[str] | None) -> str:
        """What `humec verify` would print, the worst first."""
        answers = self._sessions[path].answers if path in self._sessions else {}
        found = [each for name, each in answers.items() if names is None or name in names]
        found.sort(key=lambda each: [*_WORDS].index(each.verdict))
        return "\n\n".join(each.text for each in found if each.text)

    def problems(self, *, with_proofs: bool) -> Iterator[Problem]:
        """A plain `holds` is no problem, so it is here only for an editor that has no other way."""
        for session in self._sessions.values():
            shown = [
                (check, answer)
                for check in session.program.checks
                if (answer := session.answers.get(check.name))
                and (with_proofs or answer.verdict != "holds" or "the note" in answer.remark)
            ]
            if failed := [
                e for e in shown if (e[0].kind, e[1].verdict) == ("obligation", "violated")
            ]:
                # Other obligations are then unknown, as they may lean on these.
                shown = failed + [each for each in shown if each[0].kind != "obligation"]
            shown.sort(key=lambda each: _SEVERITIES[each[1].verdict])
            for check, answer in shown[:_MAX_PROBLEMS]:
                word = _WORDS[answer.verdict][2:]
                diagnostic = {
                    "range": check.range,
                    "severity": _SEVERITIES[answer.verdict],
                    "code": word,
                    "source": "humec verify",
                    "message": answer.text or f"{word}: {check.name}",
                }
                yield Problem(check.uri, diagnostic)

    def lenses(self, uri: str, path: str, report: Report, *, with_verdicts: bool) -> Iterator[Json]:
        covered = []
        for program in report.programs:
            session = self._sessions.get(program.path)
            if not (with_verdicts and session and session.program.reads == program.reads):
                session = _Session(program)
            main = os.path.relpath(program.path, os.path.dirname(path))
            where = "" if program.path == path else f" in {main}"
            for at, subject, names in _groups(program, uri, is_own=not where):
                covered.append(at["start"])
                for title, command in _commands(session, names, (subject + where).strip()):
                    asked = {"title": title, "command": command, "arguments": [program.path, names]}
                    yield {"range": at, "command": asked}
        title = "cannot verify: there are errors" if report.has_errors else "nothing to verify"
        # There is always a lens, as some editors answer none by keeping the old ones.
        for at in [START] * (report.has_errors or not (covered or report.declared)) + [
            *report.declared
        ]:
            if at["start"] not in covered:
                yield {"range": at, "command": {"title": title, "command": ""}}

    def actions(self, verify: Json) -> Iterator[Json]:
        """What can be done with the checks of a lens, for a menu. No title has a verdict."""
        path, names = verify["arguments"]
        session = self._sessions.get(path)
        if session and session.searches_for(names or _names(session.program)):
            yield verify | {"title": verify["title"].replace("▶", "cancel:"), "command": CANCEL}
            return
        yield verify
        if self.text(path, names):
            title = verify["title"].replace("▶ verify", "show the result of verifying")
            yield verify | {"title": title, "command": SHOW}


def summary(answers: Sequence[Answer], total: int) -> str:
    """It says `holds` alone only if all of the `total` do."""
    counts, remarks = Counter(each.verdict for each in answers), {each.remark for each in answers}
    if len(counts) == 1 and len(answers) == total:
        words = _WORDS[answers[0].verdict] + (f" (all {total:,})" if total > 1 else "")
        remark = remarks.pop() if len(remarks) == 1 else "see the details"
        return f"{words}, {remark}" if remark else words
    parts = [f"{counts[each]:,} {each}" for each in _WORDS if each != "holds" and counts[each]]
    parts += [f"{total - len(answers):,} not verified"] * (len(answers) < total)
    parts += [f"{counts['holds']:,} of {total:,} proved"] * bool(counts["holds"])
    mark = next((_WORDS[each][:2] for each in _WORDS if each != "holds" and counts[each]), "")
    return mark + ", ".join(parts)


def _names(program: Program) -> list[str]:
    return [each.name for each in program.checks]


def _groups(
    program: Program, uri: str, *, is_own: bool
) -> Iterator[tuple[Json, str, list[str] | None]]:
    """For each lens: its range, what it calls its checks, and their names, or None for all."""
    if is_own and program.checks:
        yield START, plural(len(program.checks), "check"), None
    by_place: dict[tuple[int, ...], tuple[Json, list[str]]] = {}
    for check in program.checks:
        if check.kind in ("deadlock", "runtime") and is_own:
            yield START, check.name, [check.name]
        elif check.uri == uri and check.has_place and check.kind != "obligation":
            start = tuple(check.range["start"].values())
            by_place.setdefault(start, (check.range, []))[1].append(check.name)
    for at, names in by_place.values():
        yield at, f"{len(names):,} instances" if len(names) > 1 else "", names


def _commands(session: _Session, names: list[str] | None, subject: str) -> list[tuple[str, str]]:
    names = _names(session.program) if names is None else names
    answers = [session.answers[each] for each in names if each in session.answers]
    if session.searches_for(names):
        return [(f"verifying {subject}".strip() + "… (cancel)", CANCEL)]
    if not answers:
        return [(f"▶ verify {subject}".strip(), VERIFY)]
    found = [(f"{subject}: " * bool(subject) + summary(answers, len(names)), VERIFY)]
    if any(each.verdict == "violated" for each in answers):
        found.append(("show counterexample", SHOW))
    elif any(each.verdict != "holds" or each.remark for each in answers):
        found.append(("show details", SHOW))
    return found
