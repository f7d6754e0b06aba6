"""The engines that try one job, and how their results combine into one."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from time import monotonic

from ..._workers.executor import Host, Send, Worker
from ..job import CheckJob, Job
from ..results import Result
from .searches import Allowance

MAX_ATTEMPTS = 3
"""For a search whose host dies under it."""


class Stopwatch:
    """Counts the seconds in which at least one search is running."""

    def __init__(self) -> None:
        self._searches = 0
        self._earlier = self._since = 0.0

    def seconds(self) -> float:
        return self._earlier + (monotonic() - self._since if self._searches else 0)

    def start(self) -> None:
        self._add_searches(+1)

    def stop(self) -> None:
        self._add_searches(-1)

    def refund(self, seconds: float) -> None:
        self._earlier -= min(seconds, self.seconds())

    def _add_searches(self, change: int) -> None:
        self._earlier, self._since = self.seconds(), monotonic()
        self._searches += change


class Portfolio:
    """`untried` are the engines of the `ranking` yet to start.

    `unknowns` are from those that gave up. The engines share one `stopwatch`.
    """

    def __init__(self, job: Job) -> None:
        self.job = job
        self.stopwatch = Stopwatch()
        self.searches: list[Search] = []
        """Those that it waits for. The last one decides when the next engine joins."""
        self.ranking: list[str] = []
        self.untried: deque[str] = deque()
        self.refuters: deque[str] = deque()
        """The engines that only refute, and have yet to join. They are not in the `ranking`."""
        self.unknowns: list[Result] = []
        self.interim: dict[str, Result] = {}
        """What each engine last posted."""
        self.doing: dict[str, str] = {}
        """What each engine last reported."""

    def line_up(self, engines: Sequence[str], winner: str | None) -> None:
        """The `engines` suit the job, the best first. The `winner` goes before them all."""
        job = self.job
        late = [name for name in engines if job.design.registry.engines[name].only_refutes]
        if isinstance(job, CheckJob) and job.is_selected:
            self.refuters.extend(late)
        provers = (name for name in engines if name not in late)
        self.ranking = sorted(provers, key=lambda name: name != winner)
        self.untried.extend(self.ranking)

    def wait_for(self, search: Search) -> None:
        search.waiting[self] = None
        self.searches.insert(0 if search.is_extra(self) else len(self.searches), search)

    def accept(self, result: Result) -> Result | None:
        """The job's result, if this one from an engine settles it."""
        if result.verdict == "unknown":
            self.unknowns.append(result)
            depth = self.job.options.depth
            is_deep_enough = depth is not None and (result.safe_cycles or 0) >= depth
            is_trusted = not any(each._failure == "replay" for each in self.unknowns)
            return result if is_deep_enough and is_trusted else None
        unconfirmed = [f"{r.engine}: {r.reason}" for r in self.unknowns if r._failure == "replay"]
        if unconfirmed and result._run is None:
            # One engine claimed a run that did not replay, so this proof is not trusted either.
            reason = "found no such run"
            self.unknowns.append(replace(result, verdict="unknown", reason=reason, fairness=None))
            return self.unanswered()
        crashes = [str(each.reason) for each in self.unknowns if each._failure == "plugin"]
        return replace(result, notes=(*result.notes, *unconfirmed, *crashes))

    def has_given_up(self, engine: str) -> bool:
        return any(each.engine == engine for each in self.unknowns)

    def unanswered(self) -> Result:
        """An `unknown`, with what the engines learnt on the way."""
        result, known = self._with_reasons(), [*self.unknowns, *self.interim.values()]
        safe = max(each.safe_cycles or 0 for each in (result, *known))
        notes = [self.job.safe_for(safe)] if safe else []
        for engine, interim in sorted(self.interim.items()):
            words = interim.reason or self.doing.get(engine)
            if words and words not in (result.reason or ""):
                notes.append(f"{engine}: {words}")
        notes += [each._state for each in known if each._state][:1]
        return replace(
            result,
            safe_cycles=safe or None,
            induction_table=next(filter(None, (each.induction_table for each in known)), None),
            notes=(*result.notes, *notes),
        )

    def _with_reasons(self) -> Result:
        """An `unknown` with each engine's reason. A missing tool counts only if all lack one."""
        if not self.unknowns:
            reason = "no engine offers to verify this check; name one with --engine"
            return self.job.unknown(reason, "error")
        if len(self.unknowns) == 1:
            return self.unknowns[0]
        unknowns = sorted(self.unknowns, key=lambda each: each.engine)
        engines: dict[str | None, list[str]] = {}
        for each in unknowns:
            engines.setdefault(each.reason, []).append(each.engine)
        installed = [each for each in unknowns if each._failure != "missing"] or unknowns
        return replace(
            installed[0],
            engine=self.job.options.engine,
            seconds=max(each.seconds for each in unknowns),
            states=None,
            diagnostics=tuple(error for each in unknowns for error in each.diagnostics),
            reason="\n".join(f"{', '.join(names)}: {reason}" for reason, names in engines.items()),
            _failure=next((each._failure for each in installed if each._failure), None),
        )


@dataclass(eq=False)
class Search:
    """One engine's work for the portfolios that are `waiting`.

    With no `engine`, it ranks the engines, or is an errand.
    """

    job: Job
    engine: str | None
    work: Callable[[Allowance, Send], object]
    stopwatch: Stopwatch
    rank: int = 0
    """How many engines suit its job better."""
    serial: int = field(default_factory=count().__next__)
    waiting: dict[Portfolio, None] = field(default_factory=dict)
    riders: set[Portfolio] = field(default_factory=set)
    """Those of the waiting that keep a search of their own, and ignore it if this gives up."""
    is_batch: bool = False
    batched: Collection[Job] = ()
    """The jobs that a batch had when it started. Any that come later need another."""
    is_shared: bool = False
    """It has offered to answer other checks too."""
    is_refuter: bool = False
    """Its engine only refutes, it runs beside others, and it has found nothing yet."""
    has_found: bool = False
    """It was a refuter, and now keeps its slot while it replays its run."""
    restarts: int = 0
    losses: int = 0
    """How often its host has died while it ran."""
    host: Host | None = None
    worker: Worker | None = None
    own_stopwatch: Stopwatch = field(default_factory=Stopwatch)
    """Since it got its worker."""
    megabytes: int | None = None
    is_prepared: bool = False
    is_paused: bool = False
    turn_began: float = 0
    seconds_at_pause: float = 0
    sampled: float = 0
    first_megabytes: float | None = None
    outcome: object = None
    """Once it is over: the work's value, or an error."""

    @property
    def is_suspect(self) -> bool:
        return self.losses == MAX_ATTEMPTS - 1

    def start_clock(self) -> None:
        self.stopwatch.start()
        self.own_stopwatch.start()

    def stop_clock(self) -> None:
        self.stopwatch.stop()
        self.own_stopwatch.stop()

    def turn_seconds(self) -> float:
        return monotonic() - self.turn_began

    def is_extra(self, portfolio: Portfolio) -> bool:
        """A refuter, or one that the portfolio only rides on. It counts only if it answers."""
        return self.is_refuter or portfolio in self.riders

    def answers(self, portfolio: Portfolio) -> bool:
        """It is shared, and stands for its engine in this portfolio."""
        return self.is_shared and portfolio not in self.riders
