"""The engine `random`."""

from __future__ import annotations

from collections.abc import Sequence

from humec.hooks import (
    C_COMPILER,
    MACHINE,
    SEARCH_PROGRAM,
    Answer,
    Engine,
    Step,
    Task,
    Tool,
    Workspace,
    c_command,
    plural,
)
from humec.ir import FALSE

SECONDS = 10.0
"""Of searching, if there is no timeout."""
_SHARE_OF_TIMEOUT = 0.75
_LONGEST_RUN = 1 << 18
_REPLAYED_REGISTERS = 1 << 26
"""A replay keeps every cycle's state, so a large state means shorter runs."""
_SHORTENING_CHARACTERS = 1 << 36
"""The steps to spend in search of a shorter run, times the length of the C."""
_MAX_OPTIMISED = 400_000


class RandomEngine(Engine):
    name = "random"
    description = "random runs at native speed, which find deep bugs and prove nothing"
    only_refutes = True

    def tools(self) -> Sequence[Tool]:
        return (C_COMPILER,)

    def suitability(self, task: Task) -> float:
        return 0.1 if task.check.kind != "progress" and C_COMPILER.find() else 0

    def solve(self, task: Task) -> Answer:
        machine = task.compilation[MACHINE]
        if machine.goals[0].bad is None:
            return Answer.unknown("only an infinite run can break it, and random runs are finite")
        if machine.goals[0].bad is FALSE:
            return Answer.unknown(_unproved("there is no run to look for"))
        text, choices = task.compilation[SEARCH_PROGRAM]
        longest = min(_LONGEST_RUN, _REPLAYED_REGISTERS // (len(machine.registers) + 1) + 1)
        steps: list[Step] = []
        tried = ""

        def read(line: str) -> None:
            nonlocal tried
            match line.split():
                case "step", *words:
                    pairs = zip(choices, words, strict=True)
                    steps.append({key: int(word, 16) for key, word in pairs if word != "0"})
                case "tried", runs, cycles:
                    tried = (
                        f"found nothing in {plural(int(runs), 'run')} of up to "
                        f"{plural(longest, 'cycle')}, {int(cycles):,} in all"
                    )
                    task.report(tried)
                    task.post(Answer.unknown(tried))

        with Workspace() as workspace:
            task.report("compiling")
            workspace.write("search.c", text)
            level = 1 if len(text) < _MAX_OPTIMISED else 0
            build = c_command("search.c", "search", level, "-std=c99")
            if (finished := workspace.run(build, task.budget)).status:
                raise finished.failure()
            left = task.budget.remaining()
            seconds = SECONDS if left is None else _SHARE_OF_TIMEOUT * left
            limits = longest, _SHORTENING_CHARACTERS // len(text), seconds
            search = [str(workspace.folder / "search"), *map(str, limits)]
            finished = workspace.run(search, task.budget, read)
        if finished.status or not (steps or tried):
            raise finished.failure()
        if steps:
            return Answer.counterexample(steps)
        return Answer.unknown(_unproved(tried) + ", or raise --timeout" * bool(choices))


def _unproved(finding: str) -> str:
    return f"{finding}; random runs prove nothing, so use another engine"
