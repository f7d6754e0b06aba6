"""The bodies of the interface's functions: reset, step and release."""

from __future__ import annotations

from itertools import count
from typing import Any

from humec._ir.terms import TRUE, Term

from .boxes import BoxSteps
from .expressions import Block
from .monitors import Monitors
from .storage import Storage
from .syntax import comment, when
from .types import NATIVE_WIDTH, Place


def step_body(storage: Storage, functions: list[str]) -> list[str]:
    """Adds each box's functions to `functions`. It leaves any heap to the caller."""
    network = storage.network
    boxes = [BoxSteps(storage, number, functions) for number in range(len(network.boxes))]
    steps = [
        line
        for step, box in network.steps()
        for line in (boxes[box].match() if step == "match" else boxes[box].write())
    ]
    ports = list(zip(storage.ports, network.streams, strict=True))
    sections = [
        [
            *(f"s->{port}.valid = 0;" for port, stream in ports if not stream.is_input),
            *_drawing(storage),
            *_inputs(storage),
        ],
        steps,
        _outputs(storage) + _readiness(storage),
        Monitors(storage).statements(),
    ]
    return [line for section in sections if section for line in ("", *section)]


def _drawing(storage: Storage) -> list[str]:
    lines = []
    for is_constant in (True, False):
        draws = []
        for number, free in enumerate(storage.network.frees):
            for leaf, width in enumerate(
                free.type.widths if free.is_constant == is_constant else ()
            ):
                target = storage.types.leaf(storage.frees[number], leaf)
                arguments = f"&s->hooks, &s->bits, {number}, {width}"
                if width > NATIVE_WIDTH:
                    draws.append(f"hume_wide_draw({arguments}, {target}.limb);")
                elif width:
                    draws.append(f"{target} = hume_draw({arguments});")
        lines += when(["s->cycle == 1"] if is_constant else [], draws)
    return lines


def _inputs(storage: Storage) -> list[str]:
    lines = []
    for port, stream in zip(storage.ports, storage.network.streams, strict=True):
        if stream.is_input:
            slot = storage.wires[stream.wire]
            arrival = [f"{slot.value.text} = s->{port}.value;", f"s->{port}.valid = 0;"]
            lines += when(
                [f"s->{port}.valid", f"!{slot.full}"], arrival + storage.fill(stream.wire)
            )
    return lines


def _outputs(storage: Storage) -> list[str]:
    lines = []
    for port, stream in zip(storage.ports, storage.network.streams, strict=True):
        if stream.is_input:
            continue
        slot, tests = storage.wires[stream.wire], []
        if stream.may_pause:
            # A design that waits for a stalled output, or has just stopped waiting, is not stuck.
            lines += [
                f"now->active |= s->{port}.is_waiting;",
                f"now->active |= s->{port}.is_waiting = {slot.full} && s->{port}.stall;",
            ]
            tests = [f"!s->{port}.stall"]
        leaving = [f"s->{port}.value = {slot.value.text};", f"s->{port}.valid = 1;"]
        leaving += [*storage.note_take(stream.wire), f"{slot.full} = 0;"]
        lines += when([slot.full, *tests], leaving)
    return lines


def _readiness(storage: Storage) -> list[str]:
    empty = storage.layout.occupancy.empty_wires
    return [
        f"s->{port}.ready = !{storage.wires[stream.wire].full};"
        for port, stream in zip(storage.ports, storage.network.streams, strict=True)
        if stream.is_input and stream.wire not in empty
    ]


def collecting(storage: Storage) -> list[str]:
    """Once the heap has doubled, keep only the strings that the state still holds."""
    moves = []
    places = [(slot.value, [slot.full]) for _, slot in storage.lasting()]
    for place, tests in places + [(ghost, []) for ghost in storage.ghosts]:
        for leaf in (n for n, width in enumerate(place.type.widths) if not width):
            text = storage.types.leaf(place, leaf)
            moves += when(tests, [f"{text} = hume_keep(&s->heap, {text}.bytes, {text}.length);"])
    body = ["struct hume_block *old = s->heap.newest;", "s->heap.newest = NULL;"]
    body += ["s->heap.used = 0;", *moves, "s->heap.kept = s->heap.used;", "hume_free_blocks(old);"]
    return when(["s->heap.used > 2 * s->heap.kept + 32768"], body)


def reset_body(storage: Storage) -> list[str]:
    """For a state that is all zeros. Call it after `step_body`."""
    network, serials = storage.network, count(1)
    lines = storage.pools.numbering(storage.owners())
    for slot, wire in zip(storage.wires, network.wires, strict=True):
        if wire.initial is not None:
            lines += [f"{slot.full} = 1;", *_initially(storage, slot.value, wire.initial, serials)]
    for place, ghost in zip(storage.ghosts, network.ghosts, strict=True):
        lines += _initially(storage, place, ghost.initial, serials)
    for port, stream in zip(storage.ports, network.streams, strict=True):
        if stream.is_input and network.wires[stream.wire].initial is None:
            lines.append(f"s->{port}.ready = 1;")
    lines += ["s->assumed = 1;"] if network.frees else []
    return [comment("Everything else starts at zero."), *lines] if lines else []


def _initially(
    storage: Storage, place: Place, leaves: tuple[Any, ...], serials: count[int]
) -> list[str]:
    pools, lines = storage.pools, []
    if memories := pools.within(place.type):
        for part, leaf in storage.types.parts(place):
            if leaf not in memories:
                lines += _initially(storage, part, leaves[leaf : leaf + 1], serials)
            elif any(leaves[leaf]):
                type_, is_uniform = memories[leaf], len(set(leaves[leaf])) == 1
                table = pools.table(leaves[leaf][: 1 if is_uniform else None], type_.width)
                item = f"{table}[{0 if is_uniform else 'i'}]"
                lines += pools.filling(type_, pools.buffer(type_, part.text), item)
    elif any(leaves):
        terms = [
            Term("const", w, (), leaf) for w, leaf in zip(place.type.widths, leaves, strict=True)
        ]
        block = Block(storage, (), str, serials)
        (stores,) = block.stores([(place, terms, TRUE)])
        lines = block.lines + stores
    return lines
