"""`--radix` and `--show`: how the user wants traces shown."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._ir.network import Network
from .._ir.shapes import shape_of
from .._ir.state import state_wires, without_state
from .._source.diagnostic import UsageError
from .._source.wildcards import has_wildcard, literal_start, matcher, suggestion
from .._traces.reading import Subject, subjects_read, user_ghosts
from .probes import Probe, Probes

Shown = Probe | Subject
"""A value, or a box's "fired" or "blocked"."""


class Display(NamedTuple):
    """With no `radix`, only a very wide word is in hexadecimal. `show` has names or patterns."""

    radix: int | None = None
    show: Sequence[str] = ()

    def require_names(self, networks: Sequence[Network]) -> None:
        """Raises UsageError unless each of `show` names something in one of the networks."""
        missing, known = list(self.show), dict[str, None]()
        for network in networks:
            if missing:
                names = Names(network)
                missing = [each for each in missing if not any(names.matching(each))]
                known |= dict.fromkeys(names.near(missing[0]) if missing else ())
        if missing:
            name = missing[0]
            hint = suggestion(name, known) or (
                "name a box, instance, port, stream, state variable, ghost, or a field of one, "
                "or a `define` that is not temporal"
            )
            problem = "matches" if has_wildcard(name) else "is called"
            raise UsageError(f"--show: nothing in a trace {problem} `{name}`; {hint}")


PLAIN = Display()


class Names:
    """All that a trace can show, by the names that properties and tables have for it."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._probes = probes = Probes(network)
        values = [Subject("ghost", number) for number in user_ghosts(network)]
        values += (Subject("free", number) for number in range(len(network.frees)))
        for number in range(len(network.wires)):
            if number in probes.state:
                values.append(Subject("state", number))
            else:
                values += Subject("put", number), Subject("take", number)
        self._values = [*map(probes.of, values), *map(probes.of_define, network._defines)]
        self._groups = {box.name: self._box(n) for n, box in enumerate(network.boxes)}
        for number, instance in enumerate(network.instances):
            self._groups[instance.name] = []
            for port, wire in (*instance.inputs, *instance.outputs):
                name, type_ = f"{instance.name}.{port}", network.wires[wire].type
                self._values.append(Probe((name,), "ports", name, type_, shape_of(type_)))
                self._groups[instance.name].append(self._values[-1])
            inside = [Subject("fired", box) for box in instance.boxes]
            inside += (
                Subject("state", wire)
                for box in instance.boxes
                for wire in state_wires(network.boxes[box])
            )
            outer: int | None = number
            while outer is not None:
                self._groups[network.instances[outer].name] += inside
                outer = network.instances[outer].parent

    def _box(self, number: int) -> list[Shown]:
        box = self._network.boxes[number]
        return [
            *(Subject("take", wire) for wire in without_state(box.behaviour, box.inputs)),
            *(Subject("state", wire) for wire in state_wires(box)),
            Subject("fired", number),
            *(Subject("put", wire) for wire in without_state(box.behaviour, box.outputs)),
        ]

    def matching(self, pattern: str) -> Iterator[Shown]:
        fits, start = matcher(pattern), literal_start(pattern)
        for name in filter(fits, self._groups):
            for each in self._groups[name]:
                is_value = isinstance(each, Subject) and each.kind != "fired"
                yield self._probes.of(each) if isinstance(each, Subject) and is_value else each
        if "(" in pattern:
            for number, box in enumerate(self._network.boxes):
                if fits(f"fired({box.name})"):
                    yield Subject("fired", number)
                if fits(f"blocked({box.name})"):
                    yield Subject("blocked", number)
        stack = self._roots(pattern)[::-1]
        while stack:
            title = (probe := stack.pop()).titles[-1]
            if fits(title):
                yield probe
            elif start.startswith(title) or (start != pattern and title.startswith(start)):
                stack += reversed(probe.parts(plain_too=True))

    def near(self, pattern: str) -> Iterator[str]:
        """The names that a pattern may be a mistake for."""
        stack = self._roots(pattern)[::-1]
        while stack:
            yield (title := (probe := stack.pop()).titles[-1])
            if pattern.startswith(title):
                stack += reversed(probe.parts(plain_too=True))
        yield from self._groups

    def _roots(self, pattern: str) -> list[Probe]:
        """`peek` and `held` must be asked for, or `*` would show each wire once more."""
        if "(" not in pattern:
            return self._values
        network, probes = self._network, self._probes
        extra = [Subject("peek", n) for n in range(len(network.wires)) if n not in probes.state]
        read = subjects_read(network, network.conditions())
        extra += (each for each in read if each.kind in ("peek", "held"))
        return list(map(probes.of, dict.fromkeys(extra)))
