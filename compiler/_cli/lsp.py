"""`humec lsp`."""

from __future__ import annotations

import io
import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from .._hooks.components import LoadOptions
from .._hooks.registry import Registry
from .._source.diagnostic import UsageError
from .._tools.tool import require_posix
from .common import add_schedule

if TYPE_CHECKING:
    from .._verify.job import CheckJob
    from .._verify.results import Result


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--stdio", action="store_true", help="use standard input and output, as it always does"
    )
    add_schedule(parser)
    parser.add_argument(
        "--timeout", metavar="SECONDS", type=float, help="time for each check (default: no limit)"
    )


def before_plugins(arguments: Namespace) -> None:
    """Whatever else prints, here or in a worker, must not reach the editor."""
    arguments.to_editor = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)


def execute(arguments: Namespace, registry: Registry) -> int:
    require_posix("the language server")
    if arguments.timeout is not None and not arguments.timeout > 0:
        raise UsageError(f"--timeout must be more than 0, not {arguments.timeout:g}")
    try:
        import pygls.lsp.server  # noqa: F401
    except ImportError:
        command = shlex.join([sys.executable, "-m", "pip", "install", "pygls>=2"])
        raise UsageError(f"the language server needs pygls: {command}") from None
    from .._lsp.files import Files
    from .._lsp.searching import Settings
    from .._lsp.server import serve

    options = LoadOptions(arguments.schedule or "sequential")
    files = Files(options=options, plugins=tuple(arguments.plugin))
    return serve(files, Settings(describe, arguments.timeout), arguments.to_editor)


def describe(job: CheckJob, result: Result) -> str:
    from .._explain.display import Display
    from .verify_report import Report

    with redirect_stdout(io.StringIO()) as text:
        Report([job], {job.design: ()}, Display(), lambda _: None).finished(job, result)
    return text.getvalue()
