"""Promela never claims, read into automata over a program's named conditions."""

from __future__ import annotations

from humec._claims.automaton import build_claim
from humec._claims.grammar import parse
from humec._claims.propositions import Names, Propositions
from humec._diagnostics.source import Source
from humec._ir.claims import Claim

__all__ = ["Names", "read_claim"]


def read_claim(source: Source, names: Names) -> Claim:
    """Raises CompileError."""
    return build_claim(source, parse(source), Propositions(source, names))
