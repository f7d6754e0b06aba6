"""normalise-words: one form for a sum, a product or a comparison, however it was spelled."""

from __future__ import annotations

from humec._ir.machine import Machine, dump_machine, roots_of
from humec._pipeline.compilation import Context, Pass
from humec._pipeline.keys import MACHINE, SLICED_MACHINE


class NormaliseWords(Pass[Machine]):
    name = "normalise-words"
    description = "give sums, products and comparisons one form, however they were spelled"
    needs = (SLICED_MACHINE,)
    gives = MACHINE

    def run(self, context: Context) -> Machine:
        from .arithmetic.normal_form import normal_forms

        machine = context[SLICED_MACHINE]
        roots = roots_of(machine)
        new = dict(zip(roots, normal_forms(roots), strict=True))
        return machine._replace(
            registers=tuple(each._replace(next=new[each.next]) for each in machine.registers),
            goals=tuple(
                goal._replace(
                    bad=goal.bad and new[goal.bad],
                    justice=goal.justice and tuple(new[each] for each in goal.justice),
                )
                for goal in machine.goals
            ),
        )

    def skip(self, context: Context) -> Machine:
        return context[SLICED_MACHINE]

    def dump(self, result: Machine, context: Context) -> str:
        return dump_machine(result)
