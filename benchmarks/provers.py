"""Proving a design with `humec verify`, and its twin in Verilog with Yosys and ABC's `pdr`."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from measure import HUMEC, Run, best, in_sequence, run

LIMIT = 100
"""Seconds for each command."""

# The least that gives AIGER. What no assertion reads is dropped before it is mapped to gates.
_YOSYS = (
    "hierarchy -auto-top; proc; delete -output; opt_clean; memory_collect; memory_map; "
    "techmap; aigmap; write_aiger -zinit model.aig"
)


class Twins(NamedTuple):
    """One design in both languages. `checks` are those of Hume's that the Verilog asserts."""

    hume: str
    verilog: str
    checks: Sequence[str]
    sizes: Mapping[str, int]

    def broken(self, hume: tuple[str, str], verilog: tuple[str, str]) -> Twins:
        """With the first of some text replaced on each side."""
        return self._replace(
            hume=self.hume.replace(*hume, 1), verilog=self.verilog.replace(*verilog, 1)
        )

    def save(self, folder: Path) -> None:
        (folder / "design.hume").write_text(self.hume)
        (folder / "design.v").write_text(self.verilog)

    def defines(self) -> list[str]:
        return [f"-D{name}={value}" for name, value in self.sizes.items()]


def verify(
    twins: Twins, folder: Path, *options: str, limit: float = LIMIT
) -> tuple[Run, dict[str, str]]:
    """The run on the saved design, and each check's verdict, unless it ran out of time."""
    command = [HUMEC, "verify", "design.hume", "--json", *twins.defines(), *options]
    result = run(command, folder, codes=(0, 1, 3, None), limit=limit)
    if result.code is None:
        return result, {}
    report, _ = json.JSONDecoder().raw_decode(result.output, result.output.index("{"))
    return result, {each["name"]: each["verdict"] for each in report["results"]}


def _humec(twins: Twins, folder: Path, holds: bool) -> Run:
    result, verdicts = verify(twins, folder, *(f"--only={name}" for name in twins.checks))
    assert set(verdicts) == set(twins.checks), f"{result}: {verdicts}"
    found = set(verdicts.values())
    assert found == {"holds"} if holds else "violated" in found, verdicts
    return result


def _yosys_and_pdr(twins: Twins, folder: Path, holds: bool) -> Run:
    script = f"read_verilog -formal {' '.join(twins.defines())} design.v; {_YOSYS}"
    mapped = run(["yosys", "-q", "-p", script], folder, limit=LIMIT)
    header = (folder / "model.aig").read_bytes().partition(b"\n")[0].split()
    assert int(header[6]), "the model has no assertion"
    command = ["yosys-abc", "-c", "read model.aig; strash; pdr"]
    proof = run(command, folder, codes=(0, None), limit=LIMIT)
    expected = "Property proved" if holds else "was asserted in frame"
    assert expected in proof.output or (holds and proof.code is None), proof.output
    return in_sequence(mapped, proof)


def race(twins: Twins, folder: Path, rounds: int) -> list[Run]:
    """Our time and the peer's. Each must prove every check, unless the peer runs out of time."""
    twins.save(folder)
    return best(
        lambda: _humec(twins, folder, holds=True),
        lambda: _yosys_and_pdr(twins, folder, holds=True),
        rounds=rounds,
    )


def expect_failure(twins: Twins, folder: Path) -> None:
    """A flow that misses a planted bug is not worth timing."""
    twins.save(folder)
    _humec(twins, folder, holds=False)
    _yosys_and_pdr(twins, folder, holds=False)
