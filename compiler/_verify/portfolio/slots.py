"""Sharing a few slots among all the searches, so that none waits for ever."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from itertools import islice
from time import monotonic

from ..._source.diagnostic import HumecError
from ..._tools.resources import memory_share
from ..._workers.executor import Worker
from .favour import Favour
from .pace import Pace, had_long_turn
from .portfolio import Search
from .refuters import Refuters

_MAX_PAUSED = 16


class Slots:
    """At most `count` searches run. The rest wait in one queue, either unstarted or paused.

    The searches for checks that were not selected have a queue of their own, and only idle slots.
    One that ends here, and not by a message from its worker, is given to `finish`.
    """

    def __init__(
        self,
        count: int,
        start: Callable[[Search], Worker],
        finish: Callable[[Search, HumecError | None], None],
        is_last_job: Callable[[], bool],
    ) -> None:
        self.pace = Pace()
        self.favour = Favour()
        self.refuters = Refuters(self.pace)
        self.running: dict[Worker, Search] = {}
        self.paused: dict[Worker, Search] = {}
        self._count = count
        self._start, self._finish, self._is_last_job = start, finish, is_last_job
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
        while len(self.running) < self._count and (queue := self._next_queue()):
            favourites = () if queue[0].is_refuter else self._favourites()
            favoured = (each for each in favourites if each.is_paused)
            queue.remove(search := next(favoured, queue[0]))
            if search.worker:
                del self.paused[search.worker]
                search.worker.resume(search.stopwatch.seconds() - search.seconds_at_pause)
                search.is_paused = False
                search.stopwatch.start()
            else:
                try:
                    search.worker = self._start(search)
                except HumecError as error:
                    self._finish(search, error)
                    continue
            self.running[search.worker] = search
            search.turn_began = search.sampled = monotonic()

    def release(self, search: Search) -> Worker | None:
        """Give up its slot and its worker."""
        worker, search.worker, search.is_paused = search.worker, None, False
        if worker and self.running.pop(worker, None) and search.is_prepared:
            search.stopwatch.stop()
        if worker:
            self.paused.pop(worker, None)
        return worker

    def cancel(self, search: Search) -> None:
        if worker := self.release(search):
            worker.kill()

    def take_turns(self) -> None:
        self.favour.charge(self._favourites())
        self.refuters.admit(self.running.values())
        for search in self.refuters.overdue(self.running.values()):
            self.cancel(search)
            self._finish(search, None)
        if len(self.running) == self._count and (queue := self._next_queue()):
            self._preempt(for_selected=queue is not self._spare_queue)

    def _queue_for(self, search: Search) -> deque[Search]:
        return self._queue if search.job.is_selected else self._spare_queue

    def _next_queue(self) -> deque[Search] | None:
        running = self.running.values()
        if self.refuters.may_start(running, is_slot_idle=False):
            return self.refuters.queue
        for queue in (self._queue, self._spare_queue):
            while queue and not queue[0].waiting:
                queue.popleft()
            if queue:
                return queue
        is_idle = len(running) < self._count
        return (
            self.refuters.queue if self.refuters.may_start(running, is_slot_idle=is_idle) else None
        )

    def _favourites(self, *unstarted: Search) -> list[Search]:
        """They leave a slot free while any job has yet to try its first engine."""
        every = *self.running.values(), *self.paused.values(), *unstarted
        searches = [each for each in every if not each.is_refuter]
        best = self.favour.best(searches, is_last_job=self._is_last_job())
        is_due = any(not (each.worker or each.rank) for each in islice(self._queue, 1))
        return best[: self._count - is_due] if self._count > 1 else []

    def _preempt(self, *, for_selected: bool) -> None:
        favourites = self._favourites()
        for worker, search in sorted(
            self.running.items(), key=lambda x: (x[1].job.is_selected, not x[1].is_refuter)
        ):
            is_due = self.pace.had_turn(search)
            if search.job.is_selected != for_selected:
                is_due = for_selected
            if is_due and search.is_prepared and not (search.has_found or search in favourites):
                self._end_turn(search, worker)
                return

    def _end_turn(self, search: Search, worker: Worker) -> None:
        # Paused searches keep their memory. Without room for more, one starts again later.
        held = (each.megabytes(with_tools=True) for each in (worker, *self.paused))
        if len(self.paused) < _MAX_PAUSED and sum(held) < memory_share(2):
            worker.pause()
            self.paused[worker] = self.running.pop(worker)
            search.stopwatch.stop()
            search.is_paused, search.seconds_at_pause = True, search.stopwatch.seconds()
            if search.is_refuter:
                self.refuters.queue.appendleft(search)
            else:
                self._queue_for(search).append(search)
        elif search.is_refuter:
            self.cancel(search)
            self._finish(search, None)
        elif (self._queue and not search.job.is_selected) or had_long_turn(search):
            self.cancel(search)
            search.restarts += 1
            self._queue_for(search).append(search)
