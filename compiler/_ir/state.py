"""Telling a box's state from its declared ports: each state variable is a last input and output."""

from __future__ import annotations

from typing import TypeVar

from .network import Behaviour, Box, Network

_T = TypeVar("_T")


def without_state(behaviour: Behaviour, side: tuple[_T, ...]) -> tuple[_T, ...]:
    """`side` has an item, such as a port or a wire, for each input or for each output."""
    return side[: len(side) - len(behaviour.state)]


def state_positions(behaviour: Behaviour, side: tuple[object, ...]) -> range:
    return range(len(side) - len(behaviour.state), len(side))


def state_wires(box: Box) -> tuple[int, ...]:
    return tuple(box.inputs[port] for port in state_positions(box.behaviour, box.inputs))


def all_state_wires(network: Network) -> set[int]:
    return {wire for box in network.boxes for wire in state_wires(box)}
