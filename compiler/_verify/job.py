"""A question for the engines, and how their answer becomes a result."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from .._design.loaded import LoadedDesign
from .._hooks.components import Engine
from .._hooks.task import Answer, Task
from .._ir.network import Network
from .._ir.properties import Check, Fairness
from .._pipeline.compilation import Compilation
from .._pipeline.keys import CHECKS, FAIRNESS, MACHINE, MONITORED_MACHINE
from .._source.diagnostic import CompileError, HumecError, PluginError, plural
from .._tools.budget import Budget, LimitReached
from .fair_rules import ABOUT_INFINITE_RUNS, solve_fairly
from .results import Failure, Result

T = TypeVar("T")
AUTO = "auto"


class Options(NamedTuple):
    """The parameters of `humec.verify`."""

    engine: str = AUTO
    only: Collection[str] | None = None
    timeout: float | None = None
    fairness: Fairness = "strong"
    jobs: int | None = None
    memory: int | None = None
    allow_vacuous: bool = False
    depth: int | None = None
    cache: str | None = None
    cluster: str | None = None


class EngineUnavailable(HumecError):
    """The engine lacks a tool, or cannot take this kind of check."""

    def __init__(self, reason: str, failure: Failure | None) -> None:
        super().__init__(reason)
        self.failure = failure


@dataclass(frozen=True, eq=False)
class Job:
    """One check to decide. It holds no terms, so it can be pickled; copies share a `serial`."""

    design: LoadedDesign
    options: Options
    serial: int = field(init=False, default_factory=count().__next__)

    @property
    def check(self) -> Check:
        raise NotImplementedError

    @property
    def is_selected(self) -> bool:
        """False for a check that `--only` left out, and that is wanted only as a lemma."""
        return True

    def shared_compilation(self) -> Compilation:
        return self.design.compilation

    def compilation(self) -> Compilation:
        one_check = self.shared_compilation().given(CHECKS, (self.check,))
        return one_check.given(FAIRNESS, self.options.fairness)

    def answer(self, engine: Engine, task: Task) -> Answer:
        raise NotImplementedError

    def result_of(self, task: Task, answer: Answer) -> Result:
        raise NotImplementedError

    def result(self, **fields: Any) -> Result:
        raise NotImplementedError

    def unknown(self, reason: str | None, failure: Failure | None = None) -> Result:
        return self.result(verdict="unknown", reason=reason, _failure=failure)

    def reason(self, answer: Answer) -> str | None:
        depth = self.options.depth
        if answer.status != "unknown" or depth is None or (answer.safe_cycles or 0) < depth:
            return answer.reason
        if self.check.kind in ABOUT_INFINITE_RUNS and answer.reason:
            return answer.reason
        return f"{self.safe_for(depth)}, and longer ones were not searched; raise or drop --depth"

    def safe_for(self, cycles: int) -> str:
        return f"no run of up to {plural(cycles, 'cycle')} shows otherwise"

    def failed(self, error: BaseException, engine: str, seconds: float) -> Result:
        return replace(self.unknown(*_describe(error, engine)), engine=engine, seconds=seconds)


def _describe(error: BaseException, engine: str) -> tuple[str, Failure | None]:
    """The reason for an `unknown` verdict, and the kind of failure if it counts as one."""
    match error:
        case LimitReached():
            return str(error), None
        case CompileError():
            problems = ("; ".join(filter(None, (d.message, d.fix))) for d in error.diagnostics)
            return "\n".join(problems), None
        case EngineUnavailable():
            return str(error), error.failure
        case HumecError():
            return str(error), "plugin" if isinstance(error, PluginError) else "error"
        case MemoryError():
            return "humec ran out of memory", None
    return f"a bug in humec or its engine `{engine}`: {error!r}", "error"


@dataclass(frozen=True, kw_only=True)
class Performed(Result):
    """An errand's result. It has no `value` if the errand failed or hit a limit."""

    value: Any = None


@dataclass(frozen=True, eq=False)
class Errand(Job, Generic[T]):
    """Work for another `job` that needs a worker and its limits, but no engine."""

    job: Job

    @property
    def check(self) -> Check:
        return self.job.check

    def shared_compilation(self) -> Compilation:
        return self.job.shared_compilation()

    def perform(self, budget: Budget) -> T:
        raise NotImplementedError

    def result(self, **fields: Any) -> Performed:
        return Performed(file="", name="", kind="", engine="", seconds=0, **fields)


