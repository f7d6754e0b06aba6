"""What all the parts of the elaborator share."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from ..._ir.graph import Graph
from ..._ir.network import Contract
from ..._ir.properties import Fault, FaultSite
from ..._ir.terms import Term
from ..._ir.types import Type
from ..._resolve.imports import Loader
from ..._source.source import Span
from ..._syntax import nodes
from ..._syntax.limits import BASE_STEPS, STEPS_PER_CHARACTER
from .definitions import Definitions
from .effects import EffectGraph, Effects
from .equivalence import Equivalence
from .labels import Labels
from .reporter import Reporter
from .values import KEPT_BITS, Value

_SITE_WIDTH = 24
SHORT_SHIFT = 2 * KEPT_BITS


@dataclass
class Function:
    key: str
    name: nodes.Name
    clauses: list[nodes.Clause] = field(default_factory=list)
    is_wrong: bool = False


class Program:
    def __init__(self, files: Loader, longest_shift: int = SHORT_SHIFT) -> None:
        self.source = source = files.source
        self.namespaces = files.namespaces
        self.key = files.namespaces.key
        """Types, constants, constructors, functions and templates are all stored by key."""
        self.longest_shift = longest_shift
        """In a rule, a number with no type that may be shifted further than this is truncated."""
        self.reporter = reporter = Reporter(source, files.tree)
        self.graph = Graph()
        self.effects = EffectGraph(self.graph)
        self.types: Definitions[Type] = Definitions("type", reporter)
        self.constants: Definitions[Value] = Definitions("constant", reporter)
        self.signatures: Definitions[list[Type]] = Definitions("signature", reporter)
        self.constructors: dict[str, tuple[nodes.Data, int]] = {}
        self.functions: dict[str, Function] = {}
        self.templates: dict[str, nodes.Template | nodes.Network] = {}
        self.data_types: dict[Hashable, Type] = {}
        """A file that is imported in two ways still declares each `data` type once."""
        self.calls: dict[Hashable, tuple[Value, Effects, Labels]] = {}
        """Each distinct call is worked out once, however many ways lead to it."""
        self.labels = Labels()
        """Those of the box or the call that is being worked out."""
        self.equivalence = Equivalence()
        self.type_parameters: dict[Span, set[str]] = {}
        """For each template and network, the parameters that must be given a type."""
        self.impossible: dict[Term, bool] = {}
        self.text_lengths: dict[Term, int] = {}
        self.antecedents: dict[Contract, list[tuple[Term, Span]]] = {}
        """When the left side of each `implies` in a clause is true."""
        self.fault_sites: dict[FaultSite, int] = {}
        self.expression_types: dict[Span, Type] = {}
        """Where one has several, as in a template, this is the first."""
        self.note_type: Callable[[Span, Type], object] = self.expression_types.setdefault
        """Told of expressions, types and variables. The use of a field gets its record's type."""
        self.depth = 0
        self.steps = 0
        self.allowance = BASE_STEPS + STEPS_PER_CHARACTER * sum(len(f.text) for f in source.files)

    def spend(self, steps: int, span: Span) -> None:
        self.steps += steps
        if self.steps > self.allowance:
            message = f"inlining and unrolling this takes more than {self.allowance:,} steps"
            raise self.reporter.too_big(message, span)

    def fault(self, fails: Term, message: str, span: Span) -> Fault:
        site = self.fault_sites.setdefault(FaultSite(message, span), len(self.fault_sites))
        return Fault(fails, self.graph.const(site, _SITE_WIDTH))
