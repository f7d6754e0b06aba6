"""Finding plugins, and their components by name. A broken plugin costs only what it offers."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from contextvars import ContextVar
from functools import cached_property, partial
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_loader
from threading import current_thread, main_thread
from types import ModuleType
from typing import Any, Generic, NamedTuple, TypeVar

import pluggy

from .._ir.malformed import Malformed
from .._pipeline.compilation import Pass
from .._source.diagnostic import HumecError, PluginError, UsageError, did_you_mean
from . import specs
from .components import Backend, Engine, Frontend, Lazy
from .validation import defects

C = TypeVar("C")

API_VERSION = 1
NO_AUTOLOAD = "HUMEC_DISABLE_PLUGIN_AUTOLOAD"
_BUILT_IN = ("humec._frontend", "humec.passes", "humec.backends", "humec.plugins")
_RESERVED = {
    "front end": "hume harpo",
    "back end": "promela promela-flat aiger boogie graphviz python",
    "engine": "abc spin spin-processes boogie",
    "pass": "mangle-names lower-types hoist-variables synthesize-control simulate-streams "
    "analyze-occupancy build-machine add-monitors slice-cone build-theory",
}
"""The first release's names. A later built-in component's was once free, so may be a plugin's."""

current_registry: ContextVar[Registry | None] = ContextVar("registry", default=None)
"""That of the component which is at work."""


@contextmanager
def blaming(owner: str, doing: str) -> Iterator[None]:
    """Run a plugin's code. What it prints is no part of our output, and its crashes are its own."""
    if owner in _BUILT_IN:
        yield
        return
    try:
        # Threads share standard output, so only the main one may swap it.
        with redirect_stdout(sys.stderr) if current_thread() is main_thread() else nullcontext():
            yield
    except Malformed as error:
        raise PluginError(f"the plugin `{owner}` failed {doing}: {error}") from error
    except HumecError:
        raise
    except (Exception, SystemExit) as error:
        if os.environ.get("HUMEC_TRACEBACK"):
            raise
        from traceback import extract_tb

        frames = [each for each in extract_tb(error.__traceback__) if _is_foreign(each.filename)]
        place = f" ({frames[-1].filename}:{frames[-1].lineno})" if frames else ""
        message = f"the plugin `{owner}` failed {doing}: {type(error).__name__}: {error}{place}"
        raise PluginError(message) from error


