"""Text to declarations, with a diagnostic for each declaration that is wrong."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple

from .._source.diagnostic import CompileError, Diagnostic, Label
from .._source.source import Source, Span
from . import declaration_rules, expression_rules, nodes, pattern_rules  # noqa: F401
from .grammar import grammar
from .lalr import Unexpected
from .lexer import BadSyntax, Tokens
from .limits import MAX_DIAGNOSTICS, MAX_NESTING
from .memory import Memory

__all__ = ["Tree", "grammar", "parse", "parse_partly"]

_WORD = re.compile(r"[\w']+")
_NUMBERED = re.compile(r"(?<![\w'])[\w']++(?=\{|\s*\*)")


class Tree(NamedTuple):
    """The declarations that parse, and the errors in the rest."""

    declarations: list[nodes.Declaration]
    errors: list[Diagnostic]
    skipped: set[str]
    """The names that the rest may have declared.

    `b0` stands for all that `b{i}` can make, `q.*` for all in the import `q`, and `*` for any.
    """

    def may_be_skipped(self, name: str) -> bool:
        path = name.split(".")
        forms = {"*", f"{path[0]}.*", *path, *map(_stem, path)}
        return not self.skipped.isdisjoint(forms)


def parse(source: Source) -> list[nodes.Declaration]:
    """Raises CompileError."""
    declarations, errors, _ = parse_partly(source)
    if errors:
        raise CompileError(errors)
    return declarations


def parse_partly(source: Source, memory: Memory | None = None) -> Tree:
    """After an error, carry on at the next declaration. A `memory` changes only the time taken."""
    problems: dict[object, Diagnostic] = {}
    declarations: list[nodes.Declaration] = []
    skipped: set[str] = set()
    text = source.text
    position: int | None = 0
    resumed = 0
    while position is not None and len(problems) < MAX_DIAGNOSTICS:
        tokens = Tokens(text, position, memory)
        try:
            declarations += grammar.parse(tokens)
            break
        except (Unexpected, BadSyntax) as error:
            from .recovery import diagnose

            with suppress(Unexpected, BadSyntax):
                before = text[: tokens.top_level_start]
                declarations += grammar.parse(Tokens(before, position, memory))
            start = max(tokens.declaration_start, resumed)
            problem, position = diagnose(source, start, error)
            in_block = tokens.declaration_start > tokens.top_level_start
            if position and in_block and _same_depth(text[start:position]):
                skipped.update(_WORD.findall(text[start:position]))
                # Read the loop again without the broken declaration, as the rest need its index.
                text = text[:start] + " " * (position - start) + text[position:]
                resumed, position = position, tokens.top_level_start
            else:
                skipped.update(_WORD.findall(text[tokens.top_level_start : position]))
            # After starting again inside a loop's block, its closing brace is no new mistake.
            if not (problems and text.startswith("}", problem.labels[0].span.start)):
                is_feature = problem.code == "E0104"
                problems.setdefault(problem.message if is_feature else problem.labels, problem)
    errors = [*problems.values(), *(too_deep := _too_deep(source, declarations))]
    if too_deep or len(errors) >= MAX_DIAGNOSTICS:
        return Tree([], errors, {"*"})
    if errors:  # Any loop may depend on what was skipped.
        skipped.update(_stem(name + "0") for name in _NUMBERED.findall(text))
    return Tree(declarations, errors, skipped)


def _stem(name: str) -> str:
    """The name up to its first number, as skipped text does not show what follows a splice."""
    return re.sub("[0-9].*", "0", name)


def _same_depth(text: str) -> bool:
    return text.count("{") == text.count("}")


def _too_deep(source: Source, declarations: list[nodes.Declaration]) -> list[Diagnostic]:
    """Later stages recurse over the tree."""
    level: list[tuple[object, ...]] = [each for each in declarations if _may_be_deep(each)]
    for _ in range(MAX_NESTING):
        level = [child for node in level for child in nodes.children(node)]
        if not level:
            return []
    labels = tuple(Label(node.span) for node in level[:1] if hasattr(node, "span"))
    message = f"this is nested more than {MAX_NESTING:,} levels deep"
    return [Diagnostic("E0105", message, source, labels, "name some of its parts")]


def _may_be_deep(declaration: nodes.Declaration) -> bool:
    """Large programs are mostly short boxes, wires and properties, which cannot be."""
    match declaration:
        case nodes.Box() | nodes.Template():
            span = declaration.body.span
        case nodes.BoxWiring():
            span = declaration.span
        case nodes.Define() | nodes.Property() | nodes.Constant():
            span = Span(declaration.name.span.start, declaration.value.span.end)
        case nodes.Function():
            span = Span(declaration.name.span.start, declaration.clause.value.span.end)
        case nodes.Ghost():
            span = Span(declaration.name.span.start, declaration.update.span.end)
        case _:
            return True
    return span.end - span.start > MAX_NESTING
