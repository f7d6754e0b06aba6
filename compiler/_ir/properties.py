"""Properties: conditions on one cycle, and formulas over a run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from .._source.source import Source, Span
from .terms import FALSE, TRUE, Term
from .types import Type

Fairness = Literal["strong", "weak", "none"]

SignalKind = Literal[
    "put", "put_value", "take", "take_value", "full", "peek", "fired", "blocked", "ghost", "past",
    "turn", "fits", "chosen", "ready", "active", "fault", "free",
]  # fmt: skip


class Signal(NamedTuple):
    """Names the variable, in a condition's term, for one fact about a cycle.

    | kind | owner | detail | meaning |
    |---|---|---|---|
    | put, put_value | wire | leaf | a box wrote, or a stream gave, a value; that value |
    | take, take_value | wire | leaf | a box consumed, or a stream printed, a value; that value |
    | full, peek | wire | leaf | it holds a value as the cycle ends; that value |
    | fired, blocked | box | | it fired; it holds results as the cycle ends |
    | ghost | ghost | leaf | its value as the cycle began |
    | past | past | | that condition, a cycle ago |
    | free | free variable | leaf | the bits chosen for it, which need not be well formed |

    A value means nothing in a cycle where it is absent, and no condition then depends on it.
    Only the definitions of deadlock, run-time errors and fairness read the rest:

    | turn | box | | it was idle, and looked for a rule |
    | fits, chosen | `fair` box | rule | at a turn, the rule fitted; the box took it. A box with |
    | | | | contracts has `chosen` too, and its `post` check reads that |
    | ready | stream | | an input's wire was full, or an output's empty, once the boxes had their |
    | | | | inputs (after step 1) or had written (before step 3) |
    | active | 0 | | some box fired or wrote |
    | fault | 0 | | some box met a run-time error |
    """

    kind: SignalKind
    owner: int = 0
    detail: int = 0

    def __str__(self) -> str:
        return f"{self.kind}({self.owner}, {self.detail})"


class FaultSite(NamedTuple):
    """An expression that can fail at run time."""

    message: str
    span: Span


class Fault(NamedTuple):
    """Whether evaluation `fails`, and then the position in `Network.fault_sites` of its cause."""

    fails: Term
    site: Term


NO_FAULT = Fault(FALSE, FALSE)


class Condition(NamedTuple):
    """True or false of a cycle. Its terms read `Signal` variables, and allow for absent values."""

    term: Term
    fault: Fault
    span: Span


@dataclass(frozen=True, eq=False)
class Formula:
    """Linear temporal logic. Subformulas may be shared.

    `until` is strong. `within` holds if its operand does now or in one of the next `bound` cycles.
    """

    op: Literal["atom", "not", "and", "or", "next", "always", "eventually", "until", "within"]
    args: tuple[Formula, ...] = ()
    atom: Condition | None = None
    bound: int = 0

    def ordered(self) -> list[Formula]:
        """Each subformula once, with operands before their users."""
        done: dict[Formula, None] = {}
        stack = [self]
        while stack:
            waiting = [arg for arg in reversed(stack[-1].args) if arg not in done]
            if waiting:
                stack += waiting
            else:
                done[stack.pop()] = None
        return list(done)


ENDLESS = Formula("always", (Formula("atom", atom=Condition(TRUE, NO_FAULT, Span(0, 0))),))
"""True of every infinite run, and settled by no finite one."""


class Edge(NamedTuple):
    """A claim's transition. With no `target` state, it ends the claim or fails an `assert`."""

    guard: Formula
    target: int | None
    span: Span


class ClaimState(NamedTuple):
    """`accept` is the span of its accept label, if it has one."""

    edges: tuple[Edge, ...]
    accept: Span | None


class NeverClaim(NamedTuple):
    """An automaton that takes one step in each cycle, and matches the runs in error.

    It starts in its first state. Its spans are in `source`, but its conditions' in the program.
    `formulas` has every guard, and their parts before them. They use only `atom`, `not`, `and`
    and `or`; an `and` of nothing is true, and an `or` of nothing false.
    """

    source: Source
    states: tuple[ClaimState, ...]
    formulas: tuple[Formula, ...]


class Ghost(NamedTuple):
    """A variable that only properties read. `update` is its next value.

    In a cycle where the source's update reads an absent value, it stays, and `updated` is false.
    """

    name: str
    type: Type
    initial: tuple[int, ...]
    update: tuple[Term, ...]
    fault: Fault
    span: Span
    updated: Term = TRUE


class Free(NamedTuple):
    """A variable that only properties read. It has any value, for a cycle or else a whole run.

    Conditions read bits that encode no value of its type as all zeros.
    """

    name: str
    type: Type
    is_constant: bool
    span: Span


class Define(NamedTuple):
    """A `define`, which conditions have written out. `uses` are the places that name it."""

    name: str
    type: Type
    leaves: tuple[Term, ...]
    absent: Term
    uses: frozenset[Span]
    span: Span


CheckKind = Literal[
    "deadlock", "runtime", "invariant", "property", "never", "progress", "cover", "pre", "post",
    "obligation",
]  # fmt: skip


class Premise(NamedTuple):
    """Unless some run satisfies `formula`, a proof is vacuous, and `complaint` says why.

    Premises that ask the same question share one `formula`.
    """

    formula: Formula
    complaint: str
    span: Span


@dataclass(frozen=True, eq=False)
class Check:
    """One thing to verify.

    An `invariant` wants its `condition` in every cycle, a `cover` in some cycle of some run, and
    `progress` infinitely often. A `property` wants its `formula` of every run, a `never` of none.
    A box's `pre` or `post` is like an `invariant`. An `obligation` has only a name and a
    span: it belongs to a program with no network, and only a prover can check it.
    A `never` may have a `claim` instead, which must match no run; it then has no `span`.
    """

    name: str
    kind: CheckKind
    span: Span | None = None
    condition: Condition | None = None
    formula: Formula | None = None
    premises: tuple[Premise, ...] = ()
    claim: NeverClaim | None = None
    ghosts: frozenset[int] = frozenset()
    """The ghosts that its source reads, by position, even if constant folding removed a read."""
    watched_box: int | None = None
    """The box that must go on firing, if `--starvation` added this check."""

    @property
    def is_invariant(self) -> bool:
        """Whether it wants its condition in every cycle."""
        return self.kind in ("invariant", "pre", "post")

    def conditions(self) -> Iterator[Condition]:
        if self.condition:
            yield self.condition
        if self.formula:
            yield from (each.atom for each in self.formula.ordered() if each.atom)
        if self.claim:
            yield from (each.atom for each in self.claim.formulas if each.atom)