class Components(Generic[C]):
    """One kind of component, by name, in the order of registration. The first to a name has it."""

    def __init__(
        self, kind: str, base: type[C], hook: pluggy.HookCaller, registry: Registry
    ) -> None:
        self.kind = kind
        self.owners: dict[str, str] = {}
        self._base = base
        self._registry = registry
        self._entries: dict[str, C | Lazy] = {}
        for implementation in sorted(hook.get_hookimpls(), key=registry.position):
            owner = implementation.plugin_name
            entries: list[object] = []
            with registry.surviving(), blaming(owner, f"in {hook.name}"):
                offered: Any = implementation.function()
                entries = list(offered or ())
            for entry in entries:
                with registry.surviving():
                    self._add(entry, owner)

    def _add(self, entry: Any, owner: str) -> None:
        if not isinstance(entry, Lazy):
            self._validate(entry, owner)
        is_ours = self.owners.get(entry.name) in _BUILT_IN
        if is_ours and entry.name not in _RESERVED[self.kind].split():
            self._give_way(entry.name)
        if entry.name in self.owners:
            first = "humec" if self.is_built_in(entry.name) else self.owners[entry.name]
            raise PluginError(
                f"the plugin `{owner}` registers the {self.kind} `{entry.name}`, "
                f"but `{first}` already has that name"
            )
        self.owners[entry.name] = owner
        self._entries[entry.name] = entry

    def _give_way(self, name: str) -> None:
        if self.kind == "pass":  # Other passes need what it gives, so it stays under a new name.
            component: Any = self[name]
            owner = self.owners[name]
            component.name = f"humec.{name}"
            self._entries[component.name], self.owners[component.name] = component, owner
        self.drop(name)

    def _validate(self, component: object, owner: str) -> None:
        if defect := next(defects(component, self._base), None):
            name = getattr(component, "__name__", type(component).__name__)
            raise PluginError(f"the plugin `{owner}` gave the {self.kind} {name}, which {defect}")

    def __getitem__(self, name: str) -> C:
        if name not in self._entries:
            hint = did_you_mean(name, self._entries) or f"choose from {', '.join(self._entries)}"
            raise UsageError(f"there is no {self.kind} called `{name}`; {hint}")
        entry = self._entries[name]
        if not isinstance(entry, Lazy):
            return entry
        module, _, attribute = entry.target.partition(":")
        with blaming(self.owners[name], f"to load its {self.kind} `{name}`"):
            component: C = getattr(import_module(module), attribute)()
        self._validate(component, self.owners[name])
        self._entries[name] = component
        return component

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        token = current_registry.set(self._registry)
        try:
            with blaming(self.owners[name], f"in its {self.kind} `{name}`"):
                yield
        finally:
            current_registry.reset(token)

    def is_built_in(self, name: str) -> bool:
        return self.owners[name] in _BUILT_IN

    def all(self) -> list[C]:
        """Those that load. The others are dropped, and reported as problems."""
        working = []
        for name in list(self._entries):
            with self._registry.surviving():
                working.append(self[name])
                continue
            self.drop(name)
        return working

    def drop(self, name: str) -> None:
        del self._entries[name], self.owners[name]


class PluginFile(NamedTuple):
    """A plugin's file as it was read, so that it can be loaded where the file is not."""

    path: str
    module: str
    code: bytes

    @classmethod
    def read(cls, path: str) -> PluginFile:
        if not os.path.isfile(path):
            raise UsageError(f"there is no plugin file {path}")
        try:
            with open(path, "rb") as file:
                return cls(
                    path, f"humec_plugin_{os.fsencode(os.path.abspath(path)).hex()}", file.read()
                )
        except OSError as error:
            raise UsageError(f"cannot read the plugin file {path}: {error.strerror}") from None

    def load(self) -> object:
        specification = spec_from_loader(self.module, SourceFileLoader(self.module, self.path))
        assert specification
        module = sys.modules[self.module] = module_from_spec(specification)
        exec(compile(self.code, self.path, "exec", dont_inherit=True), vars(module))
        return module


