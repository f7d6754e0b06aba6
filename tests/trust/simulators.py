"""The C simulator against the Python one, on random programs: every byte must be the same."""

import random
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import humec
from humec._runtime.driver import World, seeded_bits, seeded_chooser
from humec._runtime.values import bounds, read_value, to_python
from humec._simulate.simulator import load_program
from support.c import build, execute, gcc, switching_at_once
from support.memories import memory_program
from support.simulation import humec_run
from trust.generate import random_program_to_run
from trust.layout import Text

_ROWS = [" ".join, " ".join, ",".join, lambda cells: f"({', '.join(cells)})", "\t".join]
_ODD_ROWS = ["\n".join, lambda cells: ";".join(f'"{each}"' for each in cells)]


class Trial(NamedTuple):
    ending: str
    fault: str


def _literal(rng, shape):
    if shape.kind in ("bool", "data"):
        return rng.choice([each.name for each in shape.items] or ["true", "false", "TRUE"])
    low, high = bounds(shape)
    edges = [low, high, 0, 1, min(high, rng.randrange(5))]
    number = rng.choice([*edges, *[rng.randint(low, high)] * 5])
    return rng.choices([str(number), hex(number), f"{number:+}"], [20, 1, 1])[0]


class _Endless(Exception):
    pass


def _input(rng, design, cycles, seed):
    """Values by stream, their text, and whether a run on them ends by itself.

    Streams take turns at one text, so only a run can tell the order of their values.
    """
    program, lines, row = load_program(design._loaded), [], rng.choice(_ROWS)
    values = {each.name: [] for each in program.streams if each.is_input}
    flushes = iter(range(3))

    def read(stream):
        if len(lines) >= cycles:
            return None
        cells = []
        value = read_value(stream.shape, lambda s: cells.append(_literal(rng, s)) or cells[-1])
        lines.append((rng.choice(_ODD_ROWS) if rng.random() < 0.002 else row)(cells) + "\n")
        values[stream.name].append(to_python(stream.shape, value))
        return value

    def flush():
        if next(flushes) == 1:
            raise _Endless

    readers = {each.name: partial(read, each) for each in program.streams}
    writers, choose = dict.fromkeys(readers, id), seeded_chooser(seed)
    try:
        program.simulate(World(readers, writers, choose, flush=flush, draw=seeded_bits(seed)), None)
    except _Endless:
        return values, "".join(lines), False
    return values, "".join(lines), True


def _save(seed, folder):
    """Gives the options to load it with."""
    if seed % 4 == 3:
        (folder / "main.hume").write_text(memory_program(seed)[0])
        return {"schedule": ["sequential", "superstep"][seed % 3 == 0]}
    program = random_program_to_run(seed - seed // 4)
    text = Text(program)
    for name, content in text.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    return {"schedule": program.schedule} | ({"top": text.top} if text.top else {})


def compare_simulators(seed, is_strict=False):
    """If it `is_strict`, the stand-alone command also runs under the sanitizers."""
    with TemporaryDirectory() as name:
        try:
            return [Trial(_compare(seed, Path(name), is_strict), "")]
        except AssertionError as error:
            return [Trial("", f"the simulators differ on seed {seed}: {str(error)[:3000]}")]


def _compare(seed, folder, is_strict):
    rng, options = random.Random(seed), _save(seed, folder)
    design = humec.load(folder / "main.hume", **options)
    choices = rng.choice([seed, 0, -seed, rng.getrandbits(64), -rng.getrandbits(200)])
    lines = rng.choice([40, 40, 1200])
    values, text, ends = _input(rng, design, lines, choices)
    cycles = None if ends else lines + 20
    python, c = (
        humec.simulate(design, values, cycles=cycles, seed=choices, simulator=each)
        for each in ("python", "c")
    )
    assert c == python, f"{c[1:]}\n{python[1:]}"
    limit = [f"--seed={choices}", *([] if ends else ["--cycles", cycles])]
    command = [folder / "main.hume", *limit, *(f"--{k}={v}" for k, v in options.items())]
    expected = humec_run(*command, "--simulator", "python", stdin=text)
    outcome = humec_run(*command, "--simulator", "c", stdin=text)
    assert outcome == expected, f"{outcome}\n{expected}"
    if python.cycles > 1024:
        with switching_at_once():
            assert humec_run(*command, stdin=text) == expected, "after switching"
    if expected.code != 2:
        (folder / "sim.py").write_text(design.emit("python"), "utf-8")
        if is_strict or expected.code:
            expected = execute(sys.executable, "-I", "-S", folder / "sim.py", *limit, stdin=text)
        outcome = execute(build(design, folder, is_strict), *limit, stdin=text)
        assert outcome[:2] == expected[:2], f"{outcome}\n{expected}"
        assert not outcome.code or outcome.err == expected.err, f"{outcome.err}\n{expected.err}"
        gcc(
            *["-c", "-O2", "-o", folder / "sim.o"] if is_strict else ["-fsyntax-only"],
            folder / "sim.c",
        )
    words = ("deadlock", "violated", "run-time error")
    return next((word for word in words if word in expected.err and expected.code), "ran")
