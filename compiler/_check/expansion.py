"""Unrolling `for` loops."""

from __future__ import annotations

from typing import NamedTuple

from humec._check.evaluator import Evaluator
from humec._check.program import Program
from humec._check.reporter import Circumstance
from humec._check.values import Fixed, Scope, literal
from humec._syntax import nodes
from humec._syntax.limits import MAX_BOXES, MAX_EXPANSIONS, STEPS_PER_DECLARATION

_GLOBAL = nodes.Alias, nodes.Data, nodes.Constant, nodes.Signature, nodes.Function, nodes.Template


class Expanded(NamedTuple):
    """A declaration, and the turn of the loops round it."""

    node: nodes.Declaration
    scope: Scope
    circumstance: Circumstance | None


def expand(program: Program, declarations: list[nodes.Declaration]) -> list[Expanded]:
    unroller = _Unroller(program)
    unroller.add(declarations, {}, None)
    program.reporter.circumstance = None
    return unroller.result


class _Unroller:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._evaluator = Evaluator(program)
        self._expansions = 0
        self._boxes = 0
        self.result: list[Expanded] = []

    def add(self, body: list[nodes.Declaration], scope: Scope, outer: Circumstance | None) -> None:
        reporter = self._program.reporter
        for node in body:
            if isinstance(node, nodes.Loop):
                reporter.circumstance = outer
                with reporter:
                    self._unroll(node, scope, outer)
            elif outer and isinstance(node, _GLOBAL):
                fix = "declare it once, outside the loop"
                reporter.error("E0219", "a loop cannot declare this", node.name.span, fix=fix)
            else:
                self.result.append(Expanded(node, scope, outer))

    def _unroll(self, loop: nodes.Loop, scope: Scope, outer: Circumstance | None) -> None:
        program, (index, first, last) = self._program, loop.range
        low, high, *skipped = [
            self._evaluator.number(each, scope, "a bound")
            for each in (first, last, *loop.exceptions)
        ]
        turns = max(0, high - low + 1)
        self._expansions += turns * max(1, len(loop.body))
        self._boxes += turns * sum(
            isinstance(each, nodes.Box | nodes.Instance) for each in loop.body
        )
        if self._boxes > MAX_BOXES:
            raise program.reporter.too_big(f"this makes more than {MAX_BOXES:,} boxes", last.span)
        if self._expansions > MAX_EXPANSIONS:
            message = f"loops make more than {MAX_EXPANSIONS:,} declarations"
            raise program.reporter.too_big(message, last.span)
        for number in range(low, high + 1):
            if number not in skipped:
                program.allowance += STEPS_PER_DECLARATION * len(loop.body)
                inner = {**scope, index.text: Fixed(*literal(program.graph, number))}
                self.add(
                    loop.body,
                    inner,
                    Circumstance(index.span, f"when {index.text} = {number}", outer),
                )
