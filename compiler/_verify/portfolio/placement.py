"""Which host each search is on. Once it has started, it can go on only there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from time import monotonic

from ..._design.loaded import LoadedDesign
from ..._workers.executor import Executor, Host
from .portfolio import Search

_MAX_PAUSED = 16
_MAX_MOVES = 3
_STRANDED_SHARE = 1 / 4
"""Of the time that a search has run. Once it has waited so long beside an idle slot, it moves."""
_MAX_LAG_SECONDS = 1.0


class Placement:
    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._searches: dict[Host, list[Search]] = {}
        self._latest: dict[LoadedDesign, Host] = {}
        self._stranded: dict[Search, float] = {}
        self._moves = Counter[int]()
        self._looked = monotonic()

    def add(self, search: Search, host: Host) -> None:
        search.host = self._latest[search.job.design] = host
        self._searches.setdefault(host, []).append(search)

    def remove(self, search: Search) -> None:
        assert search.host
        self._searches[search.host].remove(search)
        self._stranded.pop(search, None)
        search.host = None

    def host_for(self, search: Search) -> Host | None:
        """One with a slot for it: where fewest are paused, and then where its design is loaded."""
        hosts = [search.host] if search.host else self._executor.hosts
        latest = self._latest.get(search.job.design)
        return min(
            (each for each in hosts if self._fits(search, each)),
            key=lambda each: (len(self._on(each, is_paused=True)), each is not latest),
            default=None,
        )

    def rivals(self, waiter: Search, running: Sequence[Search]) -> list[Search]:
        """Those whose slot it could take."""
        near = self._on(waiter.host, is_paused=False) if waiter.host else running
        return [each for each in near if each.host and self._fits(waiter, each.host, each)]

    def would_starve_others(self, search: Search) -> bool:
        """If it kept its slot."""
        host = search.host
        return host is not None and host.slots < 2 and len(self._searches[host]) > 1

    def may_pause(self, search: Search) -> bool:
        """Paused searches keep their memory."""
        assert search.host
        paused = self._on(search.host, is_paused=True)
        held = (s.worker.megabytes(with_tools=True) for s in (search, *paused) if s.worker)
        return len(paused) < _MAX_PAUSED and sum(held) < search.host.megabytes_for_paused()

    def without_slots(self) -> Iterator[Search]:
        """The latest to start where a host has lost slots to other work, and is not just dead."""
        for host in self._executor.hosts:
            if host.lag < _MAX_LAG_SECONDS:
                yield from (
                    s for s in self._on(host, is_paused=False)[host.slots :] if s.is_prepared
                )

    def stranded(self, paused: Iterable[Search]) -> Search | None:
        """Of these, which wait while another host has an idle slot, one to start again there."""
        before, self._looked = self._looked, monotonic()
        for search in (each for each in paused if self._moves[each.serial] < _MAX_MOVES):
            waited = self._stranded[search] = self._stranded.get(search, 0) + self._looked - before
            if waited > _STRANDED_SHARE * search.own_stopwatch.seconds():
                self._moves[search.serial] += 1
                return search
        return None

    def _on(self, host: Host, *, is_paused: bool) -> list[Search]:
        return [each for each in self._searches.get(host, ()) if each.is_paused == is_paused]

    def _fits(self, search: Search, host: Host, leaving: Search | None = None) -> bool:
        """Suspects keep apart, so that one which kills its host takes no other down with it."""
        others = [each for each in self._on(host, is_paused=False) if each is not leaving]
        is_apart = not (search.is_suspect and any(each.is_suspect for each in others))
        return len(others) < host.slots and is_apart
