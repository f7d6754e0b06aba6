"""One module under construction. Its signals are `var` terms, whose values are their names."""

from collections.abc import Sequence
from typing import NamedTuple

from humec.ir import FALSE, Graph, Term, Type
from humec_verilog.syntax import Names, number, sized


class Key(NamedTuple):
    """A net that runs between modules. Ports with equal keys are connected.

    `kind` is one of `HANDSHAKE` or `GLOBALS`, a stream's port, or else that of a `Signal`.
    Such a *probe* is there only for the assertions, and has all the leaves of a value.
    """

    kind: str
    owner: int = 0
    detail: int = 0


HANDSHAKE = ("valid", "ready", "data")
GLOBALS = ("clk", "rst", "step")
SUMMARIES = ("fault", "active")
"""Each module has one of these for all the boxes in it."""


class Pin(NamedTuple):
    """`stem` is the name without the key's kind."""

    key: Key
    signal: Term
    is_output: bool
    stem: str = ""
    is_probe: bool = False
    note: str = ""


class Line(NamedTuple):
    """Text with a `{}` for each of `terms`. It is left out if nothing reads its `target`."""

    form: str
    terms: tuple[Term, ...] = ()
    target: Term | None = None
    note: str = ""
    guard: str = ""
    is_alias: bool = False
    """Its target equals its one term."""


PROBE = "`ifndef SYNTHESIS"


class Heading(NamedTuple):
    text: str


class Update(NamedTuple):
    """At the clock's edge, if `condition` holds. With `at`, it sets one word or bit."""

    target: Term
    condition: Term
    value: Term
    at: Term | None
    enable: Term | None


class Netlist:
    """Only what the outputs depend on is printed, so a builder may define more than it needs."""

    def __init__(self) -> None:
        self.graph, self.names = Graph(), Names()
        self.items: list[Line | Heading | Update] = []
        self.pins: list[Pin] = []
        self.nets: list[Term] = []
        self.guard = ""
        """The directive that new wires go under. Nothing outside it may come later."""
        self.resets: dict[Term, str] = {}
        self.registers: list[Term] = []
        self.depths: dict[Term, int] = {}
        """Of the registers that are arrays."""
        self.constants: dict[tuple[str, Term], Term] = {}
        self.clk, self.rst, self.step = (self.signal(name, 1) for name in GLOBALS)
        self.summaries = {kind: self.signal(kind, 1) for kind in SUMMARIES}
        self.unused = self.names.new("unused")

    def signal(self, words: str, width: int, suffix: str = "") -> Term:
        """A new name, which the caller declares."""
        return self.graph.var(self.names.new(words, suffix), width)

    def heading(self, text: str) -> None:
        self.items.append(Heading(text))

    def declare(self, signal: Term, note: str = "", is_probe: bool = False) -> None:
        """A net that an instance or `assign` drives."""
        form = f"wire {sized(signal.value, signal.width)};"
        self.items.append(Line(form, (), None, note, PROBE if is_probe else ""))
        self.nets.append(signal)

    def assign(self, signal: Term, value: Term) -> None:
        form = f"assign {signal.value} = {{}};"
        self.items.append(Line(form, (value,), signal, guard=self.guard))

    def alias(self, words: str, value: Term, note: str = "") -> Term:
        """A name for a value, unless that is constant."""
        if value.op == "const":
            return value
        return self.computed(words, value.width, "{}", value, note=note)

    def wire(self, words: str, value: Term, note: str = "") -> Term:
        """A name for a value, unless it has one or is constant."""
        return value if value.op == "var" else self.alias(words, value, note)

    def computed(self, words: str, width: int, form: str, *terms: Term, note: str = "") -> Term:
        signal = self.signal(words, width)
        self.items.append(
            Line(
                f"wire {sized(signal.value, width)} = {form};",
                terms,
                signal,
                note,
                self.guard,
                form == "{}",
            )
        )
        return signal

    def constant(self, words: str, value: Term) -> Term:
        if (words, value) not in self.constants:
            self.constants[words, value] = self.signal(words, value.width)
        return self.constants[words, value]

    def register(self, words: str, width: int, initial: int | None, note: str = "") -> Term:
        """With no `initial` value it has no reset, though it starts at zero."""
        signal, start = self.signal(words, width, "_q"), number(initial or 0, width)
        escaped = start.replace("{", "{{").replace("}", "}}")
        self.items.append(Line(f"reg {sized(signal.value, width)} = {escaped};", (), signal, note))
        self.registers.append(signal)
        if initial is not None:
            self.resets[signal] = start
        return signal

    def array(self, words: str, width: int, depth: int, note: str = "") -> Term:
        signal = self.signal(words, width)
        form = f"reg {sized(signal.value, width)} [0:{depth - 1}];"
        self.items.append(Line(form, (), signal, note))
        self.depths[signal] = depth
        return signal

    def update(self, target: Term, condition: Term, value: Term, at: Term | None = None) -> None:
        """At the end of a Hume cycle. Of two updates, the later wins."""
        if condition is not FALSE:
            self.items.append(Update(target, condition, value, at, self.step))

    def clock(self, target: Term, value: Term) -> None:
        """At every edge, even while the design pauses."""
        self.items.append(Update(target, self.graph.const(1, 1), value, None, None))

    def input(self, key: Key, stem: str, width: int, note: str = "") -> Term:
        signal = self.signal(f"{stem}_{key.kind}", width)
        self.pins.append(Pin(key, signal, False, stem, note=note))
        return signal

    def output(
        self, key: Key, stem: str, width: int, note: str = "", is_probe: bool = False
    ) -> Term:
        detail = key.detail + 1 if key.kind in ("fits", "chosen") else ""
        signal = self.signal(
            f"{'probe_' * is_probe}{stem}_{key.kind}{detail}".replace("__", "_"), width
        )
        self.pins.append(Pin(key, signal, True, stem, is_probe, note))
        return signal

    def summarise(self, kind: str, conditions: Sequence[Term]) -> None:
        value, signal = self.graph.any(conditions), self.summaries[kind]
        if value is not FALSE or kind == "active":
            self.pins.append(Pin(Key(kind), signal, True))
            self.assign(signal, value)

    def pack(self, parts: Sequence[Term]) -> Term:
        """The first part goes in the highest bits."""
        if len(parts) == 1:
            return parts[0]
        middle = len(parts) // 2
        return self.graph.concat(self.pack(parts[:middle]), self.pack(parts[middle:]))

    def unpack(self, words: str, type_: Type, value: Term) -> list[Term]:
        """A wire for each leaf."""
        leaves, low = [], value.width
        for part, width in zip(type_.leaf_names, type_.widths, strict=True):
            low -= width
            leaves.append(self.wire(words + part, self.graph.slice(value, low, width)))
        return leaves


def packed(widths: Sequence[int], leaves: Sequence[int]) -> int:
    """The number that `Netlist.pack` makes of constants."""
    return int("".join(f"{leaf:0{width}b}" for leaf, width in zip(leaves, widths, strict=True)), 2)
