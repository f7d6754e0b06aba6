"""A plugin whose engine does what a check's name says. It leaves marks in the folder $MARKS."""

import os
import signal
import time
from pathlib import Path

from humec.hooks import Answer, Engine, Workspace, hookimpl


def mark(name):
    """It holds the worker's own folder. True if it is new."""
    path = Path(os.environ["MARKS"], name)
    if is_new := not path.exists():
        path.write_text(os.getcwd())
    return is_new


def endless(task):
    with Workspace() as workspace:
        workspace.run(["sleep", "600"], task.budget)


def share(task):
    return f"{task.budget.megabytes} MB"


def leaning(task):
    while not (lemmas := task.lemmas()):
        time.sleep(0.05)
    return lemmas[0].name


def hoard(task):
    held = []
    while len(held) < 200:
        held.append(b"x" * 2**20)
        time.sleep(0.005)
    endless(task)


def deaf(task):
    time.sleep(600)


def nap(task):
    mark("nap")
    time.sleep(1.5)


def again(task):
    if not Path(os.environ["MARKS"], "again").exists():
        time.sleep(1)
        mark("again")
        endless(task)
    return str(task.budget.spent())


def meet(task):
    """It ends once such searches have started on two workers."""
    mark(f"meet {Path.cwd().parent.name}")
    while len([*Path(os.environ["MARKS"]).glob("meet *")]) < 2:
        time.sleep(0.05)


def killer(task):
    mark(f"killer {os.getppid()}")
    time.sleep(0.3)
    os.kill(os.getppid(), signal.SIGKILL)
    time.sleep(600)


def bystander(task):
    """It is still running whenever a killer beside it strikes."""
    while len([*Path(os.environ["MARKS"]).glob("killer *")]) < 2:
        time.sleep(0.05)
    time.sleep(0.6)


class Told(Engine):
    name = "told"

    def solve(self, task):
        task.report("as told")
        act = globals().get(task.check.name.partition("_")[0])
        return Answer("none", reason=act(task) if act else None)


@hookimpl
def humec_engines():
    return [Told()]
