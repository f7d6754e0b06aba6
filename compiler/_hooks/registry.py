"""Finding plugins, and their components by name."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pluggy

from humec._diagnostics.diagnostic import UsageError, did_you_mean
from humec._hooks import specs
from humec._hooks.components import Backend, Engine, Frontend, Lazy

if TYPE_CHECKING:
    from humec._pipeline.compilation import Pass

C = TypeVar("C")

_BUILT_IN = ("humec._check", "humec.passes", "humec.backends", "humec.plugins")


class Components(Generic[C]):
    """One kind of component, by name, in the order of registration."""

    def __init__(self, kind: str, hook: pluggy.HookCaller) -> None:
        self.kind = kind
        self.owners: dict[str, str] = {}
        self._entries: dict[str, C | Lazy] = {}
        for implementation in hook.get_hookimpls():
            entries: Any = implementation.function()
            for entry in entries:
                if entry.name in self.owners:
                    raise UsageError(
                        f"both {self.owners[entry.name]} and {implementation.plugin_name} "
                        f"register the {kind} `{entry.name}`"
                    )
                self.owners[entry.name] = implementation.plugin_name
                self._entries[entry.name] = entry

    def __getitem__(self, name: str) -> C:
        if name not in self._entries:
            hint = did_you_mean(name, self._entries) or f"choose from {', '.join(self._entries)}"
            raise UsageError(f"there is no {self.kind} called `{name}`; {hint}")
        entry = self._entries[name]
        if not isinstance(entry, Lazy):
            return entry
        module, _, attribute = entry.target.partition(":")
        component: C = getattr(import_module(module), attribute)()
        self._entries[name] = component
        return component

    def all(self) -> list[C]:
        return [self[name] for name in self._entries]


class Registry:
    """The built-in plugins, the installed ones, and any `plugins` given here."""

    def __init__(self, plugins: Iterable[object] = ()) -> None:
        self._manager = pluggy.PluginManager("humec")
        self._manager.add_hookspecs(specs)
        for module in _BUILT_IN:
            self._manager.register(import_module(module))
        self._manager.load_setuptools_entrypoints("humec")
        for plugin in plugins:
            self._manager.register(plugin)

    @cached_property
    def frontends(self) -> Components[Frontend]:
        return Components("front end", self._manager.hook.humec_frontends)

    @cached_property
    def passes(self) -> Components[Pass[Any]]:
        return Components("pass", self._manager.hook.humec_passes)

    @cached_property
    def backends(self) -> Components[Backend]:
        return Components("back end", self._manager.hook.humec_backends)

    @cached_property
    def engines(self) -> Components[Engine]:
        return Components("engine", self._manager.hook.humec_engines)
