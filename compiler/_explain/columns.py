"""Choosing the columns of a trace's table. The width of the terminal has no say in it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter

from .._ir.network import Network
from .._ir.properties import Check, Define
from .._simulate.simulator import Frame
from .._source.diagnostic import plural
from .._source.render import printable
from .._traces.reading import Subject
from .._traces.trace import Cycle
from .blocks import Column, Group
from .causes import Suspects
from .display import Shown
from .evaluation import named_by, values_of
from .probes import Probe, Probes

ABSENT = "·"
_MAX_CELL, _MAX_RECORD, _FEW_ITEMS, _FEW_WIRES = 28, 48, 8, 8
_MAX_VALUE = 4_200
"""The widest word fits, in binary."""
_MAX_OWN = 200
"""Columns for what the check reads."""
_NEAR, _MESSAGES, _INSIDES = 640, 260, 160
"""Characters for each kind of column of the nearest boxes; and with those of further ones."""


class Columns:
    """Each method gives groups of columns, for what is not yet shown. A group is one value.

    `frames` are those of the `cycles`, or none if the trace no longer has them.
    """

    def __init__(
        self,
        network: Network,
        suspects: Suspects,
        cycles: Sequence[Cycle],
        frames: Sequence[Frame],
        radix: int | None,
    ) -> None:
        self._network = network
        self._suspects = suspects
        self._cycles = [cycle._replace(ghosts=dict(cycle.ghosts)) for cycle in cycles]
        self._frames = frames
        self._radix = radix
        self._probes = Probes(network)
        self._defines = {each.name: each for each in network._defines}
        self._wires = {
            end.name: n
            for n, wire in enumerate(network.wires)
            for end in (wire.source, wire.target)
        }
        self._titles: set[str] = set()
        self._origins: dict[tuple[str, str], set[int]] = {}
        self._leaves: dict[Hashable, set[int]] = defaultdict(set)
        self.in_part: dict[str, str] = {}
        """The last value of each long vector that was asked for, and has only some columns."""
        self.left_out: list[str] = []
        """What matters, but is past a limit."""

    def own(self, check: Check | None) -> list[Group]:
        """What the check reads: first what settles it, and narrow values before wide ones."""
        suspects, count = self._suspects, 0
        items: list[tuple[Shown, Collection[int] | None]] = [
            (self._probes.of_define(each), ()) for each in self._named_by(check)
        ]
        for subject in dict.fromkeys([*suspects.deciding, *suspects.read]):
            deciding = suspects.deciding.get(subject)
            if subject.kind in ("fired", "blocked"):
                items.append((subject, deciding))
            else:
                probes = self._probes.of(subject, with_ports=True).narrowed(suspects.read[subject])
                items += ((each, deciding) for each in probes)
        ranked = []
        for item, leaves in items:
            if count < _MAX_OWN:
                group = self._asked(item, leaves or (), _MAX_OWN)
                ranked.append(((leaves is None, group.width > _MAX_CELL), group))
                count += len(group.columns)
            else:
                self.left_out.append(self._title(item))
        return [group for _, group in sorted(ranked, key=itemgetter(0))]

    def _named_by(self, check: Check | None) -> Iterable[Define]:
        return named_by(self._network, check, self._suspects.read) if check and self._frames else ()

    def asked(self, items: Iterable[Shown]) -> Iterator[Group]:
        return map(self._asked, items)

    def _asked(self, item: Shown, deciding: Collection[int] = (), most: int | None = None) -> Group:
        if self._title(item) in self._titles:
            return Group(())
        if isinstance(item, Subject):
            return self._of_box(item)
        if item.group == "ghosts" and (define := self._defines.get(item.name)):
            for cycle, value in zip(self._cycles, values_of(define, self._frames), strict=False):
                cycle.ghosts[item.name] = value
        parts = self._split(item, deciding)
        if most and len(parts) > most:
            parts = sorted(parts, key=lambda part: not part.has_any(deciding))[:most]
        if sum(part.shape.size for part in parts) < item.shape.size:
            self.in_part[" = ".join(item.titles)] = self._cell(item, self._cycles[-1])
        parts = [part for part in parts if part.titles[-1] not in self._titles]
        is_long = parts[1:] and self._group(parts).width > _MAX_RECORD
        group = self._take(parts, item.titles[0] if is_long and not item.titles[1:] else "")
        self._titles.add(item.titles[-1])
        return group

    def first_input(self) -> Iterator[Group]:
        """A record's many fields must not push what the check reads aside."""
        wires = [each.wire for each in self._network.streams if each.is_input]
        for wire in (self._inputs()[0] or wires)[:1]:
            probe = self._probes.of(Subject("put", wire), with_ports=True)
            if self._column(probe).width <= _MAX_CELL:
                yield self._take([probe])

    def context(self) -> Iterator[Group]:
        """What led to the failure, with the likeliest causes first."""
        network, suspects, probes = self._network, self._suspects, self._probes
        near, far = suspects.nearest, suspects.further
        if not suspects.at_fault:
            yield from self._within(e for e in self._insides(near) if isinstance(e, Subject))
        feeding, others = ([probes.of(Subject("put", n)) for n in each] for each in self._inputs())
        yield from self._within(feeding)
        for box in suspects.at_fault:
            yield from self._within(map(probes.at_input, network.boxes[box].inputs))
            yield self._of_box(Subject("fired", box))
        if not suspects.read:  # With no check to name a value, the outputs show how far it got.
            outputs = (probes.at_input(each.wire) for each in network.streams if not each.is_input)
            yield from self._within(each for each in outputs if self._is_used(each))
        # From the furthest on, so that the messages read in the order of their flow.
        yield from self._within(self._messages(near), self._messages(far), _MESSAGES)[::-1]
        yield from self._within(self._insides(near), self._insides(far), _INSIDES)
        yield from self._within(others)
        if any(cycle.blocked for cycle in self._cycles):
            yield self._listing("blocked", [cycle.blocked for cycle in self._cycles])

    def spare(self) -> Iterator[Group]:
        """What is worth a column only if there is room in the first block."""
        network, probes = self._network, self._probes
        for stream in network.streams:
            if not stream.is_input:
                yield self._take(*self._new(probes.at_input(stream.wire)))
        for number, box in enumerate(network.boxes):
            if box.behaviour.fair:
                yield self._of_box(Subject("fired", number))
        for probe in map(probes.at_input, sorted(probes.state)):
            if probe.changes(self._cycles):
                yield self._take(*self._new(probe))
        yield self._listing("fired", [list(cycle.fired) for cycle in self._cycles])
        wires = [n for n in range(len(network.wires)) if n not in probes.state]
        for number in wires if len(wires) <= _FEW_WIRES else ():
            source, target = network.wires[number][:2]
            if source.port is None or target.port is None or source.owner != target.owner:
                yield self._take(*self._new(probes.of(Subject("put", number))))

    def _inputs(self) -> tuple[list[int], list[int]]:
        """The wires of the input streams with values: those that feed a suspect, and the rest."""
        network, suspects = self._network, self._suspects
        boxes = {*suspects.nearest, *suspects.further}
        feeding: list[int] = []
        others: list[int] = []
        for wire in (each.wire for each in network.streams if each.is_input):
            if self._is_used(self._probes.of(Subject("put", wire))):
                is_feeding = not boxes or network.wires[wire].target.owner in boxes
                (feeding if is_feeding else others).append(wire)
        return feeding, others

    def _messages(self, boxes: Iterable[int]) -> Iterator[Probe]:
        network = self._network
        for number in boxes:
            for wire in reversed(network.boxes[number].inputs):
                source = network.wires[wire].source
                probe = self._probes.of(Subject("put", wire))
                if source.port is not None and source.owner != number and self._is_used(probe):
                    yield probe

    def _insides(self, boxes: Iterable[int]) -> Iterator[Shown]:
        """State that never changes is shown too, as that may be the bug."""
        network = self._network
        for number in boxes:
            box = network.boxes[number]
            if len(box.behaviour.rules) > 1:
                yield Subject("fired", number)
            for wire in box.inputs:
                source = network.wires[wire].source
                if source.port is not None and source.owner == number:
                    yield self._probes.at_input(wire)

    def _within(
        self, near: Iterable[Shown], far: Iterable[Shown] = (), room: int = 0
    ) -> list[Group]:
        groups, used = [], 0
        for item, limit in chain(((each, _NEAR) for each in near), ((each, room) for each in far)):
            if isinstance(item, Subject):
                group = self._of_box(item) if used < limit else None
            elif used >= limit:
                group = Group(()) if self._is_shown(item) else None
            else:
                new = self._new(item)
                group = self._take(*new) if self._group(*new).width <= limit else None
            if group is not None:
                groups.append(group)
                used += group.width
            elif self._title(item) not in self._titles:
                self.left_out.append(self._title(item))
        return groups

    def _is_used(self, probe: Probe) -> bool:
        return any(probe.value(cycle) is not None for cycle in self._cycles)

    def _shown_leaves(self, probe: Probe) -> set[int]:
        """The two ends of a wire count as one, if they have the same value in every cycle."""
        key = probe.group, probe.name
        if key not in self._origins:
            values = tuple(map(probe._replace(path=()).value, self._cycles))
            self._origins[key] = self._leaves[self._wires.get(probe.name, key), values]
        return self._origins[key]

    def _is_shown(self, probe: Probe) -> bool:
        return self._shown_leaves(probe).issuperset(probe.leaves)

    def _new(self, probe: Probe) -> tuple[list[Probe], str]:
        """The parts that are not yet shown, and the heading that they share, if they are parts."""
        parts = [each for each in self._split(probe) if not self._is_shown(each)]
        return parts, probe.name if parts[1:] else ""

    def _split(self, probe: Probe, deciding: Collection[int] | None = None) -> list[Probe]:
        """Itself if it is narrow, or else its parts: of a long vector, those that tell most.

        `deciding` is given for a value that the check reads, or that was asked for.
        """
        is_long = probe.shape.size > _MAX_RECORD and self._is_used(probe)  # Slow to spell.
        width = probe.shape.size if is_long else max(map(len, self._column(probe).cells))
        parts = probe.parts(plain_too=True) if width > _MAX_CELL else []
        if probe.are_many(parts):
            named = [each for each in parts if each.has_any(deciding or ())]
            kept = {each.offset for each in named if len(named) <= _FEW_ITEMS}
            parts = [each for each in parts if each.offset in kept or each.changes(self._cycles)]
        parts = [each for part in parts for each in self._split(part, deciding)]
        # The fields of a network's port have no shared heading, and their titles can outweigh it.
        has_full_titles = deciding is not None and probe.titles[1:]
        if has_full_titles and width <= _MAX_RECORD and width < self._group(parts).width:
            return [probe]
        return parts or [probe]

    def _take(self, parts: Sequence[Probe], heading: str = "") -> Group:
        for part in parts:
            self._titles.add(part.titles[-1])
            self._shown_leaves(part).update(part.leaves)
        return self._group(parts, heading)

    def _group(self, parts: Sequence[Probe], heading: str = "") -> Group:
        return Group([self._column(part, heading) for part in parts], printable(heading))

    def _column(self, probe: Probe, heading: str = "") -> Column:
        titles = probe.titles
        if heading:
            titles = (re.sub(r"^\.(?=\D)", "", titles[-1].removeprefix(heading)),)
        cells: list[str] = []
        last = None
        for cycle in self._cycles:
            value = probe.value(cycle)
            is_same = value is not None and value == last
            cells.append(cells[-1] if is_same else self._cell(probe, cycle))
            last = value
        return Column([*map(printable, titles)], cells)

    def _cell(self, probe: Probe, cycle: Cycle) -> str:
        text = probe.text(cycle, self._radix)
        if text is None:
            return "stalled" if probe.group == "outputs" and probe.name in cycle.stalled else ABSENT
        return printable(text if len(text) <= _MAX_VALUE else text[:_MAX_VALUE] + "…")

    def _title(self, item: Shown) -> str:
        if isinstance(item, Probe):
            return item.titles[-1]
        name = self._network.boxes[item.owner].name
        return name if item.kind == "fired" else f"blocked({name})"

    def _of_box(self, subject: Subject) -> Group:
        name, title = self._network.boxes[subject.owner].name, self._title(subject)
        if title in self._titles:
            return Group(())
        self._titles.add(title)
        if subject.kind == "fired":
            cells = [f"rule {c.fired[name]}" if name in c.fired else ABSENT for c in self._cycles]
        else:
            cells = ["yes" if name in cycle.blocked else ABSENT for cycle in self._cycles]
        return Group([Column([printable(title)], cells)])

    def _listing(self, title: str, rows: Iterable[Sequence[str]]) -> Group:
        def cell(names: Sequence[str]) -> str:
            if len(names) == len(self._network.boxes) > 1:
                return "all"
            text = printable(" ".join(names)) or ABSENT
            return text if len(text) <= _MAX_CELL else plural(len(names), "box")

        return Group([Column([title], list(map(cell, rows)))])
