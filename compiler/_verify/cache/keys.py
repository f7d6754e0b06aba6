"""The key of a job's answer: a digest of all that the answer depends on."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..._digest import code_digest
from ..._hooks.registry import PluginFile
from ..._ir.properties import Check
from ..._pipeline.keys import CHECKS, FAIRNESS, SLICED_MACHINE
from ..._source.diagnostic import HumecError
from ..._targets.boogie.printer import render
from ..._targets.boogie.theory import THEORY
from ..._tools.budget import Budget
from ..job import AUTO, CheckJob, Errand, Job
from ..proofs.runtime_errors import own_error
from .cones import digest, goal_digests


@dataclass(frozen=True, eq=False)
class QueryKey(Errand[str]):
    settings: str

    def perform(self, budget: Budget) -> str:
        (cone,) = goal_digests(self.job.compilation()[SLICED_MACHINE])
        return digest(self.settings, "query", cone)


@dataclass(frozen=True, eq=False)
class CheckKeys(Errand[dict[str, str]]):
    """By name, for the checks of the job's design that are selected or can be helpers."""

    settings: str

    def perform(self, budget: Budget) -> dict[str, str]:
        design, options, settings = self.design, self.options, self.settings
        checks = [
            check
            for position, check in enumerate(design.compilation[CHECKS])
            if check.is_invariant or CheckJob(design, options, position).is_selected
        ]
        if not design.has_network:  # Such a check is named after its line, which may move.
            return {name: digest(settings, each) for name, each in self._theories(checks).items()}
        # A prover alone finds a proof, or fails to, by the contracts of other boxes.
        is_prover = options.engine != AUTO and design.registry.engines[options.engine].is_prover
        theories = self._theories(checks) if is_prover else {}
        return {
            name: digest(settings, name, cone, theories.get(name))
            for name, cone in self._cones(checks).items()
        }

    def _cones(self, checks: Sequence[Check]) -> dict[str, str]:
        """With the errors of each check's own conditions, which a prover rules out as well."""
        design = self.design
        goals = tuple(goal for each in checks for goal in (each, own_error(design, each)))
        compilation = design.compilation.given(FAIRNESS, self.options.fairness)
        with suppress(HumecError):
            found = goal_digests(compilation.given(CHECKS, goals)[SLICED_MACHINE])
            return {
                check.name: digest(check.kind, *found[2 * n : 2 * n + 2])
                for n, check in enumerate(checks)
            }
        # A formula is too large. The other checks still get their keys.
        halves = (checks[: len(checks) // 2], checks[len(checks) // 2 :]) if checks[1:] else ()
        return {name: cone for half in halves for name, cone in self._cones(half).items()}

    def _theories(self, checks: Sequence[Check]) -> dict[str, str]:
        theory = self.design.compilation[THEORY]
        printed = render(theory.declarations)
        roles = [(each.role, each.entry) for each in theory.obligations]
        whole = digest(printed.text, sorted(printed.obligations.items()), roles, theory.is_exact)
        names = (check.name for check in checks if check.name in theory.needs)
        return {name: digest(whole, [*theory.needs[name]]) for name in names}


def settings_of(job: Job) -> str | None:
    """For the client to ask: a worker would read the code as it is now, not as it was loaded.

    The limits of time and memory are left out: they decide only whether an answer comes.
    """
    design, options = job.design, job.options
    if not all(isinstance(each, PluginFile) for each in design.registry.portable):
        return None  # No digest covers the state of a plugin that is given as an object.
    return digest(
        code_digest(),
        sorted(design.registry.digests().values()),
        (options.engine, options.fairness, options.depth),
        (design.options.schedule, sorted(design.options.no_passes)),
    )
