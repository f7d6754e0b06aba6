"""Choosing where a plan's searches run, and getting its designs there."""

from __future__ import annotations

import os
import pickle
import shlex
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from .._design.loaded import LoadedDesign
from .._hooks.registry import NO_AUTOLOAD, Registry
from .._source.diagnostic import HumecError, UsageError
from .._workers.codec import Codec, Group
from .._workers.executor import Executor
from .._workers.local import LocalExecutor
from .job import AUTO
from .plan import Plan


def executor_for(plan: Plan) -> AbstractContextManager[Executor]:
    designs, address = plan.designs, plan.options.cluster
    registries = [*dict.fromkeys(design.registry for design in designs)]
    if address is None or not designs:
        for registry in registries if plan.options.engine == AUTO else ():
            _load_engines(registry)
        return LocalExecutor([each for design in designs for each in _shared(design)], plan.slots)
    if find_spec("distributed") is None:
        python = shlex.quote(sys.executable)  # The `pip` on the PATH may be another environment's.
        raise UsageError(f"--cluster needs Dask: {python} -m pip install distributed")
    from .._workers.cluster.executor import ClusterExecutor

    plugins = [_Plugins.of(each) for each in registries]
    packed = [(registries.index(each.registry), pickle.dumps(each.recipe())) for each in designs]
    codec = Codec([_shared(design) for design in designs])
    return ClusterExecutor(address, codec, partial(_unpack, plugins, packed), registries[0].warn)


def _shared(design: LoadedDesign) -> Group:
    return design, design.source


def _load_engines(registry: Registry) -> None:
    """Once, and not in each worker. Each check reports an engine that fails to load."""
    for name in registry.engines.owners:
        with suppress(HumecError):
            registry.engines[name]


class _Plugins(NamedTuple):
    """Those that were `given` travel. Those that are installed must be the same on both sides."""

    given: Sequence[object]
    no_autoload: str
    digests: dict[str, str]

    @classmethod
    def of(cls, registry: Registry) -> _Plugins:
        kinds = registry.frontends, registry.passes, registry.engines
        owners = {owner for kind in kinds for owner in kind.owners.values()}
        digests = {owner: each for owner, each in registry.digests().items() if owner in owners}
        return cls(registry.portable, os.environ.get(NO_AUTOLOAD, ""), digests)

    def load(self) -> Registry:
        os.environ[NO_AUTOLOAD] = self.no_autoload
        problems: list[str] = []
        registry = Registry(self.given, problems.append)
        found = self.of(registry).digests
        for owner in sorted(found.keys() | self.digests):
            if owner not in found:
                causes = (each.partition("; going on")[0] for each in problems if owner in each)
                raise HumecError(": ".join([f"lacks the plugin `{owner}`", *causes]))
            if owner not in self.digests:
                raise HumecError(f"has the plugin `{owner}`, which is not installed here")
            if found[owner] != self.digests[owner]:
                raise HumecError(f"has another version of the plugin `{owner}`")
        return registry


def _unpack(plugins: Sequence[_Plugins], designs: Sequence[tuple[int, bytes]]) -> Codec:
    """On a host. Each of its workers loads just the designs that it gets work for."""
    registries = [each.load() for each in plugins]
    for registry in registries:
        _load_engines(registry)
    import_module(".portfolio.searches", __package__)
    return Codec([partial(_load, recipe, registries[number]) for number, recipe in designs])


def _load(recipe: bytes, registry: Registry) -> Group:
    source, options = pickle.loads(recipe)
    return _shared(LoadedDesign(source, options, registry))
