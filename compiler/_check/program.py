"""What all the parts of the checker share."""

from __future__ import annotations

from humec._check.reporter import Reporter
from humec._check.type_names import TypeNames
from humec._diagnostics.source import Source
from humec._ir.graph import Graph


class Program:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.reporter = Reporter(source)
        self.graph = Graph()
        self.types = TypeNames(self.reporter)
