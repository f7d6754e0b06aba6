"""Matching a pattern against a type."""

from __future__ import annotations

from humec._check.evaluator import Evaluator, Scope
from humec._diagnostics.diagnostic import Label
from humec._diagnostics.source import Span
from humec._ir.network import Binding
from humec._ir.types import TupleType, Type
from humec._syntax import nodes


class Matcher:
    """Reads the patterns of one rule, in which a variable is bound only once."""

    def __init__(self, evaluator: Evaluator, scope: Scope) -> None:
        self._evaluator = evaluator
        self._reporter = evaluator.reporter
        self._scope = scope
        self._bound: dict[str, Span] = {}
        self._constants: list[int | None] = []
        self._bindings: list[Binding] = []

    def read(
        self, node: nodes.Expression, type_: Type
    ) -> tuple[tuple[int | None, ...], tuple[Binding, ...]]:
        """The constant that each leaf must equal, if any, and the variables."""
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
            case nodes.Name():
                self._bind(node, type_, offset)
            case nodes.Tuple():
                if not isinstance(type_, TupleType) or len(type_.items) != len(node.items):
                    message = f"expected {type_}, found a tuple of {len(node.items)}"
                    raise self._reporter.error("E0212", message, node.span)
                for item, item_type in zip(node.items, type_.items, strict=True):
                    self._visit(item, item_type, offset)
                    offset += len(item_type.widths)
            case _:
                value = self._evaluator.expect(node, self._scope, type_)
                for position, leaf in enumerate(value.leaves, offset):
                    self._constants[position] = leaf.value

    def _bind(self, name: nodes.Name, type_: Type, offset: int) -> None:
        if name.text[0].isupper():
            fix = "a variable starts with a small letter"
            raise self._reporter.error(
                "E0201", f"unknown constant `{name.text}`", name.span, fix=fix
            )
        if name.text in self._bound:
            raise self._reporter.error(
                "E0215",
                f"`{name.text}` is bound twice in one rule",
                name.span,
                Label(self._bound[name.text], "first bound here"),
            )
        self._bound[name.text] = name.span
        self._bindings.append(Binding(name.text, type_, offset))
