"""One check: a bounded search and several attempts at a proof, which take turns."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass
from time import process_time

from humec.hooks import Answer, InductionStep, Task, plural
from humec.ir import FALSE

from .facts import Fact, Problem, alone, with_helpers
from .liveness import has_no_fair_run
from .prover import Proof, Prover, needed_by
from .questions import Work
from .unrolling import Unrolling

_MAX_CYCLES = 1_000
_MAX_K_ALONE = 40
_MAX_K_HELPED = 8
_USUAL_K = 3
"""No longer counterexample is shown, and each failure from here on makes an attempt less likely."""
_MAX_THREADS = 7
_HELPED_SHARE = 4
_PROMISING_SHARE = 16
_FIRST_GUESSES_SHARE = 24  # Most proofs that guesses allow have k = 1.
_SECONDS_BEFORE_LEMMAS = 1.0  # Under --only, asking for them starts searches.
_SECONDS_PAST_DEPTH = 2.0
_LEAST_TURN_SECONDS = 0.02  # So that on a small design the turns do not depend on the clock.


@dataclass(eq=False)
class _Thread:
    """A cooperative thread. The least `virtual_time` goes next, and a second adds 1 / `share`."""

    work: Work[Proof | Answer | None]
    share: float
    virtual_time: float = 0
    has_begun: bool = False


class Search:
    """It is the `Watcher` of its provers."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._problem = alone(task)
        self._may_loop = self._problem.machine.goals[0].justice is not None
        depth = _MAX_CYCLES if task.depth is None else task.depth
        self._cycles = 0 if self._problem.target.bad is FALSE else depth
        self._safe_cycles = self._failed_k = self._helpers_shown = 0
        self._shown: Sequence[InductionStep] = ()
        self._start = process_time()
        self._bounded = self._current = _Thread(self._search_runs(), 1)
        self._threads = [self._bounded]
        self._promising: list[_Thread] = []
        """Those with only helpers left to prove, in the order in which they got there."""
        if self._may_loop:
            self._threads.append(_Thread(self._rule_out_loops(), _HELPED_SHARE))
        else:
            self._start_proofs()

    def _start_proofs(self) -> None:
        now = self._current.virtual_time
        self._threads += [
            _Thread(self._prove(self._problem, 0, _MAX_K_ALONE), 1, now),
            _Thread(self._prove_helped(guessing=False), _HELPED_SHARE, now + 0.1),
            _Thread(self._prove_helped(guessing=True), _FIRST_GUESSES_SHARE, now + 0.12),
        ]

    def run(self) -> Answer:
        proof, deadline = None, None
        while self._threads and not (deadline and process_time() > deadline):
            self._task.budget.check()
            thread = self._current = min(self._threads, key=lambda each: each.virtual_time)
            start = process_time()
            try:
                next(thread.work)
            except StopIteration as stop:
                self._threads.remove(thread)
                if isinstance(stop.value, Answer):
                    return stop.value
                if stop.value:
                    proof, deadline = stop.value, None
                    self._threads = [each for each in self._threads if each is self._bounded]
                elif thread is self._bounded and self._task.depth is not None:
                    deadline = process_time() + max(_SECONDS_PAST_DEPTH, self._seconds())
            if proof and proof.k <= self._safe_cycles:
                return self._answer(proof)
            is_first = self._promising[:1] == [thread]
            share = max(thread.share, _PROMISING_SHARE if is_first else 0)
            if thread.has_begun:  # Its first turn runs the passes, which is no sign of trouble.
                thread.virtual_time += max(process_time() - start, _LEAST_TURN_SECONDS) / share
            thread.has_begun = True
        if self._may_loop:
            return self._unknown("could not rule out an endless run; `abc` and `spin` can find one")
        if self._safe_cycles == self._task.depth:
            return self._unknown(None)
        return self._unknown("induction found no proof; an invariant may help, or `--engine abc`")

    def proved(self) -> Container[str | None]:
        is_early = self._seconds() < _SECONDS_BEFORE_LEMMAS
        return () if is_early else {check.name for check in self._task.lemmas()}

    def target_is_inductive(self) -> None:
        if self._current not in self._promising:
            self._promising.append(self._current)

    def target_fails(self, problem: Problem, steps: Sequence[InductionStep]) -> None:
        k, helpers = len(steps) - 1, len(problem.helpers)
        self._failed_k = max(self._failed_k, k)
        self._promising = [each for each in self._promising if each is not self._current]
        self._current.share = min(self._current.share, _HELPED_SHARE)
        if k >= _USUAL_K:
            self._current.share /= 2 if helpers else 1.1
        # The more helpers it respects, the better it shows which one is missing.
        if k <= _USUAL_K and (helpers, len(steps)) >= (self._helpers_shown, len(self._shown)):
            self._helpers_shown, self._shown = helpers, steps
        self._post()

    def is_slow(self, problem: Problem, helpers: Sequence[Fact], k: int) -> None:
        rest = problem._replace(helpers=[each for each in problem.helpers if each not in helpers])
        if len(self._threads) < _MAX_THREADS:
            least = min(each.virtual_time for each in self._threads)
            work = self._prove(rest, k, _MAX_K_HELPED)
            self._threads.append(_Thread(work, _HELPED_SHARE, least))

    def _seconds(self) -> float:
        return process_time() - self._start

    def _answer(self, proof: Proof) -> Answer:
        target, cores = proof.target, proof.cores

        def names(facts: Sequence[Fact]) -> list[str]:
            own = [self._task.check.name] if target in facts else []
            return sorted([*own, *(each.name for each in facts if each.name)])

        helpers = needed_by(target, cores)
        proves = {
            each.name: names(needed_by(each, cores))
            for each in helpers
            if self._task.check.is_invariant and each.name and each in cores
        }
        return Answer("none", uses=names(helpers), proves=proves)

    def _unknown(self, reason: str | None) -> Answer:
        return Answer(
            "unknown", reason=reason, safe_cycles=self._safe_cycles, induction_steps=self._shown
        )

    def _post(self) -> None:
        self._task.post(self._unknown(f"tried k up to {self._failed_k}" if self._shown else None))

    def _search_runs(self) -> Work[Answer | None]:
        runs = Unrolling(self._problem, is_initial=True)
        for step in range(self._cycles):
            yield
            bad = runs.at(self._problem.target.bad, step)
            if (yield from runs.solver.can([bad])):
                return Answer.counterexample(runs.choices(step + 1), shortest=True)
            runs.solver.add(runs.graph.not_(bad))
            self._safe_cycles = step + 1
            self._post()
            self._task.report(f"no bug in {plural(step + 1, 'cycle')}")
        return None

    def _rule_out_loops(self) -> Work[None]:
        if (yield from has_no_fair_run(self._problem)):
            self._may_loop = False
            self._start_proofs()

    def _prove_helped(self, *, guessing: bool) -> Work[Proof | None]:
        problem = with_helpers(self._task, guessing=guessing)
        yield
        return problem and (yield from self._prove(problem, 1, _MAX_K_HELPED))

    def _prove(self, problem: Problem, least: int, most: int) -> Work[Proof | None]:
        prover = Prover(problem, self)
        for k in range(least, min(most, self._cycles) + 1):
            if proof := (yield from prover.prove(k)):
                return proof
        return None
