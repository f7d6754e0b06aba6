"""`humec verify`."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext, suppress
from typing import get_args

from .._design.loaded import LoadedDesign
from .._explain.display import Display
from .._hooks.registry import Registry
from .._ir.properties import Fairness
from .._runtime.process import stopping_on_failure
from .._source.diagnostic import CompileError, Diagnostic, HumecError, OverrideError, UsageError
from .._source.reading import read_source
from .._verify.outcome import Combination, Outcome
from .common import (
    add_program_options,
    add_table_options,
    assignment,
    files_in_use,
    load_design,
    report,
    worst_exit_code,
)
from .sweep import combinations, note_on, refuse_stray_values, report_loading, show_noted
from .verify_json import json_document


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help="a program to verify")
    parser.add_argument(
        "--engine",
        default="auto",
        help="`auto` (the default) races those that suit a check; or one that `humec list` shows",
    )
    parser.add_argument(
        "--only",
        metavar="NAME",
        action="append",
        help="verify just this check; takes * and ?; may be repeated",
    )
    parser.add_argument(
        "--sweep",
        metavar="NAME=A,B,...",
        type=assignment,
        action="append",
        default=[],
        help="verify with each of these values of a constant; repeat it for every combination",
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
        "--cluster", metavar="ADDRESS", help="run the searches on the Dask scheduler at ADDRESS"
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
    add_table_options(parser)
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
    designs, display = list(outcome.designs), Display(arguments.radix, arguments.show)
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
            _verify(designs, arguments, display, outcome, poll)
    except HumecError as error:
        _fail(outcome, error)
    try:
        if saves:
            saving.save(arguments.out, arguments.junit, outcome, uses, display)
    except HumecError as error:
        _fail(outcome, error)
    if arguments.json:
        print(json.dumps(json_document(outcome, arguments.coverage)))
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
    try:
        sweep = combinations(arguments.sweep, dict(arguments.defines))
        refuse_stray_values(arguments.files if arguments.sweep else ())
    except UsageError as error:
        _fail(outcome, error)
        return outcome
    for path in dict.fromkeys(arguments.files):
        try:
            sizes = dict(_load_sizes(path, sweep, arguments, registry))
        except HumecError as error:
            _fail(outcome, error)
            continue
        report_loading(sizes)
        for combination, loaded in sizes.items():
            if isinstance(loaded, HumecError):
                outcome.errors.append((loaded, combination))
            else:
                outcome.designs[loaded] = combination
        if arguments.sweep:
            outcome.sizes[path] = sizes
    return outcome


def _load_sizes(
    path: str, sweep: Sequence[Combination], arguments: Namespace, registry: Registry
) -> Iterator[tuple[Combination, LoadedDesign | HumecError]]:
    """Raises the errors that no choice of values would mend."""
    claims = {each.name: each.text for each in map(read_source, arguments.never)}
    source = read_source(path)
    for combination in sweep:
        try:
            design = load_design(source, arguments, registry, claims.items(), combination)
        except CompileError as error:
            yield combination, error.with_traceback(None)
        except OverrideError as error:
            if error.name not in dict(combination):
                raise
            error.flag = "--sweep"
            if error.is_unknown:
                raise
            yield combination, error.with_traceback(None)
        else:
            for flag in ("never", "starvation", "coverage"):
                if getattr(arguments, flag):
                    design.require_network(f"--{flag}")
            yield combination, design


def _verify(
    designs: Sequence[LoadedDesign],
    arguments: Namespace,
    display: Display,
    outcome: Outcome,
    poll: Callable[[], None],
) -> None:
    from .._verify.driver import Listener, cover_rules, run
    from .._verify.job import Options
    from .._verify.plan import plan

    combination_of = {design.source: each for design, each in outcome.designs.items()}
    warned: set[tuple[str, str]] = set()

    def warn(warning: Diagnostic) -> None:
        """Once, though each size of a file may have it."""
        main = warning.source.files[0]
        if (key := (main.name, str(warning))) not in warned:
            warned.add(key)
            note = note_on([combination_of.get(main, ())])
            show_noted(warning, note and f"first found {note}")

    class Warnings(Listener):
        def warned(self, warning: Diagnostic) -> None:
            warn(warning)

    if designs:
        display.require_names([each.network for each in designs if each.has_network])
    work = plan(designs, Options(**{name: getattr(arguments, name) for name in Options._fields}))
    work = work._replace(poll=poll)
    if designs and not work.jobs and not arguments.json:
        print("0 checks: there is nothing to prove")
    shown = None
    # A sweep of which no size compiles still gets its table.
    if not arguments.json and (work.jobs or (outcome.sizes and not outcome.designs)):
        from .verify_report import Report

        shown = Report(work.jobs, outcome.designs, display, warn)
    with shown or nullcontext(Warnings()) as listener:
        results = run(work, listener)
    outcome.results = [(job.design, each) for job, each in zip(work.jobs, results, strict=True)]
    if shown and results:
        shown.summarise(results)
    outcome.coverage = cover_rules(work) if arguments.coverage else []
    if shown:
        for each in outcome.coverage:
            shown.show_coverage(each)
        shown.show_sweep(outcome)
