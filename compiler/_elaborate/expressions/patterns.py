"""Matching a pattern against a type."""

from __future__ import annotations

from collections.abc import Sequence

from ..._ir.network import Binding
from ..._ir.terms import FALSE, TRUE, Term
from ..._ir.types import TupleType, Type, VectorType
from ..._source.diagnostic import Label
from ..._source.source import Span
from ..._syntax import nodes
from ..._syntax.vocabulary import TRUTH_VALUES
from .constructors import constructor
from .effects import NO_EFFECTS, Effects
from .evaluator import Evaluator
from .records import find_field
from .values import Fixed, Integer, Scope, Unsized, Value, has_string, require_all_bits


class Matcher:
    """Reads the patterns of one rule or clause, in which a variable is bound only once."""

    def __init__(self, evaluator: Evaluator, scope: Scope) -> None:
        self._evaluator = evaluator
        self._reporter = evaluator.reporter
        self._scope = scope
        self._bound: dict[str, Span] = {}
        self._constants: list[int | None] = []
        self._bindings: list[Binding] = []
        self._possible = True
        self._tests: list[tuple[Effects, Term]] = []

    def test(self, node: nodes.Expression, value: Value, bound: dict[str, Value]) -> Term:
        """Whether a value fits. Its variables go into `bound`."""
        graph = self._evaluator.graph
        if isinstance(node, nodes.Name) and not self._is_constant(node):
            bound[self._bind(node, value.type, 0)] = Value(*value)
            return TRUE
        constants, bindings = self.read(node, value.type)
        self._evaluator.program.spend(len(constants) // 16, node.span)
        for name, type_, offset in bindings:
            bound[name] = value.split([type_], offset)[0]
        tests = [
            (effects, graph.equals(leaf, number))
            for leaf, effects, number in zip(value.leaves, value.effects(), constants, strict=True)
            if number is not None
        ]
        self._tests += tests
        fits = graph.all([term for _, term in tests])
        return fits if self._possible else FALSE

    def effects(self) -> Effects:
        """Of the tests so far. A pattern reads only the leaves that it compares with something."""
        if not self._evaluator.by_name:
            return NO_EFFECTS
        return self._evaluator.program.effects.pattern(self._tests)

    def read(
        self, node: nodes.Expression, type_: Type, scope: Scope | None = None
    ) -> tuple[tuple[int | None, ...], tuple[Binding, ...]]:
        """The constant that each leaf must equal, if any, and the variables.

        `scope` is that of a loop round the pattern.
        """
        self._scope = self._scope if scope is None else scope
        self._constants, self._bindings = [None] * len(type_.widths), []
        self._visit(node, type_, 0)
        return tuple(self._constants), tuple(self._bindings)

    def _visit(self, node: nodes.Expression, type_: Type, offset: int) -> None:
        match node:
            case nodes.Wildcard(symbol="_"):
                pass
            case nodes.Wildcard():
                message = f"`{node.symbol}` can only stand for a whole port"
                raise self._reporter.error("E0214", message, node.span, fix="use `_` here")
            case nodes.Group():
                self._visit(node.inner, type_, offset)
            case nodes.Name() if not self._is_constant(node):
                self._bind(node, type_, offset)
            case nodes.Tuple() | nodes.Vector():
                kind = TupleType if isinstance(node, nodes.Tuple) else VectorType
                items = type_.items if isinstance(type_, TupleType | VectorType) else ()
                is_record = isinstance(type_, TupleType) and type_.fields
                if not isinstance(type_, kind) or is_record or len(items) != len(node.items):
                    found = f"a {type(node).__name__.lower()} of {len(node.items)}"
                    raise self._reporter.error(
                        "E0212", f"expected {type_}, found {found}", node.span
                    )
                self._visit_all(node.items, items, offset)
            case nodes.Record():
                outer = self._scope
                for name, span, pattern, inner in self._evaluator.named(node.parts, outer, "field"):
                    self._scope = inner
                    item, start = find_field(self._evaluator, type_, name, span)
                    self._visit(pattern, item, offset + start)
                self._scope = outer
            case nodes.Call():
                data, tag = constructor(self._evaluator, node)
                if data != type_:
                    raise self._reporter.error(
                        "E0212", f"expected {type_}, found {data}", node.span
                    )
                self._constants[offset] = tag
                _, fields, start = data.constructors[tag]
                self._visit_all(node.arguments, fields, offset + start)
            case nodes.Name() if self._key(node) in self._evaluator.program.constructors:
                self._visit(nodes.Call(node, [], node.span), type_, offset)
            case _:
                self._equal(node, type_, offset)

    def _visit_all(self, items: list[nodes.Expression], types: Sequence[Type], offset: int) -> None:
        for item, type_ in zip(items, types, strict=True):
            self._visit(item, type_, offset)
            offset += len(type_.widths)

    def _equal(self, node: nodes.Expression, type_: Type, offset: int) -> None:
        evaluator = self._evaluator
        if isinstance(node, nodes.Name) and not (
            self._key(node) in evaluator.program.constants
            or evaluator.spell(node, self._scope) in (*self._scope, *TRUTH_VALUES)
        ):
            names = [*evaluator.program.constructors, *evaluator.program.constants]
            fix = "a variable starts with a small letter"
            raise self._reporter.unknown(
                "constructor or constant", node.text, node.span, names, fix
            )
        require_all_bits(type_)
        value = evaluator.evaluate(node, self._scope, type_)
        if has_string(value.type):
            raise self._reporter.error("E0216", "a string cannot be matched", node.span)
        if isinstance(type_, Unsized) and isinstance(value.type, Integer):
            # What is matched is itself a literal, whose range is no limit on the pattern.
            number = value.number()
            assert number is not None
            self._possible &= type_.lowest <= number <= type_.highest
            self._constants[offset] = number % (1 << type_.width)
            return
        for position, leaf in enumerate(evaluator.convert(value, type_, node.span).leaves, offset):
            self._constants[position] = leaf.value

    def _key(self, name: nodes.Name) -> str:
        return self._evaluator.program.key(self._evaluator.spell(name, self._scope), name.span)

    def _is_constant(self, name: nodes.Name) -> bool:
        text = self._evaluator.spell(name, self._scope)
        if nodes.is_never_variable(text):
            return True
        if text in self._scope:
            return isinstance(self._scope[text], Fixed)
        return self._evaluator.program.key(text, name.span) in self._evaluator.program.constants

    def _bind(self, name: nodes.Name, type_: Type, offset: int) -> str:
        text = self._evaluator.spell(name, self._scope)
        if text in self._bound:
            is_repeated = self._bound[text] == name.span
            raise self._reporter.error(
                "E0215",
                f"`{text}` is bound twice in one pattern",
                name.span,
                *[] if is_repeated else [Label(self._bound[text], "first bound here")],
                fix=f"give each turn a variable of its own, as in `{text}{{i}}`"
                if is_repeated
                else None,
            )
        self._bound[text] = name.span
        self._evaluator.program.note_type(name.span, type_)
        self._bindings.append(Binding(text, type_, offset))
        return text
