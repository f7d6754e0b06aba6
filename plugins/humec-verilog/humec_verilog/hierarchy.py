"""Modules that hold others, and the nets that join those."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from humec.ir import Network, Term
from humec_verilog.netlist import GLOBALS, HANDSHAKE, PROBE, SUMMARIES, Key, Line, Netlist, Pin
from humec_verilog.printing import Printed, guarded
from humec_verilog.syntax import Names, comment, indented, place


class Definition(NamedTuple):
    """A printed module. `children` has the name and definition of each instance in it."""

    name: str
    printed: Printed
    children: Sequence[tuple[str, "Definition"]]

    def state(self, path: str) -> Iterator[tuple[str, int, int | None]]:
        """The hierarchical name, the width and any depth of each register."""
        for each in self.printed.state:
            yield f"{path}.{each.value}", each.width, self.printed.depths.get(each)
        for name, child in self.children:
            yield from child.state(f"{path}.{name}")


class Part(NamedTuple):
    """One use of a definition. Its `pins` have the design's keys."""

    name: str
    definition: Definition
    pins: Sequence[Pin]
    note: str


class Library:
    """The modules under the top one. Equal ones are written once."""

    def __init__(self, prefix: str) -> None:
        self._prefix, self._names = prefix, Names()
        self._by_body: dict[str, str] = {}
        self.texts: list[str] = []

    def define(
        self,
        words: str,
        note: str,
        netlist: Netlist,
        children: Sequence[tuple[str, Definition]] = (),
        guard: str = "",
    ) -> Definition:
        printed = Printed(netlist)
        if printed.body not in self._by_body:
            name = self._by_body[printed.body] = f"{self._prefix}__{self._names.new(words)}"
            lines = [comment(note), f"module {name}{printed.body}", "endmodule"]
            self.texts.append("\n".join(guarded((guard, line) for line in lines)))
        return Definition(self._by_body[printed.body], printed, children)


class Assembly:
    """Joins parts inside `netlist`. `nets` has the signal for each key."""

    def __init__(self, network: Network, netlist: Netlist, parts: Sequence[Part]) -> None:
        self._network, self._netlist = network, netlist
        self.nets = dict(
            zip(map(Key, GLOBALS), (netlist.clk, netlist.rst, netlist.step), strict=True)
        )
        self.summaries: dict[str, list[Term]] = {kind: [] for kind in SUMMARIES}
        self.children: list[tuple[str, Definition]] = []
        self._ends: dict[Key, list[tuple[Part, Pin]]] = defaultdict(list)
        for part in parts:
            for pin in part.pins:
                if pin.key.kind not in (*GLOBALS, *SUMMARIES):
                    self._ends[pin.key].append((part, pin))

    def _stem(self, key: Key) -> str:
        """A wire is named after its writer, if that is here."""
        ends = self._ends[Key("valid", key.owner) if key.kind in HANDSHAKE else key]
        part, pin = max(ends, key=lambda end: end[1].is_output)
        return f"{part.name}_{pin.stem}".rstrip("_")

    def export(self, names: Mapping[tuple[int, bool], str]) -> None:
        """What has only one end here becomes a port. `names` go by wire, and whether it leaves."""
        for key, ((_, pin), *others) in self._ends.items():
            if others:
                continue
            stem = self._stem(key)
            if key.kind in HANDSHAKE:
                stem = names.get((key.owner, pin.is_output != (key.kind == "ready")), stem)
            if pin.is_output:
                self.nets[key] = self._netlist.output(
                    key, stem, pin.signal.width, pin.note, pin.is_probe
                )
            else:
                self.nets[key] = self._netlist.input(key, stem, pin.signal.width, pin.note)

    def declare(self) -> None:
        """Declare a net for every other key."""
        netlist = self._netlist
        inner = [(key, ends[0][1]) for key, ends in self._ends.items() if key not in self.nets]
        netlist.heading(
            "Wires. A valid value is taken if its reader is ready; with no `ready`, it always is."
        )
        order = {kind: position for position, kind in enumerate(HANDSHAKE)}
        for key, pin in sorted(
            inner, key=lambda each: (each[1].is_probe, each[0].owner, order.get(each[0].kind, 0))
        ):
            name = f"{'probe_' * pin.is_probe}{self._stem(key)}_{key.kind}"
            net = self.nets[key] = netlist.signal(name, pin.signal.width)
            note = (
                f"from {place(self._network, self._network.wires[key.owner].span)}"
                if key.kind == "valid"
                else ""
            )
            netlist.declare(net, note, pin.is_probe)

    def instantiate(self, part: Part, is_probe: bool = False) -> str:
        """Gives the instance's name."""
        netlist, connections, terms = self._netlist, [], []
        netlist.heading(part.note)
        for pin in part.pins:
            if pin.key.kind in SUMMARIES and pin.is_output:
                net = netlist.signal(f"{part.name}_{pin.key.kind}", 1)
                netlist.declare(net)
                self.summaries[pin.key.kind].append(net)
            else:
                net = self.nets[pin.key]
            terms += [] if pin.is_output else [net]
            text = f".{pin.signal.value}({net.value if pin.is_output else '{}'})"
            text += "" if pin is part.pins[-1] else ","
            connections.append((PROBE if pin.is_probe and not is_probe else "", text))
        name = netlist.names.new(f"u_{part.name}")
        lines = [f"{part.definition.name} {name} (", *indented(guarded(connections)), ");"]
        netlist.items.append(Line("\n".join(lines), tuple(terms), guard=PROBE if is_probe else ""))
        self.children.append((name, part.definition))
        return name
