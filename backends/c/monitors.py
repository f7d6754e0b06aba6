"""The statements that end a cycle: conditions, ghosts, and whether the run goes on."""

from __future__ import annotations

from itertools import count

from humec._ir.properties import Condition, Signal
from humec._ir.reads import Part, fallible_parts
from humec._ir.terms import FALSE, TRUE
from humec._ir.types import BOOL

from ..simulation.faults import needs_assumptions
from .expressions import Block, Leaf, Variable
from .storage import Storage
from .syntax import comment, string, when
from .types import Place


class Monitors:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._network = storage.network
        self._block = Block(storage, storage.layout.monitored_terms(), self._signal, count(1))

    def _signal(self, signal: Signal) -> Variable:
        storage, (kind, owner, leaf) = self._storage, signal
        match kind:
            case "fired":
                return storage.fired.get(owner, "1")
            case "chosen":
                return f"({storage.rules[owner]} == {leaf + 1})"
            case "blocked":
                return storage.held[owner].flag if storage.layout.can_block(owner) else None
            case "past":
                return storage.pasts[owner]
            case "free":
                return Leaf(storage.frees[owner], leaf)
            case "ghost":
                return Leaf(storage.ghosts[owner], leaf)
            case "put" | "put_value":
                slot = storage.puts[owner]
            case "take" | "take_value":
                slot = storage.takes[owner]
            case "full" | "peek" if owner in storage.layout.occupancy.empty_wires:
                return None
            case "full" | "peek":
                slot = storage.wires[owner]
            case _:
                raise ValueError(f"a condition cannot read `{kind}`")
        return slot.full if kind in ("put", "take", "full") else Leaf(slot.value, leaf, slot.full)

    def statements(self) -> list[str]:
        """They leave the cycle's outcome in `status`, unless they return it."""
        storage, network, block = self._storage, self._network, self._block
        for each in network.assumptions if network.frees else ():
            if each.condition:
                self._add(when(self._broken(each.condition), ["s->assumed = 0;"]))
        for check in network.checks:
            if check.is_invariant and check.condition and check.condition.term is not TRUE:
                tests = self._judging(check.condition)
                if tests is not None:
                    status = "HUME_INVARIANT" if check.kind == "invariant" else "HUME_CONTRACT"
                    ending = [f"s->subject = {string(check.name)};", f"return {status};"]
                    self._add([comment(f"{check.kind} {check.name}")])
                    self._add(when(tests + self._broken(check.condition), ending))
        for subject, part in fallible_parts(network):
            if (tests := self._judging(part)) is not None:
                self._add(when(tests, block.raising(part.fault, subject)))
        if not storage.layout.occupancy.always_fire:
            self._add(self._stopping())
        values = [
            *zip(storage.ghosts, (ghost.update for ghost in network.ghosts), strict=True),
            *(
                (Place(n, BOOL), [p.term])
                for n, p in zip(storage.pasts, network.pasts, strict=True)
            ),
        ]
        self._add([comment("Ghosts, and what `past` recalls")] if values else [])
        stores = block.stores((place, leaves, TRUE) for place, leaves in values)
        return block.lines + [line for lines in stores for line in lines]

    def _add(self, lines: list[str]) -> None:
        self._block.lines += lines

    def _broken(self, condition: Condition) -> list[str]:
        fails = condition.fault.fails
        terms = [condition.term] if fails is FALSE else [condition.term, fails]
        return [f"!{self._block[term]}" for term in terms]

    def _judging(self, part: Part) -> list[str] | None:
        """The tests under which a run judges a part, or None if it never does."""
        if not needs_assumptions(self._network, part):
            return []
        return None if any(each.formula for each in self._network.assumptions) else ["s->assumed"]

    def _stopping(self) -> list[str]:
        storage, network = self._storage, self._network
        ports = zip(storage.ports, network.streams, strict=True)
        reasons = [f"s->{port}.ready" for port, stream in ports if stream.is_input]
        reasons += [self._block[final.term] for final in network.finals]
        status = "HUME_DEADLOCK"
        if reasons:
            status = f"{' || '.join(reasons)} ? HUME_FINISHED : {status}"
        return when(["!now->active"], [f"status = {status};"])
