"""What is asked after an engine has found no counterexample, before the verdict is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

from ..dependencies import Needing
from ..job import AUTO, CheckJob, Options
from ..results import Result
from .partial_deadlock import warn_of_partial_deadlock
from .runtime_errors import RuntimeErrors
from .vacuity import Vacuity

_BRIEF_SECONDS = 10.0


class Proofs:
    def __init__(self, jobs: Sequence[CheckJob], progress: Callable[[CheckJob, str], None]) -> None:
        self.vacuity = Vacuity()
        self.errors = RuntimeErrors(jobs)
        self._progress = progress

    def examine(self, job: CheckJob, result: Result) -> Needing[Result]:
        kind = job.check.kind
        if result.verdict != ("violated" if kind == "cover" else "holds"):
            return result
        is_by_prover = job.design.registry.engines[result.engine].is_prover
        if kind != "runtime":
            self._progress(job, "waiting for the check of run-time errors")
            result = yield from self.errors.of_proof(job, result, is_by_prover=is_by_prover)
        if result.uses:
            self._progress(job, "checking what the proof leans on")
            is_by_product = result._is_by_product
            result = yield from self.errors.of_helpers(job, result)
            if is_by_product and result.verdict == "unknown":  # It may well stand alone.
                (own,) = yield [replace(job)]
                own = replace(job.with_trace(own), _is_by_product=False)
                return (yield from self.examine(job, own))
        if result.verdict == "holds" and job.check.premises:
            self._progress(job, "checking that the proof is not vacuous")
            # A prover cannot search runs, and may have proved what no search could finish.
            options = _brief(job, result)._replace(engine=AUTO) if is_by_prover else job.options
            result = yield from self.vacuity.of_proof(job, options, result)
        if result.verdict == "holds" and kind == "deadlock":
            self._progress(job, "looking for a part that hangs")
            result = yield from warn_of_partial_deadlock(job.design, _brief(job, result), result)
        return result


def _brief(job: CheckJob, proof: Result) -> Options:
    """With a time limit for a query that must not hold up the proof for long."""
    seconds = min(job.options.timeout or inf, max(_BRIEF_SECONDS, proof.seconds))
    return job.options._replace(timeout=seconds)
