"""`-D NAME=VALUE`."""

from __future__ import annotations

from collections.abc import Mapping

from .._resolve.imports import Loader
from .._source.diagnostic import CompileError, OverrideError, did_you_mean
from .._source.source import Source
from .._syntax import nodes
from .._syntax.parser import parse


def override_constants(files: Loader, values: Mapping[str, str]) -> list[nodes.Declaration]:
    """A file that is imported in two ways has one value for each constant, as it has one text."""
    namespaces, declarations = files.namespaces, files.tree.declarations
    names = [each.name for each in declarations if isinstance(each, nodes.Constant)]
    constants = {
        namespaces.key(each.text, each.span): namespaces.origin(each.span) for each in names
    }
    given = {}
    for name, text in values.items():
        if (key := namespaces.main.deep_key(name)) not in constants:
            paths = namespaces.main.paths()
            known = [paths[namespaces.at(each.span)] + each.text for each in names]
            imported = [each for each in known if each.endswith(f".{name}")]
            hint = f"did you mean `{imported[0]}`?" if imported else did_you_mean(name, known)
            before = f"{files.source.name} has no constant `{name}` for "
            raise OverrideError(name, True, before, f"; {hint}" if hint else "")
        given[constants[key]] = name, text
    return [
        each._replace(value=_value(each.name, *given[namespaces.origin(each.name.span)]))
        if isinstance(each, nodes.Constant) and namespaces.origin(each.name.span) in given
        else each
        for each in declarations
    ]


def _value(name: nodes.Name, path: str, text: str) -> nodes.Expression:
    try:
        (constant, *rest) = parse(Source("-D", f"constant X = {text}"))
    except CompileError as error:
        problem = error.diagnostics[0].message
        raise OverrideError(path, False, "", f" {path}={text}: {problem}") from None
    if rest or not isinstance(constant, nodes.Constant):
        raise OverrideError(path, False, "", f" {path}={text}: expected one expression")
    # The value is not in the file, so messages about it point at the constant's name.
    value: nodes.Expression = nodes.moved(constant.value, lambda _: name.span)
    return value
