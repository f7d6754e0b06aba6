"""One check on one engine."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from time import monotonic
from typing import TYPE_CHECKING

from humec._diagnostics.diagnostic import CompileError, HumecError
from humec._ir.properties import Check, Fairness
from humec._pipeline.keys import CHECKS, FAIRNESS
from humec._verify.results import Result
from humec._verify.task import Answer, Budget, LimitReached, Task, ToolError

if TYPE_CHECKING:
    from humec._api.design import Design

_ABOUT_INFINITE_RUNS = ("property", "never", "progress")


@dataclass(frozen=True, eq=False)
class Job:
    """It can be pickled, and run anywhere. `position` is its check's among the design's."""

    design: Design
    position: int
    engine: str
    fairness: Fairness = "strong"
    seconds: float | None = None
    megabytes: int | None = None

    @property
    def check(self) -> Check:
        return self.design._compilation[CHECKS][self.position]

    def budget(self) -> Budget:
        """A budget whose time starts now."""
        return Budget(self.seconds, self.megabytes)

    def run(
        self, budget: Budget | None = None, report: Callable[[str], None] = lambda words: None
    ) -> Result:
        """Whatever goes wrong, there is a result."""
        budget = budget or self.budget()
        try:
            return self._judge(self._solve(budget, report), budget, report)
        except LimitReached as error:
            return self.unknown(budget, str(error))
        except CompileError as error:
            problems = (
                "; ".join(filter(None, (each.message, each.fix))) for each in error.diagnostics
            )
            return self.unknown(budget, "\n".join(problems))
        except HumecError as error:
            return self.unknown(budget, str(error), failed=True)
        except MemoryError:
            return self.unknown(budget, "humec ran out of memory")
        except Exception as error:
            reason = f"a bug in humec or its engine `{self.engine}`: {error!r}"
            return self.unknown(budget, reason, failed=True)

    def unknown(self, budget: Budget, reason: str | None, *, failed: bool = False) -> Result:
        return Result(
            file=self.design.source.name,
            name=self.check.name,
            kind=self.check.kind,
            verdict="unknown",
            engine=self.engine,
            seconds=monotonic() - budget.started,
            reason=reason,
            _failed=failed,
        )

    def _solve(self, budget: Budget, report: Callable[[str], None]) -> Answer:
        engine = self.design._registry.engines[self.engine]
        missing = [tool for tool in engine.tools() if tool.find() is None]
        if missing:
            raise ToolError(
                "\n".join(f"{tool.name} is missing: {tool.install}" for tool in missing)
            )
        compilation = self.design._compilation.given(CHECKS, (self.check,))
        compilation = compilation.given(FAIRNESS, self.fairness)
        return engine.solve(Task(self.check, compilation, self.design._emit, budget, report))

    def _judge(self, answer: Answer, budget: Budget, report: Callable[[str], None]) -> Result:
        if answer.status not in ("none", "found"):
            return replace(self.unknown(budget, answer.reason), states=answer.states)
        trace = None
        if answer.status == "found":
            from humec._verify.replay import replay

            report("replaying the run in the simulator")
            trace = replay(self.design, self.check, answer, self.fairness)
        wants_run = self.check.kind == "cover"
        return replace(
            self.unknown(budget, None),
            verdict="holds" if (trace is not None) == wants_run else "violated",
            states=answer.states,
            trace=trace,
            shortest=trace is not None and answer.shortest,
            fairness=self.fairness if self.check.kind in _ABOUT_INFINITE_RUNS else None,
        )
