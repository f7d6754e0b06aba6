"""An engine's answer, in a form that is still of use after an edit outside the check's cone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .._hooks.components import Engine
from .._hooks.task import Answer, Task
from .._ir.machine import Choice
from .._ir.terms import Term
from .._pipeline.keys import SLICED_MACHINE
from .._tools.workspace import version_of


class Entry(NamedTuple):
    """All of it is JSON. It is a proof if it has no `cycles`, and a run otherwise.

    `choices` has, by label, each cycle's value in hexadecimal. `is_by_product` is true of a proof
    that came with another check's.
    """

    engine: str
    tools: Mapping[str, str | None]
    states: int | None
    uses: Sequence[str]
    cycles: int
    choices: Mapping[str, str]
    loop: int | None
    shortest: bool
    is_by_product: bool = False

    def answer(self, task: Task) -> Answer:
        if not self.cycles:
            return Answer("none", states=self.states, uses=self.uses)
        steps: list[dict[tuple[str, int, int], int]] = [{} for _ in range(self.cycles)]
        for choice, label in _labels_in_cone(task).items():
            for step, value in zip(steps, self.choices.get(label, "").split(), strict=False):
                step[choice[:3]] = int(value, 16)
        return Answer("found", steps, self.loop, self.states, shortest=self.shortest)


def entry_of(engine: Engine, task: Task, answer: Answer) -> Entry | None:
    """None for an answer with remarks, as those point at lines that an edit may move."""
    if answer.reason or answer.diagnostics or answer.vacuous:
        return None
    if answer.status != ("found" if answer.steps else "none"):
        return None
    choices = {
        label: " ".join(f"{step.get(choice[:3], 0):x}" for step in answer.steps)
        for choice, label in (_labels_in_cone(task) if answer.steps else {}).items()
    }
    run = len(answer.steps), choices, answer.loop, answer.shortest
    return Entry(engine.name, tool_versions(engine), answer.states, [*answer.uses], *run)


def choice_labels(terms: Sequence[Term]) -> dict[Choice, str]:
    """A distinct text for each choice. Unlike its position, it stays as the design grows."""
    choices: set[Choice] = {term.value for term in terms if term.op == "choice"}
    labels, seen = {}, Counter[str]()
    for choice in sorted(choices):
        seen[name := f"{choice.kind} {choice.detail} {choice.name}"] += 1
        labels[choice] = f"{seen[name]} {name}"
    return labels


def _labels_in_cone(task: Task) -> dict[Choice, str]:
    return choice_labels(task.compilation[SLICED_MACHINE].terms())


_versions: dict[str, dict[str, str | None]] = {}


def tool_versions(engine: Engine) -> dict[str, str | None]:
    """Only workers ask, and each lasts no longer than one `verify`."""
    if engine.name not in _versions:
        _versions[engine.name] = {tool.name: version_of(tool) for tool in engine.tools()}
    return _versions[engine.name]
