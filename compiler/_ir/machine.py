"""The Machine: one Hume cycle as one step of a word-level transition system."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple

from .properties import Signal
from .terms import Term, ordered


class Choice(NamedTuple):
    """Names a `choice` term. `name` is for people: it is in the user's words, and not unique.

    | kind | owner | detail | meaning |
    |---|---|---|---|
    | arrive | stream | | offer a value to the input's wire, if that is empty |
    | value | stream | leaf | the value offered; it arrives only if the stream `accepts` it |
    | stall | stream | | leave the output's wire full |
    | prefer | box | rule | a `fair` box takes the first preferred rule that fits, else the last |
    | guess | a serial number | | a monitor's guess, which never affects the program |
    | free | free variable | leaf | its bits; a constant keeps those of the first cycle |
    """

    kind: Literal["arrive", "value", "stall", "prefer", "guess", "free"]
    owner: int
    detail: int
    name: str

    def __str__(self) -> str:
        return self.name


class Register(NamedTuple):
    """`variable` is a `var` term, named by a unique string in the user's words."""

    variable: Term
    initial: int
    next: Term


class Goal(NamedTuple):
    """The runs that refute one check (or reach one `cover`), of two kinds. None rules a kind out.

    A finite one ends with a step in which `bad` is true. An infinite one makes each `justice`
    condition true infinitely often; these include all fairness assumptions.
    """

    name: str
    bad: Term | None
    justice: tuple[Term, ...] | None


class Machine(NamedTuple):
    """Its terms read the registers as the cycle begins, and the cycle's choices.

    `signals` gives the facts about a cycle. Strings have no place here: their leaves are dropped.
    """

    registers: tuple[Register, ...]
    goals: tuple[Goal, ...]
    signals: Mapping[Signal, Term]

    def goal_terms(self) -> Iterator[Term]:
        for goal in self.goals:
            if goal.bad is not None:
                yield goal.bad
            yield from goal.justice or ()

    def terms(self) -> list[Term]:
        """All that the registers and goals depend on, `ordered`."""
        return ordered(roots_of(self))


def roots_of(machine: Machine) -> list[Term]:
    """Each register's next value, and the goals' conditions."""
    return [*(register.next for register in machine.registers), *machine.goal_terms()]


def dependencies_in(machine: Machine) -> Callable[[Term], tuple[Term, ...]]:
    """The edges of a cone of influence: a term's arguments, or a register's next value."""
    following = {register.variable: (register.next,) for register in machine.registers}
    return lambda term: following.get(term, term.args)


class Candidate(NamedTuple):
    """A guess at an invariant, of no use until it is proved. `term` reads only registers."""

    term: Term
    description: str


class SearchProgram(NamedTuple):
    """A C99 command that runs a Machine at random, in search of its first goal's bad step.

    Its arguments are the most cycles in a run, the steps to spend on finding a shorter run once it
    has one, and the seconds after which to give up. Now and then it prints `tried RUNS CYCLES`. For
    each cycle of a run that it finds, it prints `step`, and each of `choices` in hexadecimal.
    """

    text: str
    choices: tuple[tuple[str, int, int], ...]


class Occupancy(NamedTuple):
    """What holds in every run, whatever the inputs. Leaving a wire or box out is always sound."""

    empty_wires: frozenset[int]
    """Empty at the start and at the end of every cycle."""
    full_wires: frozenset[int]
    """Full at the start and at the end of every cycle."""
    never_block: frozenset[int]
    """Boxes that write in every cycle in which they fire."""
    always_fire: frozenset[int]
    fires_with: Mapping[int, int]
    """For a box, the first box before it that fires in exactly the same cycles."""


NOTHING_KNOWN = Occupancy(frozenset(), frozenset(), frozenset(), frozenset(), {})


class Sharing(NamedTuple):
    """Wires whose value can be in one register with the result that their box holds for them."""

    state: frozenset[int]
    """Between cycles, either the wire is full or a result is held."""
    exclusive: frozenset[int]
    """Between cycles, never both, but perhaps neither."""


def dump_machine(machine: Machine) -> str:
    """For `--dump-after`: a line for each term, register, signal and goal."""
    names: dict[Term, str] = {}
    lines = [
        f"register {register.variable.value} : {register.variable.width} = {register.initial}"
        for register in machine.registers
    ]
    for term in ordered([*roots_of(machine), *machine.signals.values()]):
        if term.op in ("const", "var"):
            names[term] = f"{term.value}" if term.op == "const" else f"[{term.value}]"
            continue
        names[term] = f"%{len(lines) - len(machine.registers)}"
        operands = [names[arg] for arg in term.args]
        detail = [] if term.value is None else [f"({term.value})"]
        lines.append(f"{names[term]} : {term.width} = {' '.join([term.op, *operands, *detail])}")
    lines += [f"next {each.variable.value} = {names[each.next]}" for each in machine.registers]
    lines += [f"signal {signal} = {names[term]}" for signal, term in machine.signals.items()]
    for goal in machine.goals:
        if goal.bad is not None:
            lines.append(f"goal {goal.name}: bad {names[goal.bad]}")
        if goal.justice is not None:
            lines.append(f"goal {goal.name}: justice {' '.join(names[t] for t in goal.justice)}")
    return "".join(f"{line}\n" for line in lines)
