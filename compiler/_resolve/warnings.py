"""Warnings of names that are declared and never used, or used and never declared."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from .._source.diagnostic import Diagnostic, Label, did_you_mean, placed
from .._source.source import Source
from .._syntax.limits import MAX_DIAGNOSTICS
from .symbols import Resolution

# A pattern's variables are left alone: naming an ignored port says what it is.
_LOCAL = frozenset(["parameter", "variable"])
_OFFERED = frozenset([
    "type", "constant", "function", "template", "network", "checker", "condition", "ghost",
    "free variable",
])  # fmt: skip


def unused_names(source: Source, resolution: Resolution, *, is_whole: bool) -> Iterator[Diagnostic]:
    """A file may offer more than one program needs, unless it `is_whole` and is the main one."""
    # Many spliced names share one long list of symbols, which is read only once.
    uses = {
        id(symbols): symbols
        for span, symbols in resolution.references.items()
        if span not in resolution.redeclarations
    }
    used = set(chain.from_iterable(uses.values()))
    used |= {each.origin for each in used if each.kind == "constructor" and each.origin}
    for symbol in resolution.symbols.values():
        text, span, splices = symbol.name
        if symbol in used or splices or text[0] == "_":
            continue
        is_own = is_whole and span.start <= len(source.text)
        if symbol.kind in _LOCAL or (is_own and symbol.kind in _OFFERED):
            message = f"the {symbol.kind} `{text}` is never used"
            yield placed("W0204", message, source, [Label(span)])


def unknown_names(source: Source, resolution: Resolution) -> Iterator[Diagnostic]:
    """For a program that compiles, so these are all in code that elaboration never reached."""
    for what, name, sought_in, *_ in islice(resolution.unknown, MAX_DIAGNOSTICS):
        message = f"unknown {what} `{source.excerpt(name.span)}`"
        label = Label(name.span, "this will be an error once this code is used")
        fix = did_you_mean(name.text, chain.from_iterable(sought_in))
        yield placed("W0208", message, source, [label], fix)
