"""A C program that runs the Machine at random, in search of a bad step.

The Machine has only what the check depends on, with its assumptions and its monitor built in.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count

from humec._ir.machine import Machine, SearchProgram
from humec._ir.network import Network
from humec._ir.stimulus import Drawn, constants_in, drawn_leaves
from humec._ir.terms import FALSE, TRUE, Term, ordered, variables

from .expressions import Block
from .memories import Pools
from .module import CORE, needed, runtime
from .stimulus import TRIES, Stimulus
from .syntax import Names, braced, function, number, string
from .types import NATIVE_WIDTH, Types, limbs

_Key = tuple[str, int, int]


def _field(key: _Key) -> str:
    return "{}{}_{}".format(*key)


class Writer:
    def __init__(self, network: Network, machine: Machine) -> None:
        names = Names()
        self.types = Types("hume", names)
        self.pools = Pools(self.types, names, "hume", has_digests=False)
        self._network, self._registers = network, machine.registers
        self._bad = next((goal.bad for goal in machine.goals if goal.bad), FALSE)
        self._roots = [self._bad, *(each.next for each in machine.registers)]
        self._terms = ordered(self._roots)
        self._widths: dict[_Key, int] = {}

    def program(self) -> SearchProgram:
        stimulus, step = self._stimulus(), self._step()
        word, registers = self.types.word, self._registers
        state = [f"{word(each.variable.width)} r{n};" for n, each in enumerate(registers)]
        choices = [f"{word(width)} {_field(key)};" for key, width in self._widths.items()]
        initial = [
            limbs(value, variable.width) if variable.width > NATIVE_WIDTH else number(value)
            for variable, value, _ in registers
        ]
        kinds = "".join(kind[0] for kind, _, _ in self._widths)
        lines = [
            *self.types.definitions,
            *("typedef struct {", *state, "char end;", "} hume_registers;"),
            *("typedef struct {", *choices, "char end;", "} hume_choices;"),
            f"#define HUME_LEAVES {len(kinds)}",
            f"static const char hume_kinds[] = {string(kinds)};",
            *braced("static const hume_registers hume_initial", [*initial, "0"]),
            *stimulus.lines(),
            *step,
        ]
        own = [TRIES, runtime("stimulus.c"), "\n".join(lines), runtime("search.c")]
        shared = needed((*CORE, "values.c"), "\n".join(own), set())
        parts = ["#include <stddef.h>\n#include <stdint.h>", runtime("shared.h"), *shared, *own]
        return SearchProgram("\n\n".join(parts) + "\n", tuple(self._widths))

    def _stimulus(self) -> Stimulus:
        stimulus = Stimulus(self, "hume_choices", constants_in(self._roots))
        read: dict[tuple[str, int], set[int]] = {}
        for kind, owner, detail, _ in (t.value for t in self._terms if t.op == "choice"):
            read.setdefault((kind, owner), set()).add(detail)
        for (kind, owner), details in read.items():
            self._add(stimulus, kind, owner, details)
        return stimulus

    def _add(self, stimulus: Stimulus, kind: str, owner: int, details: set[int]) -> None:
        network, accepts = self._network, TRUE
        if kind == "value":
            accepts = network.streams[owner].accepts
            details |= {each.value.detail for each in variables([accepts])}
            every = drawn_leaves(network.wires[network.streams[owner].wire].type)
        elif kind == "free":
            every = drawn_leaves(network.frees[owner].type)
        else:
            every = [Drawn(1)] * (max(details) + 1)
        for position in reversed(range(len(every))):
            if position in details and every[position].parent >= 0:
                details.add(every[position].parent)
        leaves = {position: every[position] for position in sorted(details)}
        self._widths |= {(kind, owner, n): leaf.width for n, leaf in leaves.items()}
        stimulus.add(leaves, lambda position: _field((kind, owner, position)), accepts)

    def _step(self) -> list[str]:
        fields = {each.variable.value: f"s->r{n}" for n, each in enumerate(self._registers)}
        block = Block(self, self._roots, lambda v: fields.get(v) or f"c->{_field(v[:3])}", count(1))
        bad, *values = (block[root] for root in self._roots)
        body = [
            *block.lines,
            *(f"next->r{n} = {value};" for n, value in enumerate(values)),
            f"if ({bad}) return HUME_BAD;",
            *(f"if (next->r{n} == {value}) return HUME_HOPELESS;" for n, value in self._traps()),
            "return HUME_GOOD;",
        ]
        parameters = "const hume_registers *s, const hume_choices *c, hume_registers *next"
        head = f"static int hume_next({parameters})"
        return ["enum { HUME_GOOD, HUME_BAD, HUME_HOPELESS };", *function(head, body)]

    def _traps(self) -> Iterator[tuple[int, int]]:
        """Each flag that never changes back and then rules out a bad step, with that value.

        A broken assumption sets one, and so does a run-time error or a monitor's wrong guess.
        This is ternary simulation, with a bit for each flag in `known[value][term]`.
        """
        flags = [(n, each) for n, each in enumerate(self._registers) if each.variable.width == 1]
        known: Sequence[dict[Term, int]] = ({FALSE: -1}, {TRUE: -1})
        for bit, (_, each) in enumerate(flags):
            known[1 - each.initial][each.variable] = 1 << bit
        for term in self._terms:
            if term.width == 1 and term.op in ("not", "and", "or"):
                zeros, ones = ([side.get(arg, 0) for arg in term.args] for side in known)
                if term.op == "not":
                    known[0][term], known[1][term] = ones[0], zeros[0]
                elif term.op == "and":
                    known[0][term], known[1][term] = zeros[0] | zeros[1], ones[0] & ones[1]
                else:
                    known[0][term], known[1][term] = zeros[0] & zeros[1], ones[0] | ones[1]
        for bit, (position, each) in enumerate(flags):
            value = 1 - each.initial
            if (known[value].get(each.next, 0) & known[0].get(self._bad, 0)) >> bit & 1:
                yield position, value
