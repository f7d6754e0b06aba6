"""The built-in passes, a module each. Private: their names are the interface."""

from humec._hooks.components import Lazy
from humec._hooks.specs import hookimpl

__all__: list[str] = []


@hookimpl
def humec_passes() -> list[Lazy]:
    return [
        Lazy("mangle-names", "humec.passes.promela.mangle_names:MangleNames"),
        Lazy("lower-types", "humec.passes.promela.lower_types:LowerTypes"),
        Lazy("hoist-variables", "humec.passes.promela.hoist_variables:HoistVariables"),
        Lazy("synthesize-control", "humec.passes.promela.synthesize_control:SynthesizeControl"),
        Lazy("simulate-streams", "humec.passes.promela.simulate_streams:SimulateStreams"),
        Lazy("analyze-occupancy", "humec.passes.machine.analyze_occupancy:AnalyzeOccupancy"),
        Lazy("find-memories", "humec.passes.memories.find_memories:FindMemories"),
        Lazy("lower-memories", "humec.passes.memories.lower_memories:LowerMemories"),
        Lazy("share-registers", "humec.passes.machine.share_registers:ShareRegisters"),
        Lazy("build-machine", "humec.passes.machine.build_machine:BuildMachine"),
        Lazy("add-monitors", "humec.passes.machine.add_monitors:AddMonitors"),
        Lazy("slice-cone", "humec.passes.machine.slice_cone:SliceCone"),
        Lazy("normalise-words", "humec.passes.machine.normalise_words:NormaliseWords"),
        Lazy("guess-invariants", "humec.passes.invariants.guess_invariants:GuessInvariants"),
        Lazy("assume-lemmas", "humec.passes.machine.assume_lemmas:AssumeLemmas"),
        Lazy("build-theory", "humec.passes.contracts.build_theory:BuildTheory"),
    ]
