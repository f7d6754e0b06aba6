"""What a program does, read straight from docs/language.md: every cycle from every state."""

import operator
from itertools import product
from typing import NamedTuple

from trust.model import parts

ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "div": operator.floordiv,
    "mod": operator.mod,
}
COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}


class Absent(Exception):
    pass


class TooLarge(Exception):
    pass


def evaluate(expression, facts, strict=False):
    """`facts` has each present name and each true atom. `strict` is for a ghost's update."""

    def value(e):
        match e:
            case int():
                return e
            case str() | ("peek", _):
                if e not in facts:
                    raise Absent
                return facts[e]
            case ("present", name):
                return name in facts
            case ("full", port):
                return ("peek", port) in facts
            case ("fired" | "blocked" | "past" | "rested", _):
                return e in facts
            case ("!", a):
                return not value(a)
            case ("&&", a, b):
                return value(a) and value(b)
            case ("||", a, b):
                return value(a) or value(b)
            case ("implies", a, b):
                return not value(a) or value(b)
            case ("<->", a, b):
                return value(a) == value(b)
            case ("if", test, yes, no):
                return value(yes if value(test) else no)
            case (symbol, a, b) if symbol in ARITHMETIC:
                return ARITHMETIC[symbol](value(a), value(b))
        try:
            return COMPARISONS[e[0]](value(e[1]), value(e[2]))
        except Absent:
            if strict:
                raise
            return False

    return value(expression)


RESTED = ("rested", None)
"""True from the first deadlocked cycle on, if a `final` condition was true in it."""


class Cycle(NamedTuple):
    """`after` is None if a ghost overflowed. `turns` has (box, rules that fit, rule taken)."""

    facts: dict
    after: tuple | None
    deadlock: bool
    turns: tuple
    served: frozenset


class Moment(NamedTuple):
    wires: list
    held: list
    facts: dict
    turns: tuple = ()
    moved: bool = False

    def copy(self, **changes):
        fresh = {"wires": list(self.wires), "held": list(self.held), "facts": dict(self.facts)}
        return self._replace(**fresh, **changes)


def _bindings(rule, values):
    """The rule's variables if it fits; else None."""
    bound = {}
    for pattern, value in zip(rule.patterns, values, strict=True):
        if pattern in ("*", "_*"):
            continue
        if value is None or (isinstance(pattern, int) and pattern != value):
            return None
        bound[pattern] = value
    return bound if rule.guard is None or evaluate(rule.guard, bound) else None


