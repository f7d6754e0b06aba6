"""Sharing a few slots among all the searches, so that none waits for ever."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from itertools import islice
from math import inf
from time import monotonic

from ..._design.loaded import LoadedDesign
from ..._source.diagnostic import HumecError
from ..._tools.budget import Budget
from ..._tools.resources import memory_share
from ..._workers.executor import Done, Executor, Lost, Worker
from ..job import AUTO, REPLAYING, CheckJob, Job
from ..results import Result
from . import refuters, searches
from .favour import Favour
from .portfolio import Portfolio, Search, Stopwatch

_POLL_SECONDS = 0.05
_SAMPLE_SECONDS = 0.2
_HEAD_START_SECONDS = 0.3
_PROVER_HEAD_START_SECONDS = 5.0  # Boogie needs a second to start, then answers every contract.
_TURN_SECONDS = 1.0
_MIN_TURNS = 4  # Within a timeout.
_PREPARATIONS_PER_TURN = 3
_GRACE_SECONDS = 0.5
_MAX_PAUSED = 16
_FIRST_RESTART_SECONDS = 30.0


class Scheduler:
    """At most `slots` searches run. The rest wait in one queue, either unstarted or paused.

    A job's second engine waits for every first one, so easy jobs are over before it starts. The
    searches for checks that were not selected have a queue of their own, and only idle slots.
    """

    def __init__(
        self,
        executor: Executor,
        slots: int,
        report: Callable[[Job, str], None],
        lemmas: Callable[[Job], Sequence[int]] = lambda _: (),
    ) -> None:
        self._lemmas = lemmas
        self._executor = executor
        self._slots = slots
        self._report = report
        self._open: dict[Portfolio, list[Search]] = {}
        self._settled: deque[tuple[Job, Result]] = deque()
        self._queue: deque[Search] = deque()
        self._spare_queue: deque[Search] = deque()
        self._favour = Favour()
        self._refuters = refuters.Refuters()
        self._running: dict[Worker, Search] = {}
        self._paused: dict[Worker, Search] = {}
        self._check_jobs: dict[tuple[LoadedDesign, bool], list[CheckJob]] = defaultdict(list)
        self._batches: dict[tuple[LoadedDesign, bool, str], Search] = {}
        self._preparation_seconds: dict[LoadedDesign, float] = defaultdict(float)
        # By the timeout too: a query with a short one must not fail the checks that have longer.
        self._preparation_errors: dict[tuple[LoadedDesign, float | None], HumecError] = {}

    def add(self, job: Job) -> None:
        """At the front of the queue. It may be called between two `results`."""
        self._open[portfolio := Portfolio(job)] = []
        if isinstance(job, CheckJob):
            self._check_jobs[job.design, job.is_selected].append(job)
        if job.options.engine == AUTO:
            search = Search(job, None, partial(searches.rank, job), portfolio.stopwatch)
            self._queue_for(job).appendleft(search)
            self._wait_for(search, portfolio)
        else:
            self._enter(portfolio, job.options.engine, first=True)

    def results(self) -> Iterator[tuple[Job, Result]]:
        while self._open or self._settled:
            self._fill_slots()
            if not self._settled:
                for worker, message in self._executor.receive(_POLL_SECONDS):
                    self._receive(self._running[worker], message)
                self._supervise()
            while self._settled:
                yield self._settled.popleft()

    def _enter(self, portfolio: Portfolio, name: str, *, first: bool) -> None:
        job = portfolio.job
        rank = portfolio.ranking.index(name) if name in portfolio.ranking else 0
        search: Search | None
        if not (isinstance(job, CheckJob) and job.design.registry.engines[name].is_batched):
            work = partial(searches.solve, job, name)
            self._enqueue(search := Search(job, name, work, portfolio.stopwatch, rank), first=first)
        elif (search := self._batches.get((job.design, job.is_selected, name))) is None:
            batch = partial(searches.solve_all, self._check_jobs[job.design, job.is_selected], name)
            search = Search(job, name, batch, Stopwatch(), rank, is_batch=True)
            self._enqueue(search, first=first)
            self._batches[job.design, job.is_selected, name] = search
        elif search.outcome is None:
            self._report(job, "")
        else:
            self._deliver(search, portfolio)
            return
        self._wait_for(search, portfolio)

    def _enqueue(self, search: Search, *, first: bool) -> None:
        """It goes before those that have had a turn, and those of worse rank."""
        queue = self._queue_for(search.job)
        first = first or search in self._favourites(*islice(queue, 1), search)
        place = 0 if first else len(queue)
        while place and (queue[place - 1].worker or queue[place - 1].rank > search.rank):
            place -= 1
        queue.insert(place, search)

    def _wait_for(self, search: Search, portfolio: Portfolio) -> None:
        search.waiting[portfolio] = None
        self._open[portfolio].append(search)

    def _queue_for(self, job: Job) -> deque[Search]:
        return self._queue if job.is_selected else self._spare_queue

    def _next_queue(self) -> deque[Search] | None:
        running = self._running.values()
        if self._refuters.may_start(running, is_slot_idle=False):
            return self._refuters.queue
        for queue in (self._queue, self._spare_queue):
            while queue and not queue[0].waiting:
                queue.popleft()
            if queue:
                return queue
        is_idle = len(running) < self._slots
        return (
            self._refuters.queue
            if self._refuters.may_start(running, is_slot_idle=is_idle)
            else None
        )

    def _favourites(self, *unstarted: Search) -> list[Search]:
        """They leave a slot free while any job has yet to try its first engine."""
        every = *self._running.values(), *self._paused.values(), *unstarted
        searches = [each for each in every if not each.is_refuter]
        best = self._favour.best(searches, is_last_job=len(self._open) == 1)
        is_due = any(not (each.worker or each.rank) for each in islice(self._queue, 1))
        return best[: self._slots - is_due] if self._slots > 1 else []

    def _fill_slots(self) -> None:
        while len(self._running) < self._slots and (queue := self._next_queue()):
            favourites = () if queue[0].is_refuter else self._favourites()
            favoured = (each for each in favourites if each.worker in self._paused)
            queue.remove(search := next(favoured, queue[0]))
            if search.worker:
                del self._paused[search.worker]
                search.worker.resume(search.stopwatch.seconds() - search.seconds_at_pause)
                search.stopwatch.start()
            else:
                try:
                    search.worker = self._start(search)
                except HumecError as error:
                    self._finish(search, error)
                    continue
            self._running[search.worker] = search
            search.turn_began = search.sampled = monotonic()

    def _start(self, search: Search) -> Worker:
        if error := self._preparation_errors.get((search.job.design, search.job.options.timeout)):
            raise error
        self._report(next(iter(search.waiting)).job, "starting")
        search.is_prepared, search.first_megabytes = False, None
        return self._executor.submit(partial(search.work, search.stopwatch.seconds()))

    def _receive(self, search: Search, message: object) -> None:
        match message:
            case searches.Prepared():
                longest = self._preparation_seconds
                longest[search.job.design] = max(longest[search.job.design], search.turn_seconds())
                search.is_prepared, search.first_megabytes = True, None
                search.turn_began = search.sampled = monotonic()
                search.stopwatch.start()
            case Done(value):
                self._release(search)
                self._finish(search, value)
            case Lost(how):
                self._release(search)
                self._finish(search, HumecError(f"the worker process {how}"))
            case searches.Posted(serial, result):
                for portfolio in search.waiting:
                    if search.answers(portfolio) or portfolio.job.serial == serial:
                        portfolio.interim[search.engine or AUTO] = result
            case searches.WhatIsProved() if search.worker:
                search.worker.reply(self._lemmas(search.job))
            case searches.WhoShares(same, fewer) if search.worker:
                search.worker.reply(self._share(search, same, fewer))
            case _:
                if search.is_refuter and message == REPLAYING:
                    search.is_refuter, search.has_found = False, True
                for portfolio in [*filter(search.answers, search.waiting)] or [*search.waiting][:1]:
                    portfolio.doing[search.engine or AUTO] = str(message)
                self._report(next(iter(search.waiting)).job, f"{search.engine or AUTO}: {message}")

    def _share(self, search: Search, same: Container[int], fewer: Container[int]) -> list[Job]:
        """Have checks wait for the search: the `same` in place of their own, the `fewer` too."""
        search.is_shared, engine, leader = True, search.engine or AUTO, search.job
        for portfolio, others in self._open.items():
            job = portfolio.job
            if not (isinstance(job, CheckJob) and (job.position in same or job.position in fewer)):
                continue
            if (job.design, job.is_selected) != (leader.design, leader.is_selected):
                continue
            if job.position in fewer:
                # It is waiting already if the search has started again.
                if portfolio not in search.waiting and not portfolio.has_given_up(engine):
                    search.riders.add(portfolio)
                    search.waiting[portfolio] = None
                    others.insert(0, search)
                continue
            if engine in portfolio.untried:
                portfolio.untried.remove(engine)
            elif own := next((s for s in others if s.engine == engine and not s.is_shared), None):
                others.remove(own)
                own.waiting.clear()
                self._cancel(own)
            else:
                continue
            self._report(job, "")
            self._wait_for(search, portfolio)
        return [each.job for each in search.waiting if each.job is not leader]

    def _release(self, search: Search) -> Worker | None:
        """Give up its slot and its worker."""
        worker, search.worker = search.worker, None
        if worker and self._running.pop(worker, None) and search.is_prepared:
            search.stopwatch.stop()
        if worker:
            self._paused.pop(worker, None)
        return worker

    def _cancel(self, search: Search) -> None:
        if worker := self._release(search):
            worker.kill()

    def _finish(self, search: Search, outcome: object) -> None:
        search.outcome = outcome
        waiting, search.waiting = search.waiting, {}
        for portfolio in sorted(waiting, key=lambda each: each.job.serial):
            if portfolio in self._open:
                self._open[portfolio].remove(search)
                self._deliver(search, portfolio)

    def _deliver(self, search: Search, portfolio: Portfolio) -> None:
        job, settled = portfolio.job, None
        match search.outcome:
            case searches.Ranking(engines, failures):
                winner = self._favour.winner(job)
                late = [name for name in engines if job.design.registry.engines[name].only_refutes]
                if isinstance(job, CheckJob) and job.is_selected:
                    portfolio.refuters.extend(late)
                provers = (name for name in engines if name not in late)
                portfolio.ranking = sorted(provers, key=lambda name: name != winner)
                portfolio.untried.extend(portfolio.ranking)
                portfolio.unknowns += failures
            case {job.serial: Result() as result} if result.verdict != "unknown" or (
                result._failure == "replay"
            ):
                settled = portfolio.accept(result)
            case _ if portfolio in search.riders or search.is_refuter:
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
            self._favour.note(search, job, settled)
            if settled.verdict == "holds":
                self._refuters.rest()
        is_searched = any(not each.is_refuter for each in self._open[portfolio])
        if settled or not (is_searched or portfolio.untried):
            self._settle(portfolio, settled or portfolio.unanswered())
        elif not is_searched:
            self._enter(portfolio, portfolio.untried.popleft(), first=True)

    def _settle(self, portfolio: Portfolio, result: Result) -> None:
        for search in self._open.pop(portfolio):
            search.waiting.pop(portfolio, None)
            if not search.waiting:
                self._cancel(search)
                if search.is_batch and search.engine:
                    self._batches.pop(
                        (search.job.design, search.job.is_selected, search.engine), None
                    )
        self._settled.append((portfolio.job, result))
        for other in [*self._open] if result._proves else ():
            if not isinstance(job := other.job, CheckJob) or job.design is not portfolio.job.design:
                continue
            if job.check.is_invariant and job.check.name in result._proves:
                self._settle(other, other.accept(job.proved_by(result)) or other.unanswered())

    def _supervise(self) -> None:
        for search in [*self._running.values(), *self._paused.values()]:
            if search.worker and (error := self._limit_passed(search, search.worker)):
                if not search.is_prepared:
                    self._preparation_errors[search.job.design, search.job.options.timeout] = error
                self._cancel(search)
                self._finish(search, error)
        for search in [*self._running.values()]:
            if search.engine and search.is_prepared and self._had_head_start(search, search.engine):
                for portfolio in [*search.waiting]:
                    if portfolio.untried and self._open[portfolio][-1] is search:
                        self._enter(portfolio, portfolio.untried.popleft(), first=False)
        self._favour.charge(self._favourites())
        self._admit_refuters()
        if len(self._running) == self._slots and (queue := self._next_queue()):
            self._preempt(for_selected=queue is not self._spare_queue)

    def _admit_refuters(self) -> None:
        self._refuters.charge(self._running.values())
        for portfolio in [p for each in self._running.values() for p in each.waiting]:
            if not portfolio.refuters:
                continue
            others = self._open[portfolio]
            spent = max(each.stopwatch.seconds() for each in others)
            head_start = self._scaled(others[0], refuters.LATE_SECONDS)
            if spent > head_start * (1 + 2 * any(each.is_batch for each in others)):
                job, name = portfolio.job, portfolio.refuters.popleft()
                work = partial(searches.solve, job, name)
                search = Search(job, name, work, portfolio.stopwatch, is_refuter=True)
                self._refuters.queue.append(search)
                search.waiting[portfolio] = None
                others.insert(0, search)  # The last one decides when the next engine joins.
        for search in [each for each in self._running.values() if each.is_refuter]:
            # Once it has had a turn and something to show for it, the next check gets its chance.
            has_posted = any(search.engine in each.interim for each in search.waiting)
            is_due = has_posted and search.turn_seconds() > _TURN_SECONDS
            if is_due and self._refuters.is_waiting():
                self._cancel(search)
                self._finish(search, None)

    def _limit_passed(self, search: Search, worker: Worker) -> HumecError | None:
        """Tools are held to the budget by their worker. Python code never looks at it."""
        limits = Budget(search.job.options.timeout, search.job.options.memory)
        spent = search.stopwatch.seconds() if search.is_prepared else search.turn_seconds()
        if spent > (limits.seconds or inf) + (0 if worker in self._paused else _GRACE_SECONDS):
            return limits.out_of_time()
        if worker in self._running and monotonic() - search.sampled > _SAMPLE_SECONDS:
            search.sampled, used = monotonic(), worker.megabytes()
            search.first_megabytes = search.first_megabytes or used
            if used - search.first_megabytes > (limits.megabytes or inf):
                return limits.out_of_memory()
        return None

    def _scaled(self, search: Search, seconds: float) -> float:
        """A new worker must run the shared passes, so large designs get longer."""
        seconds *= max(1, _PREPARATIONS_PER_TURN * self._preparation_seconds[search.job.design])
        return min(seconds, (search.job.options.timeout or inf) / _MIN_TURNS)

    def _had_head_start(self, search: Search, name: str) -> bool:
        is_prover = search.job.design.registry.engines[name].is_prover
        seconds = _PROVER_HEAD_START_SECONDS if is_prover else _HEAD_START_SECONDS
        return search.turn_seconds() + search.seconds_at_pause > self._scaled(search, seconds)

    def _preempt(self, *, for_selected: bool) -> None:
        favourites = self._favourites()
        for worker, search in sorted(
            self._running.items(), key=lambda x: (x[1].job.is_selected, not x[1].is_refuter)
        ):
            is_due = search.turn_seconds() > self._scaled(search, _TURN_SECONDS)
            if search.job.is_selected != for_selected:
                is_due = for_selected
            if is_due and search.is_prepared and not (search.has_found or search in favourites):
                self._end_turn(search, worker)
                return

    def _end_turn(self, search: Search, worker: Worker) -> None:
        # Paused searches keep their memory. Without room for more, one starts again later.
        restart_after = _FIRST_RESTART_SECONDS * 2**search.restarts
        held = (each.megabytes(with_tools=True) for each in (worker, *self._paused))
        if len(self._paused) < _MAX_PAUSED and sum(held) < memory_share(2):
            worker.pause()
            self._paused[worker] = self._running.pop(worker)
            search.stopwatch.stop()
            search.seconds_at_pause = search.stopwatch.seconds()
            if search.is_refuter:
                self._refuters.queue.appendleft(search)
            else:
                self._queue_for(search.job).append(search)
        elif search.is_refuter:
            self._cancel(search)
            self._finish(search, None)
        elif (self._queue and not search.job.is_selected) or (
            search.job.options.timeout is None and search.turn_seconds() > restart_after
        ):
            self._cancel(search)
            search.restarts += 1
            self._queue_for(search.job).append(search)
