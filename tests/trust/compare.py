"""Asking humec and the naive checker the same questions."""

from typing import NamedTuple

import humec
from trust.cycles import Runs
from trust.generate import random_program
from trust.model import FAIRNESS, TEMPORAL_KINDS, source
from trust.naive import answer


class Comparison(NamedTuple):
    """`fault` is empty if the two agree. `delicate` verdicts change with the level of fairness."""

    engine: str
    fairness: str
    kind: str
    verdict: str
    delicate: bool
    measured: bool
    fault: str


def compare(program, engine, label=""):
    """A temporal check on `fair` boxes is verified at every level; any other at one of them."""
    runs, text = Runs(program), source(program)
    design = humec.loads(text, schedule=program.schedule)
    asked = {level: {} for level in FAIRNESS}
    for check in program.checks:
        answers = {level: answer(runs, check, level) for level in FAIRNESS}
        delicate = len(set(answers.values())) > 1
        at_stake = check.kind in TEMPORAL_KINDS and any(box.fair for box in program.boxes)
        levels = FAIRNESS if at_stake else [FAIRNESS[(len(text) + len(check.name)) % 3]]
        if check.kind != "runtime" or runs.failing or "runtime" in _names(design):
            for level in levels:
                asked[level][check.name] = (check, answers[level], delicate)
    for level, questions in asked.items():
        if not questions:
            continue
        options = {"engine": engine, "fairness": level, "jobs": 1, "timeout": 120}
        results = {each.name: each for each in humec.verify(design, only=questions, **options)}
        for name, (check, expected, delicate) in questions.items():
            result = results[name].to_json()
            fault = _fault(result, expected)
            if fault:
                options = f"--engine {engine} --fairness {level} --schedule {program.schedule}"
                fault = f"{label}{fault}\n-- {options} --only {name}\n{text}"
            shown = level if check.kind in TEMPORAL_KINDS else "-"
            measured = bool(result["shortest"] and expected.cycles)
            yield Comparison(
                engine, shown, check.kind, result["verdict"], delicate, measured, fault
            )


def _names(design):
    return [check.name for check in design.network.checks]


def _fault(result, expected):
    if result["verdict"] != expected.verdict:
        return f"expected {expected.verdict}, got {result['verdict']} ({result['reason']})"
    if expected.cycles:
        length = len(result["trace"]["cycles"])
        if length < expected.cycles or (result["shortest"] and length > expected.cycles):
            return f"the shortest run has {expected.cycles} cycles, not {length}"
    return ""


def compare_seed(seed, engine):
    return list(compare(random_program(seed), engine, f"seed {seed}: "))
