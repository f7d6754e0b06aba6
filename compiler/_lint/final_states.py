"""The states in which a `final` says that a box is meant to stop."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from .._ir.network import Input, Network
from .._ir.terms import FALSE, TRUE, Term, ordered, variables
from .tables import Table


class FinalStates:
    """State is always there, so a box with state can stop only where no rule fits."""

    def __init__(self, network: Network) -> None:
        self._ends = {
            each.ghost: network.wires[each.wire].target
            for each in network.mirrors
            if each.kind == "state"
        }
        self._conjuncts: dict[int, dict[int, list[Term]]] = defaultdict(lambda: defaultdict(list))
        """By box and then by `final`, those that read the state of that box alone."""
        for number, final in enumerate(network.finals if self._ends else ()):
            for term in _conjuncts(final.term):
                signals = [each.value for each in variables([term])]
                ghosts = {owner for kind, owner, _ in signals if kind == "ghost"}
                boxes = {self._ends[each].owner for each in ghosts if each in self._ends}
                for box in boxes:
                    self._conjuncts[box][number].append(term if len(boxes) == 1 else TRUE)

    def of(self, box: int, table: Table) -> Term:
        """What a `final` asks of the rest of the design is taken to be so."""
        graph = table.graph

        def at_rest(variable: Term) -> Term:
            kind, owner, leaf = signal = variable.value
            if kind == "ghost" and owner in self._ends:
                return table.leaf(self._ends[owner].port or 0, leaf)
            is_firing = kind in ("fired", "chosen") and owner == box
            return FALSE if is_firing else graph.var(signal, variable.width)

        def met(term: Term) -> Term:
            copy = graph.substitute(ordered([term]), at_rest)[term]
            return copy if all(isinstance(v.value, Input) for v in variables([copy])) else TRUE

        return graph.any(graph.all(map(met, each)) for each in self._conjuncts[box].values())


def _conjuncts(whole: Term) -> Iterator[Term]:
    waiting, seen = [whole], {whole}
    while waiting:
        term = waiting.pop()
        if term.op != "and":
            yield term
            continue
        waiting += [each for each in term.args if each not in seen]
        seen.update(term.args)