class Registry:
    """The built-in plugins, then `plugins` (objects, or paths of files), then the installed ones.

    `warn` is told of each plugin or component that has to be left out.
    """

    def __init__(
        self, plugins: Iterable[object] = (), warn: Callable[[str], object] | None = None
    ) -> None:
        given = (plugins,) if isinstance(plugins, str | os.PathLike) else tuple(plugins)
        self.portable: list[object] = []
        """The `plugins`, with a PluginFile for each path."""
        self._homes: dict[str, str | PluginFile] = {}
        files = set()
        self.warn = warn or _warn_in_python
        self._manager = pluggy.PluginManager("humec")
        self._manager.add_hookspecs(specs)
        self._order: list[str] = []
        for name in _BUILT_IN:
            self._register(name, partial(import_module, name), name)
        for plugin in given:
            if isinstance(plugin, str | os.PathLike):
                if (real := os.path.realpath(plugin)) in files:
                    continue
                files.add(real)
                plugin = PluginFile.read(os.fspath(plugin))
            self.portable.append(plugin)
            if isinstance(plugin, PluginFile):
                self._register(plugin.path, plugin.load, plugin)
            else:
                name = getattr(plugin, "__name__", type(plugin).__name__)
                home = name if isinstance(plugin, ModuleType) else getattr(plugin, "__module__", "")
                self._register(name, partial(lambda same: same, plugin), home)
        if not os.environ.get(NO_AUTOLOAD):
            for point in sorted(entry_points(group="humec"), key=lambda each: each.name):
                name = point.dist.name if point.dist else point.name
                self._register(name, point.load, point.module)

    def digests(self) -> dict[str, str]:
        """By owner, of the code of each plugin that is not built in: its file, or its package."""
        from hashlib import sha256

        from .._digest import code_digest

        return {
            owner: code_digest(home.partition(".")[0])
            if isinstance(home, str)
            else sha256(home.code).hexdigest()
            for owner, home in self._homes.items()
            if owner not in _BUILT_IN
        }

    def _register(self, name: str, load: Callable[[], object], home: str | PluginFile) -> None:
        with self.surviving(), blaming(name, "to load"):
            plugin = load()
            wanted = getattr(plugin, "HUMEC_API_VERSION", 1)
            if wanted != API_VERSION:
                raise PluginError(
                    f"the plugin `{name}` wants version {wanted!r} of humec's plugin API, "
                    f"but this humec has version {API_VERSION}"
                )
            if self._manager.is_registered(plugin):
                return
            unique = name if name not in self._order else f"{name} ({len(self._order)})"
            self._order.append(unique)
            try:
                self._manager.register(plugin, unique)
                self._check_hooks(plugin, name)
            except Exception:
                self._manager.unregister(name=unique)
                raise
            self._homes[unique] = home

    def _check_hooks(self, plugin: object, name: str) -> None:
        hooks = self._manager.get_hookcallers(plugin) or []
        known = [hook for hook in vars(specs) if hook.startswith("humec_")]
        if not hooks:
            raise PluginError(f"the plugin `{name}` has no function that is marked `@hookimpl`")
        for hook in hooks:
            if hook.name not in known and not all(
                each.optionalhook for each in hook.get_hookimpls()
            ):
                hint = did_you_mean(hook.name, known) or f"choose from {', '.join(known)}"
                raise PluginError(f"the plugin `{name}` has an unknown hook `{hook.name}` ({hint})")

    def position(self, implementation: pluggy.HookImpl) -> int:
        return self._order.index(implementation.plugin_name)

    @contextmanager
    def surviving(self) -> Iterator[None]:
        try:
            yield
        except PluginError as error:
            self.warn(f"{error}; going on without it")

    @cached_property
    def frontends(self) -> Components[Frontend]:
        return Components("front end", Frontend, self._manager.hook.humec_frontends, self)

    @cached_property
    def passes(self) -> Components[Pass[Any]]:
        passes: Components[Pass[Any]] = Components(
            "pass", Pass, self._manager.hook.humec_passes, self
        )
        givers: dict[object, str] = {}
        for step in passes.all():
            first = givers.setdefault(step.gives, step.name)
            if first != step.name:
                self.warn(
                    f"the plugin `{passes.owners[step.name]}` has a pass `{step.name}` that gives "
                    f"what `{first}` already does; going on without it"
                )
                passes.drop(step.name)
        return passes

    @cached_property
    def backends(self) -> Components[Backend]:
        return Components("back end", Backend, self._manager.hook.humec_backends, self)

    @cached_property
    def engines(self) -> Components[Engine]:
        return Components("engine", Engine, self._manager.hook.humec_engines, self)


def _warn_in_python(message: str) -> None:
    import warnings

    warnings.warn(message, RuntimeWarning, stacklevel=2)


def _is_foreign(filename: str) -> bool:
    """Whether a file may be a plugin's: it is not humec's, pluggy's or Python's own."""
    ours = os.path.dirname(os.path.dirname(__file__)), os.path.dirname(pluggy.__file__)
    is_standard = filename.startswith(os.path.dirname(os.__file__)) and "-packages" not in filename
    return not is_standard and not filename.startswith(("<", *(each + os.sep for each in ours)))
