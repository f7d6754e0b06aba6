"""Shrinking a counterexample: fewer cycles and simpler inputs. Every change is confirmed again."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from .._ir.network import Network
from .._simulate.simulator import Frame, State, Stepper, Stimulus, acceptor, as_value
from .run_checker import Run, RunChecker

_BUDGET = 2_000_000
"""Roughly the wires times cycles to spend on each kind of change, so that time stays linear."""
_MIN_TRIES, _MAX_TRIES = 1, 500


def shorten(run: Run, checker: RunChecker, stepper: Stepper) -> Run:
    # The simulator cannot judge the assumptions in a cycle that an error cuts short.
    if run.repeats_partly or (run.frames[-1].aborted and stepper.network.assumptions):
        return run

    def improve(run: Run, changes: Callable[[Run], Iterator[Run]]) -> Run:
        cost = len(run.frames) * (len(stepper.network.wires) + 40)
        tries = min(_MAX_TRIES, max(_MIN_TRIES, _BUDGET // cost))
        candidates = changes(run)
        for _ in range(tries):
            if (candidate := next(candidates, None)) is None:
                break
            confirmed = checker.confirm(candidate)
            if confirmed and len(confirmed.frames) <= len(run.frames):
                run = _minimal_lasso(confirmed)
                candidates = changes(run)
        return run

    run = improve(_minimal_lasso(run), _without_detours)
    run = improve(run, _SimplerInputs(stepper))
    return improve(run, _without_detours)


def _minimal_lasso(run: Run) -> Run:
    """The same infinite run, with the least loop that starts the earliest."""
    frames, loop = run.frames, run.loop
    if loop is None:
        return run
    end = loop + _least_period(frames[loop:])
    while loop and frames[loop - 1] == frames[end - 1]:
        loop, end = loop - 1, end - 1
    return Run(frames[:end], loop)


def _least_period(iteration: list[Frame]) -> int:
    length = len(iteration)
    return next(
        period
        for period in range(1, length + 1)
        if length % period == 0
        and iteration[period % length] == iteration[0]
        and iteration[period:] == iteration[:-period]
    )


def _without_revisits(frames: list[Frame]) -> list[Frame]:
    """The frames, without those between two visits to the same state."""
    last = {frame.before: position for position, frame in enumerate(frames)}
    kept, position = [], 0
    while position < len(frames):
        position = last[frames[position].before]
        kept.append(frames[position])
        position += 1
    return kept


def _without_detours(run: Run) -> Iterator[Run]:
    """Shorter runs, made by joining two moments at which the state is the same."""
    frames, loop = run.frames, run.loop
    if loop is None:
        if len(direct := _without_revisits(frames)) < len(frames):
            yield Run(direct)
    else:
        stem, iteration = _without_revisits(frames[: loop + 1])[:-1], frames[loop:]
        for new_iteration in (_without_revisits(iteration), iteration):
            if len(stem) + len(new_iteration) < len(frames):
                yield Run(stem + new_iteration, len(stem))
    seen: dict[State, int] = {}
    for later, frame in enumerate(frames):
        earlier = seen.get(frame.before)
        seen[frame.before] = later
        if earlier is None:
            continue
        joined = frames[:earlier] + frames[later:]
        if loop is None:
            yield Run(joined)
            continue
        yield Run(frames[:later], earlier)
        if later <= loop:
            yield Run(joined, loop - (later - earlier))
        elif earlier >= loop:
            yield Run(joined, loop)
        else:
            yield Run(joined + frames[loop:later], earlier)


class _SimplerInputs:
    """Runs with zeros for inputs, or with fewer stalls. It offers each change once."""

    def __init__(self, stepper: Stepper) -> None:
        self._stepper = stepper
        self._zeros = _zero_inputs(stepper.network)
        self._position = -1

    def __call__(self, run: Run) -> Iterator[Run]:
        streams = self._stepper.network.streams
        if not any(stream.is_input or stream.may_pause for stream in streams):
            return
        stimuli = [self._stepper.stimulus_of(frame) for frame in run.frames]
        if self._position < 0:
            self._position = 0
            zeroed = [
                stimulus._replace(
                    offers={n: self._zeros.get(n, v) for n, v in stimulus.offers.items()}
                )
                for stimulus in stimuli
            ]
            if zeroed != stimuli:
                yield self._replayed(run, 0, zeroed)
        while self._position < len(stimuli):
            position = self._position
            for stimulus in self._simpler(stimuli[position]):
                yield self._replayed(run, position, [stimulus, *stimuli[position + 1 :]])
            self._position += 1

    def _simpler(self, stimulus: Stimulus) -> Iterator[Stimulus]:
        if stimulus.stalls:
            yield stimulus._replace(stalls=())
        for stream, value in stimulus.offers.items():
            if self._zeros.get(stream, value) != value:
                yield stimulus._replace(offers={**stimulus.offers, stream: self._zeros[stream]})

    def _replayed(self, run: Run, position: int, stimuli: list[Stimulus]) -> Run:
        frames = run.frames[:position] + self._stepper.run(run.frames[position].before, stimuli)
        if run.loop is None or frames[-1].fault or frames[-1].after != frames[run.loop].before:
            return Run(frames)
        return Run(frames, run.loop)


def _zero_inputs(network: Network) -> dict[int, object]:
    zeros = {}
    for number, stream in enumerate(network.streams):
        leaves = [0] * len(network.wires[stream.wire].type.widths)
        if stream.is_input and acceptor(stream)(leaves):
            zeros[number] = as_value(leaves)
    return zeros
