"""The generated simulator, loaded into this process and watched cycle by cycle."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from .._design.loaded import LoadedDesign
from .._ir.network import Network, Stream
from .._ir.properties import Check
from .._ir.reads import failing_parts, fallible_parts
from .._ir.terms import evaluate, ordered
from .._pipeline.keys import ANALYSES, AS_LIBRARY, OBSERVING
from .._runtime.driver import Program, World
from .._runtime.values import Value


class State(NamedTuple):
    """Between two cycles. `wires` and each box's `results` are None where they hold nothing."""

    wires: tuple[Value, ...]
    results: tuple[Any, ...]
    ghosts: tuple[Value, ...]
    pasts: tuple[int, ...]


class Failure(NamedTuple):
    """A run-time error at `site`. `subject` says for people what met it: `box`, if that is set."""

    site: int
    subject: str
    box: int | None = None


class Frame(NamedTuple):
    """One cycle. `put` and `take` go by wire and `fired` (a rule) by box; None means nothing.

    `fits` has the fitting rules of each `fair` box at its turn. `truths` follows
    `Network.conditions()`, and `failures` has a site or None for each of `reads.fallible_parts`;
    both are empty if a box's fault `aborted` the cycle. `fault` is the error, if any, that
    ends the run for the check in question. `free` has the bits of each free variable, by leaf.
    """

    before: State
    after: State
    put: Sequence[Value]
    take: Sequence[Value]
    fired: Sequence[int | None]
    fits: Mapping[int, list[int]]
    active: bool
    free: Sequence[Sequence[int]]
    truths: tuple[int, ...]
    failures: tuple[int | None, ...]
    fault: Failure | None = None
    aborted: bool = False


class Stimulus(NamedTuple):
    """A cycle's inputs: the values offered and the stalls, by stream, and the choices, by box.

    `free` is as in a Frame. If it is empty, all are zero.
    """

    offers: Mapping[int, Value]
    stalls: Collection[int]
    preferred: Mapping[int, Collection[int]]
    free: Sequence[Sequence[int]] = ()


def as_value(leaves: Sequence[Any]) -> Value:
    return leaves[0] if len(leaves) == 1 else tuple(leaves)


def as_leaves(value: Value) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def acceptor(stream: Stream) -> Callable[[Sequence[int]], bool]:
    """Says whether an input may give some leaves: a well-formed value that meets every `assume`."""
    terms = ordered([stream.accepts])
    return lambda leaves: bool(evaluate(terms, lambda v: leaves[v.value.detail])[stream.accepts])


def initial_state(network: Network) -> State:
    return State(
        tuple(None if wire.initial is None else as_value(wire.initial) for wire in network.wires),
        (None,) * len(network.boxes),
        tuple(as_value(ghost.initial) for ghost in network.ghosts),
        (0,) * len(network.pasts),
    )


def load_program(design: LoadedDesign, observing: bool = False) -> Program:
    compilation = design.compilation.given(AS_LIBRARY, True)
    if observing:
        compilation = compilation.given(ANALYSES, False).given(OBSERVING, True)
    namespace: dict[str, Any] = {"__name__": "simulator"}
    exec(compile(design.emit_from("python", compilation), "<simulator>", "exec"), namespace)
    program: Program = namespace["PROGRAM"]
    return program


class Recorder:
    """Takes the reports of an observing simulator, and gives `receive` a Frame for each cycle."""

    def __init__(self, state: State, receive: Callable[[Frame], object]) -> None:
        self.state = state
        self.stalled: Collection[int] = ()
        self._receive = receive

    def stalls(self, stream: int) -> bool:
        return stream in self.stalled

    def observe(
        self, put: Any, take: Any, fired: Any, fits: Any, active: bool, state: Any, *findings: Any
    ) -> None:
        before, self.state = self.state, State(*state)
        self._receive(Frame(before, self.state, put, take, fired, fits, active, *findings))

    def abort(self, put: Any, take: Any, fired: Any, state: Any, free: Any, fault: Any) -> None:
        self.observe(put, take, fired, {}, True, state, free, (), (), Failure(*fault), True)

    def watching(self, program: Program) -> Program:
        """An observing program, as one that runs like any other from the present state."""
        simulate: Callable[..., Any] = program.simulate
        return program._replace(
            simulate=lambda world, cycles: simulate(world, cycles, self, self.state)
        )


