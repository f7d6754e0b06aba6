"""Fake tools, and watching for what real ones leave behind."""

import os
import sys
import time
from pathlib import Path


def fake_tool(folder, name, python):
    """An executable that runs some Python, with `os`, `sys` and `time` imported."""
    folder.mkdir(exist_ok=True)
    path = folder / name
    path.write_text(f"#!{sys.executable} -S\nimport os, sys, time\n{python}\n")
    path.chmod(0o755)
    return str(path)


def processes_in(folder):
    """The live processes, by id, that work in this folder or name it; with their commands."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            command = (process / "cmdline").read_bytes().decode(errors="replace").split("\0")
            places = [os.readlink(process / "cwd"), *command]
        except OSError:
            continue
        if any(place.startswith(str(folder)) for place in places):
            found[int(process.name)] = command[0]
    return found


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def assert_nothing_left(folder):
    wait_for(lambda: not processes_in(folder) and not any(folder.iterdir()), 10)
