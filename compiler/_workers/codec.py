"""Pickling messages that refer to large objects which both sides have."""

from __future__ import annotations

import io
import pickle
from collections.abc import Callable, Sequence
from typing import Any

Group = Sequence[object]


class Codec:
    """Pickles the objects of the `groups` by position.

    In place of a group there may be a function, which makes it when a message first refers to it.
    """

    def __init__(self, groups: Sequence[Group | Callable[[], Group]]) -> None:
        made: dict[int, Group] = {}
        positions: dict[int, tuple[int, int]] = {}

        def keep(number: int, group: Group) -> None:
            made[number] = group
            positions.update({id(each): (number, n) for n, each in enumerate(group)})

        for number, group in enumerate(groups):
            if not callable(group):
                keep(number, group)

        class Pickler(pickle.Pickler):
            def persistent_id(self, item: object) -> tuple[int, int] | None:
                return positions.get(id(item))

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, position: tuple[int, int]) -> object:
                number, n = position
                if number not in made and callable(make := groups[number]):
                    keep(number, make())
                return made[number][n]

        self._pickler, self._unpickler = Pickler, Unpickler

    def dumps(self, item: object) -> bytes:
        self._pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(item)
        return buffer.getvalue()

    def loads(self, data: bytes) -> Any:
        return self._unpickler(io.BytesIO(data)).load()
