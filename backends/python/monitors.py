"""The statements that end a cycle: conditions, ghosts and their run-time errors."""

from __future__ import annotations

from humec._ir.properties import Signal
from humec._ir.reads import Part, fallible_parts
from humec._ir.terms import FALSE

from ..simulation.faults import needs_assumptions
from ..simulation.text import indented
from .expressions import Expressions, tuple_of
from .layout import PythonLayout


class Monitors:
    def __init__(self, layout: PythonLayout) -> None:
        self._layout = layout
        self._network = layout.network
        self._texts = Expressions(layout.monitored_terms(), self._signal, layout.constant)

    def _signal(self, signal: Signal) -> str:
        layout, (kind, owner, leaf) = self._layout, signal
        match kind:
            case "fired":
                return layout.fired.get(owner, "True")
            case "chosen":
                return f"({layout.rules[owner]} == {leaf})"
            case "blocked":
                return f"({layout.results[owner]} is not None)" if layout.can_block(owner) else "0"
            case "past":
                return layout.pasts[owner]
            case "free":
                return f"{layout.frees[owner]}[{leaf}]"
            case "ghost":
                is_scalar = len(self._network.ghosts[owner].initial) == 1
                return layout.ghosts[owner] + ("" if is_scalar else f"[{leaf}]")
            case "put" | "put_value":
                value = layout.puts[owner]
            case "take" | "take_value":
                value = layout.takes[owner]
            case "full" | "peek":
                value = layout.at_end(owner)
            case _:
                raise ValueError(f"a condition cannot read `{kind}`")
        widths = self._network.wires[owner].type.widths
        if kind in ("put", "take", "full"):
            return "0" if value == "None" else f"({value} is not None)"
        absent, slots = "0" if widths[leaf] else "''", layout.lowered.wires.get(owner)
        if slots and isinstance(memory := slots[leaf], range):
            absent = layout.constant(f"[0] * {len(memory)}")
        if value == "None":
            return absent
        if len(widths) == 1:
            return f"({value} or {absent})"
        return f"({value}[{leaf}] if {value} else {absent})"

    def evaluation(self) -> list[str]:
        """What every other statement here depends on."""
        return self._texts.lines

    def writes(self) -> list[str]:
        """Those to the ghosts' memories, which come after all else."""
        return self._texts.writes

    def is_final(self) -> str:
        return " or ".join(self._texts[final.term] for final in self._network.finals)

    def exits(self) -> list[str]:
        """End the run at a violated invariant, or else at a fault."""
        texts, lines = self._texts, []
        for each in self._network.assumptions if self._network.frees else ():
            if each.condition:
                fails = each.condition.fault.fails
                excuse = "" if fails is FALSE else f" or {texts[fails]}"
                lines.append(f"assumed = assumed and ({texts[each.condition.term]}{excuse})")
        for check in self._network.checks:
            if check.is_invariant and check.condition:
                holds, fault = texts[check.condition.term], check.condition.fault
                if fault.fails is not FALSE:
                    holds = f"({holds} or {texts[fault.fails]})"
                kind = "" if check.kind == "invariant" else ", is_contract=True"
                ending = f"return Ending('invariant', cycle, {check.name!r}{kind})"
                lines += self._if_assumed(check.condition, [f"if not {holds}:", f"    {ending}"])
        for subject, part in fallible_parts(self._network):
            lines += self._if_assumed(part, texts.raising(part.fault, subject))
        return lines

    def _if_assumed(self, part: Part, lines: list[str]) -> list[str]:
        if not needs_assumptions(self._network, part):
            return lines
        # A run cannot tell whether it meets a formula.
        has_formula = any(each.formula for each in self._network.assumptions)
        return [] if has_formula else ["if assumed:", *indented(lines)]

    def observations(self) -> str:
        """For an observer: the truth of each condition, and the site of each part's error."""
        texts, errors = self._texts, []
        for _, part in fallible_parts(self._network):
            errors.append(f"({texts[part.fault.site]} if {texts[part.fault.fails]} else None)")
        truths = tuple_of(texts[each.term] for each in self._network.conditions())
        return f"{truths}, {tuple_of(errors)}"

    def next_state(self) -> tuple[list[str], list[str]]:
        """The next values of the ghosts, and of the `past` conditions."""
        ghosts = [self._texts.value(ghost.update) for ghost in self._network.ghosts]
        return ghosts, [self._texts[past.term] for past in self._network.pasts]
