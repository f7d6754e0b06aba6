"""Which checks wait for a search that offers to answer more than its own."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..job import AUTO, CheckJob
from .portfolio import Portfolio, Search
from .searches import WhoShares


def share(
    search: Search, offer: WhoShares, portfolios: Iterable[Portfolio]
) -> Iterator[tuple[Portfolio, Search | None]]:
    """Have checks wait for it: those on the `same` state in place of their own, the `fewer` too.

    It yields each of the former, with any search of its own, which is no longer wanted.
    """
    search.is_shared, engine, leader = True, search.engine or AUTO, search.job
    for portfolio in portfolios:
        if not isinstance(job := portfolio.job, CheckJob):
            continue
        if (job.design, job.is_selected) != (leader.design, leader.is_selected):
            continue
        if job.position in offer.fewer:
            # It is waiting already if the search has started again.
            if portfolio not in search.waiting and not portfolio.has_given_up(engine):
                search.riders.add(portfolio)
                portfolio.wait_for(search)
        elif job.position in offer.same:
            own = (s for s in portfolio.searches if s.engine == engine and not s.is_shared)
            replaced = None
            if engine in portfolio.untried:
                portfolio.untried.remove(engine)
            elif replaced := next(own, None):
                portfolio.searches.remove(replaced)
                replaced.waiting.clear()
            else:
                continue
            portfolio.wait_for(search)
            yield portfolio, replaced
