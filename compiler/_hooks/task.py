"""What the driver asks of an engine, and what it gets back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

from .._ir.properties import Check
from .._pipeline.compilation import Compilation
from .._source.diagnostic import Diagnostic
from .._tools.budget import Budget


class Task(NamedTuple):
    """Look for a run that refutes `check`, or reaches it if it is a `cover`.

    `compilation` is already set to that one check and the chosen fairness. `emit` runs a back end
    on a compilation. `report` takes a few words on how the search is going.

    With a `depth`, only runs of up to so many cycles are sought. `lemmas()` gives the design's
    invariants and contracts that have been proved so far. `post` takes an `unknown` that is kept in
    case the search is stopped; its `reason` says what has been tried.
    """

    check: Check
    compilation: Compilation
    emit: Callable[[str, Compilation], str | bytes]
    budget: Budget
    report: Callable[[str], None]
    depth: int | None = None
    lemmas: Callable[[], Sequence[Check]] = tuple
    post: Callable[[Answer], None] = lambda _: None


Step = Mapping[tuple[str, int, int], int]
"""One cycle's choices, by the (kind, owner, detail) of a `machine.Choice`. A missing one is 0."""


class InductionStep(NamedTuple):
    """One cycle of a counterexample to induction: the registers as it begins, by name."""

    registers: Mapping[str, int]
    choices: Step


class Answer(NamedTuple):
    """`none` is a proof that no such run exists; `unknown` comes with its `reason`.

    A run that was `found` has a step for each cycle. If it is infinite, the steps from position
    `loop` on repeat for ever. `shortest` is true if no finite run with fewer cycles exists.

    A prover has `diagnostics`: warnings, and errors that take the place of a run. Its proof is
    `vacuous` if the assumptions contradict each other, and a `reason` is a note on a proof.

    A proof `uses` the checks that it assumed, by name. It `proves` other invariants and contracts
    on the way, each with those that it uses. Without a verdict, no run of up to `safe_cycles`
    cycles is one that is sought, and `induction_steps` lead to a bad step from a state that may be
    unreachable.
    """

    status: Literal["none", "found", "unknown"]
    steps: Sequence[Step] = ()
    loop: int | None = None
    states: int | None = None
    reason: str | None = None
    shortest: bool = False
    diagnostics: Sequence[Diagnostic] = ()
    vacuous: bool = False
    uses: Sequence[str] = ()
    safe_cycles: int | None = None
    induction_steps: Sequence[InductionStep] = ()
    proves: Mapping[str, Sequence[str]] = MappingProxyType({})

    @staticmethod
    def proof(*, states: int | None = None) -> Answer:
        return Answer("none", states=states)

    @staticmethod
    def counterexample(
        steps: Sequence[Step], loop: int | None = None, *, shortest: bool = False
    ) -> Answer:
        return Answer("found", steps, loop, shortest=shortest)

    @staticmethod
    def unknown(reason: str) -> Answer:
        return Answer("unknown", reason=reason)
