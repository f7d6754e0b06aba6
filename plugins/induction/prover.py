"""k-induction of one check, together with whichever helpers it turns out to need."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import takewhile
from time import process_time
from typing import NamedTuple, Protocol

from humec.hooks import InductionStep
from humec.ir import TRUE, Term

from .facts import Fact, Problem
from .questions import Work
from .unrolling import Unrolling

_SWEEP_SECONDS = 0.5
_SLOW_SECONDS = 4.0


class Proof(NamedTuple):
    """The target holds if it does in the first `k` steps, which is for the caller to show.

    So does all that is `needed_by` it. `cores` has what each fact's step case assumed, except for
    a helper that was proved earlier.
    """

    k: int
    target: Fact
    cores: Mapping[Fact, Sequence[Fact]]


def needed_by(root: Fact, cores: Mapping[Fact, Sequence[Fact]]) -> list[Fact]:
    """The other facts that the root depends on, directly or not."""
    needed, seen = [root], {root}
    for fact in needed:
        needed += (fresh := [each for each in cores.get(fact, ()) if each not in seen])
        seen.update(fresh)
    return needed[1:]


class Watcher(Protocol):
    def proved(self) -> Container[str | None]:
        """The names of the helpers that need no proof."""

    def target_is_inductive(self) -> None:
        """Only its helpers are left to prove."""

    def target_fails(self, problem: Problem, steps: Sequence[InductionStep]) -> None:
        """With this counterexample to induction."""

    def is_slow(self, problem: Problem, helpers: Sequence[Fact], k: int) -> None:
        """The prover goes on with them, but a proof may exist without."""


class Prover:
    """A proof is a set of facts with the target in it.

    Each holds in the first k steps of every run, and in any step after k steps in which they all
    hold. In that step it may also assume the facts before it: guesses come first, then the
    design's checks, and last the target.

    The set grows from the target through unsatisfiable cores, so a helper that no core has is
    never proved. One that fails is dropped, and what depended on it is proved again (Houdini).
    """

    def __init__(self, problem: Problem, watcher: Watcher) -> None:
        self._problem, self._target, self._watcher = problem, problem.target, watcher
        self._base = Unrolling(problem, is_initial=True)
        self._step = Unrolling(problem, is_initial=False)

    def prove(self, k: int) -> Work[Proof | None]:
        """`k` must never decrease."""
        self._k = k
        facts = [*(each for each in self._problem.helpers if not each.is_false), self._target]
        self._alive = {each: self._holds(each, range(k)) for each in facts}
        cores = yield from self._sweep()
        while self._target in self._alive:
            needed, proved = [self._target, *needed_by(self._target, cores)], self._proved()
            unproved = [each for each in needed if each not in cores and each.name not in proved]
            if not unproved:
                return Proof(k, self._target, cores)
            if self._target in cores:
                self._watcher.target_is_inductive()
                batch = [*filter(self._is_guess, unproved)] or unproved[:1]
                core = yield from self._watched(self._try(batch), batch)
            else:
                core = yield from self._step_case(batch := [self._target])
            if core is not None:
                cores |= dict.fromkeys(batch, core)
            for fact, core in [*cores.items()]:
                if not all(each in self._alive for each in (fact, *core)):
                    del cores[fact]
        return None

    def _proved(self) -> Container[str | None]:
        return self._watcher.proved() if self._problem.helpers else ()

    def _is_guess(self, fact: Fact) -> bool:
        return fact.name is None and fact is not self._target

    def _holds(self, fact: Fact, steps: Iterable[int]) -> Term:
        graph = self._step.graph
        return graph.all(graph.not_(self._step.at(fact.bad, step)) for step in steps)

    def _drop(self, facts: Iterable[Fact]) -> None:
        for fact in list(facts):
            self._alive.pop(fact, None)

    def _sweep(self) -> Work[dict[Fact, list[Fact]]]:
        """Drop the guesses that fail quickly, as each might cost a new proof of the target.

        If the rest are then inductive, it gives what they depend on.
        """
        before = None
        while len(self._alive) != before and self._target in self._alive:
            before = len(self._alive)
            guesses = [*filter(self._is_guess, self._alive)]
            if guesses and (core := (yield from self._try(guesses, _SWEEP_SECONDS))) is not None:
                return dict.fromkeys(guesses, core)
        return {}

    def _watched(
        self, work: Work[list[Fact] | None], batch: Sequence[Fact]
    ) -> Work[list[Fact] | None]:
        spent = 0.0
        while True:
            start = process_time()
            try:
                next(work)
            except StopIteration as stop:
                core: list[Fact] | None = stop.value
                return core
            if spent <= _SLOW_SECONDS < (spent := spent + process_time() - start):
                self._watcher.is_slow(self._problem, batch, self._k)
            yield

    def _try(self, batch: Sequence[Fact], timeout: float | None = None) -> Work[list[Fact] | None]:
        """What the helpers depend on; or None if some were dropped, or `timeout` ran out."""
        if not (yield from self._base_case(batch, timeout)):
            return None
        return (yield from self._step_case(batch, timeout))

    def _base_case(self, batch: Sequence[Fact], timeout: float | None) -> Work[bool]:
        base = self._base
        for step in range(self._k):
            facts = [each for each in batch if each.safe_steps <= step]
            bad = [base.at(each.bad, step) for each in facts]
            answer = yield from base.solver.can([base.graph.any(bad)], timeout)
            if answer:
                for fact, word in zip(facts, base.words(bad), strict=True):
                    fact.is_false = bool(word)
                self._drop(each for each in facts if each.is_false)
            if answer is not False:
                return False
            for fact in facts:
                fact.safe_steps = step + 1
        return True

    def _step_case(
        self, batch: Sequence[Fact], timeout: float | None = None
    ) -> Work[list[Fact] | None]:
        step, k = self._step, self._k
        goal = step.graph.any(step.at(each.bad, k) for each in batch)
        hypotheses = [
            *self._alive.items(),
            *((f, self._holds(f, [k])) for f in self._before(batch)),
        ]
        question = [*dict.fromkeys(term for _, term in hypotheses if term is not TRUE), goal]
        while answer := (yield from step.solver.can(question, timeout)):
            if self._is_guess(batch[0]) or not self._forbid_repetition():
                break
        if answer is None:
            return None
        if not answer:
            if self._problem.helpers:
                step.solver.shrink([term for fact, term in hypotheses if fact.name])
            return [*dict.fromkeys(fact for fact, term in hypotheses if term in step.solver.core)]
        facts = [*self._alive]
        words = step.words([step.at(each.bad, k) for each in facts])
        self._drop(fact for fact, word in zip(facts, words, strict=True) if word)
        if self._target not in self._alive:
            self._watcher.target_fails(self._problem, step.run(k + 1))
        return None

    def _before(self, batch: Sequence[Fact]) -> list[Fact]:
        """What it may assume in the last step."""
        first, proved = batch[0], self._proved()
        earlier = () if self._is_guess(first) else takewhile(lambda f: f is not first, self._alive)
        return [*earlier, *(each for each in self._alive if each.name in proved)]

    def _forbid_repetition(self) -> bool:
        """A shortest run to a bad step has no state twice. Rule that out where the model has."""
        step, graph = self._step, self._step.graph
        first: dict[tuple[int, ...], int] = {}
        pairs = [
            (first.setdefault(tuple(each.registers.values()), now), now)
            for now, each in enumerate(step.run(self._k + 1))
        ]
        for earlier, now in (repeats := [pair for pair in pairs if pair[0] != pair[1]]):
            same = map(graph.eq, step.state(earlier), step.state(now))
            step.solver.add(graph.not_(graph.all(same)))
        return bool(repeats)
