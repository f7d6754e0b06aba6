"""Working out terms on a cycle of a trace: the value of a `define`, and what settles a check."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any

from .._ir.components import reachable
from .._ir.network import Network
from .._ir.properties import Check, Define, Signal
from .._ir.shapes import shape_of
from .._ir.terms import Term, evaluate, ordered
from .._runtime.values import to_python
from .._simulate.simulator import Frame, as_leaves, as_value
from .._traces.reading import Subject, mirror_updates, subjects_of


def _signal(frame: Frame, signal: Signal) -> int:
    kind, owner, detail = signal
    match kind:
        case "put" | "take" | "full" | "put_value" | "take_value" | "peek":
            side = {"put": frame.put, "take": frame.take}.get(kind.removesuffix("_value"))
            value = (frame.after.wires if side is None else side)[owner]
            if kind in ("put", "take", "full"):
                return value is not None
            return 0 if value is None else int(as_leaves(value)[detail])
        case "fired":
            return frame.fired[owner] is not None
        case "chosen":
            return frame.fired[owner] == detail
        case "blocked":
            return frame.after.results[owner] is not None
        case "ghost":
            return int(as_leaves(frame.before.ghosts[owner])[detail])
        case "past":
            return frame.before.pasts[owner]
        case "free":
            return frame.free[owner][detail]
    return 0  # Only the definitions of deadlock, run-time errors and fairness read the rest.


def _words(terms: Sequence[Term], frame: Frame) -> dict[Term, int]:
    return evaluate(terms, lambda term: _signal(frame, term.value) if term.width else 0)


def values_of(define: Define, frames: Iterable[Frame]) -> list[Any]:
    """As in a Cycle, with None where it is absent."""
    terms, shape = ordered([define.absent, *define.leaves]), shape_of(define.type)
    return [
        None
        if words[define.absent]
        else to_python(shape, as_value([words[leaf] for leaf in define.leaves]))
        for words in (_words(terms, frame) for frame in frames)
    ]


def named_by(network: Network, check: Check, read: Container[Subject]) -> Iterator[Define]:
    """The defines in a check's own text. `read` is all that the check reads."""
    start, end = check.span or (0, 0)
    for define in network._defines:
        if any(start <= use.start < end for use in define.uses):
            # The checks that a loop or a network makes have one text, but each its own defines.
            own = subjects_of(network, [define.absent, *define.leaves])
            if own and all(each in read for each in own):
                yield define


def deciding_args(term: Term, words: Mapping[Term, int]) -> Sequence[Term]:
    """The arguments that alone give a term its word."""
    args = term.args
    if term.op == "ite":
        return args[0], args[1 if words[args[0]] else 2]
    if term.op in ("and", "or"):
        absorbing = 0 if term.op == "and" else (1 << term.width) - 1
        return [each for each in args if words[each] == absorbing][:1] or args
    return args


def deciding(network: Network, check: Check, frame: Frame) -> dict[Subject, set[int]]:
    """The leaves that alone make the check's conditions true or false in this cycle."""
    if check.kind in ("deadlock", "runtime"):
        return {}
    roots, updates = [each.term for each in check.conditions()], mirror_updates(network)
    words = _words(ordered(roots), frame)
    found = reachable(roots, lambda term: () if term in updates else deciding_args(term, words))
    ends = [term for term in found if term in updates or term.op == "var"]
    return subjects_of(network, ends, indirectly=False)
