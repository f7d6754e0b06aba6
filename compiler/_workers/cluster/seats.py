"""Asking Dask for threads. A *seat* is a task that holds one for a few seconds, and does nothing.

A search may run only while its host has a seat for it. So Dask shares its threads between clients,
and scales the cluster, as for any tasks. Yet no search is a task, so Dask never runs one twice.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Sequence
from time import monotonic

from .link import Link
from .remote import RemoteHost

_SEAT_SECONDS = 5.0
_RENEWAL_SECONDS = 1.0  # Before a seat ends.
_HANDOVER_SECONDS = 0.5  # After.
_MAX_SURPLUS = 64  # Requests beyond the cluster's threads, which make an adaptive one grow.


class Seats:
    """A client's first seat ranks before another's second, so each gets about as many."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._requests: dict[str, str | None] = {}
        """For those not yet taken, the address that each is for, if any."""
        self._threads: dict[str, int] = {}
        self._among: Sequence[str] | None = None

    def use(self, threads: dict[str, int], *, only: bool) -> None:
        """These Dask workers are usable, and perhaps `only` these."""
        among = [*threads] if only else None
        if (threads, among) != (self._threads, self._among):
            self._threads, self._among = threads, among
            # Dask has given each request to some worker already, and might leave a new one idle.
            for seat in [
                seat for seat, address in self._requests.items() if address not in threads
            ]:
                del self._requests[seat]
                self._link.withdraw(seat)

    def taken(self, host: RemoteHost, seat: str, held: Collection[str], time: float) -> None:
        """It takes the place of any that the host has no longer `held`."""
        self.forget(seat)
        host.seats.pop(next((each for each in host.seats if each not in held), seat), None)
        host.seats[seat] = time + _SEAT_SECONDS

    def forget(self, seat: str) -> None:
        self._requests.pop(seat, None)

    def keep(self, hosts: Collection[RemoteHost], wanted: int) -> None:
        """Renew the seats of searches that have started, and ask for what more are `wanted`."""
        now, lasting = monotonic(), Counter(filter(None, self._requests.values()))
        for host in hosts:
            host.seats = {s: end for s, end in host.seats.items() if now < end + _HANDOVER_SECONDS}
            lasting[host.name] += sum(now < end - _RENEWAL_SECONDS for end in host.seats.values())
        for host in (each for each in hosts if each.name in self._threads):
            while lasting[host.name] < min(host.threads, len(host.workers)):
                self._request(lasting.total(), host.name)
                lasting[host.name] += 1
        anywhere = sum(address is None for address in self._requests.values())
        have = anywhere + sum(len(host.seats) for host in hosts)
        if self._among != []:
            for rank in range(have, min(wanted, sum(self._threads.values()) + _MAX_SURPLUS)):
                self._request(rank, None)

    def _request(self, rank: int, address: str | None) -> None:
        self._requests[seat := f"humec-seat-{os.urandom(16).hex()}"] = address
        self._link.request(seat, _SEAT_SECONDS, rank, [address] if address else self._among)
