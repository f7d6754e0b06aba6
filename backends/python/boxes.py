"""The statements for one box's two steps: match, and write."""

from __future__ import annotations

from typing import NamedTuple

from humec._ir.network import Behaviour, Input, Output, Rule
from humec._ir.properties import Fault
from humec._ir.terms import FALSE, TRUE, Term

from ..simulation.faults import fault_terms
from ..simulation.rules import has_choice, truth_rules
from ..simulation.text import indented
from .expressions import Expressions, bare, comment, packed, tuple_of
from .layout import PythonLayout

_MAX_ELIFS = 24
"""Python's compiler recurses once for each `elif`."""


class _Case(NamedTuple):
    """Run `body` if all `tests` pass and, after the statements `setup`, `guard` is true."""

    remark: str
    tests: list[str]
    setup: list[str]
    guard: list[str]
    body: list[str]


def when(tests: list[str], body: list[str]) -> list[str]:
    return [f"if {' and '.join(tests)}:", *indented(body or ["pass"])] if tests else body


def _first_of(cases: list[_Case]) -> list[str]:
    lines: list[str] = []
    if len(cases) > _MAX_ELIFS or any(case.setup for case in cases):
        for case in cases:
            guarded = [*case.setup, *when(case.guard, [*case.body, "break"])]
            lines += [case.remark, *when(case.tests, guarded)]
        return ["while True:  # Left at the first rule that fits.", *indented([*lines, "break"])]
    for case in cases:
        tests = " and ".join(case.tests + case.guard)
        if not tests and not lines:
            return [case.remark, *case.body]
        head = f"{'elif' if lines else 'if'} {tests}:" if tests else "else:"
        lines += [f"{head}  {case.remark}", *indented(case.body or ["pass"])]
        if not tests:
            break
    return lines


