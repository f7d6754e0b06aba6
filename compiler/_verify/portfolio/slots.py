"""Sharing a few slots among all the searches, so that none waits for ever."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from time import monotonic

from ..._source.diagnostic import HumecError
from ..._workers.executor import Executor, Host, Worker
from .favour import Favour
from .pace import Pace, had_long_turn
from .placement import Placement
from .portfolio import Search
from .refuters import Refuters


class Slots:
    """At most `limit` searches run. The rest wait in one queue, either unstarted or paused.

    The searches for checks that were not selected have a queue of their own, and only idle slots.
    One that ends here, and not by a message from its worker, is given to `finish`.
    """

    def __init__(
        self,
        executor: Executor,
        limit: int,
        start: Callable[[Search, Host], Worker],
        finish: Callable[[Search, HumecError | None], None],
        is_last_job: Callable[[], bool],
    ) -> None:
        self.pace = Pace()
        self.favour = Favour()
        self.refuters = Refuters(self.pace)
        self.running: dict[Worker, Search] = {}
        self.paused: dict[Worker, Search] = {}
        self._executor, self._limit = executor, limit
        self._start, self._finish, self._is_last_job = start, finish, is_last_job
        self._placement = Placement(executor)
        self._queue: deque[Search] = deque()
        self._spare_queue: deque[Search] = deque()

    def enqueue(self, search: Search, *, first: bool) -> None:
        """It goes before those that have had a turn, and those of worse rank."""
        queue = self._queue_for(search)
        first = first or search in self._favourites(*islice(queue, 1), search)
        place = 0 if first else len(queue)
        while place and (queue[place - 1].worker or queue[place - 1].rank > search.rank):
            place -= 1
        queue.insert(place, search)

    def fill(self) -> None:
        host_for = self._placement.host_for
        while self._is_one_idle() and (search := next(filter(host_for, self._waiters()), None)):
            favourites = () if search.is_refuter else self._favourites()
            search = next(
                (each for each in favourites if each.is_paused and host_for(each)), search
            )
            self._queue_for(search).remove(search)
            self._run(search)
        if moving := self._placement.stranded(self.paused.values() if self._is_one_idle() else ()):
            self.start_again(moving)
        waiting = len(self._queue) + len(self._spare_queue) + bool(self.refuters.queue)
        self._executor.want(min(self._limit, len(self.running) + waiting))

    def release(self, search: Search) -> Worker | None:
        """Give up its slot and its worker."""
        worker, search.worker, search.is_paused = search.worker, None, False
        if worker and self.running.pop(worker, None) and search.is_prepared:
            search.stop_clock()
        if worker:
            self.paused.pop(worker, None)
            self._placement.remove(search)
        return worker

    def cancel(self, search: Search) -> None:
        if worker := self.release(search):
            worker.kill()

    def start_again(self, search: Search, *, is_lost: bool = False) -> None:
        """Through no fault of its own, so its check gets the time back."""
        if not search.is_paused:
            self._queue_for(search).appendleft(search)
        (self.release if is_lost else self.cancel)(search)
        search.stopwatch.refund(search.own_stopwatch.seconds())

    def dismiss(self, host: Host, why: str) -> bool:
        """Its searches start again elsewhere, unless it is the only host."""
        if not self._executor.dismiss(host, why):
            return False
        for search in [*self.running.values(), *self.paused.values()]:
            if search.host is host:
                self.start_again(search)
        return True

    def take_turns(self) -> None:
        self.favour.charge(self._favourites())
        self.refuters.admit(self.running.values())
        for search in self.refuters.overdue(self.running.values()):
            self.cancel(search)
            self._finish(search, None)
        for search in self._placement.without_slots():
            self._pause(search)
            self._queue_for(search).appendleft(search)
        self._preempt()

    def _count(self) -> int:
        return min(self._limit, sum(host.slots for host in self._executor.hosts))

    def _is_one_idle(self) -> bool:
        return len(self.running) < self._count()

    def _queue_for(self, search: Search) -> deque[Search]:
        if search.is_refuter:
            return self.refuters.queue
        return self._queue if search.job.is_selected else self._spare_queue

    def _waiters(self) -> Iterator[Search]:
        """In the order in which they are due a slot."""
        running = self.running.values()
        if self.refuters.may_start(running, is_slot_idle=False):
            yield self.refuters.queue[0]
        for queue in (self._queue, self._spare_queue):
            while queue and not queue[0].waiting:
                queue.popleft()
            yield from (each for each in queue if each.waiting)
        if self.refuters.may_start(running, is_slot_idle=self._is_one_idle()):
            yield self.refuters.queue[0]

    def _favourites(self, *unstarted: Search) -> list[Search]:
        """They leave a slot free while any job has yet to try its first engine."""
        every = *self.running.values(), *self.paused.values(), *unstarted
        searches = [each for each in every if not each.is_refuter]
        best = self.favour.best(searches, is_last_job=self._is_last_job())
        best = [each for each in best if not self._placement.would_starve_others(each)]
        is_due = any(not (each.worker or each.rank) for each in islice(self._queue, 1))
        return best[: count - is_due] if (count := self._count()) > 1 else []

    def _run(self, search: Search) -> None:
        if search.worker:
            del self.paused[search.worker]
            search.worker.resume(max(0, search.stopwatch.seconds() - search.seconds_at_pause))
            search.is_paused = False
            search.start_clock()
        else:
            host = self._placement.host_for(search)
            assert host
            try:
                search.worker = self._start(search, host)
            except HumecError as error:
                self._finish(search, error)
                return
            self._placement.add(search, host)
        self.running[search.worker] = search
        search.turn_began = search.sampled = monotonic()

    def _preempt(self) -> None:
        """For the first waiter that a slot can be freed for. On one host, that is the first."""
        running, tried = [*self.running.values()], set()
        for waiter in self._waiters():
            if (kind := (waiter.host, waiter.is_suspect)) in tried:
                continue
            tried.add(kind)
            if not self._placement.host_for(waiter):
                rivals = self._placement.rivals(waiter, running)
            elif self._is_one_idle():
                return
            else:
                rivals = running
            if search := self._due(rivals, for_selected=waiter.job.is_selected):
                self._end_turn(search)
            if search or len(rivals) == len(running):
                return

    def _due(self, rivals: Sequence[Search], *, for_selected: bool) -> Search | None:
        favourites = self._favourites() if rivals else []
        for search in sorted(rivals, key=lambda each: (each.job.is_selected, not each.is_refuter)):
            is_due = self.pace.had_turn(search)
            if search.job.is_selected != for_selected:
                is_due = for_selected
            if is_due and search.is_prepared and not (search.has_found or search in favourites):
                return search
        return None

    def _end_turn(self, search: Search) -> None:
        """Without room to be paused, it starts again later."""
        if self._placement.may_pause(search):
            self._pause(search)
            queue = self._queue_for(search)
            queue.insert(0 if search.is_refuter else len(queue), search)
        elif search.is_refuter:
            self.cancel(search)
            self._finish(search, None)
        elif (self._queue and not search.job.is_selected) or had_long_turn(search):
            self.cancel(search)
            search.restarts += 1
            self._queue_for(search).append(search)

    def _pause(self, search: Search) -> None:
        assert search.worker
        search.worker.pause()
        self.paused[search.worker] = self.running.pop(search.worker)
        search.stop_clock()
        search.is_paused, search.seconds_at_pause = True, search.stopwatch.seconds()