@dataclass(frozen=True, eq=False)
class CheckJob(Job):
    """One of the design's own checks, by its `position` in CHECKS."""

    position: int

    @property
    def check(self) -> Check:
        return self.design.compilation[CHECKS][self.position]

    @property
    def is_selected(self) -> bool:
        return self.options.only is None or self.check.name in self.options.only

    def safe_for(self, cycles: int) -> str:
        verb = "reaches" if self.check.kind == "cover" else "breaks"
        return f"no run of up to {plural(cycles, 'cycle')} {verb} it"

    def result(self, **fields: Any) -> Result:
        file, name, kind = self.design.source.name, self.check.name, self.check.kind
        return Result(
            file=file, name=name, kind=kind, engine=self.options.engine, seconds=0, **fields
        )

    def answer(self, engine: Engine, task: Task) -> Answer:
        return solve_fairly(engine, task, self.design)

    def result_of(self, task: Task, answer: Answer) -> Result:
        errors = tuple(each for each in answer.diagnostics if each.is_error)
        result = replace(
            self.unknown(self.reason(answer)),
            states=answer.states,
            diagnostics=errors,
            _warnings=tuple(each for each in answer.diagnostics if not each.is_error),
        )
        if answer.status not in ("none", "found"):
            has_findings = answer.safe_cycles is not None or answer.induction_steps
            return self._with_findings(result, task, answer) if has_findings else result
        if answer.status == "found" and errors:
            return replace(result, verdict="violated")
        check, fairness, run = self.check, self.options.fairness, None
        if answer.status == "found":
            from .._traces.replay import ReplayError, replay

            task.report("replaying the run in the simulator")
            try:
                run = replay(self.design, check, answer, fairness, task.budget)
            except ReplayError as error:
                return self.unknown(str(error), "replay")
        is_infinite = check.kind in ABOUT_INFINITE_RUNS and (
            run.loop is not None
            if run
            else task.compilation[MONITORED_MACHINE].goals[0].justice is not None
        )
        names = self.design.network.assumed if self.design.has_network else {}
        assumed = tuple(f"`{name}`" for name in names)
        assumed += _assumptions(self.design.network, fairness) if is_infinite else ()
        return replace(
            result,
            reason=None,
            verdict="holds" if (run is not None) == (check.kind == "cover") else "violated",
            vacuous=answer.vacuous,
            uses=tuple(answer.uses) if run is None else (),
            notes=(answer.reason,) if answer.reason and answer.status == "none" else (),
            shortest=run is not None and answer.shortest,
            fairness=fairness if check.kind in ABOUT_INFINITE_RUNS else None,
            assumptions=assumed,
            _proves=dict(answer.proves) if run is None and check.is_invariant else {},
            _run=run,
        )

    def proved_by(self, other: Result) -> Result:
        """The result that follows from another invariant's, which `_proves` this one."""
        name, kind = self.check.name, self.check.kind
        uses = tuple(other._proves[name])
        entry = other._entry and other._entry._replace(uses=uses, is_by_product=True)
        result = replace(other, name=name, kind=kind, uses=uses, _entry=entry)
        return replace(result, _proves={}, _is_by_product=True)

    def interim(self, task: Task, answer: Answer) -> Result:
        """What is known of the check if its search is stopped now."""
        return self._with_findings(self.unknown(answer.reason), task, answer)

    def _with_findings(self, result: Result, task: Task, answer: Answer) -> Result:
        if not self.design.has_network:
            return result
        from .._explain.induction_table import induction_table
        from .state import describe_state

        network, machine = self.design.network, task.compilation[MACHINE]
        steps = answer.induction_steps
        return replace(
            result,
            # A short run may well start a loop that breaks the check.
            safe_cycles=answer.safe_cycles if machine.goals[0].justice is None else None,
            induction_table=induction_table(task.compilation, steps) if steps else None,
            _state=describe_state(network, machine),
        )

    def with_trace(self, result: Result) -> Result:
        """A worker sends the bare run, which is far smaller than its trace."""
        if result._run is None:
            return result
        from .._traces.replay import trace_of

        trace = trace_of(self.design, self.check, self.options.fairness, result._run)
        return replace(result, trace=trace, _run=None)


def _assumptions(network: Network, fairness: Fairness) -> tuple[str, ...]:
    """What a verdict on infinite runs assumes, in words, as far as it applies to this program."""
    found = []
    if any(box.behaviour.fair and box.behaviour.has_rivals for box in network.boxes):
        found.append(f"{'no' if fairness == 'none' else fairness} fairness")
    stopping = {stream.may_pause for stream in network.streams if stream.is_input}
    if False in stopping:
        found.append(f"inputs {'without `may stop` ' * (True in stopping)}keep coming")
    if any(stream.may_pause and not stream.is_input for stream in network.streams):
        found.append("stalls end")
    return tuple(found)
