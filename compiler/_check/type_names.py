"""Type expressions to types."""

from __future__ import annotations

from dataclasses import replace

from humec._check.definitions import Definitions
from humec._check.reporter import Reporter
from humec._diagnostics.source import Span
from humec._ir.types import CHAR, IntType, TupleType, Type
from humec._syntax import nodes
from humec._syntax.limits import MAX_LEAVES, MAX_TYPE_NESTING, MAX_WIDTH

_PLAIN = {"char": CHAR}
_SIGNED = {"word": False, "int": True}


class TypeNames:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self.declared: Definitions[Type] = Definitions("type", reporter)

    def declare_alias(self, alias: nodes.Alias) -> None:
        name = alias.name.text
        self.declared.declare(
            name, alias.name.span, lambda: replace(self.resolve(alias.type), alias=name)
        )

    def resolve(self, node: nodes.TypeExpression) -> Type:
        if isinstance(node, nodes.TupleOf):
            items = tuple([self.resolve(item) for item in node.items])
            return limited(self._reporter, TupleType(items), node.span)
        name = node.name.text
        if node.size is None and name in self.declared:
            return self.declared.get(name, node.span)
        if name in _SIGNED:
            return self._integer(node)
        if name not in _PLAIN and name not in self.declared:
            known = [*self.declared, *_PLAIN, *_SIGNED]
            raise self._reporter.unknown("type", name, node.name.span, known)
        if node.size:
            raise self._reporter.error("E0210", f"`{name}` takes no width", node.size.span)
        return _PLAIN[name]

    def _integer(self, node: nodes.NamedType) -> Type:
        name = node.name.text
        if not isinstance(node.size, nodes.Literal):
            raise self._reporter.error(
                "E0210", f"`{name}` needs a width", node.span, fix=f"write `{name} 8`, say"
            )
        width = node.size.value
        if not 1 <= width <= MAX_WIDTH:
            message = f"a width is from 1 to {MAX_WIDTH}, not {width}"
            raise self._reporter.error("E0210", message, node.size.span)
        # A lone sign bit could hold only 0 and -1; the paper means 0 and 1.
        return IntType(width, _SIGNED[name] and width > 1)


def limited(reporter: Reporter, type_: Type, span: Span, repeats: int = 1) -> Type:
    """Refuse a new compound type that is too big, before anything of its size is built."""
    if type_.depth > MAX_TYPE_NESTING:
        raise reporter.error("E0105", f"this type is nested over {MAX_TYPE_NESTING} deep", span)
    if repeats * sum(len(inner.widths) for inner in type_.inner_types()) > MAX_LEAVES:
        raise reporter.error("E0105", f"this has more than {MAX_LEAVES:,} scalar parts", span)
    return type_
