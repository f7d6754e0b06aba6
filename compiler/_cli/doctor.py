"""`humec doctor`."""

from __future__ import annotations

import shutil
import sys
from argparse import ArgumentParser, Namespace

from .._hooks.registry import Registry
from .._source.render import printable
from .._tools.tool import C_COMPILER, Tool, require_posix


def add_arguments(parser: ArgumentParser) -> None:
    """It has none."""


def execute(arguments: Namespace, registry: Registry) -> int:
    """Exits with 0 if some engine can run that gives proofs."""
    require_posix("verifying")
    ready = []
    for engine in registry.engines.all():
        states = [_examine(tool) for tool in engine.tools()]
        is_ready = all(works for works, _ in states)
        ready.append(is_ready and not engine.only_refutes)
        print(f"engine {engine.name}: {'ready' if is_ready else 'not ready'}")
        print("".join(lines for _, lines in states))
    install = "brew install" if sys.platform == "darwin" else "sudo apt-get install"
    purpose = "draws the output of `humec -b graphviz`"
    dot = Tool("dot", purpose, f"{install} graphviz", lambda: shutil.which("dot"), ("-V",))
    print("optional:")
    print(_examine(dot)[1] + _examine(C_COMPILER)[1], end="")
    if not any(ready):
        print("\nno engine can run a proof; install the tools of one, such as abc")
    return 0 if any(ready) else 4


def _examine(tool: Tool) -> tuple[bool, str]:
    """Whether the tool works, and the lines that say so."""
    from .._tools.workspace import version_of

    path, version = tool.find(), version_of(tool)
    if version:
        lines = [f"{tool.name:6} {path}  ({version})"]
    else:
        problem = f"{path} does not run" if path else "missing"
        lines = [f"{tool.name:6} {problem}; it {tool.purpose}", f"{'':6} install: {tool.install}"]
    return bool(version), "".join(f"  {printable(line)}\n" for line in lines)
