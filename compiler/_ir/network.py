"""The Network: a checked program, as boxes, wires, streams and properties.

Boxes, wires and streams refer to each other by position in the Network's tuples.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from .._runtime.values import stream_text
from .._source.source import Source, Span
from .properties import Check, Condition, Define, Fault, FaultSite, Free, Ghost
from .shapes import shape_of
from .terms import FALSE, Term, constant_values
from .types import Type

Schedule = Literal["sequential", "superstep"]


class Port(NamedTuple):
    name: str
    type: Type
    span: Span


class Input(NamedTuple):
    """Names the variable, in a rule's terms, for one leaf of the value on one input port."""

    port: int
    leaf: int

    def __str__(self) -> str:
        return f"in{self.port + 1}[{self.leaf}]"


class Binding(NamedTuple):
    """A pattern's variable, which stands for the leaves from `offset` on."""

    name: str
    type: Type
    offset: int


class Pattern(NamedTuple):
    """What a rule asks of one input.

    `take` needs a value whose leaves equal `constants` (None fits anything), and consumes it.
    `ignore` (`*`) needs and consumes nothing. `drain` (`_*`) consumes a value if one is there.
    """

    mode: Literal["take", "ignore", "drain"]
    constants: tuple[int | None, ...]
    bindings: tuple[Binding, ...]
    span: Span


class Output(NamedTuple):
    """What a rule gives one output: `leaves`, unless the condition `written` is false (`*`)."""

    written: Term
    leaves: tuple[Term, ...]


class Rule(NamedTuple):
    """A rule fits if its patterns do and `guard` is true. Its terms read `Input` variables.

    `guard_fault` counts at a turn where the patterns fit and, under `match`, no earlier rule
    fits. `fault` counts when the rule is taken. An `unfair` rule may be starved.
    """

    patterns: tuple[Pattern, ...]
    guard: Term
    guard_fault: Fault
    results: tuple[Output, ...]
    fault: Fault
    unfair: bool
    span: Span


class Produced(NamedTuple):
    """Names the variable, in a contract's terms, for one leaf of the result for one output."""

    port: int
    leaf: int

    def __str__(self) -> str:
        return f"out{self.port + 1}[{self.leaf}]"


class Contract(NamedTuple):
    """One clause, about one firing. Its terms read `Input` and `Produced` variables.

    It applies if the box consumes a value on each of `inputs`, and has one for each of `outputs`.
    """

    kind: Literal["pre", "post"]
    term: Term
    fault: Fault
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    span: Span


def may_apply(clause: Contract, rule: Rule) -> bool:
    return all(rule.patterns[port].mode != "ignore" for port in clause.inputs) and all(
        rule.results[port].written is not FALSE for port in clause.outputs
    )


class Label(NamedTuple):
    """What the source calls a term: a `let` variable or a function, then one of `leaf_names`."""

    name: str
    span: Span


@dataclass(frozen=True, eq=False)
class Behaviour:
    """Ports and rules. The instances of a template share one, so compare them by identity.

    `copy_of` is another that differs only in its spans, if one is known.

    Each `state` variable is an input and an output, at the end of their lists, which a wire joins.
    This field has the leaves that each starts with.

    `template` is the name of the template that it comes from, if any, and `labels` names some of
    the rules' terms. Neither adds to its meaning.
    """

    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    fair: bool
    rules: tuple[Rule, ...]
    span: Span
    copy_of: Behaviour | None = None
    contracts: tuple[Contract, ...] = ()
    state: tuple[tuple[int, ...], ...] = ()
    template: str = ""
    labels: Mapping[Term, Label] = field(default_factory=dict)

    @property
    def state_inputs(self) -> tuple[Port, ...]:
        return self.inputs[len(self.inputs) - len(self.state) :]

    @cached_property
    def has_rivals(self) -> bool:
        """False only if no two rules can ever fit at once, so that `fair` has nothing to choose."""
        rows = {
            tuple([constant for pattern in rule.patterns for constant in pattern.constants])
            for rule in self.rules
        }
        shapes = {tuple([constant is None for constant in row]) for row in rows}
        return len(rows) < len(self.rules) or len(shapes) > 1

    @cached_property
    def can_fail(self) -> bool:
        if self.copy_of:
            return self.copy_of.can_fail
        return any(
            rule.fault.fails is not FALSE or rule.guard_fault.fails is not FALSE
            for rule in self.rules
        )


class Box(NamedTuple):
    """`inputs` and `outputs` are the wires on its ports. `span` is where it gets its name."""

    name: str
    behaviour: Behaviour
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    span: Span


class End(NamedTuple):
    """One end of a wire: port `port` of box `owner`, or stream `owner` if `port` is None."""

    owner: int
    port: int | None
    name: str


class Wire(NamedTuple):
    source: End
    target: End
    type: Type
    initial: tuple[int, ...] | None
    traced: bool
    span: Span


