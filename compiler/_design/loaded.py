"""A checked program, as every layer below the public API sees it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from .._hooks.components import Backend, LoadOptions, Option, Unsupported
from .._hooks.registry import Registry
from .._hooks.validation import validate_loaded
from .._ir.network import Network
from .._ir.starvation import joined, starvation_checks
from .._ir.validate import validate
from .._pipeline.compilation import Compilation, NotGiven
from .._pipeline.keys import CHECKS, MACHINE, MONITORED_MACHINE, NETWORK
from .._source.diagnostic import (
    CompileError,
    Diagnostic,
    Label,
    PluginError,
    UsageError,
    did_you_mean,
    placed,
)
from .._source.imports import TOP
from .._source.source import Source


class LoadedDesign:
    """Making one runs the front end, and raises CompileError."""

    def __init__(self, source: Source, options: LoadOptions, registry: Registry) -> None:
        suffix = Path(source.name).suffix.lower()
        frontends = registry.frontends.all()
        frontend = next((each for each in frontends if suffix in each.suffixes), frontends[0])
        self._blaming = partial(registry.frontends.blaming, frontend.name)
        with self._blaming():
            loaded = frontend.load(source, options)
            if not registry.frontends.is_built_in(frontend.name):
                validate_loaded(loaded)
            self.warnings = tuple(loaded.warnings)
        values = dict(loaded.values)
        self.source = source
        self._lint = loaded.lint
        self._gave_none = NETWORK in values and values[NETWORK] is None
        self.has_network = values.get(NETWORK) is not None
        if options.top is not None and not (self.has_network and _has_top(values[NETWORK])):
            # A front end that knows nothing of the option gives the whole program.
            raise UsageError(f"`--top` applies to Hume, and {source.name} is {frontend.name}")
        if options.starvation and self.has_network:
            network = values[NETWORK]
            added = starvation_checks(network)
            values[NETWORK] = replace(network, checks=joined(network.checks, added))
            values[CHECKS] = joined(values.get(CHECKS, network.checks), added)
        self.options = options
        self.registry = registry
        passes = registry.passes
        for name in options.no_passes:
            if not passes[name].is_optional:
                optional = ", ".join(each.name for each in passes.all() if each.is_optional)
                raise UsageError(f"the pass `{name}` cannot be switched off; these can: {optional}")
        self.compilation = Compilation(passes.all(), values, passes.blaming, options.no_passes)

    def with_starvation_checks(self) -> LoadedDesign:
        options = self.options._replace(starvation=True)
        return LoadedDesign(self.source._unread(), options, self.registry)

    @property
    def network(self) -> Network:
        return self.compilation[NETWORK]

    def require_network(self, feature: str) -> None:
        if self._gave_none:
            with self._blaming():
                validate(self.network)
        if not self.has_network:
            raise UsageError(f"{feature} needs a network of boxes, and {self.source.name} has none")

    def lint(self) -> list[Diagnostic]:
        """What `humec check` reports: `warnings`, and those that take longer to find."""
        with self._blaming():
            return sorted([*self.warnings, *self._lint()], key=lambda each: each.labels[:1])

    def emit(self, backend: str, /, **options: str | int | bool) -> str | bytes:
        """What `humec -b BACKEND` prints."""
        component = self.registry.backends[backend]
        return self.emit_from(backend, with_options(self.compilation, component, options))

    def emit_from(self, name: str, compilation: Compilation) -> str | bytes:
        backends = self.registry.backends
        backend = backends[name]
        try:
            if self.has_network and not backends.is_built_in(name):
                _refuse_environment(backend, compilation[NETWORK])
            with backends.blaming(name):
                context = compilation.context((*backend.needs, *backend.options), name)
                output: object = backend.emit(context)
        except Unsupported as refusal:
            labels = (Label(refusal.span),) if refusal.span else ()
            problem = placed("E0402", f"`{name}`: {refusal}", self.source, labels, refusal.fix)
            raise CompileError([problem]) from None
        except NotGiven as error:
            if error.key is NETWORK:
                self.require_network(f"the back end `{name}`")
            raise
        if not isinstance(output, str | bytes):
            owner, kind = backends.owners[name], type(output).__name__
            raise PluginError(
                f"the plugin `{owner}` has a back end `{name}` that gave {kind}, not text or bytes"
            )
        return output

    def recipe(self) -> tuple[Source, LoadOptions]:
        """With its plugins, these make the design again. They are far smaller than it is."""
        return self.source._unread(), self.options

    def __reduce__(self) -> tuple[Any, ...]:
        return _reload, (*self.recipe(), self.registry.portable)


def _refuse_environment(backend: Backend, network: Network) -> None:
    """A back end that knows nothing of these would translate a different set of runs."""
    needs = set(backend.needs)
    if backend.reads_environment or NETWORK not in needs or needs & {MACHINE, MONITORED_MACHINE}:
        return
    fix = "keep the checks in a bench that imports the design, and translate the design alone"
    if network.frees:
        raise Unsupported("it cannot translate a free variable", network.frees[0].span, fix)
    if network.assumptions:
        message = "it can translate only an `assume` on the value of one input stream"
        raise Unsupported(message, network.assumptions[0].span, fix)


def _has_top(network: Network) -> bool:
    return all(box.name.partition(".")[0] == TOP for box in network.boxes)


def _reload(source: Source, options: LoadOptions, plugins: Iterable[object]) -> LoadedDesign:
    return LoadedDesign(source, options, Registry(plugins))


def with_options(
    compilation: Compilation, backend: Backend, given: Mapping[str, object]
) -> Compilation:
    known = {option.name: option for option in backend.options}
    for name, value in given.items():
        if name not in known:
            hint = did_you_mean(name, known) or f"it has {', '.join(known) or 'none'}"
            raise UsageError(f"the back end `{backend.name}` has no option `{name}`; {hint}")
        compilation = compilation.given(known[name], _parsed(known[name], value))
    return compilation


def _parsed(option: Option[Any], value: object) -> object:
    text = str(value)
    try:
        if isinstance(option.default, bool):
            return {"true": True, "false": False}[text.lower()]
        return int(text) if isinstance(option.default, int) else text
    except (KeyError, ValueError):
        wanted = "`true` or `false`" if isinstance(option.default, bool) else "a whole number"
        raise UsageError(f"the option `{option.name}` takes {wanted}, not `{text}`") from None
