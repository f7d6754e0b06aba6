"""The engine `induction`."""

from __future__ import annotations

from collections.abc import Sequence

from humec.hooks import Answer, Engine, Task, Tool

from .solvers.finding import solver_tool


class InductionEngine(Engine):
    name = "induction"
    description = "k-induction on words, in which a design's invariants help each other"
    takes_depth = True
    shares_proofs = True

    def tools(self) -> Sequence[Tool]:
        return (solver_tool(),)

    def suitability(self, task: Task) -> float:
        """It comes last: the others always finish on a small design, and this one may not."""
        return 0.4

    def solve(self, task: Task) -> Answer:
        from .search import Search  # Most runs only ask whether it suits a check.

        return Search(task).run()
