"""The bundled plugins. Private: what they register is the interface."""

from humec.hooks import Lazy, hookimpl

__all__: list[str] = []


@hookimpl
def humec_frontends() -> list[Lazy]:
    return [Lazy("harpo", "humec.plugins.harpo.frontend:HarpoFrontend")]


@hookimpl
def humec_passes() -> list[Lazy]:
    return [Lazy("abstract-words", "humec.plugins.induction.abstraction:AbstractWords")]


@hookimpl
def humec_engines() -> list[Lazy]:
    return [
        Lazy("abc", "humec.plugins.abc.engine:AbcEngine"),
        Lazy("spin", "humec.plugins.spin.engines:SpinEngine"),
        Lazy("spin-processes", "humec.plugins.spin.engines:SpinProcessesEngine"),
        Lazy("boogie", "humec.plugins.boogie.engine:BoogieEngine"),
        Lazy("induction", "humec.plugins.induction.engine:InductionEngine"),
        Lazy("random", "humec.plugins.random.engine:RandomEngine"),
    ]
