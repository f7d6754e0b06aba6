"""What a proof is worth if a run-time error can end a run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..._design.loaded import LoadedDesign
from ..._hooks.task import Answer, Task
from ..._ir.graph import Graph
from ..._ir.properties import Check
from ..._ir.reads import failing_parts
from ..._ir.terms import Term
from ..._pipeline.keys import CHECKS
from ..dependencies import Needing
from ..job import CheckJob
from ..query import Query, QueryResult, reaching
from ..results import Result


class RuntimeErrors:
    def __init__(self, jobs: Sequence[CheckJob]) -> None:
        self._checks = {job.design: job for job in jobs if job.check.kind == "runtime"}
        self._can_fail = {
            design: any(check.kind == "runtime" for check in design.compilation[CHECKS])
            for design in {job.design for job in jobs}
        }
        self._queries: dict[tuple[LoadedDesign, frozenset[Term]], Query] = {}

    def of_proof(self, job: CheckJob, result: Result, *, is_by_prover: bool) -> Needing[Result]:
        """A prover shows by itself that the clauses of a contract meet no error."""
        if not self._can_fail[job.design]:
            return result
        runtime = (yield [self._checks[job.design]])[0] if job.design in self._checks else None
        if runtime and runtime.verdict == "holds":
            return result
        needs_search = result.verdict == "holds" and not is_by_prover
        if needs_search and (unproved := (yield from self.unchecked(job, result))):
            return unproved
        network = job.design.network
        may_fail_itself = result.verdict != "holds" and failing_parts(network, job.check)
        if not (network.boxes_can_fail or may_fail_itself):
            return result  # Only other checks' errors are left, and they end no run for this one.
        is_reachable = runtime and runtime.verdict == "violated"
        status = "one is reachable" if is_reachable else "none has been ruled out"
        note = f"covers only runs up to a run-time error, and {status}"
        return replace(result, notes=(*result.notes, note))

    def of_helpers(self, job: CheckJob, result: Result) -> Needing[Result]:
        """A proof stands only if the checks that it `uses` do."""
        design = job.design
        if job.check.kind == "runtime" or not self._can_fail[design]:
            return result  # Either way, no condition can fail.
        if design in self._checks and (yield [self._checks[design]])[0].verdict == "holds":
            return result
        for position, check in enumerate(design.compilation[CHECKS]):
            if check.name in result.uses:
                helper = CheckJob(design, job.options, position)
                if unproved := (yield from self.unchecked(helper, result)):
                    reason = f"its proof leans on `{check.name}`, which is unknown: "
                    unknown = job.unknown(f"{reason}{unproved.reason}", unproved._failure)
                    return replace(unknown, engine=result.engine, seconds=result.seconds)
        return result

    def unchecked(self, job: CheckJob, result: Result) -> Needing[Result | None]:
        """The `unknown` that a proof becomes if the check itself can meet an error."""
        failures = _failures(job.design, job.check)
        if not failures:
            return None
        query = _OwnError(job.design, job.options, job.position)
        (answer,) = yield [self._queries.setdefault((job.design, frozenset(failures)), query)]
        if answer.verdict == "violated":
            return None
        reason = answer.reason
        if answer.verdict == "unknown":
            reason = f"could not tell whether its ghosts and conditions can fail: {reason}"
        unknown = job.unknown(reason, answer._failure)
        return replace(unknown, engine=result.engine, seconds=result.seconds)


@dataclass(frozen=True, eq=False)
class _OwnError(Query):
    """Can a ghost or condition that this check reads fail? If so, the `reason` says which."""

    position: int

    @property
    def check(self) -> Check:
        return own_error(self.design, self.design.compilation[CHECKS][self.position])

    def result_of(self, task: Task, answer: Answer) -> QueryResult:
        result = super().result_of(task, answer)
        if result.verdict != "holds":
            return result
        from ..._traces.replay import first_error

        reason = "no run breaks it, but a run-time error stops it being checked"
        check = self.design.compilation[CHECKS][self.position]
        if error := first_error(self.design, check, result.steps):
            reason += f"\n{error.subject} fails at line {error.line}: {error.message}"
        return replace(result, reason=reason)


def own_error(design: LoadedDesign, check: Check) -> Check:
    """It is reached if a ghost or condition that the check reads fails."""
    return reaching(Graph().any(_failures(design, check)))


def _failures(design: LoadedDesign, check: Check) -> list[Term]:
    return [each.fault.fails for each in failing_parts(design.network, check)]
