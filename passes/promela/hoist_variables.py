"""hoist-variables: declare the variables of a box's patterns at the top of its process."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from humec._ir.network import Behaviour
from humec._ir.state import state_positions
from humec._ir.terms import variables
from humec._pipeline.compilation import Context, Pass
from humec._pipeline.keys import NETWORK, Key
from humec._targets.promela.printer import render
from humec._targets.promela.tree import Place

from .lower_types import LOWERED, Field, Layout, Lowered, LoweredRule, Storage
from .mangle_names import distinct, stem


class Locals(NamedTuple):
    """`places` says, for each rule, where it receives each field that it reads.

    Rules share a variable that has the same name and shape in each.
    """

    variables: tuple[Storage, ...]
    places: tuple[Mapping[Field, Place], ...]


LOCALS: Key[Mapping[Behaviour, Locals]] = Key("promela-locals")


class HoistVariables(Pass[Mapping[Behaviour, Locals]]):
    name = "hoist-variables"
    description = "declare the variables of patterns at the top of each process"
    needs = (NETWORK, LOWERED)
    gives = LOCALS

    def run(self, context: Context) -> Mapping[Behaviour, Locals]:
        lowered = context[LOWERED]
        return {behaviour: _hoist(behaviour, lowered) for behaviour in lowered.rules}

    def dump(self, result: Mapping[Behaviour, Locals], context: Context) -> str:
        lines = []
        for box in context[NETWORK].boxes:
            hoisted = result[box.behaviour].variables
            declarations = render(line for each in hoisted for line in each.declarations())
            lines.append(f"{box.name}: {' '.join(declarations.split()) or 'none'}\n")
        return "".join(lines)


def _hoist(behaviour: Behaviour, lowered: Lowered) -> Locals:
    inputs = [lowered.layouts[port.type] for port in behaviour.inputs]
    state = {n: behaviour.inputs[n].name for n in state_positions(behaviour, behaviour.inputs)}
    uses = [list(_uses(rule, inputs, state)) for rule in lowered.rules[behaviour]]
    wanted = list(dict.fromkeys(storage for rule in uses for storage, _ in rule))
    names = distinct(f"v_{stem(each.name)}" for each in wanted)
    declared = {each: each._replace(name=name) for each, name in zip(wanted, names, strict=True)}
    places = tuple(
        {
            field: place
            for storage, fields in rule
            for field, place in zip(fields, declared[storage].places(), strict=True)
        }
        for rule in uses
    )
    return Locals(tuple(declared.values()), places)


def _uses(
    rule: LoweredRule, inputs: Sequence[Layout], state: Mapping[int, str]
) -> Iterator[tuple[Storage, list[Field]]]:
    """The variables that the rule reads, under their names in the source, and their fields."""
    unplaced = {each.value for each in variables(rule.guard_terms() + rule.result_terms())}
    for port, (pattern, layout) in enumerate(zip(rule.source.patterns, inputs, strict=True)):
        parts = [(state[port], range(len(layout.widths)))] if port in state else []
        parts += [
            (binding.name, layout.fields(binding.offset, len(binding.type.widths)))
            for binding in pattern.bindings
        ]
        # A guard may test a part that has no name. No variable in the source starts with a digit.
        parts += [(f"{port + 1}_{at}", range(at, at + 1)) for at in range(len(layout.widths))]
        for name, positions in parts:
            fields = [Field(port, position) for position in positions]
            if not unplaced.isdisjoint(fields):
                unplaced.difference_update(fields)
                yield Storage(name, tuple(layout.widths[each] for each in positions)), fields
