"""Proving a 1,024-bit adder of gates for all inputs."""

from __future__ import annotations

from pathlib import Path

from adders import open_adder
from measure import table, verdict
from provers import Twins, expect_failure, race
from verilog_adder import verilog_adder


def _adder(bits: int) -> Twins:
    return Twins(open_adder(bits), verilog_adder(bits), ["deadlock", "adds"], {})


def main(folder: Path) -> None:
    # The first gate of bit 100 becomes an `or`.
    ports = "box xora100\nin (a :: Bit, b :: Bit)\nout (z :: Bit)\nmatch\n"
    bug = _adder(128).broken((ports, f"{ports}  (1, 1) -> 1 |\n"), ("xor (p100,", "or (p100,"))
    expect_failure(bug, folder)
    ours, peer = race(_adder(1024), folder, rounds=2)
    ratio = peer.seconds / ours.seconds
    table(
        "A 1,024-bit adder of 7,170 boxes, proved for all inputs",
        ["`humec verify`", "Yosys and `pdr`", "Times as fast", "Target: at least 2"],
        [[ours, peer, f"{ratio:.2f}", verdict(ratio >= 2)]],
    )
