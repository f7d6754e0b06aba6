"""Keeping a report for each buffer up to date."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from time import monotonic

from .._source.diagnostic import HumecError
from .checking import ERROR, Problem, Report, check, warm_up
from .files import Buffer, Files
from .places import START, shared_length
from .worker import Worker

_SLOW_SECONDS = 0.5
_DEBOUNCE_SECONDS = 0.25
"""Only for a slow design. An edit interrupts a check, so a quick one can start at once."""
_PATIENCE_SECONDS = 0.15
"""How long syntax errors wait for the other errors, which would otherwise flicker."""


class Reports:
    """`shown` has the latest for each URI. `changed` is told which buffer got a new one."""

    def __init__(self, files: Callable[[], Files], changed: Callable[[Buffer], None]) -> None:
        self.shown: dict[str, Report] = {}
        self.finished: dict[str, Report] = {}
        """The latest that went through every stage."""
        self._files = files
        self._changed = changed
        self._worker = Worker()
        self._task: asyncio.Task[None] | None = None
        self._seconds: dict[str, float] = {}
        self._import_states: dict[str, object] = {}
        self._versions: dict[str, int | None] = {}
        self._news = asyncio.Event()

    async def prepare(self) -> None:
        with suppress(HumecError):
            await self._worker.call(warm_up, self._files())

    def update(self, *, interrupt: bool = True) -> None:
        """Check whatever has changed."""
        if self._task and not self._task.done():
            if not interrupt:
                return
            self._task.cancel()
        opened = {each.uri for each in self._files().buffers}
        tables = self.shown, self.finished, self._seconds, self._import_states, self._versions
        for table in tables:
            for uri in table.keys() - opened:
                del table[uri]
        self._task = asyncio.create_task(self._catch_up())
        self._tell()

    def is_current(self, buffer: Buffer, files: Files) -> bool:
        """What a file is a part of may change while its own text does not."""
        report = self.finished.get(buffer.uri)
        if report is None or self._versions[buffer.uri] != buffer.version:
            return False
        is_settled = report.stands_alone or self._import_states[buffer.uri] == files.import_state
        return is_settled and files.still_has(report.reads)

    async def current(self, uri: str) -> Report | None:
        """It waits for the report on the text as it now is. A closed buffer has none."""
        while buffer := next((e for e in self._files().buffers if e.uri == uri), None):
            if self.is_current(buffer, self._files()):
                return self.finished[uri]
            self.update(interrupt=False)
            await self._news.wait()
        return None

    def problems(self) -> Iterator[Problem]:
        """What an importer found in a buffer that has since changed waits for its next report."""
        files = self._files()
        for owner, report in self.shown.items():
            texts = dict(report.reads.values())
            for uri, found in groupby(report.problems, key=lambda each: each.uri):
                buffer = files.buffer_at(uri)
                old = texts.get(buffer.identity) if buffer and buffer.uri != owner else None
                if buffer and old is not None and old != buffer.text:
                    yield from _surviving_warnings(found, uri, old, buffer.text)
                else:
                    yield from found

    def _tell(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    async def _catch_up(self) -> None:
        """First the buffer being edited, and then the quickest."""
        while True:
            files = self._files()
            others = sorted(files.buffers[:-1], key=lambda each: self._seconds.get(each.uri, 0))
            stale = (e for e in (*files.buffers[-1:], *others) if not self.is_current(e, files))
            if (buffer := next(stale, None)) is None:
                return
            if self._seconds.get(buffer.uri, 0) > _SLOW_SECONDS:
                await asyncio.sleep(_DEBOUNCE_SECONDS)
            await self._check(files, buffer)

    async def _check(self, files: Files, buffer: Buffer) -> None:
        uri, started, timers = buffer.uri, monotonic(), list[asyncio.TimerHandle]()

        def show(report: Report) -> None:
            for each in timers:
                each.cancel()
            self.shown[uri] = report
            self._changed(buffer)

        def stage_ended(report: Report) -> None:
            self._seconds[uri] = monotonic() - started
            if report.stage == "syntax":
                timers.append(
                    asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, show, report)
                )
            elif not report.has_errors and (before := self.finished.get(uri)):
                old = before.reads[buffer.path][1] or ""
                kept = _surviving_warnings(before.problems, uri, old, buffer.text)
                show(report._replace(problems=[*report.problems, *kept]))
            else:
                show(report)

        try:
            report = await self._worker.call(check, files, buffer.path, listener=stage_ended)
        except HumecError as error:
            message = f"humec could not check this file: {error}"
            failure = {"range": START, "severity": ERROR, "source": "humec", "message": message}
            report = Report(
                "linted", {buffer.path: files.read(buffer.path)}, [Problem(uri, failure)]
            )
        finally:
            for each in timers:
                each.cancel()
        self.finished[uri], self._import_states[uri] = report, files.import_state
        self._versions[uri] = buffer.version
        show(report)
        self._tell()


def _surviving_warnings(
    problems: Iterable[Problem], uri: str, before: str, after: str
) -> Iterator[Problem]:
    """Those that an edit at `uri` did not touch. They stand in for the lint that is yet to come."""
    old, new = before.split("\n"), after.split("\n")
    first = shared_length(old, new)
    last = len(old) - shared_length(old[first:][::-1], new[first:][::-1])
    for problem in problems:
        found, at = problem.diagnostic, problem.diagnostic["range"]
        if found["severity"] == ERROR:
            continue
        if problem.uri != uri or at["end"]["line"] < first:
            yield Problem(problem.uri, found)
        elif at["start"]["line"] >= last:
            moved = {end: at[end] | {"line": at[end]["line"] + len(new) - len(old)} for end in at}
            yield Problem(problem.uri, found | {"range": moved})
