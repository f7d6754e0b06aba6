"""Finding a smallest set of assumptions that no endless run meets."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import combinations, islice
from math import inf

from ..._design.loaded import LoadedDesign
from ..._hooks.components import Engine
from ..._hooks.task import Answer, Task
from ..._ir.graph import Graph
from ..._ir.network import Network
from ..._ir.properties import ENDLESS, Check, Signal
from ..._ir.well_formed import well_formed
from ..._pipeline.compilation import Compilation
from ..._pipeline.keys import NETWORK
from ..dependencies import Needing
from ..job import AUTO, Options
from ..query import Query

_MOST_SUBSETS = 64
"""Of each size. Past these, the set is one from which none can be dropped."""
_MOST_SECONDS = 60.0


def for_endless_runs(options: Options) -> Options:
    """A proof's engine may see only finite runs, and a loop may be too long ever to be found."""
    seconds = min(options.timeout or inf, _MOST_SECONDS)
    return options._replace(engine=AUTO, timeout=seconds, depth=None)


@dataclass(frozen=True, eq=False)
class _EndlessRun(Query):
    """Does one meet just the assumptions with these names?"""

    names: frozenset[str]

    @property
    def check(self) -> Check:
        return Check("endless", "never", formula=ENDLESS)

    def compilation(self) -> Compilation:
        return super().compilation().given(NETWORK, _assuming(self.design.network, self.names))

    def answer(self, engine: Engine, task: Task) -> Answer:
        # A lemma was proved under all the assumptions, and may be false under just these.
        return super().answer(engine, task._replace(lemmas=tuple))


def _assuming(network: Network, names: Collection[str]) -> Network:
    graph, streams = Graph(), list(network.streams)
    for position in {each.stream for each in network.filters}:
        wire = streams[position].wire
        widths = enumerate((type_ := network.wires[wire].type).widths)
        leaves = [graph.var(Signal("put_value", wire, leaf), width) for leaf, width in widths]
        terms = [f.term for f in network.filters if f.stream == position and f.name in names]
        accepts = graph.all([well_formed(graph, type_, leaves), *terms])
        streams[position] = streams[position]._replace(accepts=accepts)
    assumptions = tuple(each for each in network.assumptions if each.name in names)
    return replace(network, streams=tuple(streams), assumptions=assumptions)


class Conflicts:
    """Has each set asked about once for a design."""

    def __init__(self) -> None:
        self._queries: dict[tuple[LoadedDesign, frozenset[str]], Query] = {}

    def smallest(self, design: LoadedDesign, options: Options) -> Needing[frozenset[str]]:
        """For a design whose assumptions conflict. It is empty if errors end every run anyway."""
        names = list(design.network.assumed)
        met: list[frozenset[str]] = []

        def conflict(subset: frozenset[str]) -> Needing[bool]:
            if any(subset <= each for each in met):
                return False
            query = _EndlessRun(design, for_endless_runs(options), subset)
            (answer,) = yield [self._queries.setdefault((design, subset), query)]
            if answer.verdict == "holds":
                met.append(subset)
            return answer.verdict == "violated"

        found = frozenset(names)
        for name in reversed(names):
            if (yield from conflict(found - {name})):
                found -= {name}
        for size in range(1, len(found)):
            for subset in map(frozenset, islice(combinations(names, size), _MOST_SUBSETS)):
                if (yield from conflict(subset)):
                    return subset
        return found
