"""One trace, as the data that report.js draws. Values are text, since JavaScript rounds numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from .._explain.probes import Probe, Probes, shown
from .._explain.trace_table import abridged, clipped
from .._ir.network import Network
from .._ir.properties import Check
from .._ir.state import all_state_wires, state_wires
from .._source.diagnostic import plural
from .._source.render import printable
from .._source.source import Source, Span
from .._traces.reading import Kind, Subject, user_ghosts
from .._traces.trace import Cycle, Trace
from .focus import Focus, focus_on

_MAX_VALUE, _MAX_LINE, _MAX_LINES, _SPAN_LINES, _CONTEXT = 60, 200, 600, 12, 3
_MAX_PARTS, _WAVE_CELL = 16, 10


class _Signals:
    """Rows of the waveform. Each has its `changes`: a position among the cycles, and a text."""

    def __init__(self, network: Network, focus: Focus, cycles: Sequence[Cycle]) -> None:
        self.rows: list[dict[str, Any]] = []
        self.probes = Probes(network)
        self._cycles = cycles
        self._read = focus.read

    def add(self, subject: Subject, title: str, cells: list[Any], is_bit: bool) -> int:
        changes = [[at, cell] for at, cell in enumerate(cells) if not at or cell != cells[at - 1]]
        kind, is_read = subject.kind, subject in self._read
        row = {"name": title, "kind": kind, "bit": is_bit, "read": is_read, "changes": changes}
        self.rows.append(row)
        return len(self.rows) - 1

    def values(self, subject: Subject) -> int:
        """The row of the whole value. State, streams and what the check reads get `parts` too."""
        whole = self.probes.of(subject, with_ports=subject in self._read)
        row = self._add_probe(subject, whole, whole.titles[-1])
        if subject in self._read or whole.group in ("state", "inputs", "outputs"):
            read = whole.narrowed(self._read.get(subject, ()))
            parts = (part for each in read for part in each.fitted(self._cycles, _WAVE_CELL))
            self.rows[row]["parts"] = [
                self._add_probe(subject, part, " = ".join(part.titles))
                for part in islice(parts, _MAX_PARTS)
                if part.titles != whole.titles[-1:]
            ]
        return row

    def _add_probe(self, subject: Subject, probe: Probe, title: str) -> int:
        shape, values = probe.shape, list(map(probe.value, self._cycles))
        texts = {each: abridged(shown(shape, each), _MAX_VALUE) for each in set(values) - {None}}
        is_bit = shape.kind == "bool" or (shape.kind == "word" and shape.width == 1)
        return self.add(subject, title, list(map(texts.get, values)), is_bit)


def picture(network: Network, trace: Trace, check: Check | None) -> dict[str, Any]:
    focus = focus_on(network, trace, check)
    cycles = [trace.cycles[each] for each in focus.cycles]
    signals, source = _Signals(network, focus, cycles), network.source
    for ghost in focus.ghosts:
        signals.values(Subject("ghost", ghost))
    state, drawn = signals.probes.state, set(focus.wires)
    for subject in focus.read:
        kind, wire = subject
        is_inner = kind == "held" or (kind == "peek" and wire in state)
        if kind == "free" or (is_inner and wire in drawn):
            signals.values(subject)
    broken = trace.error.span if trace.error else check.span if check else None
    spans = [broken] if broken else []
    boxes = []
    for number in focus.boxes:
        box = network.boxes[number]
        fired = [cycle.fired.get(box.name) for cycle in cycles]
        blocked = [str(box.name in cycle.blocked).lower() for cycle in cycles]
        rules = {rule: box.behaviour.rules[rule - 1].span for rule in reversed(fired) if rule}
        spans += [box.span, *rules.values(), box.behaviour.span]
        words = [rule and str(rule) for rule in fired]
        boxes.append(
            {
                "id": number,
                "name": box.name,
                "culprit": number in focus.culprits,
                "place": _place(source, box.span),
                "rules": {
                    rule: {"place": _place(source, span), "text": printable(source.excerpt(span))}
                    for rule, span in rules.items()
                },
                "fired": signals.add(Subject("fired", number), f"fired({box.name})", words, False),
                "blocked": signals.add(
                    Subject("blocked", number), f"blocked({box.name})", blocked, True
                ),
                "state": [
                    signals.values(Subject("state", wire))
                    for wire in state_wires(box)
                    if wire in drawn
                ],
            }
        )
    wires = [_wire(network, number, signals) for number in sorted(drawn - state)]
    return {
        "cycles": [each + 1 for each in focus.cycles],
        "loop": None if trace.loop is None else trace.loop + 1,
        "boxes": boxes,
        "wires": wires,
        "signals": signals.rows,
        "broken": broken and _place(source, broken),
        "files": list(_files(source, spans)),
        "omitted": list(_omissions(network, trace, focus)),
    }


def _wire(network: Network, number: int, signals: _Signals) -> dict[str, Any]:
    kinds: tuple[Kind, ...] = "put", "take", "peek"
    return {
        "source": network.wires[number].source._asdict(),
        "target": network.wires[number].target._asdict(),
        **{kind: signals.values(Subject(kind, number)) for kind in kinds},
    }


def _omissions(network: Network, trace: Trace, focus: Focus) -> Iterator[str]:
    state, wires = all_state_wires(network), set(focus.wires)
    for noun, count, total in (
        ("box", len(focus.boxes), len(network.boxes)),
        ("wire", len(wires - state), len(network.wires) - len(state)),
        ("state variable", len(wires & state), len(state)),
        ("ghost", len(focus.ghosts), len(user_ghosts(network))),
        ("cycle", len(focus.cycles), len(trace.cycles)),
    ):
        if count < total:
            yield f"{count:,} of {plural(total, noun)}"


def _place(source: Source, span: Span) -> list[int]:
    """The first line and column, the last line and the column after its end, and the file."""
    file = source.locate(span.start)[0]
    return [*source.position(span.start), *source.position(span.end), file.start]


def _files(source: Source, spans: Sequence[Span]) -> Iterator[dict[str, Any]]:
    """The main file, and the others that have any of the spans."""
    by_file: dict[Source, list[Span]] = {source: []}
    for span in spans:
        by_file.setdefault(source.locate(span.start)[0], []).append(span)
    for file, own in sorted(by_file.items(), key=lambda pair: pair[0].start):
        lines = _lines(file, own, _MAX_LINES // len(by_file))
        yield {"id": file.start, "name": printable(file.name), "lines": lines}


def _lines(
    file: Source, spans: Sequence[Span], limit: int
) -> list[tuple[int, list[tuple[str, str]]]]:
    """All of a short file. Of a long one, what surrounds the spans, in order while it fits."""
    total, _ = file.position(file.start + max(0, len(file.text) - 1))
    numbers = set(range(1, total + 1) if total <= limit else ())
    for span in spans:
        first, _, last, *_ = _place(file, span)
        last = min(total, last + _CONTEXT, first + _SPAN_LINES)
        if len(numbers) < limit:
            numbers.update(range(max(1, first - _CONTEXT), last + 1))
    return list(_coloured(file, sorted(numbers)))


def _coloured(source: Source, numbers: list[int]) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Each line as pieces of text with their roles. A comment may span adjacent lines."""
    from .._highlight.lexer import roles

    for _, adjacent in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in adjacent]
        lines: list[list[tuple[str, str]]] = [[]]
        for piece, role in roles("\n".join(clipped(source.line(each), _MAX_LINE) for each in run)):
            first, *rest = piece.split("\n")
            lines[-1].append((first, role))
            lines += ([(part, role)] for part in rest)
        yield from zip(run, lines, strict=True)
