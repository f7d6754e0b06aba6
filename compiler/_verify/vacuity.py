"""Finding the proofs that hold only because what they speak of never happens."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from humec._diagnostics.diagnostic import Diagnostic, Label
from humec._ir.properties import NO_FAULT, Check, Condition, Formula, Premise
from humec._ir.terms import FALSE, TRUE, Term
from humec._verify.job import Job
from humec._verify.question import Question
from humec._verify.results import Result

if TYPE_CHECKING:
    from humec._api.design import Design

_Topic = tuple["Design", Term | Formula]


def _topic(job: Job, premise: Premise) -> _Topic:
    formula = premise.formula
    atom = formula.args[0].atom if formula.op == "eventually" else None
    return job.design, atom.term if atom else formula


def ghost_premises(design: Design) -> list[Premise]:
    return [
        Premise(
            Formula(
                "eventually", (Formula("atom", atom=Condition(each.updated, NO_FAULT, each.span)),)
            ),
            f"the ghost `{each.name}` is never updated",
            each.span,
        )
        for each in (design.network.ghosts if design._has_network else ())
    ]


class Vacuity:
    """Has each premise asked once for a design, and keeps the answers."""

    def __init__(self, submit: Callable[[Question], None]) -> None:
        self._submit = submit
        self._topics: dict[Job, _Topic] = {}
        self._answers: dict[_Topic, Result | None] = {}

    def ask(self, job: Job, premises: Sequence[Premise]) -> None:
        for premise in premises:
            topic = _topic(job, premise)
            if topic[1] not in (TRUE, FALSE) and topic not in self._answers:
                question = Question.like(job, Check("premise", "never", formula=premise.formula))
                self._topics[question], self._answers[topic] = topic, None
                self._submit(question)

    def receive(self, question: Question, result: Result) -> None:
        self._answers[self._topics.pop(question)] = result

    def knows(self, job: Job) -> bool:
        topics = (_topic(job, premise) for premise in job.check.premises)
        return all(self._answers.get(topic, True) for topic in topics)

    def impossible(self, job: Job, premises: Sequence[Premise]) -> Iterator[Premise]:
        for premise in premises:
            topic = _topic(job, premise)
            answer = self._answers.get(topic)
            if topic[1] is FALSE or (answer and answer.verdict == "violated"):
                yield premise

    def doubtful(self, job: Job, premises: Sequence[Premise]) -> Iterator[tuple[Premise, str]]:
        """Those that got no answer, and why not."""
        for premise in premises:
            answer = self._answers.get(_topic(job, premise))
            if answer and answer.verdict == "unknown":
                yield premise, (answer.reason or "no answer").replace("\n", "; ")

    def judged(self, job: Job, result: Result) -> Result:
        """A proof, once its premises are known."""

        def complaint(premise: Premise) -> str:
            return f"{premise.complaint} (line {job.design.source.position(premise.span.start)[0]})"

        premises = job.check.premises
        empty = [f"vacuous: {complaint(each)}" for each in self.impossible(job, premises)]
        doubts = [
            f"may be vacuous: could not tell whether {complaint(premise)}: {reason}"
            for premise, reason in self.doubtful(job, premises)
        ]
        notes = (*result.notes, *dict.fromkeys(empty or doubts))
        return replace(result, vacuous=result.vacuous or bool(empty), notes=notes)

    def warnings(self, job: Job) -> Iterator[Diagnostic]:
        for premise in self.impossible(job, job.check.premises):
            yield Diagnostic(
                "W0401",
                f"`{job.check.name}` holds, but vacuously",
                job.design.source,
                (Label(premise.span, premise.complaint),),
                "correct the check or the program. To claim that values never appear, say so with "
                "`present`; to accept every empty proof, pass --allow-vacuous",
            )

    def ghost_warnings(self, job: Job, premises: Sequence[Premise]) -> Iterator[Diagnostic]:
        source = job.design.source
        for premise in self.impossible(job, premises):
            label = Label(premise.span, "in every cycle, its update reads a value that is absent")
            fix = "test for each value with `present(...)`, or keep one in another ghost"
            yield Diagnostic("W0402", premise.complaint, source, (label,), fix)
        for premise, reason in self.doubtful(job, premises):
            message = f"could not tell whether {premise.complaint}"
            yield Diagnostic("W0402", message, source, (Label(premise.span, reason),))
