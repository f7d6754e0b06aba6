"""What evaluating an expression does besides giving a value."""

from __future__ import annotations

from typing import NamedTuple

from humec._ir.graph import Graph
from humec._ir.properties import NO_FAULT, Fault
from humec._ir.terms import FALSE, TRUE, Term


class Effects(NamedTuple):
    fault: Fault = NO_FAULT
    absent: Term = FALSE
    """Evaluation reached a value that is absent in this cycle."""
    complete: Term = TRUE
    """Every value that the expression names is present, whether evaluation reaches it or not."""
    has_implies: bool = False

    def then(self, graph: Graph, later: Effects, condition: Term = TRUE) -> Effects:
        """These effects, and then, if the condition holds, the `later` ones."""
        if later is NO_EFFECTS:
            return self
        fails = graph.without(graph.and_(condition, later.fault.fails), self.absent)
        fault = self.fault
        if fails is not FALSE:
            site = later.fault.site
            fault = Fault(graph.or_(fault.fails, fails), graph.ite(fault.fails, fault.site, site))
        return Effects(
            fault,
            graph.or_(self.absent, graph.and_(condition, later.absent)),
            graph.and_(self.complete, later.complete),
            self.has_implies or later.has_implies,
        )


NO_EFFECTS = Effects()
