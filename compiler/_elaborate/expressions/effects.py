"""What evaluating an expression does besides giving a value: it may fail, or read an absent value.

Each `Effects` also records how it was put together. From that record `absence.py` works out the
other readings of an absent value, and `antecedents` finds each `implies`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter
from typing import Literal, NamedTuple

from ..._ir.graph import Graph
from ..._ir.properties import NO_FAULT, Fault
from ..._ir.terms import FALSE, TRUE, Term
from ..._source.source import Span

MOST_CONTEXTS = 16
"""A named part may be reached in exponentially many ways. Past these, the way is ignored."""

Connective = Literal["not", "&&", "||", "implies", "<->", "vecall", "vecany"]
Kind = Literal["leaf", "sequence", "choice", "comparison", "test", "pattern", Connective]


class Outcome(NamedTuple):
    """When evaluation fails, and when it has no value because it reads an absent one."""

    fault: Fault = NO_FAULT
    absent: Term = FALSE

    def then(self, graph: Graph, later: Outcome, guard: Term = TRUE) -> Outcome:
        """This, and then `later` if the guard holds. Nothing fails after an absent value."""
        if later.fault.fails is FALSE and self.absent is FALSE:
            return Outcome(self.fault, graph.and_(guard, later.absent))
        fails = graph.without(graph.and_(guard, later.fault.fails), self.absent)
        fault = self.fault
        if fails is not FALSE:
            site = later.fault.site
            fault = Fault(graph.or_(fault.fails, fails), graph.ite(fault.fails, fault.site, site))
        return Outcome(fault, graph.or_(self.absent, graph.and_(guard, later.absent)))


def in_sequence(graph: Graph, outcomes: Sequence[Outcome], guards: Sequence[Term]) -> Outcome:
    total = Outcome()
    for outcome, guard in zip(outcomes, guards, strict=True):
        total = total.then(graph, outcome, guard)
    return total


def undecided(graph: Graph, outcomes: Sequence[Outcome], decisive: Sequence[Term]) -> Outcome:
    """Kleene's rule: there is no result if some part is absent and no present part decides it."""
    decided = graph.any(
        [graph.without(term, each.absent) for each, term in zip(outcomes, decisive, strict=True)]
    )
    fault = in_sequence(graph, [Outcome(each.fault) for each in outcomes], [TRUE] * len(outcomes))
    return Outcome(
        fault.fault, graph.without(graph.any([each.absent for each in outcomes]), decided)
    )


@dataclass(frozen=True, eq=False, slots=True)
class Effects:
    """In `outcome`, a comparison that reads an absent value is false.

    Each of `parts` is evaluated if its `guards` entry holds. For a connective or a pattern,
    `truths` says whether each part is true.
    """

    outcome: Outcome = field(default_factory=Outcome)
    complete: Term = TRUE
    """Every value that the expression names is present, whether evaluation reaches it or not."""
    kind: Kind = "leaf"
    parts: tuple[Effects, ...] = ()
    guards: tuple[Term, ...] = ()
    truths: tuple[Term, ...] = ()
    span: Span | None = None
    """The left side of an `implies`."""
    has_implies: bool = False
    ghosts: frozenset[int] = frozenset()
    """Those that it reads, by position."""
    serial: int = field(default_factory=count().__next__)

    @property
    def fault(self) -> Fault:
        return self.outcome.fault

    @property
    def absent(self) -> Term:
        return self.outcome.absent

    def ordered(self) -> Iterator[Effects]:
        """It and all its parts, once each, with parts first. The record is too deep to recurse."""
        seen, stack = {self}, [self]
        while stack:
            fresh = set(stack.pop().parts) - seen
            seen |= fresh
            stack += fresh
        return iter(sorted(seen, key=attrgetter("serial")))


NO_EFFECTS = Effects()