class BoxSteps:
    def __init__(self, layout: PythonLayout, number: int) -> None:
        self._layout = layout
        self._number = number
        self._box = layout.network.boxes[number]
        self._rules = self._box.behaviour.rules
        self._results = layout.results.get(number)
        self._needed = [
            wire
            for port, wire in enumerate(self._box.inputs)
            if all(rule.patterns[port].mode == "take" for rule in self._rules)
        ]

    def match(self) -> list[str]:
        """For a box that fires with another, only what it does when that one has fired."""
        layout = self._layout
        behaviour = self._box.behaviour
        if behaviour.fair if layout.observing else has_choice(behaviour):
            lines = self._match_any()
        else:
            lines = self._look_up() or self._match_first()
        if layout.surely_fires(self._number):
            return lines
        lines = when([f"{layout.wires[wire]} is not None" for wire in self._needed], lines)
        return when([f"{self._results} is None"] if layout.can_block(self._number) else [], lines)

    def _look_up(self) -> list[str]:
        layout, box = self._layout, self._box
        needs_rule = layout.observing or self._number in layout.rules
        table = None if needs_rule else _truth_table(box.behaviour, bool(self._results))
        if table is None or layout.lowered.wires.keys() & box.inputs:
            return []
        entry = layout.constant(table, box.name.upper()) + "".join(
            f"[{layout.leaf(wire, leaf)}]"
            for wire in box.inputs
            for leaf in range(len(layout.network.wires[wire].type.widths))
        )
        return self._fire(list(box.inputs), list(box.outputs), [entry])

    def _match_first(self) -> list[str]:
        cases = [self._case(index, self._taking(index)) for index in range(len(self._rules))]
        if self._layout.surely_fires(self._number) and self._rules[-1].guard_fault.fails is FALSE:
            cases[-1] = cases[-1]._replace(tests=[], setup=[], guard=[])
        return _first_of(cases)

    def _match_any(self) -> list[str]:
        lines, choices = ["fitting = []"], []
        for index in range(len(self._rules)):
            case = self._case(index, [f"fitting.append({index})"])
            lines += when(case.tests, [*case.setup, *when(case.guard, case.body)])
            choices.append(_Case(case.remark, [f"rule == {index}"], [], [], self._taking(index)))
        if self._layout.observing:
            lines.append(f"fits[{self._number}] = fitting")
        chosen = [f"rule = choose({self._number}, fitting)", *_first_of(choices)]
        return lines + when(["fitting"], chosen)

    def _expressions(self, roots: list[Term]) -> Expressions:
        def variable(name: Input) -> str:
            return self._layout.leaf(self._box.inputs[name.port], name.leaf)

        return Expressions(roots, variable, self._layout.constant)

    def _raising(self, texts: Expressions, fault: Fault) -> list[str]:
        box = self._number if self._layout.observing else None
        return texts.raising(fault, f"box `{self._box.name}`", box)

    def _case(self, index: int, body: list[str]) -> _Case:
        layout, rule = self._layout, self._rules[index]
        tests = []
        for pattern, wire in zip(rule.patterns, self._box.inputs, strict=True):
            if pattern.mode != "take":
                continue
            if wire not in self._needed:
                tests.append(f"{layout.wires[wire]} is not None")
            tests += [
                f"{layout.leaf(wire, leaf)} == {constant}"
                for leaf, constant in enumerate(pattern.constants)
                if constant is not None
            ]
        texts = self._expressions([rule.guard, *fault_terms(rule.guard_fault)])
        setup = texts.lines + self._raising(texts, rule.guard_fault)
        guard = [] if rule.guard is TRUE else [texts[rule.guard]]
        return _Case(
            comment(layout.network.source.excerpt(rule.span, 60)), tests, setup, guard, body
        )

    def _taking(self, index: int) -> list[str]:
        """The statements that fire the box by one rule."""
        layout, box, rule = self._layout, self._box, self._rules[index]
        texts = self._expressions(_result_terms(rule))
        lines = [f"fired[{self._number}] = {index}"] if layout.observing else []
        if self._number in layout.rules:
            lines.append(f"{layout.rules[self._number]} = {index}")
        lines += texts.lines + self._raising(texts, rule.fault)
        patterns = zip(rule.patterns, box.inputs, strict=True)
        consumed = [wire for pattern, wire in patterns if pattern.mode != "ignore"]
        values = [_result(texts, result) for result in rule.results]
        if self._results:
            return lines + self._fire(consumed, [], [tuple_of(values)]) + texts.writes
        certain = {}
        optional: list[list[str]] = []
        for wire, result, value in zip(box.outputs, rule.results, values, strict=True):
            if result.written is TRUE:
                certain[wire] = value
            elif result.written is not FALSE:
                # Worked out now, while the inputs that it reads are still there.
                name = f"result{len(optional) + 1}"
                lines.append(f"{name} = {bare(value)}")
                write = [f"{layout.wires[wire]} = {name}", *layout.note_put(wire)]
                optional.append(when([f"{name} is not None"], write))
        lines += self._fire(consumed, list(certain), list(certain.values()))
        return lines + [line for write in optional for line in write] + texts.writes

    def _fire(self, consumed: list[int], written: list[int], values: list[str]) -> list[str]:
        """Consume the inputs, and keep `values` as the results or write them straight to wires."""
        layout = self._layout
        lines = [line for wire in consumed for line in layout.note_take(wire)]
        if self._results:
            lines.append(f"{self._results} = {values[0]}")
            written = []
        elif len(values) == len(written) and set(written).isdisjoint(self._box.inputs):
            lines += [f"{layout.wires[w]} = {v}" for w, v in zip(written, values, strict=True)]
        elif written:
            # One statement, as a later value may read the wire that an earlier one goes to.
            lines.append(f"{', '.join(layout.wires[w] for w in written)} = {', '.join(values)}")
        emptied = [w for w in consumed if w not in written and w not in layout.untested]
        if emptied:
            lines.append(" = ".join([*(layout.wires[wire] for wire in emptied), "None"]))
        lines += [line for wire in written for line in layout.note_put(wire)]
        if self._number in layout.fired:
            lines.append(f"{layout.fired[self._number]} = True")
        if not layout.surely_fires(self._number):
            lines.append("active = True")
        return lines

    def write(self) -> list[str]:
        layout, results = self._layout, self._results
        if not results:
            return []
        tests, writes = [f"{results} is not None"], []
        for port, wire in enumerate(self._box.outputs):
            name, value = layout.wires[wire], f"{results}[{port}]"
            is_optional = any(rule.results[port].written is not TRUE for rule in self._rules)
            if layout.can_block(self._number):
                free = f"{name} is None"
                tests.append(f"({free} or {value} is None)" if is_optional else free)
            write = [f"{name} = {value}", *layout.note_put(wire)]
            writes += when([f"{value} is not None"] if is_optional else [], write)
        writes.append(f"{results} = None")
        return when(tests, [*writes, "active = True"] if layout.can_block(self._number) else writes)


def _result_terms(rule: Rule) -> list[Term]:
    written = [result for result in rule.results if result.written is not FALSE]
    return [
        *fault_terms(rule.fault),
        *(t for each in written for t in (each.written, *each.leaves)),
    ]


def _result(texts: Expressions, result: Output) -> str:
    if result.written is FALSE:
        return "None"
    value = texts.value(result.leaves)
    return value if result.written is TRUE else f"({value} if {texts[result.written]} else None)"


def _truth_table(behaviour: Behaviour, always_tuples: bool) -> str | None:
    """Nested tuples that give the results for each leaf of input, if the rules cover them all.

    A lone output's result is bare, unless `always_tuples` is set.
    """
    rules = truth_rules(behaviour)
    if rules is None:
        return None
    rows = []
    for rule in rules:
        values = [packed([str(leaf.value) for leaf in each.leaves]) for each in rule.results]
        rows.append(tuple_of(values) if always_tuples else packed(values))
    for width in reversed([width for port in behaviour.inputs for width in port.type.widths]):
        step = 1 << width
        rows = [tuple_of(rows[start : start + step]) for start in range(0, len(rows), step)]
    return rows[0]
