"""Verifying a random program with one cache while it is edited, and again without a cache."""

import random
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import humec
from trust.generate import random_program, random_program_in_environment
from trust.layout import Text

SWAPS = [
    ["==", "!=", "<=", ">=", "<", ">"],
    ["+", "-", "*"],
    ["&&", "||", "implies"],
    ["true", "false"],
    ["always", "eventually"],
    ["fair", "match"],
    ["0", "1", "2", "3"],
]
EDITS_IN_A_ROUND = 3
TOKEN = re.compile(r"->|[\w']+|[=!<>]=|&&|\|\||\S")


class Trial(NamedTuple):
    cached: bool
    fault: str


def edited(text, rng):
    """One token is changed, or one declaration is dropped. It may well not compile."""
    if rng.random() < 0.2:
        declarations = text.split(";")
        del declarations[rng.randrange(len(declarations))]
        return ";".join(declarations)
    if not (tokens := list(TOKEN.finditer(text))):
        return text
    token = rng.choice(tokens)
    nearby = [each[0] for each in tokens if abs(each.start() - token.start()) < 80]
    choices = next((each for each in SWAPS if token[0] in each), nearby)
    return text[: token.start()] + rng.choice(choices) + text[token.end() :]


def _seen(result):
    length = result.shortest and len(result.trace.cycles)
    return result.verdict, result.vacuous, result.assumptions, result.exit_code, length


def try_edits(seed, rounds=4, engine="abc"):
    rng = random.Random(seed)
    program = (random_program_in_environment if seed % 3 == 0 else random_program)(seed)
    text, trials = Text(program), []
    with TemporaryDirectory() as folder:

        def load(files):
            for name, content in files.items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_text(content)
            return humec.load(Path(folder, "main.hume"), schedule=program.schedule, top=text.top)

        def verify(**options):
            return humec.verify(design, engine=engine, jobs=1, timeout=60, **options)

        files, cache = dict(text.files), Path(folder, "cache")
        design = load(files)
        verify(cache=cache)
        left = rounds * EDITS_IN_A_ROUND
        while left:
            name = rng.choice(sorted(files))
            changed = {**files, name: edited(files[name], rng)}
            if changed == files:
                continue
            try:
                design = load(changed)
            except humec.HumecError:
                continue
            files, left = changed, left - 1
            if left % EDITS_IN_A_ROUND:
                continue
            for kept, fresh in zip(verify(cache=cache), verify(), strict=True):
                fault = f"seed {seed}, `{kept.name}`: {_seen(kept)}, not {_seen(fresh)}\n{files}"
                trials.append(Trial(kept.cached, fault * (_seen(kept) != _seen(fresh))))
    return trials
