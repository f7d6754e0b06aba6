"""The functions for one box's two steps: match, and write."""

from __future__ import annotations

from itertools import count

from humec._ir.network import Input, Output, Rule
from humec._ir.terms import FALSE, TRUE, Term

from ..simulation.faults import fault_terms
from ..simulation.rules import has_choice, truth_rules
from ..simulation.text import indented
from .expressions import Block, Leaf, Variable
from .storage import Storage
from .syntax import braced, comment, function, joined, number, when
from .types import NATIVE_WIDTH


class BoxSteps:
    """A function that can meet a run-time error gives a status, which is 0 if it met none."""

    def __init__(self, storage: Storage, position: int, functions: list[str]) -> None:
        self._storage, self._layout = storage, storage.layout
        self._number = position
        self._functions = functions
        self._box = storage.network.boxes[position]
        self._rules = self._box.behaviour.rules
        self._held = storage.held.get(position)
        self._serials = count(1)
        self._can_fail = self._box.behaviour.can_fail
        self._return = "return HUME_RUNNING;" if self._can_fail else "return;"
        self._needed = [
            wire
            for port, wire in enumerate(self._box.inputs)
            if all(rule.patterns[port].mode == "take" for rule in self._rules)
        ]

    def _define(self, verb: str, remark: str, body: list[str], result: str = "void") -> str:
        storage = self._storage
        name = storage.globals.unique(joined(verb, self._box.name))
        head = f"static {result} {name}({storage.prefix}_state *s, {storage.prefix}_cycle *now)"
        self._functions += [comment(remark), *function(head, body, ("s", "now"))]
        return f"{name}(s, now)"

    def match(self) -> list[str]:
        """Defines the function, and gives the statements that call it."""
        storage, layout, box = self._storage, self._layout, self._box
        body = self._match_any() if has_choice(box.behaviour) else self._match_first()
        body = body[:-1] if body[-1] == self._return else body
        source = storage.network.source
        remark = f"box {box.name}, line {source.position(box.span.start)[0]}"
        if self._can_fail:
            call = self._define("match", remark, [*body, self._return], "hume_status")
            lines = [f"if ({call}) return HUME_FAULT;"]
        else:
            lines = [self._define("match", remark, body) + ";"]
        if layout.surely_fires(self._number):
            leader = layout.occupancy.fires_with.get(self._number)
            return when([storage.fired[leader]] if leader in storage.fired else [], lines)
        tests = [f"!{self._held.flag}"] if self._held and layout.can_block(self._number) else []
        return when(tests + [storage.wires[wire].full for wire in self._needed], lines)

    def _look_up(self) -> list[str]:
        """A small truth table, with no branch."""
        rows = None if self._number in self._storage.rules else truth_rules(self._box.behaviour)
        if not rows:
            return []
        entries = [[leaf for each in rule.results for leaf in each.leaves] for rule in rows]
        widest = max((leaf.width for leaf in entries[0]), default=0)
        if not 0 < widest <= NATIVE_WIDTH:
            return []
        types, key = self._storage.types, ""
        for wire in self._box.inputs:
            place = self._storage.wires[wire].value
            for leaf, width in enumerate(place.type.widths):
                shifted = f"({key})" if " " in key else key
                key = (key and f"{shifted} << {width} | ") + types.leaf(place, leaf)
        head = f"static const {types.word(widest)} rows[{len(rows)}][{len(entries[0])}]"
        lines = braced(head, (f"{{{', '.join(number(t.value) for t in row)}}}" for row in entries))
        lines.append(f"const {types.word(widest)} *row = rows[{key}];")
        columns = (Term("var", t.width, (), f"row[{n}]") for n, t in enumerate(entries[0]))
        results = [Output(TRUE, tuple(next(columns) for _ in r.leaves)) for r in rows[0].results]
        return lines + self._taking(0, rows[0]._replace(results=tuple(results)))

    def _match_first(self) -> list[str]:
        if lines := self._look_up():
            return lines
        is_total = self._layout.surely_fires(self._number)
        for index, rule in enumerate(self._rules):
            body = [*self._taking(index, rule), self._return]
            is_last = is_total and rule is self._rules[-1] and rule.guard_fault.fails is FALSE
            lines += [self._remark(rule), *(body if is_last else self._if_fits(rule, body))]
            if lines[-1] == self._return:
                break
        return lines

    def _match_any(self) -> list[str]:
        lines, cases = [f"int fitting[{len(self._rules)}];", "unsigned count = 0;"], []
        for index, rule in enumerate(self._rules):
            lines += self._if_fits(rule, [f"fitting[count++] = {index};"])
            body = [self._remark(rule), *self._taking(index, rule), "break;"]
            cases += [f"case {index}: {{", *indented(body), "}"]
        choice = f"hume_choose(&s->hooks, &s->choices, {self._number}, fitting, count)"
        return [*lines, f"if (!count) {self._return}", f"switch ({choice}) {{", *cases, "}"]

    def _remark(self, rule: Rule) -> str:
        return comment(self._storage.network.source.excerpt(rule.span, 80))

    def _variable(self, name: Input | str) -> Variable:
        if isinstance(name, str):
            return name
        slot = self._storage.wires[self._box.inputs[name.port]]
        return Leaf(slot.value, name.leaf)

    def _block(self, roots: list[Term]) -> Block:
        return Block(self._storage, roots, self._variable, self._serials)

    def _if_fits(self, rule: Rule, body: list[str]) -> list[str]:
        present: list[str] = []
        equal: list[Term] = []
        for port, (pattern, wire) in enumerate(zip(rule.patterns, self._box.inputs, strict=True)):
            if pattern.mode != "take":
                continue
            slot = self._storage.wires[wire]
            present += [] if wire in self._needed else [slot.full]
            for leaf, constant in enumerate(pattern.constants):
                if constant is not None:
                    width = slot.value.type.widths[leaf]
                    pair = (
                        Term("var", width, (), Input(port, leaf)),
                        Term("const", width, (), constant),
                    )
                    equal.append(Term("eq", 1, pair))
        patterns = self._block(equal)
        tests = [patterns[each].removeprefix("(").removesuffix(")") for each in equal]
        block = self._block([rule.guard, *fault_terms(rule.guard_fault)])
        raising = block.raising(rule.guard_fault, f"box `{self._box.name}`")
        guard = [] if rule.guard is TRUE else [block[rule.guard]]
        if setup := block.lines + raising:
            return patterns.lines + when(present + tests, setup + when(guard, body))
        return patterns.lines + when(present + tests + guard, body)

    def _taking(self, index: int, rule: Rule) -> list[str]:
        """The statements that fire the box by one rule."""
        storage, layout, box, held = self._storage, self._layout, self._box, self._held
        ports = [port for port, each in enumerate(rule.results) if each.written is not FALSE]
        results = [rule.results[port] for port in ports]
        roots = [term for each in results for term in (each.written, *each.leaves)]
        block = self._block([*fault_terms(rule.fault), *roots])
        raising = block.raising(rule.fault, f"box `{box.name}`")
        block.lines += raising
        consumed = [
            (wire, pattern.mode == "take")
            for pattern, wire in zip(rule.patterns, box.inputs, strict=True)
            if pattern.mode != "ignore"
        ]
        block.lines += [line for each in consumed for line in storage.note_take(*each)]
        slots = [held.results[p] if held else storage.wires[box.outputs[p]] for p in ports]
        stores = block.stores(
            (slot.value, each.leaves, each.written)
            for slot, each in zip(slots, results, strict=True)
        )
        # Certain results come first in a trace's log, as in the Python simulator.
        order = sorted(range(len(ports)), key=lambda n: results[n].written is not TRUE)
        refilled = {slot for slot, each in zip(slots, results, strict=True) if each.written is TRUE}
        lines = block.lines + [
            f"{storage.wires[wire].full} = 0;"
            for wire, _ in consumed
            if wire not in layout.untested and storage.wires[wire] not in refilled
        ]
        tests = [[] if each.written is TRUE else [block[each.written]] for each in results]
        fills = [[f"{s.full} = 1;"] for s in slots] if held else []
        fills = fills or [storage.fill(box.outputs[port]) for port in ports]
        if order == sorted(order):
            lines += [line for n in order for line in when(tests[n], stores[n] + fills[n])]
        else:
            lines += [line for n in sorted(order) for line in when(tests[n], stores[n])]
            lines += [line for n in order for line in when(tests[n], fills[n])]
        lines += [f"{held.flag} = 1;"] if held else []
        if self._number in storage.rules:
            lines.append(f"{storage.rules[self._number]} = {index + 1};")
        if self._number in storage.fired:
            lines.append(f"{storage.fired[self._number]} = 1;")
        return lines if layout.surely_fires(self._number) else [*lines, "now->active = 1;"]

    def write(self) -> list[str]:
        storage, held = self._storage, self._held
        if not held:
            return []
        can_block = self._layout.can_block(self._number)
        waits, writes = [], []
        for wire, result in zip(self._box.outputs, held.results, strict=True):
            slot = storage.wires[wire]
            waits += [f"if ({result.full} && {slot.full}) return;"] if can_block else []
            moves = [f"{slot.value.text} = {result.value.text};"]
            if memories := storage.pools.within(slot.value.type):
                moves = [
                    ("hume_swap(&{}, &{});" if leaf in memories else "{} = {};").format(
                        *(storage.types.leaf(each.value, leaf) for each in (slot, result))
                    )
                    for leaf in range(len(slot.value.type.widths))
                ]
            writes += when([result.full], [*moves, f"{result.full} = 0;", *storage.fill(wire)])
        body = [*waits, *writes, f"{held.flag} = 0;", *(["now->active = 1;"] * can_block)]
        return when([held.flag], [self._define("write", f"box {self._box.name}", body) + ";"])
