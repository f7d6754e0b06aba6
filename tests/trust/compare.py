"""Asking humec and the naive checker the same questions."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import humec
from trust.cycles import Runs
from trust.evaluate import Undecided
from trust.explicit import Explicit
from trust.generate import random_program, random_program_in_environment, random_program_with_std
from trust.layout import Text, source
from trust.model import FAIRNESS, TEMPORAL_KINDS
from trust.naive import HOLDS, VIOLATED, Checker

INDUCTION_DEPTH = 24
RANDOM_SECONDS = 0.03


class Comparison(NamedTuple):
    """`fault` is empty if the two agree. `delicate` verdicts change with the level of fairness.

    `measured` is for a run whose length was compared, and `vacuous` is None if that was not.
    """

    engine: str
    fairness: str
    kind: str
    verdict: str
    delicate: bool
    measured: bool
    vacuous: bool | None
    fault: str


class Loaded:
    """A program as humec reads it. Its checks go by their names in the flat form."""

    def __init__(self, program):
        text = Text(program)
        with TemporaryDirectory() as folder:
            for name, content in text.files.items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_text(content)
            options = {
                "schedule": program.schedule,
                "plugins": [Explicit(program)],
                "top": text.top,
            }
            self.design = humec.load(Path(folder, "main.hume"), **options)
        self.paths = {check.name: text.path(check.name) for check in program.checks}
        found = {check.name for check in self.design.network.checks}
        self.declared = {name for name, path in self.paths.items() if path in found}

    def verify(self, engine, only=None, **options):
        only, names = only and [self.paths[n] for n in only], {p: n for n, p in self.paths.items()}
        timeout = None if engine == "random" else 120  # It would use all the time that it is given.
        with patch("humec.plugins.random.engine.SECONDS", RANDOM_SECONDS):
            results = humec.verify(
                self.design, engine=engine, jobs=1, timeout=timeout, only=only, **options
            )
        return {names.get(each.name, each.name): each for each in results}


def _questions(checker, declared):
    """A temporal check on `fair` boxes is verified at every level; any other at one of them."""
    asked, program = {level: {} for level in FAIRNESS}, checker.program
    usual = FAIRNESS[len(program.checks) % 3]
    for check in program.checks:
        with suppress(Undecided):
            answers = checker.answers(check)
            if check.name not in declared and answers[usual].verdicts == HOLDS:
                continue
            at_stake = check.kind in TEMPORAL_KINDS and any(box.fair for box in program.boxes)
            for level in FAIRNESS if at_stake else [usual]:
                if answers[level].verdicts != HOLDS | VIOLATED:
                    asked[level][check] = (answers[level], len(set(answers.values())) > 1)
    return asked


def compare(program, engine, label="", limit=None):
    """`limit` is the most checks to verify at each level of fairness."""
    checker, text = Checker(Runs(program)), source(program)
    try:
        loaded = Loaded(program)
    except humec.CompileError as error:
        yield Comparison(engine, "-", "-", "refused", False, False, None, f"{label}{error}\n{text}")
        return
    for level, questions in _questions(checker, loaded.declared).items():
        checks = [*questions][:: len(questions) // (limit or len(questions) + 1) + 1]
        if not checks:
            continue
        only = [check.name for check in checks if check.name in loaded.declared]
        depth = INDUCTION_DEPTH if engine == "induction" else None
        results = loaded.verify(engine, only, fairness=level, depth=depth)
        for check in checks:
            (expected, delicate), result, vacuous = questions[check], results.get(check.name), None
            if depth and _is_rightly_undecided(result, expected):
                continue
            if engine == "random" and result and result.exit_code == 3:
                # Chance may miss a run. The table counts those misses, and nothing else undecided.
                if expected.cycles:
                    yield Comparison(engine, "-", check.kind, "unknown", delicate, False, None, "")
                continue
            if result and result.verdict == "holds" and expected.verdicts == HOLDS:
                with suppress(Undecided):
                    vacuous = checker.vacuous(check, level)
                if depth and any("may be vacuous" in note for note in result.notes):
                    vacuous = None
            if fault := _fault(result, expected, vacuous):
                options = f"--engine {engine} --fairness {level} --schedule {program.schedule}"
                fault = f"{label}{fault}\n-- {options} --only {loaded.paths[check.name]}\n{text}"
            shown = level if check.kind in TEMPORAL_KINDS else "-"
            verdict = result.verdict if result else "missing"
            measured = bool(result and result.shortest and expected.cycles)
            yield Comparison(engine, shown, check.kind, verdict, delicate, measured, vacuous, fault)


def _is_rightly_undecided(result, expected):
    """The search reached its depth, and no shorter run refutes the check. It finds no loops."""
    if result and result.exit_code == 3 and "rule out an endless run" in (result.reason or ""):
        return True
    is_at_depth = result and result.verdict == "unknown" and result.safe_cycles == INDUCTION_DEPTH
    return is_at_depth and not 0 < (expected.cycles or 0) <= INDUCTION_DEPTH


def _fault(result, expected, vacuous):
    wanted = " or ".join(sorted(expected.verdicts))
    if result is None:
        return f"expected {wanted}, but there is no such check"
    if result.verdict not in expected.verdicts:
        return f"expected {wanted}, got {result.verdict} ({result.reason})"
    if result.verdict == "unknown" and result.exit_code != 3:
        return f"exit code {result.exit_code} ({result.reason})"
    if vacuous not in (None, result.vacuous):
        return f"expected vacuous to be {vacuous} {result.notes}"
    if expected.cycles:
        length = len(result.to_json()["trace"]["cycles"])
        if length < expected.cycles or (result.shortest and length > expected.cycles):
            return f"the shortest run has {expected.cycles} cycles, not {length}"
    return ""


def program_for(seed, engine):
    """SPIN would try every value of a wide input, so its programs have none."""
    return random_program(seed, has_wide_inputs=not engine.startswith("spin"))


def compare_seed(seed, engine, limit=None):
    return list(compare(program_for(seed, engine), engine, f"seed {seed}: ", limit))


def compare_std(seed, engine, limit=None):
    return list(compare(random_program_with_std(seed), engine, f"std seed {seed}: ", limit))


def compare_environment(seed, engine, limit=None):
    program = random_program_in_environment(seed)
    return list(compare(program, engine, f"environment seed {seed}: ", limit))
