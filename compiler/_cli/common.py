"""What the commands share: reading programs, and writing messages and files."""

from __future__ import annotations

import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from .._design.loaded import LoadedDesign
from .._design.options import load_options
from .._hooks.registry import Registry
from .._runtime.paths import FileUses
from .._source.diagnostic import CompileError, Diagnostic, HumecError, UsageError, render
from .._source.imports import STANDARD_LIBRARY
from .._source.reading import read_source
from .._source.render import Styled, printable
from .._source.source import Source

_RADIXES = {"bin": 2, "dec": 10, "hex": 16}


def add_schedule(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--schedule",
        choices=["sequential", "superstep"],
        help="each box matches and writes in turn (the default), or all match and then all write",
    )


def add_program_options(parser: ArgumentParser) -> None:
    add_schedule(parser)
    add_assignments(parser, "-D", "defines", "override a constant")
    add_top(parser)
    parser.add_argument(
        "--no-pass",
        metavar="PASS",
        action="append",
        default=[],
        help="switch off an optional pass; `humec list` shows them",
    )


def add_table_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--radix",
        metavar="{bin,dec,hex}",
        type=_radix,
        help="for the numbers in tables (default: decimal, but hexadecimal from 2 ** 64)",
    )
    parser.add_argument(
        "--show",
        metavar="NAME",
        type=_names,
        action="extend",
        default=[],
        help="add a box, port, field or other name to each trace's table; takes * and ?; "
        "may be repeated",
    )


def _radix(text: str) -> int:
    for name, radix in _RADIXES.items():
        if text.strip().lower() in (name, str(radix)):
            return radix
    raise ArgumentTypeError(f"expected bin, dec or hex (or 2, 10 or 16), not {text!r}")


def _names(text: str) -> list[str]:
    """A property may say `regs @ 3`, and no name has a space or a comma."""
    text = re.sub(r"(?<=[@.(]) | (?=[@.()])", "", " ".join(text.split()))
    if not (names := text.replace(",", " ").split()):
        raise ArgumentTypeError("expected a name")
    return names


def add_top(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--top", metavar='"NAME (ARGUMENTS)"', help="make one network or template the whole program"
    )


def add_assignments(parser: ArgumentParser, flag: str, dest: str, help: str) -> None:
    parser.add_argument(
        flag,
        dest=dest,
        metavar="NAME=VALUE",
        type=assignment,
        action="append",
        default=[],
        help=help,
    )


def assignment(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name.strip() or not value.strip():
        raise ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name.strip(), value


def programs_in(paths: Iterable[str], suffixes: Sequence[str]) -> list[str]:
    """With the programs below each folder, apart from hidden ones, in the folder's place."""
    programs = []
    for path in paths:
        if path == "-" or not os.path.isdir(path):
            programs.append(path)
            continue
        found = sorted(
            str(each)
            for each in Path(path).rglob("*")
            if each.suffix.lower() in suffixes
            and each.is_file()
            and not any(part[0] == "." for part in each.relative_to(path).parts)
        )
        if not found:
            raise UsageError(f"there is no {' or '.join(suffixes)} file in {path}")
        programs += found
    return programs


def load_design(
    file: str | Source,
    arguments: Namespace,
    registry: Registry,
    claims: Iterable[tuple[str, str]] = (),
    swept: Iterable[tuple[str, str]] = (),
) -> LoadedDesign:
    """`claims` are the path and text of each never claim. Raises CompileError."""
    options = load_options(
        arguments.schedule or "sequential", dict([*arguments.defines, *swept]), top=arguments.top
    )
    options = options._replace(
        starvation=getattr(arguments, "starvation", False),
        no_passes=tuple(getattr(arguments, "no_pass", ())),
    )
    source = read_source(file) if isinstance(file, str) else file._unread()
    return LoadedDesign(source, options._replace(claims=tuple(claims)), registry)


def files_in_use(
    arguments: Namespace, sources: Iterable[str], designs: Iterable[LoadedDesign] = ()
) -> FileUses:
    """The files that no output of a command may replace. `designs` add imports and streams."""
    uses = FileUses()
    uses.protect(sources, "the source")
    uses.protect(getattr(arguments, "plugin", ()), "the plugin")
    for design in designs:
        imported = [each.name for each in design.source.files if each.imported_at]
        uses.protect([each for each in imported if each != STANDARD_LIBRARY], "the imported file")
        for stream in design.network.streams if design.has_network else ():
            if "\0" not in stream.path:
                uses.protect_stream(stream.name, stream.is_input, stream.path)
    return uses


def report(error: HumecError) -> int:
    """Tell the user of an error, and give the exit code for it."""
    if isinstance(error, CompileError):
        show_diagnostics(error.diagnostics)
    else:
        lines = "\n".join(map(printable, str(error).split("\n")))
        show([("error", "bold red"), (f": {lines}\n", "")])
    return error.exit_code


def warn(message: str) -> None:
    show([("warning", "bold yellow"), (f": {printable(message)}\n", "")])


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        show([*render(diagnostic), ("\n", "")])


def show(pieces: Iterable[Styled]) -> None:
    """Write to standard error, in colour if that is a terminal."""
    if not sys.stderr.isatty():
        sys.stderr.write("".join(text for text, _ in pieces))
        return
    from rich.console import Console
    from rich.text import Text

    from .._highlight.lexer import colour_source

    Console(stderr=True).print(Text.assemble(*colour_source(pieces)), end="", soft_wrap=True)


def worst_exit_code(codes: Iterable[int]) -> int:
    """Bad input matters most, then a violation, then a failed tool, then no answer."""
    return min(codes, key=(2, 1, 4, 3, 0).index, default=0)
