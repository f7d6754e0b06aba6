"""An explanation, before it is laid out for a terminal or a page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .._source.diagnostic import Label
from .._source.render import Styled, render_labels
from .._source.source import Source


class Excerpt(NamedTuple):
    """Labelled places in the source. `colour` is that of the first."""

    source: Source
    labels: Sequence[Label]
    colour: str = "red"


Remark = Styled | Excerpt


def rendered(remarks: Iterable[Remark]) -> Iterator[Styled]:
    for each in remarks:
        if isinstance(each, Excerpt):
            yield from render_labels(*each)
        else:
            yield each
