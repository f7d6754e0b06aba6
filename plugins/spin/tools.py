"""Finding SPIN and a C compiler."""

from __future__ import annotations

import os
import shutil
import sys
from functools import cache

from humec.hooks import C_COMPILER, Tool, first_line

_ON_MAC = sys.platform == "darwin"


def spin_tool() -> Tool:
    install = "brew install spin" if _ON_MAC else "sudo apt-get install spin"
    if find_spin() is None and (namesakes := _programs_called_spin()):
        install += (
            f" ({namesakes[0]} is not the SPIN model checker;"
            " the `spin` of PyPI and conda-forge is an unrelated program)"
        )
    return Tool("spin", "turns a Promela model into a verifier", install, find_spin, ("-V",))


def compiler_tool() -> Tool:
    return C_COMPILER._replace(purpose="compiles SPIN's verifier")


def find_spin() -> str | None:
    """The first real SPIN on the PATH, even behind another program of that name."""
    return next((path for path in _programs_called_spin() if _is_spin(path)), None)


def _programs_called_spin() -> list[str]:
    found = (shutil.which("spin", path=folder or os.curdir) for folder in os.get_exec_path())
    return [os.path.abspath(path) for path in found if path]


def _is_spin(path: str) -> bool:
    return _version(path, os.stat(path).st_mtime_ns).startswith("Spin Version")


@cache
def _version(path: str, modified: int) -> str:
    return first_line([path, "-V"]) or ""
