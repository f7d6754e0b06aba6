"""A module for each box and for each instance of a network."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from humec.hooks import NETWORK, OCCUPANCY, SHARING, derive
from humec.ir import FALSE, TRUE, Box, Memories, Network, Wire
from humec_verilog.boxes import BOX_SIGNALS, Shape, box_module
from humec_verilog.hierarchy import Assembly, Definition, Library, Part
from humec_verilog.memories import Column
from humec_verilog.netlist import GLOBALS, SUMMARIES, Key, Netlist, packed
from humec_verilog.syntax import place
from humec_verilog.wires import Loop, Storage

_OF_THE_READER = ("take", "take_value")


class Parts:
    """`probes` are the keys that the assertions read. Those of streams are left to the top."""

    def __init__(
        self,
        network: Network,
        library: Library,
        probes: Iterable[Key],
        memories: Memories,
        clears_memories: bool,
    ) -> None:
        self._network, self._library = network, library
        self._memories, self._clears_memories = memories, clears_memories
        self._occupancy = derive(OCCUPANCY, {NETWORK: network})
        self._shared = derive(SHARING, {NETWORK: network, OCCUPANCY: self._occupancy}).exclusive
        self._definitions: dict[Shape, Definition] = {}
        self._probes: dict[int, list[Key]] = defaultdict(list)
        for key in probes:
            if key.kind in BOX_SIGNALS:
                self._probes[key.owner].append(key._replace(owner=0))
                continue
            wire, is_read = network.wires[key.owner], key.kind in _OF_THE_READER
            owner, port, _ = wire.target if is_read else wire.source
            if port is not None:
                offset = 0 if is_read else len(network.boxes[owner].inputs)
                self._probes[owner].append(key._replace(owner=offset + port))

    def storage(self, position: int) -> Storage:
        wire, occupancy = self._network.wires[position], self._occupancy
        source, target, widths = wire.source, wire.target, wire.type.widths
        is_forward = None in (source.port, target.port) or (
            self._network.schedule == "sequential" and source.owner < target.owner
        )
        full = FALSE if position in occupancy.empty_wires else None
        return Storage(
            sum(widths),
            None if wire.initial is None else packed(widths, wire.initial),
            TRUE if position in occupancy.full_wires else full,
            is_forward,
            position in self._shared,
        )

    def outermost(self) -> list[Part]:
        """Each module has its parts in the order in which their first boxes run."""
        network = self._network
        homes = {box: n for n, instance in enumerate(network.instances) for box in instance.boxes}
        inside: dict[int | None, dict[int, Part]] = defaultdict(dict)
        for position in range(len(network.boxes)):
            inside[homes.get(position)][position] = self._box(position, homes.get(position))
        for position in reversed(range(len(network.instances))):
            if parts := inside[position]:
                part = self._instance(position, [parts[each] for each in sorted(parts)])
                inside[network.instances[position].parent][min(parts)] = part
        return [part for _, part in sorted(inside[None].items())]

    def _local(self, path: str, home: int | None) -> str:
        return path if home is None else path.removeprefix(f"{self._network.instances[home].name}.")

    def _box(self, position: int, home: int | None) -> Part:
        network, box = self._network, self._network.boxes[position]
        behaviour, name = box.behaviour.copy_of or box.behaviour, self._local(box.name, home)
        shape = Shape(
            behaviour,
            tuple(_loops(box, network.wires)),
            tuple(wire not in self._occupancy.empty_wires for wire in box.inputs),
            tuple(map(self.storage, box.outputs)),
            tuple(
                Column(port, leaves)
                for port, wire in enumerate(box.inputs)
                for leaves in self._memories.wires.get(wire, ())
            ),
            position not in self._occupancy.never_block,
            tuple(sorted(self._probes[position])),
        )
        if shape not in self._definitions:
            title = behaviour.template or name
            kind = "Template" if behaviour.template else "Box"
            note = f"{kind} {title}, {place(network, behaviour.span)}."
            self._definitions[shape] = self._library.define(
                title, note, box_module(network, shape, self._memories, self._clears_memories)
            )
        definition, wires, pins = self._definitions[shape], box.inputs + box.outputs, []
        for pin in definition.printed.pins:
            kind, owner, detail = pin.key
            if kind not in (*GLOBALS, *SUMMARIES):
                owner = position if kind in BOX_SIGNALS else wires[owner]
            pins.append(pin._replace(key=Key(kind, owner, detail)))
        return Part(name, definition, pins, f"Box {name}, {place(network, box.span)}.")

    def _instance(self, position: int, parts: list[Part]) -> Part:
        network, instance, netlist = self._network, self._network.instances[position], Netlist()
        assembly = Assembly(network, netlist, parts)
        names = {(wire, False): name for name, wire in instance.inputs}
        assembly.export(names | {(wire, True): name for name, wire in instance.outputs})
        assembly.declare()
        for part in parts:
            assembly.instantiate(part)
        netlist.heading("Status.")
        for kind, conditions in assembly.summaries.items():
            netlist.summarise(kind, conditions)
        title, name = instance.definition, self._local(instance.name, instance.parent)
        definition = self._library.define(title, f"Network {title}.", netlist, assembly.children)
        return Part(
            name,
            definition,
            definition.printed.pins,
            f"Instance {name}, {place(network, instance.span)}.",
        )


def _loops(box: Box, wires: tuple[Wire, ...]) -> Iterator[Loop]:
    """Each rule takes such a wire and writes it, or else does neither."""
    for position in box.inputs:
        source, target, _, initial, *_ = wires[position]
        if initial is None or source.port is None or target.port is None:
            continue
        if source.owner == target.owner and all(
            rule.results[source.port].written
            is (FALSE if rule.patterns[target.port].mode == "ignore" else TRUE)
            for rule in box.behaviour.rules
        ):
            yield Loop(target.port, source.port, initial)
