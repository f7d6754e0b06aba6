"""Running programs as a user would."""

import os
import subprocess
import sys
import warnings
from tempfile import TemporaryFile

import humec
from humec._cli.main import main


def command(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "humec", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        **options,
    )


def forked_command(*arguments, cwd=".", input=""):
    """As `command`, but in a fork of this process, which saves the time of starting Python."""
    with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
        os.pwrite(stdin.fileno(), input.encode(), 0)
        if not (child := os.fork()):
            _run_and_exit([*map(str, arguments)], cwd, (stdin, stdout, stderr))
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        stdout.seek(0)
        stderr.seek(0)
        texts = stdout.read().decode(), stderr.read().decode()
    return subprocess.CompletedProcess(arguments, code, *texts)


def _run_and_exit(arguments, folder, files):
    code = 70
    try:
        os.chdir(folder)
        warnings.resetwarnings()
        for number, file in enumerate(files):
            os.dup2(file.fileno(), number)
        sys.stdin, sys.stdout, sys.stderr = (
            os.fdopen(number, mode, encoding="utf-8", closefd=False)
            for number, mode in enumerate("rww")
        )
        try:
            code = main(arguments)
        except SystemExit as stop:
            code = stop.code
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(code)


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


def run_on_five(expression, value, declarations):
    """Run a rule that gives an expression in `x`, beside an invariant that it equals `value`."""
    check = f"invariant same: let x = b.x in ({expression}) == {value};"
    text = one_box("word 8", "word 8", f"x -> ({expression})", declarations + check)
    return simulate(text, {"input": [5]})


def verdicts(text, engine="abc", only=None, **options):
    """By check. A vacuous proof is "vacuous"."""
    results = humec.verify(humec.loads(text, **options), engine=engine, only=only)
    return {each.name: "vacuous" if each.vacuous else each.verdict for each in results}


def complaint(text):
    """The code, message and help of a program's one error."""
    [error] = [each for each in errors(text) if each.code.startswith("E")]
    return f"{error.code} {error.message}; {error.fix}"


def errors(text, **options):
    try:
        humec.loads(text, "test.hume", **options)
    except humec.CompileError as error:
        return error.diagnostics
    return ()
