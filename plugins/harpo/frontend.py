"""The `harpo` front end. Every load imports this module, so the rest is imported on use."""

from __future__ import annotations

from humec import Source, UsageError
from humec.hooks import CHECKS, Frontend, Loaded, LoadOptions


class HarpoFrontend(Frontend):
    name = "harpo"
    description = "HARPO, verified with Boogie"
    suffixes = (".harpo",)

    def load(self, source: Source, options: LoadOptions) -> Loaded:
        from humec.targets.boogie import THEORY

        from .boogie import translate
        from .check import check
        from .order import check_order

        if options.defines or options.claims:
            raise UsageError("`--sweep`, `-D` and never claims apply to Hume, not to HARPO")
        theory, checks = translate(program := check(source))
        # This visits each object, so it waits for the translation's limit on their number.
        check_order(program)
        return Loaded({THEORY: theory, CHECKS: checks}, program.warnings)
