"""The built-in passes, a module each. Private: their names are the interface."""

from humec._hooks.components import Lazy
from humec._hooks.specs import hookimpl

__all__: list[str] = []


@hookimpl
def humec_passes() -> list[Lazy]:
    return [
        Lazy("mangle-names", "humec.passes.mangle_names:MangleNames"),
        Lazy("lower-types", "humec.passes.lower_types:LowerTypes"),
        Lazy("hoist-variables", "humec.passes.hoist_variables:HoistVariables"),
        Lazy("synthesize-control", "humec.passes.synthesize_control:SynthesizeControl"),
        Lazy("simulate-streams", "humec.passes.simulate_streams:SimulateStreams"),
        Lazy("analyze-occupancy", "humec.passes.analyze_occupancy:AnalyzeOccupancy"),
        Lazy("build-machine", "humec.passes.build_machine:BuildMachine"),
        Lazy("add-monitors", "humec.passes.add_monitors:AddMonitors"),
        Lazy("slice-cone", "humec.passes.slice_cone:SliceCone"),
        Lazy("build-theory", "humec.passes.build_theory:BuildTheory"),
    ]
