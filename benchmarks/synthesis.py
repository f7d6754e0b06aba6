"""The size of `-b verilog` after `yosys synth`, against the same circuits written in Verilog."""

from __future__ import annotations

import re
from pathlib import Path

from measure import EXAMPLES, HUMEC, run, table, verdict

_DESIGNS = EXAMPLES.parent / "plugins/humec-verilog/tests/designs"


def _size(verilog: str, folder: Path) -> tuple[int, int]:
    """Flip-flops and cells. The modules are optimised apart, and joined only to count them."""
    script = "hierarchy -auto-top; synth; flatten; tee -o size.txt stat"
    run(["yosys", "-q", "-p", script, verilog], folder)
    counts = re.findall(r"(\$_\w+) +(\d+)", (folder / "size.txt").read_text())
    return sum(int(n) for kind, n in counts if "DFF" in kind), sum(int(n) for _, n in counts)


def main(folder: Path) -> None:
    rows = []
    for name, flags in ("mul", ["-D", "W=16"]), ("crc32", []):
        sizes = []
        for buffers in "true", "false":
            command = [HUMEC, "-b", "verilog", str(_DESIGNS / f"{name}.hume"), *flags]
            run([*command, "-O", f"buffers={buffers}", "-o", "design.v"], folder)
            sizes.append(_size("design.v", folder))
        ours, theirs = sizes[-1], _size(str(_DESIGNS / f"{name}.v"), folder)
        is_met = ours[0] <= 1.5 * theirs[0] and ours[1] <= 2 * theirs[1]
        rows.append([name, *(f"{a}, {b}" for a, b in (*sizes, theirs)), verdict(is_met)])
    table(
        "Flip-flops and cells",
        ["Design", "Default", "`buffers=false`", "Verilog", "Target: at most 1.5 and 2 times"],
        rows,
    )
