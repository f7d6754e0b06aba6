"""The stages of the front end, run on one program."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from .._elaborate.declarations import elaborate
from .._elaborate.expressions.program import Program
from .._elaborate.expressions.values import NeedsHighBits
from .._elaborate.overrides import override_constants
from .._hooks.components import LoadOptions
from .._ir.network import Network
from .._ir.types import Type
from .._resolve.imports import Loader
from .._source.diagnostic import CompileError, Diagnostic, UsageError
from .._source.source import Source, Span
from .._syntax import nodes
from .._syntax.limits import LONGEST_EXACT_SHIFT, MAX_EVALUATION_DEPTH

if TYPE_CHECKING:
    from .._resolve.symbols import Resolution

_FRAMES_PER_LEVEL = 20


class Analysis:
    """All that is known of a program, which may have errors. Then `network` is None.

    `files` are its files, if they are already loaded. `note_type` is told every type that each
    place has, in the place of `types`.
    """

    def __init__(
        self,
        source: Source,
        options: LoadOptions,
        files: Loader | None = None,
        note_type: Callable[[Span, Type], object] | None = None,
    ) -> None:
        self.source = source
        self._note_type = note_type
        with room_to_recurse():
            self._files = files or Loader(source, options.top)
        self.tree = self._files.tree
        self.network: Network | None = None
        self.types: dict[Span, Type] = {}
        """The type of each expression that was elaborated."""
        try:
            with room_to_recurse():
                try:
                    self._elaborate(Program(self._files), options)
                except NeedsHighBits:
                    self._elaborate(Program(self._files, LONGEST_EXACT_SHIFT), options)
        except CompileError as failure:
            self.diagnostics = list(failure.diagnostics)
        except UsageError:  # `-D` may name a constant that did not parse.
            if not self.tree.errors:
                raise
            self.diagnostics = self.tree.errors

    def _elaborate(self, program: Program, options: LoadOptions) -> None:
        self.types, self.constants = program.expression_types, program.constants
        program.note_type = self._note_type or program.note_type
        declarations = override_constants(self._files, dict(options.defines))
        network = elaborate(
            program, declarations, self._files.top, options.schedule, options.claims
        )
        self.diagnostics = self._once_each(program.reporter.finish())
        self.network = network

    @property
    def is_library(self) -> bool:
        """Whether the file only offers things to others."""
        offers = [isinstance(each, nodes.GLOBAL) for each in self.tree.declarations]
        return bool(offers) and all(offers)

    def resolve(self, *, repeats: bool = True) -> Resolution:
        from .._resolve.declarations import resolve

        with room_to_recurse():
            return resolve(self._files, repeats=repeats)

    def lint(self) -> list[Diagnostic]:
        from .._lint import lint
        from .._resolve.warnings import unknown_names, unused_names

        source, names = self.source, self.resolve(repeats=False)
        is_whole = self.network is not None and self._files.top is None
        found = [*unknown_names(source, names), *unused_names(source, names, is_whole=is_whole)]
        return self._once_each(found + lint(self.network) if self.network else found)

    def _once_each(self, warnings: list[Diagnostic]) -> list[Diagnostic]:
        """A file that is imported in two ways is checked twice."""
        first: dict[Hashable, Diagnostic] = {}
        for each in warnings:
            first.setdefault((each.code, self._files.namespaces.origin(each.labels[0].span)), each)
        return [*first.values()]


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """Depth is limited elsewhere. These calls are plain Python ones, which use no C stack."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(before + _FRAMES_PER_LEVEL * MAX_EVALUATION_DEPTH)
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
