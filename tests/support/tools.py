"""Stand-ins for tools, and watching for what real ones leave behind."""

import os
import sys
import time
from pathlib import Path

CAPTURED = Path(__file__).parents[1] / "captured"


def fake_tool(folder, name, python):
    """An executable that runs some Python, with `os`, `sys` and `time` imported."""
    folder.mkdir(exist_ok=True)
    path = folder / name
    path.write_text(f"#!{sys.executable} -S\nimport os, sys, time\n{python}\n")
    path.chmod(0o755)
    return str(path)


def processes_in(folder):
    """The live processes, by id, that work in this folder or name it; with their commands.

    It runs after every test, so it avoids pathlib.
    """
    found, prefix = {}, str(folder)
    for process in filter(str.isdigit, os.listdir("/proc")):
        try:
            directory = os.readlink(f"/proc/{process}/cwd")
            with open(f"/proc/{process}/cmdline", "rb", buffering=0) as file:
                command = file.read().decode(errors="replace").split("\0")
        except OSError:
            continue
        if any(place.startswith(prefix) for place in (directory, *command)):
            found[int(process)] = command[0]
    return found


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def assert_nothing_left(folder):
    wait_for(lambda: not processes_in(folder) and not any(folder.iterdir()), 10)


def z3_relay(folder, z3, query, harm):
    """The real Z3, behind a relay that harms the given query, from 1, of each procedure.

    `harm` is an option to set for that query, such as ":rlimit 1", or else "kill".
    """
    python = f"""
reading, writing = os.pipe()
solver = os.getpid()
if "-in" not in sys.argv or os.fork():
    os.dup2(reading, 0)
    os.execv({z3!r}, [{z3!r}, *sys.argv[1:]])
for descriptor in (1, 2, reading):
    os.close(descriptor)
count, harm = 0, {harm!r}
for line in sys.stdin:
    count = 0 if ":boogie-vc-id" in line else count + line.startswith("(check-sat")
    if count == {query} and line.startswith("(check-sat"):
        if harm == "kill":
            time.sleep(0.2)  # Boogie is now waiting for the answer.
            os.kill(solver, 9)
            break
        line = f"(set-option {{harm}})\\n{{line}}(set-option {{harm.split()[0]}} 0)\\n"
    os.write(writing, line.encode())"""
    return fake_tool(folder, "z3", python)


def captured(name):
    """What a real tool printed. tests/captured/record.py has each name's command."""
    return (CAPTURED / f"{name}.txt").read_text()


def printed_by(program, template, *values):
    """A line that no input is known to provoke, made from the program's own printf template."""
    assert template.encode() in Path(program).read_bytes()
    return template % values
