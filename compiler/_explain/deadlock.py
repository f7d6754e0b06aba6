"""Why a program is stuck or a box starves: the boxes at fault, and those that wait behind them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from .._ir.matching import needed_ports
from .._ir.network import Box, Network, Pattern, Rule
from .._ir.shapes import shape_of
from .._ir.state import state_wires, without_state
from .._runtime.values import from_python
from .._simulate.simulator import as_leaves
from .._source.diagnostic import Label, plural
from .._source.render import Styled, printable
from .._traces.trace import Trace
from .probes import Probe, shown
from .remarks import Excerpt, Remark, rendered

_MAX_CULPRITS, _MAX_LABELS, _MAX_NAMES, _MAX_VALUE = 3, 8, 6, 60


class _Wait(NamedTuple):
    """A box waits for `box` to fill or to empty `wire`."""

    wire: int
    box: int


def _cut(text: str) -> str:
    """A number stays whole."""
    return text if len(text) <= _MAX_VALUE or " " not in text else text[: _MAX_VALUE - 3] + "..."


class Deadlock:
    """`waiting` and `blocked` are as in the stuck `trace.Cycle`, but `waiting` has state too."""

    def __init__(
        self,
        network: Network,
        waiting: Mapping[str, Any],
        blocked: Collection[str],
        radix: int | None = None,
    ):
        self._radix = radix
        self._network = network
        self._values = {
            number: waiting[wire.target.name]
            for number, wire in enumerate(network.wires)
            if wire.target.name in waiting
        }
        self._leaves: dict[int, tuple[Any, ...]] = {}
        names = set(blocked)
        self._blocked = {n for n, box in enumerate(network.boxes) if box.name in names}
        self._waits = [self._waits_of(box) for box in range(len(network.boxes))]
        self._unmatched = [box for box, waits in enumerate(self._waits) if not waits]
        self._wait_cycle = [] if self._unmatched or not network.boxes else self._find_wait_cycle()

    def culprits(self) -> list[int]:
        return self._unmatched[:_MAX_CULPRITS] or [box for box, _ in self._wait_cycle[:_MAX_LABELS]]

    def _mismatches(self, pattern: Pattern, wire: int) -> set[int]:
        """The leaves of the value on the wire that do not fit."""
        if pattern.mode != "take" or wire not in self._values:
            return set()
        if all(constant is None for constant in pattern.constants):
            return set()
        if wire not in self._leaves:
            shape = shape_of(self._network.wires[wire].type)
            self._leaves[wire] = as_leaves(from_python(shape, self._values[wire]))
        pairs = zip(pattern.constants, self._leaves[wire], strict=True)
        return {n for n, (constant, leaf) in enumerate(pairs) if constant not in (None, leaf)}

    def _missing(self, box: Box) -> list[int]:
        """The empty wires that are needed by rules which match all the values present."""
        rules = (
            r for r in box.behaviour.rules if not any(map(self._mismatches, r.patterns, box.inputs))
        )
        needed = dict.fromkeys(box.inputs[port] for rule in rules for port in needed_ports(rule))
        return [wire for wire in needed if wire not in self._values]

    def _waits_of(self, number: int) -> list[_Wait]:
        box, wires = self._network.boxes[number], self._network.wires
        if number in self._blocked:
            outputs = without_state(box.behaviour, box.outputs)
            ends = [(wire, wires[wire].target) for wire in outputs if wire in self._values]
        else:
            ends = [(wire, wires[wire].source) for wire in self._missing(box)]
        return [_Wait(wire, end.owner) for wire, end in ends if end.port is not None]

    def _find_wait_cycle(self) -> list[tuple[int, _Wait]]:
        """Boxes that each wait for the next. Every box waits, so any path leads to some."""
        path: dict[int, _Wait] = {}
        box = min(self._blocked, default=0)
        while box not in path:
            path[box] = self._waits[box][0]
            box = path[box].box
        steps = list(path.items())
        return steps[list(path).index(box) :]

    def explain(self) -> Iterator[Styled]:
        return rendered(self.remarks())

    def remarks(self) -> Iterator[Remark]:
        for box in self._unmatched[:_MAX_CULPRITS]:
            yield from self._explain_unmatched(box)
        if more := self._unmatched[_MAX_CULPRITS:]:
            yield f"No rule fits in {self._names(more)} either.\n", ""
        if self._wait_cycle:
            yield from self._explain_wait_cycle()
        at_fault = {*self._unmatched, *(box for box, _ in self._wait_cycle)}
        if others := [box for box in range(len(self._waits)) if box not in at_fault]:
            yield f"Waiting as a result: {self._names(others)}.\n", "dim"

    def _names(self, boxes: list[int]) -> str:
        shown = ", ".join(self._network.boxes[box].name for box in boxes[:_MAX_NAMES])
        return shown + (f" and {len(boxes) - _MAX_NAMES:,} more" if boxes[_MAX_NAMES:] else "")

    def _shown(self, wire: int) -> str:
        return _cut(
            shown(shape_of(self._network.wires[wire].type), self._values[wire], self._radix)
        )

    def _held(self, number: int) -> str:
        box = self._network.boxes[number]
        state, ports = set(state_wires(box)), zip(box.behaviour.inputs, box.inputs, strict=True)
        held = [
            f"{'state ' * (wire in state)}{port.name} = {self._shown(wire)}"
            for port, wire in ports
            if wire in self._values
        ]
        return ", ".join(held)

    def _explain_unmatched(self, number: int) -> Iterator[Remark]:
        box = self._network.boxes[number]
        rules, held = box.behaviour.rules, self._held(number) or "no values"
        yield printable(f"Box `{box.name}` has {held}, and no rule fits.") + "\n", "bold"
        labels = [Label(box.span, "this box is stuck")]
        # A rule that only its guard held back came nearest to fitting.
        nearest = sorted(
            range(len(rules)),
            key=lambda n: any(map(self._mismatches, rules[n].patterns, box.inputs)),
        )
        copies = Counter(rule.span for rule in rules)
        reasons = []
        for n in nearest[:_MAX_LABELS]:
            span, text = self._why_not(rules[n], box)
            # The rules that one `for` makes all have the same text.
            reasons.append(
                (span, n, f"rule {n + 1}: {text}" if copies[rules[n].span] > 1 else text)
            )
        labels += (Label(span, text) for span, _, text in sorted(reasons))
        yield Excerpt(self._network.source, labels)
        if rules[_MAX_LABELS:]:
            yield f"  ... and {plural(len(rules) - _MAX_LABELS, 'more rule')}\n", "dim"

    def _why_not(self, rule: Rule, box: Box) -> Label:
        for pattern, port, wire in zip(
            rule.patterns, box.behaviour.inputs, box.inputs, strict=True
        ):
            if leaves := self._mismatches(pattern, wire):
                whole = Probe((port.name,), "", "", port.type, shape_of(port.type))
                part = next(whole.narrowed({min(leaves)}))
                text = _cut(shown(part.shape, part.within(self._values[wire]), self._radix))
                return Label(pattern.span, f"but {part.titles[0]} is {text}")
        return Label(rule.span, "the patterns fit, but the guard is false")

    def _explain_wait_cycle(self) -> Iterator[Remark]:
        network, labels = self._network, []
        boxes = [box for box, _ in self._wait_cycle]
        if len(boxes) == 1:
            yield f"Box `{self._names(boxes)}` waits for itself.\n", "bold"
        else:
            yield f"These boxes wait for each other: {self._names(boxes)}.\n", "bold"
        for number, wait in self._wait_cycle[:_MAX_LABELS]:
            box, wire = network.boxes[number], network.wires[wait.wire]
            if number in self._blocked:
                text = f"is blocked: {self._shown(wait.wire)} still waits at {wire.target.name}"
            else:
                held = f"has {self._held(number)}, and " if self._held(number) else ""
                text = f"{held}needs {wire.target.name}, which {wire.source.name} never gives"
            labels.append(Label(box.span, f"{box.name} {text}"))
        yield Excerpt(network.source, labels)
        if self._blocked.isdisjoint(boxes):
            fix = "a loop of wires needs a value to go round: from `initially`, or from a rule"
            yield "  = help: ", "blue"
            yield f"{fix}\n", ""


class Starved(Deadlock):
    """Why one box never fires again. The wires that it waits on are the same all round the loop."""

    def __init__(self, network: Network, trace: Trace, box: int, radix: int | None) -> None:
        last = trace.cycles[-1]
        super().__init__(network, {**last.state, **last.waiting}, last.blocked, radix)
        self._box = box
        loop = range(trace.loop or 0, len(trace.cycles))
        names = {name for at in loop for name in trace.cycles[at].fired}
        self._running = {n for n, each in enumerate(network.boxes) if each.name in names}

    def culprits(self) -> list[int]:
        return [self._box]

    def remarks(self) -> Iterator[Remark]:
        """Follow the chain of waits, up to a running box, a stream, or a box where no rule fits."""
        others = sorted(self._running)
        rest = f"Still running: {self._names(others)}." if others else "Nor does any other."
        headline = f"Box `{self._names([self._box])}` never fires again. {rest}"
        yield printable(headline) + "\n", "bold"
        chain: dict[int, Label] = {}
        box, unmatched = self._box, None
        while box not in chain and box not in self._running and len(chain) < _MAX_LABELS:
            obstacle = self._obstacle(box)
            if obstacle is None:
                unmatched = box
                break
            text, awaited = obstacle
            name, span = self._network.boxes[box].name, self._network.boxes[box].span
            chain[box] = Label(span, f"{name} {text}")
            box = box if awaited is None else awaited
        if chain:
            yield Excerpt(self._network.source, list(chain.values()))
        if unmatched is not None:
            yield from self._explain_unmatched(unmatched)

    def _obstacle(self, number: int) -> tuple[str, int | None] | None:
        """What a box waits for, and the box that could give it. None if no value would help."""
        box, wires = self._network.boxes[number], self._network.wires
        if self._waits[number]:
            wire, other = self._waits[number][0]
            source, target = wires[wire].source.name, wires[wire].target.name
            if number in self._blocked:
                return f"is blocked: {self._shown(wire)} waits for ever at {target}", other
            return f"needs {target}, which {source} no longer gives", other
        if number in self._blocked:
            return "is blocked by an output stream", None
        if missing := self._missing(box):
            source, target = wires[missing[0]].source.name, wires[missing[0]].target.name
            return f"needs {target}, but the stream `{source}` has stopped", None
        return None
