"""Reports of chosen runs, made without a search."""

import random
from dataclasses import replace

from humec._reports.page import report_html
from humec._simulate.simulator import Stepper
from humec._traces.replay import stimuli_of, trace_of
from humec._traces.run_checker import Run, RunChecker
from humec._verify.outcome import Outcome
from humec._verify.results import Result


def offering(*leaves):
    """A cycle in which the first stream gives a value."""
    return {("arrive", 0, 0): 1, **{("value", 0, n): leaf for n, leaf in enumerate(leaves)}}


def random_steps(design, cycles):
    network, rng, steps = design._loaded.network, random.Random(0), []
    for _ in range(cycles):
        step = {}
        for n, stream in enumerate(network.streams):
            widths = network.wires[stream.wire].type.widths
            if stream.is_input:
                step["arrive", n, 0] = rng.random() < 0.8
                step |= {("value", n, leaf): rng.getrandbits(w) for leaf, w in enumerate(widths)}
            else:
                step["stall", n, 0] = stream.may_pause and rng.random() < 0.5
        for n, box in enumerate(network.boxes):
            step["prefer", n, rng.randrange(len(box.behaviour.rules))] = 1
        for n, free in enumerate(network.frees):
            step |= {("free", n, k): rng.getrandbits(w) for k, w in enumerate(free.type.widths)}
        steps.append(step)
    return steps


class Page:
    def __init__(self):
        self.outcome = Outcome()

    def add(self, design, *results):
        self.outcome.designs[design._loaded] = ()
        self.outcome.results += [(design._loaded, each) for each in results]

    def verdict(self, design, name, verdict="violated", **fields):
        check = next(each for each in design._loaded.network.checks if each.name == name)
        file = design._loaded.source.name
        result = Result(
            file=file, name=name, kind=check.kind, verdict=verdict, engine="", seconds=0
        )
        self.add(design, replace(result, **fields))

    def run(self, design, name, steps, loop=None):
        """The run is whole, even if the check fails earlier or not at all."""
        loaded = design._loaded
        network = loaded.network
        check = next(each for each in network.checks if each.name == name)
        stimuli = list(stimuli_of(network, steps))
        frames = (
            RunChecker(network, check, "strong").simulate(Stepper(loaded), stimuli, None).frames
        )
        trace = trace_of(loaded, check, "strong", Run(frames, loop))
        self.verdict(design, name, "holds" if check.kind == "cover" else "violated", trace=trace)
        return trace

    def save(self, path):
        text = report_html(self.outcome, ["trace"] * len(self.outcome.results))
        path.write_text(text, encoding="utf-8")
        return path.as_uri()
