"""An external program that an engine needs, and what the system must have to run one."""

from __future__ import annotations

import os
import shutil
import signal
import sys
from collections.abc import Callable
from typing import NamedTuple

from .._source.diagnostic import HumecError

_POSIX_FEATURES = (
    (signal, "SIGALRM SIGCONT SIGHUP SIGKILL SIGSTOP pthread_sigmask setitimer"),
    (os, "fork getpgid killpg setsid sysconf"),
)


class ToolError(HumecError):
    """An external tool is missing, failed, or said something that we do not recognise."""


class Tool(NamedTuple):
    """An external program. `find` gives its path, or None; `install` says how to get it.

    `version_arguments` make it print its version, or are a function from its path to its version.
    """

    name: str
    purpose: str
    install: str
    find: Callable[[], str | None]
    version_arguments: tuple[str, ...] | Callable[[str], str | None]


def _find_compiler() -> str | None:
    found = filter(None, map(shutil.which, ("cc", "gcc", "clang")))
    return next(map(os.path.abspath, found), None)


C_COMPILER = Tool(
    "cc",
    "makes long simulations and random runs fast",
    "xcode-select --install" if sys.platform == "darwin" else "sudo apt-get install gcc libc6-dev",
    _find_compiler,
    ("--version",),
)


def require_posix(action: str) -> None:
    """Tools are paused, timed and ended with signals and process groups, which Windows lacks."""
    if not all(hasattr(module, n) for module, names in _POSIX_FEATURES for n in names.split()):
        raise HumecError(
            f"{action} needs POSIX signals and process groups, which this system lacks\n"
            "humec supports Linux and macOS; on Windows, run it in WSL"
        )
