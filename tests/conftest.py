import gc
import os
import shlex
import shutil
import signal
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest

from humec._hooks import registry
from support.tools import assert_nothing_left

# As `main` sets it. Otherwise a file's speed depends on whether a test has called that yet.
gc.set_threshold(200_000, 50, 100)

# A shell's `&` makes commands ignore Ctrl-C, and the tests that send it would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)

WITH_TCC = [
    Path(__file__).parent / name
    for name in ("compiler", "end_to_end", "docs", "backends/c", "plugins/random")
]


@pytest.fixture(scope="session", autouse=True)
def installed_plugins():
    """Look for them once for each `sys.path`, and not in each of thousands of loads."""
    find = registry.entry_points
    found = cache(lambda group, _: find(group=group))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(registry, "entry_points", lambda group: found(group, tuple(sys.path)))
        yield


@pytest.fixture(scope="session")
def quick_compiler(tmp_path_factory):
    """A folder with a `cc` that hands an unoptimised pan, or a simulator, to TinyCC if it can."""
    folder, tcc, cc = tmp_path_factory.mktemp("cc"), shutil.which("tcc"), shutil.which("cc")
    if tcc and cc:
        (folder / "cc").write_text(
            f'#!/bin/sh\ncase "$*" in -O0*pan.c|*simulator.c|*search.c)\n'
            f'exec {shlex.quote(tcc)} "$@";; esac\n'
            f'exec {shlex.quote(cc)} "$@"\n'
        )
        (folder / "cc").chmod(0o755)
    return folder


@pytest.fixture(autouse=True)
def compiler(request, quick_compiler, monkeypatch):
    """GCC takes most of the time of a small search, so only tests that depend on C wait for it."""
    is_exempt = request.node.get_closest_marker("system_cc")
    if not is_exempt and any(map(request.path.is_relative_to, WITH_TCC)):
        monkeypatch.setenv("PATH", str(quick_compiler), prepend=os.pathsep)


@pytest.fixture(scope="session")
def scratches(tmp_path_factory):
    """One for all, as each `mktemp` lists every folder that was made before it."""
    return tmp_path_factory.mktemp("tools")


@pytest.fixture(autouse=True)
def scratch(scratches, monkeypatch):
    """Where the tools work. Every test must leave it with no file and no process."""
    folder = Path(tempfile.mkdtemp(dir=scratches), 'odd; $name "tmp')
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    yield folder
    assert_nothing_left(folder)


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Saves a file in a fresh current folder, and gives its name."""
    monkeypatch.chdir(tmp_path)

    def save(text, name="program.hume"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return save
