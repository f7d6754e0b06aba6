"""What each `define` stands for, so that a trace can show it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._ir.properties import Define
from ..._ir.types import BOOL, CHAR, DataType, IntType, TupleType, Type, VectorType
from ..expressions.values import Truncated, Unsized
from .conditions import ConditionEvaluator


def defines_of(conditions: ConditionEvaluator) -> Iterator[Define]:
    """Those that have a value in a cycle, which a temporal one has not."""
    for name, uses in conditions.uses.items():
        value, effects = conditions.settled(*conditions.defined(name, next(iter(uses))))
        if type_ := _declarable(value.type):
            absent = conditions.graph.or_(effects.absent, effects.fault.fails)
            node, _ = conditions.observed.defines[name]
            yield Define(name, type_, value.leaves, absent, frozenset(uses), node.value.span)


def _declarable(type_: Type) -> Type | None:
    """With a width for each exact number. None if a trace cannot show its values."""
    match type_:
        case Truncated():
            return None
        case Unsized():
            return IntType(type_.width, type_.signed)
        case VectorType():
            item = _declarable(type_.item)
            return item and replace(type_, item=item)
        case TupleType():
            items = tuple(filter(None, map(_declarable, type_.items)))
            return replace(type_, items=items) if len(items) == len(type_.items) else None
    is_plain = isinstance(type_, IntType | DataType) or type_ in (BOOL, CHAR)
    return type_ if is_plain and all(type_.widths) else None
