"""What a client and a host send each other, once they are known to have the same humec."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from ..codec import Codec

Action = Literal["submit", "reply", "pause", "resume", "kill"]
Unpack = Callable[[], Codec]
"""It makes the host's side of the client's codec, or raises HumecError to say what the host lacks.

The message completes "the worker ...".
"""


class Setup(NamedTuple):
    """The client's first message. `unpack` is a pickled Unpack, which may well fail to load."""

    unpack: bytes
    threads: int


class Ready(NamedTuple):
    """The host's first, unless it is Unfit. Searches may have `megabytes` of its machine."""

    megabytes: int


class Unfit(NamedTuple):
    why: str


class Command(NamedTuple):
    """For the worker with this `number`. Work and replies are in the client's codec."""

    number: int
    action: Action
    arguments: tuple[object, ...]


class Started:
    """A worker has loaded the design of its work."""


class Report(NamedTuple):
    """By number: what workers sent, and their megabytes without and with their tools."""

    messages: list[tuple[int, object]]
    megabytes: dict[int, float]
    with_tools: dict[int, float]
