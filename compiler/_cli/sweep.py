"""`--sweep`: the combinations of constants that it asks for, and messages that name them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from math import prod

from .._design.loaded import LoadedDesign
from .._runtime.values import CHARACTER
from .._source.diagnostic import CompileError, Diagnostic, HumecError, UsageError, render
from .._source.render import FRAME, printable
from .._verify.outcome import Combination, spelled
from .common import report, show

MAX_COMBINATIONS = 1_000
_MAX_NAMED = 6
# A name comes first, as its primes are not quotes.
_TOKEN = re.compile(rf"""\w[\w'’′]*|{CHARACTER}|["“”](?:\\.|[^"“”\\])*["“”]|<<|>>|.""", re.DOTALL)
# As a value, `2-8` would be -6.
_RANGE_OR_LIST = re.compile(r"[\[{]?\d+(?:(?:[\s;:,]+|\s*\.\.+\s*|-| to )\d+)+[\]}]?")
_NESTING = dict.fromkeys(["(", "[", "{", "<<"], 1) | dict.fromkeys([")", "]", "}", ">>"], -1)


def combinations(sweeps: Sequence[tuple[str, str]], fixed: Collection[str]) -> list[Combination]:
    """The last constant varies fastest. With no sweep there is one, and it is empty."""
    values: dict[str, list[str]] = {}
    for name, text in sweeps:
        if name in values:
            raise UsageError(f"`{name}` is swept twice; give all its values in one --sweep")
        if name in fixed:
            raise UsageError(f"`{name}` has both a --sweep and a -D; drop one of them")
        values[name] = list(dict.fromkeys(_values(name, text)))
    if (count := prod(map(len, values.values()))) > MAX_COMBINATIONS:
        raise UsageError(
            f"this sweep has {count:,} combinations, and the limit is {MAX_COMBINATIONS:,}; "
            "split it into several commands"
        )
    return [tuple(zip(values, each, strict=True)) for each in product(*values.values())]


def _values(name: str, text: str) -> Iterator[str]:
    """Only a comma outside brackets and quotes ends a value."""
    flag = f"--sweep {name}={text if len(text) <= 60 else text[:57] + '...'}"
    commas, depth = [], 0
    for token in _TOKEN.finditer(text):
        depth += _NESTING.get(token[0], 0)
        if depth < 0:
            break
        if token[0] == "," and not depth:
            commas.append(token.start())
    if depth:
        raise UsageError(f"{flag}: its brackets do not match")
    for start, end in zip([-1, *commas], [*commas, len(text)], strict=True):
        value = text[start + 1 : end].strip()
        if not value:
            advice = "; if a space follows the comma, put the list in quotes" * (end == len(text))
            raise UsageError(f"{flag}: a value is empty{advice}")
        if other := re.match(r"([\w.]+)\s*=(?!=)", value):
            raise UsageError(f"{flag}: give `{other[1]}` a --sweep of its own")
        if _RANGE_OR_LIST.fullmatch(value):
            raise UsageError(f"{flag}: list each value, with commas between, as in {name}=2,4,8")
        yield value


def refuse_stray_values(files: Sequence[str]) -> None:
    """The shell makes files of the rest of `N=2 4 8` and of `N={2,4,8}`."""
    for file in files:
        if re.fullmatch(r"[\d,]+|[\w.]+=[^/]+", file) and not os.path.lexists(file):
            raise UsageError(
                f"`{file}` is not a file; if it is a value, list them all as in --sweep N=2,4,8"
            )


def report_loading(sizes: Mapping[Combination, LoadedDesign | HumecError]) -> None:
    """Show each warning and error of one file once, with the combinations that have it."""
    found: dict[str, tuple[Diagnostic | HumecError, dict[Combination, None]]] = {}
    for combination, loaded in sizes.items():
        problems: Sequence[Diagnostic | HumecError]
        if isinstance(loaded, LoadedDesign):
            problems = loaded.warnings
        else:
            problems = loaded.diagnostics if isinstance(loaded, CompileError) else [loaded]
        for each in problems:
            found.setdefault(str(each), (each, {}))[1][combination] = None
    for problem, where in found.values():
        if isinstance(problem, HumecError):
            report(problem)  # One that depends on the combination names the value at fault.
        elif len(where) == len(sizes) > 1:
            show_noted(problem, "at every size" * problem.is_error)
        else:
            show_noted(problem, note_on(list(where)))


def note_on(where: Sequence[Combination]) -> str:
    named = "; ".join(map(spelled, where[:_MAX_NAMED]))
    more = f" and {len(where) - _MAX_NAMED:,} more" * (len(where) > _MAX_NAMED)
    return named and f"with {named}{more}"


def show_noted(diagnostic: Diagnostic, note: str) -> None:
    noted = [("  = note: ", FRAME), (f"{printable(note)}\n", "")] if note else []
    show([*render(diagnostic), *noted, ("\n", "")])
