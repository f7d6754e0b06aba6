"""Choosing the checks to verify, and the limits for each."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, get_args

from .._design.loaded import LoadedDesign
from .._ir.properties import Fairness
from .._pipeline.keys import CHECKS
from .._source.diagnostic import UsageError
from .._source.wildcards import has_wildcard, matching, suggestion
from .._tools.resources import cores
from .._tools.tool import require_posix
from .job import AUTO, CheckJob, Options

_NAMES_SHOWN = 12


class Plan(NamedTuple):
    """`jobs` are in the order of the report, and at most `slots` searches run at once.

    `poll` is called many times a second, and may raise an exception to abandon the work.
    """

    jobs: Sequence[CheckJob]
    slots: int
    options: Options
    poll: Callable[[], None] = lambda: None

    @property
    def designs(self) -> list[LoadedDesign]:
        return list(dict.fromkeys(job.design for job in self.jobs))


def plan(designs: Sequence[LoadedDesign], options: Options) -> Plan:
    """Raises UsageError for a bad option."""
    require_posix("verifying")
    if options.fairness not in get_args(Fairness):
        raise UsageError(f"fairness is `strong`, `weak` or `none`, not `{options.fairness}`")
    for name in ("timeout", "jobs", "memory", "depth"):
        limit = getattr(options, name)
        if limit is not None and not limit > 0:
            raise UsageError(f"--{name} must be more than 0, not {limit:g}")
    engine = options.engine
    for design in designs if engine != AUTO else ():
        named = design.registry.engines[engine]  # A wrong name is an error now, not in each result.
        if options.depth is not None and not (named.takes_depth or named.is_prover):
            raise UsageError(
                f"the engine `{engine}` cannot bound its search; drop --depth, or use `auto`"
            )
    if options.only is not None and designs:
        options = options._replace(only=_chosen(options.only, designs))
    chosen = [
        (design, position)
        for design in designs
        for position, check in enumerate(design.compilation[CHECKS])
        if options.only is None or check.name in options.only
    ]
    searches = sum(len(each.registry.engines.owners) if engine == AUTO else 1 for each, _ in chosen)
    searches += options.only is not None  # For the lemmas among the other checks.
    slots = max(1, min(options.jobs or cores(), searches))
    if options.cluster is not None:
        slots = options.jobs or sys.maxsize
    jobs = [CheckJob(design, options, position) for design, position in chosen]
    return Plan(jobs, slots, options)


def _chosen(patterns: Collection[str], designs: Sequence[LoadedDesign]) -> frozenset[str] | None:
    """The exact names of the checks that match, or None if wildcards leave none out."""
    known = dict.fromkeys(check.name for each in designs for check in each.compilation[CHECKS])
    if not patterns:
        raise UsageError("`only` names no check; leave it out to verify them all")
    chosen: set[str] = set()
    patterns = [each for text in patterns for each in _listed(text, known)]
    for pattern in patterns:
        if not (names := matching(pattern, known)):
            shown = [*known][:_NAMES_SHOWN] + ["..."] * (len(known) > _NAMES_SHOWN)
            hint = suggestion(pattern, known) or f"choose from {', '.join(shown)}"
            problem = "that matches" if has_wildcard(pattern) else "called"
            raise UsageError(f"there is no check {problem} `{pattern}`; {hint}")
        chosen.update(names)
    return None if len(chosen) == len(known) and chosen != set(patterns) else frozenset(chosen)


def _listed(text: str, known: Collection[str]) -> list[str]:
    """Commas part names, unless a check has them in its own."""
    parts = [] if matching(text, known) else [*filter(None, map(str.strip, text.split(",")))]
    return parts or [text]
