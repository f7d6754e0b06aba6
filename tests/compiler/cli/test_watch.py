"""`verify --watch`."""

import gc
import json
import os
import signal
import subprocess
import sys
import weakref
from argparse import Namespace
from pathlib import Path

import pytest

from humec._cli.watch import watch as watch_with
from support.running import command, one_box
from support.tools import processes_in, wait_for

MAIN = 'import "parts/limit.hume";\n' + one_box(
    "word 4", "word 4", "v -> v ^& 3", "invariant small: b.y <= LIMIT;"
)


@pytest.fixture
def watch(write):
    started = []

    def start(*arguments):
        with open("out", "w") as out, open("err", "w") as err:
            line = [sys.executable, "-m", "humec", "verify", "--watch", "--json", *arguments]
            started.append(subprocess.Popen(line, stdout=out, stderr=err))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def round_number(number):
    """What it found, once it waits again."""
    wait_for(lambda: Path("err").read_text().count("watching") >= number)
    document = json.loads(Path("out").read_text().splitlines()[number - 1])
    found = [(each["verdict"], each["cached"]) for each in document["results"]]
    return found + [each["code"] for each in document["errors"]]


def test_it_follows_imports_however_they_are_saved(watch, write):
    process = watch(write(MAIN), "--only", "small")
    assert round_number(1) == ["E0220"]
    os.mkdir("parts")
    write("constant LIMIT = 3;", "parts/limit.hume")
    assert round_number(2) == [("holds", False)]
    os.replace(write("constant LIMIT = 3; -- enough", "draft"), "parts/limit.hume")
    assert round_number(3) == [("holds", True)]
    write("constant LIMIT = ;", "deeper.hume")
    write('import "../deeper.hume";', "parts/limit.hume")
    assert round_number(4) == ["E0102"]
    write("constant LIMIT = 2;", "deeper.hume")
    assert round_number(5) == [("violated", False)]
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130


def test_a_save_ends_the_search_of_the_old_text(watch, write, scratch):
    check = "invariant hard: (b.x as word 128) * (b.y as word 128) != 2 ** 120 + 2 ** 64 + 12346;"
    watch(write(one_box("word 64", "word 64", "v -> v * v + 1", check)), "--engine", "abc")
    wait_for(lambda: any("abc" in each for each in processes_in(scratch).values()))
    write(one_box("word 1", "word 1", "v -> v"))
    assert [verdict for verdict, _ in round_number(1)] == ["holds"]
    assert not any("abc" in each for each in processes_in(scratch).values())


def test_a_round_frees_the_designs_of_the_one_before(write):
    """They have cycles, and the command seldom collects garbage."""
    designs, path = weakref.WeakSet(), write(MAIN)

    def verify(*_):
        if designs or Path(path).read_text() != MAIN:
            raise SystemExit(len(designs))
        designs.add(design := lambda: design)
        gc.collect()  # It is now in the oldest generation.
        write("")

    with pytest.raises(SystemExit, match="0"):
        watch_with(Namespace(files=[path], never=[], plugin=[], cache=None), verify)


def test_it_refuses_what_cannot_be_saved():
    finished = command("verify", "--watch", "-", input="")
    assert (finished.returncode, "--watch needs files" in finished.stderr) == (2, True)
