"""Building the c back end's file, and running a program on each simulator."""

import shutil
import subprocess
from unittest.mock import patch

from humec._simulate import switching
from support.simulation import Outcome, humec_run

WARNINGS = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-Wno-overlength-strings"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def gcc(*arguments):
    done = subprocess.run(["gcc", *WARNINGS, *map(str, arguments)], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr[:3000]


def build(design, folder, is_strict=False):
    """The stand-alone command. TinyCC is many times quicker, but checks nothing."""
    source, binary = folder / "sim.c", folder / "sim"
    source.write_text(design.emit("c"))
    if is_strict or not shutil.which("tcc"):
        gcc(*SANITIZERS * is_strict, source, "-o", binary)
    else:
        subprocess.run(["tcc", source.name, "-o", binary.name], cwd=folder, check=True)
    return binary


def execute(*command, stdin=b"", **options):
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run(
        [*map(str, command)], input=data, capture_output=True, timeout=60, **options
    )
    return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())


def switching_at_once():
    """The default simulator then goes over to C at its first chance, after 1,024 cycles."""
    return patch.object(switching, "PATIENCE", 0)


def run_on_both(*arguments, stdin=b""):
    """The outcome of `humec run`, which must not depend on the simulator."""
    python, c = (humec_run(*arguments, "--simulator", s, stdin=stdin) for s in ("python", "c"))
    assert c == python
    return python