class Stream(NamedTuple):
    """`path` is "std_in", "std_out", "std_err" or a file's path.

    `may_pause` is `may stop` on an input and `may stall` on an output. `accepts` says which
    leaves a verifier may feed to an input: a well-formed value that meets every `assume`. It
    reads the `put_value` signals of the stream's wire.
    """

    name: str
    is_input: bool
    path: str
    wire: int
    may_pause: bool
    accepts: Term
    span: Span


class Filter(NamedTuple):
    """An `assume` on the value of one input `stream`, whose `accepts` already has its `term`."""

    name: str
    stream: int
    term: Term
    span: Span


class Instance(NamedTuple):
    """An instance of the `network` called `definition`. Its name is a path, as in `t.first`.

    `parent` is the position of the instance that it is in, which comes before it. `boxes` are
    those directly in it. `inputs` and `outputs` give the wire that runs through each port.
    """

    name: str
    definition: str
    parent: int | None
    boxes: tuple[int, ...]
    inputs: tuple[tuple[str, int], ...]
    outputs: tuple[tuple[str, int], ...]
    span: Span


class Mirror(NamedTuple):
    """A ghost that the front end added, so that conditions can read what is inside a box.

    For "state", it is the state variable on `wire`. For "held", its first leaf says that the box
    holds a result for `wire`, and the rest are that result, or else zero. As with every ghost,
    that is as the cycle begins. A back end may read the box's own storage instead.
    """

    kind: Literal["state", "held"]
    ghost: int
    wire: int


class Printed(NamedTuple):
    """The value of an `expression` declaration. Its terms read no variable."""

    type: Type
    leaves: tuple[Term, ...]

    def text(self) -> str:
        """What `run` prints for it, which is what an output stream would."""
        leaves = constant_values(self.leaves)
        return stream_text(shape_of(self.type), leaves[0] if len(leaves) == 1 else leaves)


@dataclass(frozen=True, eq=False)
class Network:
    """Boxes and streams are in the order in which a cycle visits them.

    `pasts` are the operands of `past`, in the order of the `past` signals. `finals` are the valid
    end states. `checks` starts with `deadlock`, then `runtime` if anything can fail.

    A design that is built from parts is flat here, with paths such as `t.first` for names.
    `instances` and `mirrors` add nothing to its meaning, so a back end may ignore them.

    Each of `assumptions` is an `invariant` or a `property` that is taken for granted: a run counts
    only while it has broken none. `filters` names the parts of each input's `accepts`.
    """

    source: Source
    schedule: Schedule
    boxes: tuple[Box, ...]
    wires: tuple[Wire, ...]
    streams: tuple[Stream, ...]
    checks: tuple[Check, ...]
    fault_sites: tuple[FaultSite, ...] = ()
    ghosts: tuple[Ghost, ...] = ()
    pasts: tuple[Condition, ...] = ()
    finals: tuple[Condition, ...] = ()
    instances: tuple[Instance, ...] = ()
    mirrors: tuple[Mirror, ...] = ()
    printed: tuple[Printed, ...] = ()
    frees: tuple[Free, ...] = ()
    assumptions: tuple[Check, ...] = ()
    filters: tuple[Filter, ...] = ()
    _defines: tuple[Define, ...] = field(default=(), repr=False)
    """Only for showing traces."""

    @property
    def assumed(self) -> dict[str, Span]:
        """Every `assume` by name, in the order of the source."""
        every: list[Filter | Check] = [*self.filters, *self.assumptions]
        places = sorted((each.span or Span(0, 0), each.name) for each in every)
        return {name: span for span, name in places}

    def steps(self) -> Iterator[tuple[Literal["match", "write"], int]]:
        """The steps of the boxes in one cycle, in the schedule's order."""
        boxes = range(len(self.boxes))
        if self.schedule == "sequential":
            for box in boxes:
                yield "match", box
                yield "write", box
        else:
            yield from (("match", box) for box in boxes)
            yield from (("write", box) for box in boxes)

    @cached_property
    def boxes_can_fail(self) -> bool:
        return any(box.behaviour.can_fail for box in self.boxes)

    @cached_property
    def other_failures(self) -> tuple[Term, ...]:
        """When a condition or a ghost meets a run-time error, for each that ever can."""
        faults = [each.fault for each in self.conditions()] + [each.fault for each in self.ghosts]
        return tuple(fault.fails for fault in faults if fault.fails is not FALSE)

    def fair_rules(self) -> Iterator[tuple[int, int]]:
        """The rules that fairness assumptions apply to, by box and position."""
        for position, box in enumerate(self.boxes):
            if box.behaviour.fair and box.behaviour.has_rivals:
                rules = enumerate(box.behaviour.rules)
                yield from ((position, number) for number, rule in rules if not rule.unfair)

    def conditions(self) -> Iterator[Condition]:
        """Every condition of every property and assumption."""
        yield from self.pasts
        yield from self.finals
        for check in (*self.checks, *self.assumptions):
            yield from check.conditions()
