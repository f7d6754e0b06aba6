"""Catching a malformed component, or what it gives, before it can break anything else."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from .._ir.malformed import inside, require, require_position, require_type, require_word
from .._ir.network import Network
from .._pipeline.compilation import Pass, validate_values
from .._pipeline.keys import NETWORK, Key
from .._source.diagnostic import Diagnostic
from .components import Backend, Engine, Frontend, Loaded, Option
from .task import Answer, InductionStep, Step, Task

_ATTRIBUTE_TYPES: dict[str, type] = {"name": str, "description": str, "suffix": str, "gives": Key}
_ITEM_TYPES: dict[str, type] = {"needs": Key, "options": Option, "suffixes": str}
_REQUIRED_METHODS: dict[type, str] = {
    Backend: "emit",
    Engine: "solve",
    Frontend: "load",
    Pass: "run",
}


def defects(component: object, base: type) -> Iterator[str]:
    """What is wrong with a component, as phrases such as "has no `name`"."""
    if not isinstance(component, base):
        yield f"is not an instance of {base.__name__}"
        return
    for attribute in base.__annotations__:
        value = getattr(component, attribute, None)
        if value is None:
            yield f"has no `{attribute}`"
        elif attribute in _ATTRIBUTE_TYPES and not isinstance(value, _ATTRIBUTE_TYPES[attribute]):
            yield f"needs a {_ATTRIBUTE_TYPES[attribute].__name__} for `{attribute}`"
        elif attribute in _ITEM_TYPES and not (
            isinstance(value, tuple | list)
            and all(isinstance(v, _ITEM_TYPES[attribute]) for v in value)
        ):
            yield f"needs a tuple of {_ITEM_TYPES[attribute].__name__}s for `{attribute}`"
    method = _REQUIRED_METHODS[base]
    if getattr(getattr(component, method), "__func__", None) is getattr(base, method):
        yield f"has no `{method}`"


def validate_loaded(loaded: Loaded) -> None:
    with inside("malformed result"):
        require_type(loaded, Loaded)
        values = dict(loaded.values)
        require(callable(loaded.lint), "`lint` is not a function")
    # A network of None is an error only once something reads it.
    if values.get(NETWORK) is None:
        values.pop(NETWORK, None)
    validate_values(values)


def validated(answer: Answer, task: Task) -> Answer:
    with inside("malformed Answer"):
        require_type(answer, Answer)
        require(answer.status in ("none", "found", "unknown"), f"no status is {answer.status!r}")
        require_type(answer.reason or "", str)
        require_type(answer.states or 0, int)
        require_type(answer.safe_cycles or 0, int)
        require_type(answer.proves, Mapping)
        for name in chain(answer.uses, answer.proves, *answer.proves.values()):
            require_type(name, str)
        for state in answer.induction_steps:
            require_type(state, InductionStep)
        for diagnostic in answer.diagnostics:
            require_type(diagnostic, Diagnostic)
        if answer.status == "found" and not any(each.is_error for each in answer.diagnostics):
            require_type(answer.steps, Sequence)
            require(answer.steps, "it has neither steps nor an error")
            if answer.loop is not None:
                require_position(answer.loop, answer.steps, "step to loop back to")
            network = task.compilation[NETWORK]
            for position, step in enumerate(answer.steps):
                with inside(f"step {position}"):
                    _validate_step(step, network)
    return answer


def _validate_step(step: Step, network: Network) -> None:
    require_type(step, Mapping)
    for (kind, owner, detail), chosen in step.items():
        if not chosen or kind == "guess":
            continue
        if kind == "free":
            require_position(owner, network.frees, "free variable")
            require_position(detail, widths := network.frees[owner].type.widths, "leaf")
            require_word(chosen, widths[detail])
            continue
        if kind == "prefer":
            require_position(owner, network.boxes, "box")
            require_position(detail, network.boxes[owner].behaviour.rules, "rule")
            continue
        require(kind in ("arrive", "value", "stall"), f"no choice is {kind!r}")
        require_position(owner, network.streams, "stream")
        stream = network.streams[owner]
        require(stream.is_input != (kind == "stall"), f"`{stream.name}` has no choice `{kind}`")
        if kind == "value":
            widths = network.wires[stream.wire].type.widths
            require_position(detail, widths, "leaf")
            require_word(chosen, widths[detail])
