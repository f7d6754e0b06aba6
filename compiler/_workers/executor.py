"""What the scheduler needs of whatever runs its searches: local processes, or a cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

from .._source.diagnostic import HumecError

Send = Callable[[object], Any]
Work = Callable[[Send], object]
"""It may send messages while it runs. It, they and its value can all be pickled."""


class Question:
    """A message whose `send` waits for the `reply`, and returns it."""


class Done(NamedTuple):
    """The last message of work that returned."""

    value: Any


class Lost(NamedTuple):
    """The last message of work whose worker died. `how` completes "the worker ..."."""

    how: str
    may_recover: bool = False
    """The cause may lie with the host, and not with the work."""


class Unavailable(HumecError):
    """No more work can be run."""


class Worker(Protocol):
    """Valid until its last message, or `kill`. Pausing and killing reach its tools too."""

    is_starting: bool
    """The work, or what it refers to, is still on its way."""

    def reply(self, value: object) -> None: ...

    def pause(self) -> None: ...

    def resume(self, charged: float) -> None:
        """Of the time that it was paused, its budgets count only `charged` seconds."""

    def kill(self) -> None: ...

    def megabytes(self, *, with_tools: bool = False) -> float: ...


class Host(Protocol):
    """Where workers run: this machine, or one of a cluster's."""

    @property
    def name(self) -> str | None:
        """None for this machine."""

    @property
    def slots(self) -> int:
        """How many of its workers may run just now."""

    @property
    def lag(self) -> float:
        """The age in seconds of what is known of its workers."""

    def megabytes_for_each(self) -> int:
        """A search's share of its memory."""

    def megabytes_for_paused(self) -> int: ...

    def submit(self, work: Work) -> Worker:
        """Start the work at once."""


class Executor(Protocol):
    @property
    def hosts(self) -> Sequence[Host]:
        """They and their slots change only in `receive` and `dismiss`."""

    def want(self, slots: int) -> None:
        """So many could be used, counting those that are."""

    def dismiss(self, host: Host, why: str) -> bool:
        """Use it no more, unless it is the only one. `why` completes "the worker ..."."""

    def receive(self, seconds: float) -> Iterator[tuple[Worker, object]]:
        """The messages that running workers have sent. It waits so long for the first.

        A paused one can only be Lost. Raises Unavailable.
        """
