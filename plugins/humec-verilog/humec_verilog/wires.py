"""A wire of the program: a place for one value, which lives in the module that writes it."""

from typing import NamedTuple

from humec.ir import FALSE, TRUE, Term
from humec_verilog.netlist import Netlist


class Loop(NamedTuple):
    """A wire from a box to itself that is full whenever the box is idle. It is one register."""

    input: int
    output: int
    initial: tuple[int, ...]


class Storage(NamedTuple):
    """What a wire needs.

    `full` is TRUE or FALSE if that is so between any two cycles. On a wire that `is_forward`, a
    value can be taken in the cycle in which it is written. One that `is_shared` is never full while
    its box holds a result for it, so one register serves for both.
    """

    width: int
    initial: int | None
    full: Term | None
    is_forward: bool
    is_shared: bool


class Buffer:
    """`ready` says that the reader takes the value, if there is one. Call `write` once."""

    def __init__(self, netlist: Netlist, name: str, storage: Storage) -> None:
        self._netlist, self._name, self._storage = netlist, name, storage
        self._full = storage.full or netlist.register(
            f"{name}_full", 1, int(storage.initial is not None)
        )
        self.kept = netlist.register(name, storage.width, storage.initial)

    def occupied(self, ready: Term) -> Term:
        """Whether the writer finds it full."""
        return (
            self._full
            if self._storage.is_forward
            else self._netlist.graph.without(self._full, ready)
        )

    def write(self, put: Term, value: Term, ready: Term) -> dict[str, Term]:
        """The reader's `valid` and `data`, and the wire's signals."""
        netlist, graph, storage = self._netlist, self._netlist.graph, self._storage
        occupied = self.occupied(ready)
        filled, contents = graph.or_(occupied, put), graph.ite(occupied, self.kept, value)
        valid, data = (filled, contents) if storage.is_forward else (self._full, self.kept)
        if storage.full is FALSE and not storage.is_forward:
            data = graph.const(0, storage.width)
        full = storage.full or (graph.without(filled, ready) if storage.is_forward else filled)
        if not storage.full:
            netlist.update(self._full, TRUE, full)
        if not storage.is_shared:
            netlist.update(self.kept, put, value)
        return {
            "valid": valid,
            "data": data,
            "put": put,
            "put_value": value,
            "full": full,
            "peek": contents,
        }
