"""Starting each job's searches, and settling the job by what they send."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from time import monotonic

from ..._design.loaded import LoadedDesign
from ..._source.diagnostic import HumecError
from ..._workers.executor import Done, Executor, Host, Lost, Unavailable, Worker
from ..job import AUTO, CheckJob, Errand, Job
from ..results import Result
from . import searches
from .limits import Limits
from .portfolio import MAX_ATTEMPTS, Portfolio, Search, Stopwatch
from .sharing import share
from .slots import Slots

_POLL_SECONDS = 0.05


class Scheduler:
    """At most `slots` searches run at once.

    A job's second engine waits for every first one, so easy jobs are over before it starts.
    """

    def __init__(
        self,
        executor: Executor,
        slots: int,
        report: Callable[[Job, str], None],
        lemmas: Callable[[Job], Sequence[int]] = lambda _: (),
        poll: Callable[[], None] = lambda: None,
    ) -> None:
        self._poll = poll
        self._lemmas = lemmas
        self._executor = executor
        self._report = report
        self._open: dict[Portfolio, None] = {}
        self._settled: deque[tuple[Job, Result]] = deque()
        self._slots = Slots(
            executor, slots, self._start, self._finish, lambda: len(self._open) == 1
        )
        self._limits = Limits()
        self._check_jobs: dict[tuple[LoadedDesign, bool], list[CheckJob]] = defaultdict(list)
        self._batches: dict[tuple[LoadedDesign, bool, str], Search] = {}

    def add(self, job: Job) -> None:
        """At the front of the queue. It may be called between two `results`."""
        self._open[portfolio := Portfolio(job)] = None
        if isinstance(job, CheckJob):
            self._check_jobs[job.design, job.is_selected].append(job)
        if isinstance(job, Errand) or job.options.engine == AUTO:
            work = (
                partial(searches.perform, job)
                if isinstance(job, Errand)
                else partial(searches.rank, job)
            )
            search = Search(job, None, work, portfolio.stopwatch)
            self._slots.enqueue(search, first=True)
            portfolio.wait_for(search)
        else:
            self._enter(portfolio, job.options.engine, first=True)

    def results(self) -> Iterator[tuple[Job, Result]]:
        has_results = False
        while self._open or self._settled:
            self._poll()
            self._slots.fill()
            if not self._settled:
                try:
                    self._listen()
                except Unavailable as error:
                    if not (has_results or self._settled):
                        raise
                    self._abandon(error)
            while self._settled:
                has_results = True
                yield self._settled.popleft()

    def _listen(self) -> None:
        for worker, message in self._executor.receive(_POLL_SECONDS):
            self._receive(self._slots.running.get(worker) or self._slots.paused[worker], message)
        self._supervise()

    def _abandon(self, error: Unavailable) -> None:
        """The verdicts so far stand, so the rest are `unknown`."""
        for portfolio in [*self._open]:
            job, seconds = portfolio.job, portfolio.stopwatch.seconds()
            self._settle(portfolio, job.failed(error, job.options.engine, seconds))

    def _enter(self, portfolio: Portfolio, name: str, *, first: bool) -> None:
        job = portfolio.job
        rank = portfolio.ranking.index(name) if name in portfolio.ranking else 0
        search = self._batches.get((job.design, job.is_selected, name))
        if not (isinstance(job, CheckJob) and job.design.registry.engines[name].is_batched):
            work = partial(searches.solve, job, name)
            search = Search(job, name, work, portfolio.stopwatch, rank)
            self._slots.enqueue(search, first=first)
        elif search is None or (search.batched and job not in search.batched):
            batch = partial(searches.solve_all, self._check_jobs[job.design, job.is_selected], name)
            search = Search(job, name, batch, Stopwatch(), rank, is_batch=True)
            self._slots.enqueue(search, first=first)
            self._batches[job.design, job.is_selected, name] = search
        elif search.outcome is None:
            self._report(job, "")
        else:
            self._deliver(search, portfolio)
            return
        portfolio.wait_for(search)

    def _start(self, search: Search, host: Host) -> Worker:
        self._limits.require_preparable(search.job)
        self._report(next(iter(search.waiting)).job, "starting")
        search.is_prepared, search.first_megabytes, search.own_stopwatch = False, None, Stopwatch()
        if search.is_batch:
            search.batched = set(self._check_jobs[search.job.design, search.job.is_selected])
        search.megabytes = search.job.options.memory or host.megabytes_for_each()
        allowance = searches.Allowance(search.stopwatch.seconds(), search.megabytes)
        return host.submit(partial(search.work, allowance))

    def _receive(self, search: Search, message: object) -> None:
        place = search.host.name if search.host else None
        match message:
            case searches.Prepared():
                self._slots.pace.note_prepared(search)
                search.is_prepared, search.first_megabytes = True, None
                search.turn_began = search.sampled = monotonic()
                search.start_clock()
            case Done(value) if self._dismisses_host(search, value):
                self._report(next(iter(search.waiting)).job, "")
            case Done(value):
                self._slots.release(search)
                self._finish(search, _placed(value, place) if place else value)
            case Lost(may_recover=True) if search.is_paused or not search.is_suspect:
                search.losses += not search.is_paused
                self._report(next(iter(search.waiting)).job, "")
                self._slots.start_again(search, is_lost=True)
            case Lost(how, may_recover):
                self._slots.release(search)
                reason = _lost_for_good(place, how) if may_recover else f"the worker process {how}"
                self._finish(search, HumecError(reason))
            case searches.Found():
                if search.is_refuter:
                    search.is_refuter, search.has_found = False, True
            case searches.Posted(serial, result):
                for portfolio in search.waiting:
                    if search.answers(portfolio) or portfolio.job.serial == serial:
                        portfolio.interim[search.engine or AUTO] = result
            case searches.WhatIsProved() if search.worker:
                search.worker.reply(self._lemmas(search.job))
            case searches.WhoShares() if search.worker:
                for portfolio, replaced in share(search, message, self._open):
                    self._report(portfolio.job, "")
                    if replaced:
                        self._slots.cancel(replaced)
                search.worker.reply([p.job for p in search.waiting if p.job is not search.job])
            case _:
                for portfolio in [*filter(search.answers, search.waiting)] or [*search.waiting][:1]:
                    portfolio.doing[search.engine or AUTO] = str(message)
                self._report(next(iter(search.waiting)).job, f"{search.engine or AUTO}: {message}")

    def _dismisses_host(self, search: Search, outcome: object) -> bool:
        """A host that lacks a tool fails so quickly that it would get most of the searches.

        It stays if another engine may answer there, or if no other host is left.
        """
        result = next(iter(outcome.values()), None) if isinstance(outcome, dict) else None
        if not (search.host and result and result._failure == "missing"):
            return False
        if search.is_refuter or any(each.ranking[1:] for each in search.waiting):
            return False
        why = f"cannot run `{search.engine}`: {'; '.join(result.reason.splitlines())}"
        return self._slots.dismiss(search.host, why)

    def _finish(self, search: Search, outcome: object) -> None:
        search.outcome = outcome
        waiting, search.waiting = search.waiting, {}
        for portfolio in sorted(waiting, key=lambda each: each.job.serial):
            if portfolio in self._open:
                portfolio.searches.remove(search)
                self._deliver(search, portfolio)

    def _deliver(self, search: Search, portfolio: Portfolio) -> None:
        job, settled = portfolio.job, None
        match search.outcome:
            case searches.Ranking(engines, failures):
                portfolio.line_up(engines, self._slots.favour.winner(job))
                portfolio.unknowns += failures
            case {job.serial: Result() as result} if result.verdict != "unknown" or (
                result._failure == "replay"
            ):
                settled = portfolio.accept(result)
            case _ if search.is_extra(portfolio):
                pass
            case HumecError() as error:
                name = search.engine or job.options.engine
                settled = portfolio.accept(job.failed(error, name, search.stopwatch.seconds()))
            case {job.serial: None} if search.engine:
                self._enter(portfolio, search.engine, first=True)
                return
            case {job.serial: result}:
                settled = portfolio.accept(result)
        if settled:
            self._slots.favour.note(search, job, settled)
            if settled.verdict == "holds":
                self._slots.refuters.rest()
        is_searched = any(not each.is_refuter for each in portfolio.searches)
        if settled or not (is_searched or portfolio.untried):
            self._settle(portfolio, settled or portfolio.unanswered())
        elif not is_searched:
            self._enter(portfolio, portfolio.untried.popleft(), first=True)

    def _settle(self, portfolio: Portfolio, result: Result) -> None:
        del self._open[portfolio]
        for search in portfolio.searches:
            search.waiting.pop(portfolio, None)
            if not search.waiting:
                self._slots.cancel(search)
                key = search.job.design, search.job.is_selected, search.engine or AUTO
                if self._batches.get(key) is search:
                    del self._batches[key]
        self._settled.append((portfolio.job, result))
        for other in [*self._open] if result._proves else ():
            if not isinstance(job := other.job, CheckJob) or job.design is not portfolio.job.design:
                continue
            if job.check.is_invariant and job.check.name in result._proves:
                self._settle(other, other.accept(job.proved_by(result)) or other.unanswered())

    def _supervise(self) -> None:
        slots = self._slots
        for search in [*slots.running.values(), *slots.paused.values()]:
            if error := self._limits.passed(search):
                slots.cancel(search)
                self._finish(search, error)
        for search in filter(slots.pace.had_head_start, [*slots.running.values()]):
            for portfolio in [*search.waiting]:
                if portfolio.untried and portfolio.searches[-1] is search:
                    self._enter(portfolio, portfolio.untried.popleft(), first=False)
        slots.take_turns()


def _placed(outcome: object, host: str) -> object:
    """A failure, such as a missing tool, names the host where it happened."""
    match outcome:
        case HumecError():
            return HumecError(f"on the worker {host}: {outcome}")
        case Result() if outcome._failure:
            return replace(outcome, reason=f"on the worker {host}: {outcome.reason}")
        case dict():
            return {serial: _placed(each, host) for serial, each in outcome.items()}
    return outcome


def _lost_for_good(host: str | None, how: str) -> str:
    return (
        f"the search lost its worker {MAX_ATTEMPTS} times; the last one, {host}, {how}\n"
        "if it needs more memory than a worker has, set --memory lower; else see the worker's log"
    )
