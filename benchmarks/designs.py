"""Proving real designs under `auto`, against the better of ABC's `pdr` and `dprove` on Verilog."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from adders import SPELLINGS
from measure import EXAMPLES, Run, table, verdict
from provers import Twins, better_peer, expect_failure, only, verify
from wide import ADDER_BUG, adder

from examples import ARBITER_BUG

_HERE = Path(__file__).parent
_LEAST_FOR_PEER = 30
"""The peer is stopped once it is as slow as the target asks, but not before so many seconds."""

_Rows = Iterator[list[object]]
_Bug = tuple[tuple[str, str], tuple[str, str]]


def _twins(name: str, bench: Path, checks: Sequence[str], **sizes: int) -> Twins:
    """The example is pasted in place of its import, so that a bug can be planted in it."""
    hume = bench.read_text()
    if (line := f'import "{name}.hume";') in hume:
        hume = hume.replace(line, (EXAMPLES / name / f"{name}.hume").read_text())
    return Twins(hume, (_HERE / "verilog" / f"{name}.v").read_text(), checks, sizes)


def _try_out(small: Twins, bug: _Bug, folder: Path) -> None:
    """The peer must prove a small size, and both sides must find a bug in it."""
    small.save(folder)
    assert better_peer(small, folder, 100)[0].code is not None, "the peer has no proof"
    expect_failure(small.broken(*bug), folder)


def _ours(twins: Twins, folder: Path, limit: float, *options: str) -> Run:
    """Anything short of proving every check counts as running out of time."""
    twins.save(folder)
    options = (*only(twins.checks), f"--timeout={limit}", *options)
    result, verdicts = verify(twins, folder, *options, limit=limit)
    assert "violated" not in verdicts.values(), verdicts
    if set(verdicts.values()) == {"holds"} and set(twins.checks) <= set(verdicts):
        return result
    return result._replace(seconds=limit, code=None)


def _peer(twins: Twins, folder: Path, seconds: float) -> tuple[Run, str]:
    twins.save(folder)
    return better_peer(twins, folder, max(_LEAST_FOR_PEER, seconds))


def _row(work: str, ours: Run, peer: tuple[Run, str], target: str, met: bool) -> list[object]:
    theirs, method = peer
    ratio = f"{'over ' * (theirs.code is None)}{theirs.seconds / ours.seconds:.2f}"
    proved = ours.code is not None
    return [work, ours, theirs, method, ratio if proved else "-", target, verdict(met and proved)]


def _timed(work: str, twins: Twins, folder: Path, seconds: int, times: int = 0) -> list[object]:
    ours = _ours(twins, folder, 2 * seconds)
    peer = _peer(twins, folder, max(1, times) * min(ours.seconds, seconds))
    met = ours.seconds <= seconds and peer[0].seconds >= times * ours.seconds
    return _row(work, ours, peer, f"{seconds} s" + f", {times} times as fast" * bool(times), met)


def _cpu(folder: Path, helpers: bool) -> _Rows:
    checks = ["deadlock", "pc_ok", "value_ok", "regs_ok", "mem_ok", "next_ok", "fetch_ok"]
    small = _twins("cpu", EXAMPLES / "cpu" / "bench.hume", checks, W=4, RB=1, MB=1)
    if not helpers:
        # Deleted, since `--only` would still draw on them.
        hume = re.sub(r"(?m)^invariant (?!value_ok)[^;]*;", "", small.hume)
        small = Twins(hume, f"`define ALONE\n{small.verilog}", ["value_ok"], small.sizes)
    _try_out(small, ((" || d == i.rb", ""), (" || ex_rd == rb)", ")")), folder)
    large = small._replace(sizes={"W": 32, "RB": 5, "MB": 3})
    if helpers:
        yield _timed("CPU, 32 registers of 32 bits, safety, with helpers", large, folder, 30, 10)
    else:
        yield _timed("the same CPU, `value_ok` with no helper", large, folder, 60)


def _adder(folder: Path) -> _Rows:
    """The peer has the spelling that suits it best, `a + b`."""
    for spelling in SPELLINGS:
        _try_out(adder(128, spelling), ADDER_BUG, folder)
    runs = {spelling: _ours(adder(1024, spelling), folder, 60) for spelling in SPELLINGS}
    quickest = min(runs.values(), key=lambda each: each.seconds)
    peer = _peer(adder(1024), folder, 3 * quickest.seconds)
    for spelling, ours in runs.items():
        met = ours.seconds <= min(2 * quickest.seconds, peer[0].seconds / 3)
        yield _row(
            f"1,024-bit adder, `{spelling}`", ours, peer, "twice the best, 3 times as fast", met
        )


def _german(folder: Path) -> _Rows:
    checks = ["deadlock", "swmr", "data_ok"]
    small = _twins("german", EXAMPLES / "german" / "bench.hume", checks, N=2)
    bug = (", exclusive = false) ->", ") ->"), ("REQ_S && !exclusive", "REQ_S")
    _try_out(small, bug, folder)
    large = small._replace(sizes={"N": 4})
    ours = _ours(large, folder, 120)
    alone, quickest = large._replace(checks=["data_ok"]), 120.0
    for engine in ("spin", "induction", "abc"):
        quickest = min(quickest, _ours(alone, folder, quickest, f"--engine={engine}").seconds)
    target = f"1.5 times {quickest:.2f} s, the best engine's for `data_ok`"
    peer = _peer(large, folder, 1.5 * quickest)
    yield _row(
        "German's protocol, N = 4, safety", ours, peer, target, ours.seconds <= 1.5 * quickest
    )


def _crossbar(folder: Path, ports: int, seconds: int) -> _Rows:
    checks = ["flow.fits", "flow.was_sent", "flow.in_order"]
    small = _twins("crossbar", _HERE / "hume" / "in_order.hume", checks, N=2, DEPTH=1, W=1)
    bug = (
        ("(y{j});", "(y{M + 1 - j});"),
        ("payload <= fronts[chosen*", "payload <= fronts[(chosen^1)*"),
    )
    _try_out(small, bug, folder)
    large = small._replace(sizes={"N": ports, "DEPTH": 2, "W": 8})
    yield _timed(f"crossbar, {ports} by {ports}, `InOrder`", large, folder, seconds)


def _multiplier(folder: Path) -> _Rows:
    checks = ["correct", "loop", "waiting"]
    small = _twins("multiplier", _HERE / "hume" / "multiplier.hume", checks, W=3)
    _try_out(small, (("then acc + a", "then acc ^| a"), ("<= acc + a", "<= acc | a")), folder)
    large = small._replace(sizes={"W": 8})
    yield _timed("8-bit multiplier, with its loop invariant", large, folder, 30)


def _arbiter(folder: Path) -> _Rows:
    small = _twins("arbiter", EXAMPLES / "arbiter.hume", ["one_winner", "only_if_asked"], N=4)
    _try_out(small, ARBITER_BUG, folder)
    large = small._replace(checks=[], sizes={"N": 64})
    yield _timed("arbiter, N = 64, all checks (the peer: safety only)", large, folder, 20)


_ROWS: dict[str, Callable[[Path], _Rows]] = {
    "cpu": partial(_cpu, helpers=True),
    "cpu-alone": partial(_cpu, helpers=False),
    "adder": _adder,
    "german": _german,
    "crossbar2": partial(_crossbar, ports=2, seconds=10),
    "crossbar4": partial(_crossbar, ports=4, seconds=60),
    "multiplier": _multiplier,
    "arbiter": _arbiter,
}


def main(folder: Path, *names: str) -> None:
    if not set(names) <= set(_ROWS):
        sys.exit(f"choose from: {' '.join(f'designs:{name}' for name in _ROWS)}")
    table(
        "Real designs, under `auto`",
        ["Work", "`humec verify`", "Yosys and ABC", "Its method", "Times as fast", "Target", ""],
        (row for name in names or _ROWS for row in _ROWS[name](folder)),
    )
