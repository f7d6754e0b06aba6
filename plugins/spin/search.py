"""One search of one model: spin, then the C compiler, then pan, with limits raised as needed."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from humec.hooks import Answer, Budget, LimitReached, ToolError, Workspace, c_command
from humec.targets.promela import CHOICE_TAG

from .pan_output import Ending, Mode, PanOutput
from .tools import compiler_tool, find_spin
from .trail import TrailReader

_MODEL = "m.pml"
_FIRST_VECTOR = 30_000
_LARGEST_VECTOR = 2**24
_FIRST_DEPTH = 200_000
_LARGEST_DEPTH = 2**31 - 2**10  # pan reads it as a 32-bit integer.
_GROWTH = 8
_BYTES_PER_TRANSITION = 56  # pan claims its whole stack before it starts.
_HASH_BITS = 18  # The table grows by itself, and the default takes 128 MB.
_SHORTENING_SECONDS = 5.0
_UNLIMITED_MEGABYTES = 2**20


class _Build(NamedTuple):
    vector: int = _FIRST_VECTOR
    optimised: bool = False
    breadth_first: bool = False


class _TooShallow(Exception):
    """Stops a long search that can no longer be complete."""


def search(
    model: str | bytes,
    mode: Mode,
    budget: Budget,
    report: Callable[[str], None],
    *,
    even_cycles: bool = False,
) -> Answer:
    """`even_cycles` promises that a run with fewer cycles also takes fewer SPIN transitions."""
    text = model if isinstance(model, str) else model.decode()
    with Workspace() as workspace:
        pan = _Pan(workspace, mode, budget, report)
        pan.generate(text)
        found, states = pan.search_depth_first()
        if not found:
            return Answer.proof(states=states)
        run = pan.replay(budget)
        shortest = False
        if mode == "safety":
            # Without choices there is only one run.
            shortest = len(run.steps) == 1 or CHOICE_TAG not in text
            if not shortest and (other := pan.shorten()):
                shortest = even_cycles and len(other.steps) <= len(run.steps)
                run = min(other, run, key=lambda each: len(each.steps))
        return run._replace(states=states, shortest=shortest)


class _Pan:
    def __init__(
        self, workspace: Workspace, mode: Mode, budget: Budget, report: Callable[[str], None]
    ) -> None:
        spin, compiler = find_spin(), compiler_tool().find()
        if spin is None or compiler is None:
            raise ToolError("SPIN or the C compiler is missing; see `humec doctor`")
        self._spin, self._compiler = spin, compiler
        self._workspace = workspace
        self._mode = mode
        self._budget = budget
        self._report = report
        self._megabytes = budget.megabytes or _UNLIMITED_MEGABYTES
        self._deepest = min(_LARGEST_DEPTH, self._megabytes * 2**20 // 2 // _BYTES_PER_TRANSITION)
        self._depth = min(_FIRST_DEPTH, self._deepest)
        self._build = _Build()
        self._compile_seconds = 0.0
        self._started = self._budget.spent()

    def generate(self, model: str) -> None:
        self._report("translating the model to C")
        self._workspace.write(_MODEL, model)
        # spin hands this to a shell, so it has the compiler's plain name and not its path.
        preprocessor = f"-P{os.path.basename(self._compiler)} -std=gnu99 -E -x c"
        # Keep unread variables in the state, merge no statements, and insert no semicolons.
        command = [self._spin, "-o2", "-o3", "-o7", preprocessor, "-a", _MODEL]
        finished = self._workspace.run(command, self._budget)
        if finished.status != 0 or finished.tail:
            raise finished.failure()

    def search_depth_first(self) -> tuple[bool, int]:
        """Whether there is a violation, and the number of states. Raises LimitReached."""
        self._compile(self._build, self._budget)
        while True:
            started = self._budget.spent()
            ending, states = self._search(self._budget, "searching")
            if ending in ("complete", "violation"):
                return ending == "violation", states
            build = self._build
            if ending == "vector":
                if build.vector >= _LARGEST_VECTOR:
                    raise LimitReached("a state of this model is too large for SPIN")
                build = build._replace(vector=build.vector * _GROWTH)
            elif ending == "depth" and self._depth < self._deepest:
                self._depth = min(self._depth * _GROWTH, self._deepest)
                # -O2 takes about four times as long to compile, and the next search is longer.
                if self._budget.spent() - started > 2 * self._compile_seconds:
                    build = build._replace(optimised=True)
            elif ending == "refused":
                raise LimitReached(
                    "the system refused SPIN's verifier more memory, before it reached --memory;"
                    " raise `ulimit -v` or `ulimit -d`, or free some memory"
                )
            else:
                raise self._budget.out_of_memory()
            if build != self._build:
                self._compile(build, self._budget)

    def shorten(self) -> Answer | None:
        """The violation with the fewest transitions, if a share of the time is enough for it."""
        seconds = _SHORTENING_SECONDS + 2 * (self._budget.spent() - self._started)
        remaining = self._budget.remaining()
        if remaining is not None:
            seconds = min(seconds, remaining / 2)
        share = Budget(seconds, self._budget.megabytes, self._budget.cancelled)
        self._deepest = self._depth
        with suppress(LimitReached, ToolError):
            (self._workspace.folder / f"{_MODEL}.trail").unlink(missing_ok=True)
            self._widen_hash()
            self._compile(self._build._replace(breadth_first=True), share)
            if self._search(share, "violated; looking for a shorter run")[0] == "violation":
                return self.replay(share)
        return None

    def _widen_hash(self) -> None:
        """With a table under 2**33 slots, pan picks a 32-bit hash, which often loses states."""
        source = self._workspace.folder / "pan.c"
        text, narrow = source.read_bytes(), b"hasher = d_sfh;"
        if narrow not in text:
            raise ToolError("this version of SPIN picks its hash in an unknown way")
        self._workspace.write(source.name, text.replace(narrow, b"hasher = d_hash;"))

    def replay(self, budget: Budget) -> Answer:
        self._report("reading the trail")
        reader = TrailReader(self._mode)
        command = ["./pan", "-r", "-S", f"-w{_HASH_BITS}"]
        finished = self._workspace.run(command, budget, reader.read)
        if finished.status != 0:
            raise finished.failure()
        return reader.counterexample()

    def _compile(self, build: _Build, budget: Budget) -> None:
        self._report("compiling the verifier")
        started = self._budget.spent()
        flags = [
            *("-fwrapv", "-DNOREDUCE", f"-DVECTORSZ={build.vector}", f"-DMEMLIM={self._megabytes}"),
            *(["-DSAFETY"] if self._mode == "safety" else []),
            # Breadth first, pan also stores the hundreds of states within each cycle's choices.
            # Storing only a hash of each keeps their cost from growing with the design.
            *(["-DBFS", "-DHC4"] if build.breadth_first else []),
        ]
        command = c_command("pan.c", "pan", 2 if build.optimised else 0, *flags)
        finished = self._workspace.run(command, budget)
        if finished.status != 0:
            raise finished.failure()
        self._build, self._compile_seconds = build, self._budget.spent() - started

    def _search(self, budget: Budget, doing: str) -> tuple[Ending, int]:
        self._report(doing)
        output = PanOutput(self._mode, self._depth, hashed=self._build.breadth_first)

        def read(line: str) -> None:
            if progress := output.read(line):
                self._report(f"{doing}: {progress.states:,} states, depth {progress.depth:,}")
                if output.is_at_depth_limit(progress.depth) and self._depth < self._deepest:
                    raise _TooShallow

        command = ["./pan", "-n", f"-w{_HASH_BITS}", f"-m{self._depth}"]
        if self._mode == "liveness":
            command.append("-a")
        try:
            finished = self._workspace.run(command, budget, read)
        except _TooShallow:
            return "depth", 0
        return output.ending(finished), output.states