class EffectGraph:
    """Makes each distinct `Effects` once, so that calls with equal arguments are seen to be."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._made: dict[Hashable, Effects] = {}

    def read(self, present: Term) -> Effects:
        return self._leaf(Outcome(NO_FAULT, self._graph.not_(present)), present)

    def failure(self, fault: Fault) -> Effects:
        return self._leaf(Outcome(fault), TRUE)

    def of_ghosts(self, ghosts: frozenset[int]) -> Effects:
        if ghosts and ghosts not in self._made:
            self._made[ghosts] = Effects(ghosts=ghosts)
        return self._made.get(ghosts, NO_EFFECTS)

    def then(self, first: Effects, later: Effects, guard: Term = TRUE) -> Effects:
        if later is NO_EFFECTS or later is first:
            return first
        if first is NO_EFFECTS and guard is TRUE:
            return later
        return self._make("sequence", (first, later), (TRUE, guard))

    def all(self, parts: Iterable[Effects]) -> Effects:
        total = NO_EFFECTS
        for part in dict.fromkeys(parts):
            total = self.then(total, part)
        return total

    def choice(self, test: Term, then: Effects, otherwise: Effects) -> Effects:
        if test is TRUE or then is otherwise:
            return then
        if test is FALSE:
            return otherwise
        return self._make("choice", (then, otherwise), (test, self._graph.not_(test)))

    def decided(self, kind: Literal["comparison", "test"], operands: Effects) -> Effects:
        """Where an absent value makes a truth value false, and goes no further."""
        if operands is NO_EFFECTS or (kind == "test" and operands.absent is FALSE):
            return operands
        return self._make(kind, (operands,), (TRUE,))

    def pattern(self, tests: Iterable[tuple[Effects, Term]]) -> Effects:
        """Of a pattern, given those of each leaf that it tests, and whether that leaf fits."""
        fits: dict[Effects, Term] = {}
        for effects, term in tests:
            fits[effects] = self._graph.and_(fits.get(effects, TRUE), term)
        if len(fits) < 2:
            return self.all(fits)
        return self._make("pattern", tuple(fits), (TRUE,) * len(fits), tuple(fits.values()))

    def connective(
        self,
        kind: Connective,
        parts: Sequence[Effects],
        guards: Sequence[Term],
        truths: Sequence[Term],
        span: Span | None = None,
    ) -> Effects:
        if kind != "implies" and all(part is NO_EFFECTS for part in parts):
            return NO_EFFECTS
        return self._make(kind, tuple(parts), tuple(guards), tuple(truths), span)

    def _leaf(self, outcome: Outcome, complete: Term) -> Effects:
        if outcome not in self._made:
            self._made[outcome] = Effects(outcome, complete)
        return self._made[outcome]

    def _make(
        self,
        kind: Kind,
        parts: tuple[Effects, ...],
        guards: tuple[Term, ...],
        truths: tuple[Term, ...] = (),
        span: Span | None = None,
    ) -> Effects:
        key, graph = (kind, parts, guards, truths, span), self._graph
        if key not in self._made:
            outcomes = [part.outcome for part in parts]
            if kind == "pattern":
                outcome = undecided(graph, outcomes, [graph.not_(each) for each in truths])
            elif kind in ("comparison", "test"):
                outcome = Outcome(parts[0].fault)
            else:
                outcome = in_sequence(graph, outcomes, guards)
            complete = graph.all([part.complete for part in parts])
            has_implies = kind == "implies" or any(part.has_implies for part in parts)
            ghosts = frozenset[int]().union(*[part.ghosts for part in parts])
            self._made[key] = Effects(outcome, complete, *key, has_implies, ghosts)
        return self._made[key]


def antecedents(graph: Graph, effects: Effects) -> list[tuple[Term, Span]]:
    """When the left side of each `implies` is true, and the branches around it are taken."""
    found: dict[tuple[Term, Span], bool] = {}
    seen: dict[Effects, set[Hashable]] = defaultdict(set)
    stack = [(effects, TRUE, False)]
    while stack:
        each, context, is_skipped = stack.pop()
        context = context if len(seen[each]) < MOST_CONTEXTS else TRUE
        if not each.has_implies or (context, is_skipped) in seen[each]:
            continue
        seen[each].add((context, is_skipped))
        if each.span:
            term = graph.and_(context, each.truths[0])
            found[term, each.span] = not (is_skipped or term is FALSE)
        for part, guard in zip(each.parts[::-1], each.guards[::-1], strict=True):
            inner = graph.and_(context, guard) if each.kind in ("choice", "implies") else context
            stack.append((part, inner, is_skipped or guard is FALSE))
    # In a comprehension, `i != j implies ...` is meant to rule some of the items out.
    in_use = {span for (_, span), is_possible in found.items() if is_possible}
    return [each for each, is_possible in found.items() if is_possible or each[1] not in in_use]
