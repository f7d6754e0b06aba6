"""Rules that need less than a full search: truth tables, and `fair` rules that never compete."""

from __future__ import annotations

from itertools import combinations, product

from humec._ir.network import Behaviour, Rule
from humec._ir.terms import FALSE, TRUE

_MAX_BITS = 12
_MAX_ENTRIES_PER_RULE = 8
_MAX_COMPARED_RULES = 32


def has_choice(behaviour: Behaviour) -> bool:
    """False if the box behaves as under `match`, since no values fit two rules' patterns."""
    if not behaviour.fair:
        return False
    rows = [
        tuple(
            constant
            for pattern, port in zip(rule.patterns, behaviour.inputs, strict=True)
            for constant in (
                pattern.constants if pattern.mode == "take" else [None] * len(port.type.widths)
            )
        )
        for rule in behaviour.rules
    ]
    if all(None not in row for row in rows):
        return len(set(rows)) < len(rows)
    return len(rows) > _MAX_COMPARED_RULES or any(
        all(a is None or b is None or a == b for a, b in zip(one, other, strict=True))
        for one, other in combinations(rows, 2)
    )


def truth_rules(behaviour: Behaviour) -> list[Rule] | None:
    """The rule for each input, in ascending order, if the box is a small and complete table."""
    widths = [width for port in behaviour.inputs for width in port.type.widths]
    rules = behaviour.rules
    if len(rules) < 2 or not behaviour.outputs or not 0 < sum(widths) <= _MAX_BITS:
        return None
    size = 1 << sum(widths)
    if size > _MAX_ENTRIES_PER_RULE * len(rules) or not all(map(_is_plain, rules)):
        return None
    entries: dict[tuple[int, ...], Rule] = {}
    for rule in rules:
        constants = [constant for pattern in rule.patterns for constant in pattern.constants]
        fitting = [
            range(1 << width) if constant is None else [constant]
            for constant, width in zip(constants, widths, strict=True)
        ]
        for key in product(*fitting):
            entries.setdefault(key, rule)
    return [entries[key] for key in sorted(entries)] if len(entries) == size else None


def _is_plain(rule: Rule) -> bool:
    return (
        rule.guard is TRUE
        and rule.fault.fails is rule.guard_fault.fails is FALSE
        and all(pattern.mode == "take" for pattern in rule.patterns)
        and all(result.written is TRUE for result in rule.results)
        and all(leaf.op == "const" for result in rule.results for leaf in result.leaves)
    )
