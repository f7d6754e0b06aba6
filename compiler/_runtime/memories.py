"""Values with memories in them, each of which is a list."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any


class Digested(list[int]):
    """A memory that keeps a 128-bit digest of itself, so that comparing it takes constant time."""

    def __init__(self, words: Iterable[int], digest: int | None = None) -> None:
        super().__init__(words)
        self.digest = digest or 0
        for index, word in enumerate(self if digest is None else ()):
            self.digest ^= _item_digest(index, word)

    def __setitem__(self, index: Any, word: Any) -> None:
        self.digest ^= _item_digest(index, self[index]) ^ _item_digest(index, word)
        super().__setitem__(index, word)

    def copy(self) -> Digested:
        return Digested(self, self.digest)


def _item_digest(index: int, word: int) -> int:
    from hashlib import blake2b  # It is slow to load, and few runs come here.

    return word and int.from_bytes(blake2b(b"%x %x" % (index, word), digest_size=16).digest())


def with_digests(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(with_digests, value))
    return Digested(value) if type(value) is list else value


def digests(value: Any) -> Any:
    """Of a value `with_digests`: something to hash and compare, which later writes leave alone."""
    if isinstance(value, tuple):
        return tuple(map(digests, value))
    return value.digest if isinstance(value, Digested) else value


def flattened(value: Any, slots: Sequence[int | range]) -> tuple[int, ...] | None:
    """Its leaves. `slots` says which of them each part of the value holds."""
    if value is None:
        return None
    leaves: dict[int, int] = {}
    for slot, part in zip(slots, value if len(slots) > 1 else [value], strict=True):
        leaves.update([(slot, part)] if isinstance(slot, int) else zip(slot, part, strict=True))
    return tuple([leaves[leaf] for leaf in range(len(leaves))])
