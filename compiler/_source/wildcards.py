"""Names with `*` and `?` in them, as `--only` and `--show` take."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from fnmatch import translate

from .diagnostic import did_you_mean


def literal_start(pattern: str) -> str:
    """All before the first wildcard."""
    return re.split(r"[*?]", pattern, maxsplit=1)[0]


def has_wildcard(pattern: str) -> bool:
    return literal_start(pattern) != pattern


def matcher(pattern: str) -> Callable[[str], object]:
    """Brackets stand for themselves, since names have them."""
    return re.compile(translate(pattern.replace("[", "[[]"))).match


def matching(pattern: str, names: Collection[str]) -> list[str]:
    """An exact name stands for itself alone, whatever is in it."""
    if pattern in names:
        return [pattern]
    return list(filter(matcher(pattern), names)) if has_wildcard(pattern) else []


def suggestion(pattern: str, names: Collection[str]) -> str | None:
    """For a pattern that matches nothing. Most often it lacks the path before the name."""
    if longer := next(filter(matcher(f"*.{pattern}"), names), None):
        return f"did you mean `{f'*.{pattern}' if has_wildcard(pattern) else longer}`?"
    # An instance, or a check with its kind, as a result's line has it.
    for guess in (f"{pattern}.*", f"*.{pattern}.*", pattern.rpartition(" ")[2]):
        if matching(guess, names):
            return f"did you mean `{guess}`?"
    return did_you_mean(re.sub(r"[*?]", "", pattern), names)
