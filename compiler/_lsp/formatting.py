"""`humec fmt` on a buffer."""

from __future__ import annotations

from .._format.formatter import format_source
from .._frontend.analysis import room_to_recurse
from .._source.diagnostic import CompileError
from .._source.source import Span
from .files import Files, Json
from .places import Places, shared_length


def formatting(files: Files, path: str) -> list[Json]:
    """No edit for a text with a syntax error: its diagnostic says enough, and saving must go on."""
    if not files.is_hume(path):
        return []
    source, _ = files.source(path)
    old = source.text
    try:
        with room_to_recurse():
            new = "\ufeff" * old.startswith("\ufeff") + format_source(source)
    except CompileError:
        return []
    if old == new:
        return []
    # Leave the ends alone, so that a cursor or a mark there stays where it is.
    start = shared_length(old, new)
    kept = shared_length(old[start:][::-1], new[start:][::-1])
    text = new[start : len(new) - kept]
    return [Places(files, path, source).edit(Span(start, len(old) - kept), text)]