class Runs:
    """`cycles` has the cycles that can follow each state, in order of the state's `depth`."""

    def __init__(self, program, limit=1200):
        self.program = program
        bodies = [*program.finals, *(each[2] for each in (*program.ghosts, *program.checks))]
        self.pasts = {p for b in bodies for p in parts(b) if type(p) is tuple and p[0] == "past"}
        self.start = (
            tuple(wire.initial for wire in program.wires),
            (None,) * len(program.boxes),
            tuple(ghost.initial for ghost in program.ghosts),
            frozenset(),
            False,
        )
        self.cycles, self.depth, self.failing = {}, {self.start: 0}, set()
        queue = [self.start]
        for state in queue:
            self.cycles[state] = list(self._cycles(state))
            limit -= len(self.cycles[state])
            if limit < 0:
                raise TooLarge
            for cycle in self.cycles[state]:
                if cycle.after is None:
                    self.failing.add(state)
                elif cycle.after not in self.depth:
                    self.depth[cycle.after] = self.depth[state] + 1
                    queue.append(cycle.after)

    def _cycles(self, state):
        program = self.program
        moments = [Moment(list(state[0]), list(state[1]), {})]
        for stream in program.inputs:
            moments = [new for old in moments for new in self._arrive(old, stream)]
        numbers = range(len(program.boxes))
        for moment in moments:
            fed = {each.name for each in program.inputs if moment.wires[each.wire] is not None}
            now = [moment]
            for number in numbers:
                now = [new for old in now for new in self._match(old, number, state)]
                if program.schedule == "sequential":
                    now = [self._write(each, number) for each in now]
            if program.schedule == "superstep":
                for number in numbers:
                    now = [self._write(each, number) for each in now]
            for each in now:
                yield from self._finish(each, fed, state)

    def _arrive(self, moment, stream):
        yield moment
        if moment.wires[stream.wire] is None:
            for value in range(2**self.program.width):
                if stream.assumption is None or evaluate(stream.assumption, {stream.name: value}):
                    new = moment.copy()
                    new.wires[stream.wire] = new.facts[stream.name] = value
                    yield new

    def _match(self, moment, number, state):
        box = self.program.boxes[number]
        if moment.held[number] is not None:
            yield moment
            return
        values = [moment.wires[wire] for wire in box.inputs]
        bindings = [_bindings(rule, values) for rule in box.rules]
        fitting = tuple(n for n, bound in enumerate(bindings) if bound is not None)
        if not fitting:
            yield moment._replace(turns=(*moment.turns, (number, (), None)))
        for taken in fitting if box.fair else fitting[:1]:
            rule = box.rules[taken]
            new = moment.copy(turns=(*moment.turns, (number, fitting, taken)), moved=True)
            new.facts["fired", box.name] = True
            for wire, pattern, value in zip(box.inputs, rule.patterns, values, strict=True):
                if pattern != "*" and value is not None:
                    new.wires[wire] = None
                    new.facts[self.program.wires[wire].target] = value
            try:
                new.held[number] = tuple(
                    None if e == "*" else evaluate(e, bindings[taken]) % 2**self.program.width
                    for e in rule.results
                )
            except ZeroDivisionError:
                self.failing.add(state)
            else:
                yield new

    def _write(self, moment, number):
        if moment.held[number] is None:
            return moment
        results = zip(self.program.boxes[number].outputs, moment.held[number], strict=True)
        writes = [(wire, value) for wire, value in results if value is not None]
        if any(moment.wires[wire] is not None for wire, _ in writes):
            return moment
        new = moment.copy(moved=True)
        new.held[number] = None
        for wire, value in writes:
            new.wires[wire] = new.facts[self.program.wires[wire].source] = value
        return new

    def _finish(self, moment, fed, state):
        program, (_, _, ghosts, remembered, was_stuck) = self.program, state
        full = [each for each in program.outputs if moment.wires[each.wire] is not None]
        stuck = not moment.moved and len(fed) == len(program.inputs)
        stuck = stuck and not any(each.lazy for each in full)
        for stalls in product(*([False, True] if each.lazy else [False] for each in full)):
            wires, held, facts, *_ = moment.copy()
            for stream, stalled in zip(full, stalls, strict=True):
                if not stalled:
                    facts[stream.name], wires[stream.wire] = wires[stream.wire], None
            for wire, value in zip(program.wires, wires, strict=True):
                if value is not None:
                    facts["peek", wire.source] = facts["peek", wire.target] = value
            for box, results in zip(program.boxes, held, strict=True):
                if results is not None:
                    facts["blocked", box.name] = True
            facts.update(zip((ghost.name for ghost in program.ghosts), ghosts, strict=True))
            facts.update(dict.fromkeys(remembered, True))
            if stuck and not was_stuck and any(evaluate(f, facts) for f in program.finals):
                facts[RESTED] = True
            memory = {past for past in self.pasts if evaluate(past[1], facts)}
            memory |= {RESTED} & facts.keys()
            updated = tuple(_update(ghost, facts) for ghost in program.ghosts)
            after = (tuple(wires), tuple(held), updated, frozenset(memory), was_stuck or stuck)
            drained = {each.name for each in program.outputs if wires[each.wire] is None}
            yield Cycle(
                facts,
                after if all(0 <= value < 4 for value in updated) else None,
                stuck and RESTED not in facts,
                moment.turns,
                frozenset(fed | drained),
            )


def _update(ghost, facts):
    try:
        return evaluate(ghost.update, facts, strict=True)
    except Absent:
        return facts[ghost.name]
