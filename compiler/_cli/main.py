"""`humec`: pick the command, and turn whatever goes wrong into a message and an exit code."""

from __future__ import annotations

import gc
import io
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module

from .._hooks.registry import Registry
from .._runtime.paths import StreamError
from .._runtime.process import (
    output_failure,
    reason,
    stopping_on_failure,
    take_standard_streams,
    unwinding_on_signals,
)
from .._source.diagnostic import HumecError, UsageError, did_you_mean
from .._version import __version__
from .common import report, warn

COMMANDS = {
    "check": "look for errors in programs",
    "run": "simulate a program",
    "verify": "prove each property, or show a run that breaks it",
    "test": "compare code, output and verdicts with golden files",
    "fmt": "lay programs out in the standard style",
    "lsp": "serve an editor, by the Language Server Protocol",
    "list": "show the front ends, passes, back ends and engines",
    "doctor": "show which external tools are present",
}
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def script() -> int:
    """The `humec` command itself."""
    take_standard_streams()
    code = main()
    gc.freeze()  # Or Python would search all that we made for garbage, just before exiting.
    return code


def main(arguments: Sequence[str] | None = None) -> int:
    # A compilation makes millions of objects and frees few; frequent collections only rescan them.
    gc.set_threshold(200_000, 50, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with unwinding_on_signals(), stopping_on_failure(sys.stdout):
            try:
                code = _dispatch(list(sys.argv[1:] if arguments is None else arguments))
            except SystemExit:  # After `--help`, say.
                sys.stdout.flush()
                raise
            sys.stdout.flush()
        if failure := output_failure():
            raise failure
    except HumecError as error:
        return report(error)
    except StreamError as error:
        return report(UsageError(str(error)))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _BROKEN_PIPE
    except MemoryError:
        return report(HumecError("humec ran out of memory"))
    except OSError as error:
        if error is output_failure():
            return report(UsageError(f"cannot write to standard output: {reason(error)}"))
        return report(HumecError(str(error)))
    except Exception as error:
        if os.environ.get("HUMEC_TRACEBACK"):
            raise
        advice = "this is a bug in humec; set HUMEC_TRACEBACK=1 to see where"
        return report(HumecError(f"{type(error).__name__}: {error}\n{advice}"))
    return code


def _dispatch(arguments: list[str]) -> int:
    # `--plugin` belongs to no one command, so it may come before the command's name.
    place = 0
    while arguments[place : place + 1] == ["--plugin"]:
        place += 2
    if arguments[place:] and arguments[place] in COMMANDS:
        arguments.insert(0, arguments.pop(place))
    first = arguments[0] if arguments else ""
    if first in COMMANDS:
        parser = ArgumentParser(f"humec {arguments.pop(0)}", description=COMMANDS[first])
        command = import_module(f"humec._cli.{first}")
    else:
        if first.isalpha() and not os.path.exists(first):
            hint = did_you_mean(first, COMMANDS) or "see `humec --help`"
            raise UsageError(f"there is no command or file called `{first}`; {hint}")
        parser = _main_parser()
        command = import_module("humec._cli.compile")
    command.add_arguments(parser)
    parser.add_argument(
        "--plugin",
        metavar="FILE.py",
        action="append",
        default=[],
        help="load a plugin that is not installed; may be repeated",
    )
    if not first:
        parser.print_help(sys.stderr)
        return UsageError.exit_code
    parser.allow_abbrev = False  # An abbreviation would break when a flag is added.
    parsed = parser.parse_intermixed_args(arguments)
    if hasattr(command, "before_plugins"):
        command.before_plugins(parsed)
    code: int = command.execute(parsed, Registry(parsed.plugin, warn))
    return code


def _main_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "humec",
        usage="humec -b BACKEND FILE [options]\n       humec COMMAND ...",
        description="Compile, simulate and verify HW-Hume programs.",
        epilog="commands (each has its own --help):\n"
        + "\n".join(f"  {name:8}{purpose}" for name, purpose in COMMANDS.items()),
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"humec {__version__}")
    return parser
