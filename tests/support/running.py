"""Running programs as a user would."""

import subprocess
import sys

import humec


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "humec", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        **options,
    )


def simulate(text, inputs=None, cycles=100, **options):
    module = {"__name__": "simulator"}
    exec(humec.loads(text, **options).emit("python"), module)
    return module["run"](inputs or {}, cycles)


def one_box(takes, gives, rules, extra=""):
    """A program that feeds `input` through one box to `output`."""
    return (
        f"box b in (x :: {takes}) out (y :: {gives})\nmatch {rules};\n{extra}\n"
        'stream input from "std_in"; stream output to "std_out"; wire b (input) (output);\n'
    )


def outputs(text, values, **options):
    return simulate(text, {"input": values}, len(values) + 1, **options).outputs["output"]


def errors(text, **options):
    try:
        humec.loads(text, "test.hume", **options)
    except humec.CompileError as error:
        return error.diagnostics
    return ()
