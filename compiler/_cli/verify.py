"""`humec verify`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from typing import Any, get_args

from .._design.loaded import LoadedDesign
from .._hooks.registry import Registry
from .._ir.properties import Fairness
from .._runtime.process import stopping_on_failure
from .._source.diagnostic import CompileError, Diagnostic, HumecError
from .._source.reading import read_source
from .._verify.outcome import Outcome
from .._verify.results import file_of, place_of
from .common import (
    add_program_options,
    files_in_use,
    load_design,
    report,
    show_diagnostics,
    worst_exit_code,
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="a program to verify")
    parser.add_argument(
        "--engine",
        default="auto",
        help="`auto` (the default) races those that suit a check; or one that `humec list` shows",
    )
    parser.add_argument(
        "--only", metavar="NAME", action="append", help="verify just this check; may be repeated"
    )
    parser.add_argument(
        "--never",
        metavar="CLAIM.pml",
        action="append",
        default=[],
        help="also verify that no run matches this Promela never claim; may be repeated",
    )
    parser.add_argument(
        "--fairness",
        choices=get_args(Fairness),
        default="strong",
        help="what liveness may assume of `fair` boxes (default: strong)",
    )
    parser.add_argument(
        "--timeout", metavar="SECONDS", type=float, help="time for each check (default: no limit)"
    )
    parser.add_argument(
        "--depth", metavar="N", type=int, help="search only the runs of up to N cycles"
    )
    parser.add_argument(
        "--memory",
        metavar="MB",
        type=int,
        help="megabytes for each search (default: its share of half the machine's memory)",
    )
    parser.add_argument(
        "--jobs", metavar="N", type=int, help="searches to run at once (default: one per core)"
    )
    parser.add_argument(
        "--allow-vacuous", action="store_true", help="exit with 0 even if a proof is vacuous"
    )
    parser.add_argument("--coverage", action="store_true", help="list the rules that never fire")
    parser.add_argument(
        "--starvation", action="store_true", help="also check that each box goes on firing"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument(
        "--out", metavar="DIR", help="save an HTML report there, and each trace as JSON and VCD"
    )
    parser.add_argument("--junit", metavar="OUT", help="write the verdicts as JUnit XML")
    parser.add_argument(
        "--cache", metavar="DIR", help="keep verdicts there, and search only for what has changed"
    )
    parser.add_argument("--watch", action="store_true", help="verify again when a file is saved")
    add_program_options(parser)


def execute(arguments: Namespace, registry: Registry) -> int:
    if arguments.watch:
        from .watch import watch

        watch(arguments, verify_once)
    return exit_code(verify_once(arguments, registry))


def verify_once(
    arguments: Namespace, registry: Registry, poll: Callable[[], None] = lambda: None
) -> Outcome:
    """Load the files afresh, verify them, save the reports, and print it all."""
    outcome = _load(arguments, registry)
    designs = list(outcome.designs)
    saves = arguments.out is not None or arguments.junit is not None
    if saves:
        from .._reports import saving

        uses = files_in_use(arguments, source_files(arguments, outcome), designs)
        uses.protect_standard("std_out")
        try:
            saving.prepare(arguments.out, arguments.junit, uses)
        except HumecError as error:
            _fail(outcome, error)
            saves, designs = False, []
    try:
        # Reports are still wanted when standard output has lost its reader.
        with stopping_on_failure(sys.stdout, not saves):
            _verify(designs, arguments, outcome, poll)
    except HumecError as error:
        _fail(outcome, error)
    try:
        if saves:
            saving.save(arguments.out, arguments.junit, outcome, uses)
    except HumecError as error:
        _fail(outcome, error)
    if arguments.json:
        print(json.dumps(_document(outcome, arguments.coverage)))
    return outcome


def exit_code(outcome: Outcome) -> int:
    codes = [error.exit_code for error, _ in outcome.errors]
    codes += (result.exit_code for _, result in outcome.results)
    return worst_exit_code([*codes, *(4 for each in outcome.coverage if each.failed)])


def source_files(arguments: Namespace, outcome: Outcome) -> list[str]:
    """The programs, never claims and imports, also of a program that did not load."""
    from .._resolve.imports import Loader

    paths = [*arguments.files, *arguments.never]
    loaded = {design.source.name: design.source for design in outcome.designs}
    for path in arguments.files:
        with suppress(HumecError):
            source = loaded.get(path) or Loader(read_source(path)).source
            paths += (file.name for file in source.files if file.imported_at)
    return list(dict.fromkeys(paths))


def _fail(outcome: Outcome, error: HumecError) -> None:
    outcome.errors.append((error, ()))
    report(error)


def _load(arguments: Namespace, registry: Registry) -> Outcome:
    outcome = Outcome()
    for path in dict.fromkeys(arguments.files):
        try:
            claims = {each.name: each.text for each in map(read_source, arguments.never)}
            design = load_design(path, arguments, registry, claims.items())
            for flag in ("never", "starvation", "coverage"):
                if getattr(arguments, flag):
                    design.require_network(f"--{flag}")
            outcome.designs[design] = ()
            show_diagnostics(design.warnings)
        except HumecError as error:
            _fail(outcome, error)
    return outcome


def _verify(
    designs: Sequence[LoadedDesign],
    arguments: Namespace,
    outcome: Outcome,
    poll: Callable[[], None],
) -> None:
    from .._verify.driver import Listener, cover_rules, run
    from .._verify.job import Options
    from .._verify.plan import plan

    class Warnings(Listener):
        def warned(self, warning: Diagnostic) -> None:
            show_diagnostics([warning])

    work = plan(designs, Options(**{name: getattr(arguments, name) for name in Options._fields}))
    work = work._replace(poll=poll)
    if designs and not work.jobs and not arguments.json:
        print("0 checks: there is nothing to prove")
    shown = None
    if not arguments.json and work.jobs:
        from .verify_report import Report

        shown = Report(work.jobs)
    with shown or nullcontext(Warnings()) as listener:
        results = run(work, listener)
    outcome.results = [(job.design, each) for job, each in zip(work.jobs, results, strict=True)]
    if shown:
        shown.summarise(results)
    outcome.coverage = cover_rules(work) if arguments.coverage else []
    if shown:
        for each in outcome.coverage:
            shown.show_coverage(each)


def _document(outcome: Outcome, with_coverage: bool) -> dict[str, Any]:
    document = {
        "version": 1,
        "results": [result.to_json() for _, result in outcome.results],
        "errors": [entry for error, _ in outcome.errors for entry in _error_entries(error)],
    }
    if with_coverage:
        document["coverage"] = [each.to_json() for each in outcome.coverage]
    return document


def _error_entries(error: HumecError) -> Iterator[dict[str, Any]]:
    blank = dict.fromkeys(["file", "line", "column", "code", "message", "fix"])
    if not isinstance(error, CompileError):
        yield blank | {"message": str(error)}
        return
    for each in error.diagnostics:
        if each.is_error:
            entry = {"file": file_of(each), "message": each.message, "fix": each.fix}
            yield blank | entry | place_of(each)