class Stepper:
    """Simulates one cycle at a time, from any state."""

    def __init__(self, design: LoadedDesign) -> None:
        self.network = network = design.network
        self.start = initial_state(network)
        self._frames: list[Frame] = []
        self._stimulus = Stimulus({}, (), {})
        self._recorder = Recorder(self.start, self._frames.append)
        self._simulate = self._recorder.watching(load_program(design, observing=True)).simulate
        self._watched: list[tuple[int, str]] = []
        self._fair_boxes = [n for n, box in enumerate(network.boxes) if box.behaviour.fair]
        self._world = World(
            {each.name: partial(self._offer, n) for n, each in enumerate(network.streams)},
            {each.name: lambda _: None for each in network.streams},
            self._choose,
            draw=self._draw,
        )

    def watch(self, check: Check) -> None:
        """From now on, an error in a ghost or condition that this check reads ends a run too."""
        parts = set(failing_parts(self.network, check))
        numbered = enumerate(fallible_parts(self.network))
        self._watched = [(n, subject) for n, (subject, part) in numbered if part in parts]

    def _offer(self, stream: int) -> Value:
        return self._stimulus.offers.get(stream)

    def _draw(self, variable: int, leaf: int, _width: int) -> int:
        return self._stimulus.free[variable][leaf] if self._stimulus.free else 0

    def _choose(self, box: int, fitting: list[int]) -> int:
        preferred = self._stimulus.preferred.get(box, ())
        return next((rule for rule in fitting if rule in preferred), fitting[-1])

    def step(self, state: State, stimulus: Stimulus) -> Frame:
        self._stimulus = stimulus
        self._recorder.state, self._recorder.stalled = state, stimulus.stalls
        self._simulate(self._world, 1)
        frame = self._frames.pop()
        for position, subject in () if frame.aborted else self._watched:
            if (site := frame.failures[position]) is not None:
                return frame._replace(fault=Failure(site, subject))
        return frame

    def run(self, state: State, stimuli: Sequence[Stimulus]) -> list[Frame]:
        """A frame for each stimulus, up to the first fault."""
        frames = []
        for stimulus in stimuli:
            frames.append(frame := self.step(state, stimulus))
            if frame.fault:
                break
            state = frame.after
        return frames

    def stimulus_of(self, frame: Frame) -> Stimulus:
        """The least stimulus that gives this frame."""
        offers = {
            number: frame.put[stream.wire]
            for number, stream in enumerate(self.network.streams)
            if stream.is_input and frame.put[stream.wire] is not None
        }
        chosen = {
            box: (rule,) for box in self._fair_boxes if (rule := frame.fired[box]) is not None
        }
        return Stimulus(offers, stalled_streams(self.network, frame), chosen, frame.free)


def stalled_streams(network: Network, frame: Frame) -> list[int]:
    return [
        number
        for number, stream in enumerate(network.streams)
        if not (stream.is_input or frame.aborted) and frame.after.wires[stream.wire] is not None
    ]


def is_ready(frame: Frame, wire: int) -> bool:
    """Whether an input stream's wire was full when the boxes began."""
    return frame.before.wires[wire] is not None or frame.put[wire] is not None


def is_stuck(network: Network, frame: Frame) -> bool:
    """Whether the cycle is a deadlock, leaving `final` conditions aside."""
    return not frame.active and all(
        is_ready(frame, stream.wire)
        if stream.is_input
        else not stream.may_pause or frame.before.wires[stream.wire] is None
        for stream in network.streams
    )
