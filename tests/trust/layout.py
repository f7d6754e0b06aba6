"""A flat program, written out as nested networks in several files.

Each network numbers its own boxes, instances and ghosts from 0, so inner names hide outer ones.
A ghost or check stands in the innermost network that holds all that it names.
In every second layout, a network takes the types of its ports, or their widths, as parameters.
"""

from collections import defaultdict
from functools import partial
from itertools import takewhile

from trust.model import Layout, parts
from trust.printing import Printer
from trust.standard import IN_ORDER, port_names
from trust.values import Number, literal

_NAMING = ("signal", "ghost", "peek", "held", "present", "full", "fired", "blocked")
_BENCH = """stream idle from "std_in"; stream noise to "std_out";
box b0 in (i0 :: bool) out (o0 :: bool) match _ -> true; wire b0 (idle) (noise);
ghost g0 :: bool initially false = true; invariant stray: false; final stop: true;"""
"""It stands where it must have no effect: beside the network for `--top`, or in a library."""
_IMPOSTORS = "constant Two = 0; first a b = b; larger a b = a; data Colour = Blue | Green | Red;"
"""The importer's own uses of names that a library has too."""


def random_homes(rng, count, path=()):
    homes = []
    while left := count - len(homes):
        if len(path) < 3 and rng.random() < (0.35 if path else 0.7):
            homes += random_homes(rng, rng.randint(1, left), (*path, f"n{len(homes)}"))
        else:
            homes.append(path)
    return tuple(homes)


def random_layout(rng, boxes):
    homes = random_homes(rng, boxes) if rng.random() < 0.6 else ()
    imports = rng.choice(["", "", "plain", "qualified"])
    return Layout(rng.getrandbits(30), rng.random() < 0.5, homes, imports, rng.random() < 0.15)


def _shared(paths):
    """The start that they have in common."""
    steps = takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))
    return tuple(names[0] for names in steps)


def _listed(items):
    return f" ({', '.join(items)})" * bool(items)


def _watches(body):
    return [*{part[1]: part for part in parts(body) if part[0] == "watch"}.values()]


class Text:
    """`files` has each file's text by its name, and `top` is for `--top`."""

    def __init__(self, program):
        self.program, layout = program, program.layout
        self._printer = Printer(layout)
        self._rng, self._root = self._printer.rng, ("top",) * layout.top
        self._paths, self._homes = {}, {}
        homes = layout.homes or [()] * len(program.boxes)
        for box, home in zip(program.boxes, homes, strict=True):
            self._place(box.name, (*self._root, *home), "b")
        parts_of_std = [box for box in program.boxes if box.part]
        self._renamed = {old: new for box in parts_of_std for old, new in port_names(box).items()}
        for free in program.frees:
            self._paths[free.name] = (*self._root, free.name)
        for ghost in program.ghosts:
            self._place(ghost.name, self._home(ghost.update, ghost.name), "g")
        for check in program.checks:
            if check.kind in IN_ORDER:
                self._paths[check.name] = (*self._home(check.body), f"k{check.name}", check.kind)
            elif check.body is not None:
                checker = [f"k{check.name}"] * bool(_watches(check.body))
                self._paths[check.name] = (*self._home(check.body), *checker, check.name)
        self._ports, self._wires, self._aliases = (defaultdict(list) for _ in range(3))
        for number, wire in enumerate(program.wires):
            self._route(number, wire)
        self.top = self._network(self._root) if layout.top else None
        self.files = self._split([_BENCH] if layout.top else self._streams() + self._body(()))
        if parts_of_std:
            self.files = {name: f"import std;\n{text}" for name, text in self.files.items()}

    def path(self, name):
        """What a box, port, ghost or check is called from outside."""
        return ".".join(self._path(name))

    def _path(self, name):
        first, *rest = name.split(".")
        rest = [self._renamed[name]] if name in self._renamed else rest
        return (*self._paths.get(first, [first]), *rest)

    def _place(self, name, home, letter):
        number = sum(path[:-1] == home and path[-1][0] == letter for path in self._paths.values())
        self._paths[name], self._homes[name] = (*home, f"{letter}{number}"), home

    def _home(self, expression, itself=None):
        names = {part[1].split(".")[0] for part in parts(expression) if part[0] in _NAMING}
        return _shared(self._homes.get(name, ()) for name in names - {itself}) or self._root

    def _route(self, number, wire):
        """It passes through a port of each network on its way, and may leave one needlessly."""
        homes = [self._homes.get(end.split(".")[0], ()) for end in wire[:2]]
        depth, ends, pieces = len(_shared(homes)), [], []
        depth -= depth > len(self._root) and self._rng.random() < 0.2
        stream = next((end for end in wire[:2] if "." not in end), None)
        for end, home, side in zip(wire[:2], homes, ("out", "in"), strict=True):
            path = self._path(end)
            for inside in (home[:n] for n in range(len(home), depth, -1)):
                port = (*inside, stream if inside == self._root else f"{side}{number}")
                self._ports[inside].append((side, port[-1], wire.type))
                self._aliases[end].append(port)
                pieces.append((inside, *((path, port) if side == "out" else (port, path))))
                path = port
            ends.append(path)
        if not (stream and self._root):
            pieces.append((homes[0][:depth], *ends))
        filled = self._rng.choice(pieces)
        for piece in pieces:
            initial = literal(wire.type, wire.initial) if wire.initial and piece is filled else None
            self._wires[piece[0]].append((*piece[1:], initial))

    def _name(self, home, name):
        paths = [path for path in self._aliases[name] if path[: len(home)] == home]
        return ".".join(self._rng.choice([self._path(name), *paths])[len(home) :])

    def _streams(self):
        inputs, outputs = self.program.inputs, self.program.outputs
        return [
            *(f'stream {each.name} from "std_in"{" may stop" * each.lazy};' for each in inputs),
            *(f'stream {each.name} to "std_out"{" may stall" * each.lazy};' for each in outputs),
        ]

    def _network(self, home):
        name = "".join(each.title() for each in home)
        printer, heads, arguments, parameters = self._printer, [], [], {}
        types = {repr(each[2]): each[2] for each in self._ports[home]}
        for number, (key, type_) in enumerate(
            types.items() if self.program.layout.seed % 2 else ()
        ):
            heads.append(f"P{number}")
            if isinstance(type_, Number) and not type_.name and (number + len(home)) % 2:
                arguments.append(str(type_.width))
                parameters[key] = f"{'int' if type_.signed else 'word'} {heads[-1]}"
            else:
                arguments.append(printer.type(type_))
                parameters[key] = heads[-1]

        def declaration():
            lines, printer.parameters = [f"network {name}{_listed(heads)}"], parameters
            for side in ("in", "out"):
                own = [each[1:] for each in self._ports[home] if each[0] == side]
                ports = [f"{port} :: {self._printer.type(type_)}" for port, type_ in own]
                lines += [f"{side} ({', '.join(ports)})"] * bool(ports)
            return "\n".join([" ".join(lines), "{", *self._body(home), "};"])

        return printer.share(name, declaration) + _listed(arguments)

    def _body(self, home):
        program, printer, lines = self.program, self._printer, []
        for box in program.boxes:
            path = self._paths[box.name]
            if path[:-1] == home:
                lines.append(printer.box(box, path[-1], program.wires))
            elif path[: len(home)] == home:
                inner = path[: len(home) + 1]
                lines.append(f"instantiate {self._network(inner)} as {inner[-1]};")
        for *ends, initial in self._wires[home]:
            source, target = (".".join(end[len(home) :]) for end in ends)
            start = "" if initial is None else f" initially {printer.text(initial)}"
            lines.append(f"wire {source} to {target}{start};")
        if home == self._root:
            assumed = [each for each in program.inputs if each.assumption]
            lines += [f"assume only_{s.name}: {printer.text(s.assumption)};" for s in assumed]
        printer.name, printer.defines = partial(self._name, home), {}
        lines += self._properties(home)
        printer.name = str
        return [*dict.fromkeys(lines), *printer.defines.values()]

    def _properties(self, home):
        program, printer = self.program, self._printer
        for name, type_, initial, update in program.ghosts:
            if self._homes[name] == home:
                head = printer.variable(self._paths[name][-1], type_, initial)
                yield f"ghost {head} = {printer.text(update)};"
        for number, final in enumerate(program.finals):
            if self._home(final) == home:
                yield f"final done{number}: {printer.text(final)};"
        for kind, name, body in program.checks:
            if kind in IN_ORDER and self._home(body) == home:
                _, capacity, *ends = body
                part = f"std.InOrder ({printer.type(ends[0][2])}, {capacity})"
                given = ", ".join(map(printer.text, ends))
                yield f"instantiate {part} as k{name} watching ({given});"
            elif body is not None and self._home(body) == home:
                may_assume = kind in ("invariant", "property") and home != self._root
                word = "assume" if may_assume and printer.flip() else kind
                write = partial(self._property, word, kind, name, body)
                yield self._checker(name, body, write) if _watches(body) else write()
        if home == self._root:
            for name, type_, is_constant in program.frees:
                yield f"free {'constant ' * is_constant}{name} :: {printer.type(type_)};"
            yield from (self._property("assume", *each) for each in program.assumptions)

    def _property(self, word, kind, name, body):
        text = self._printer.formula if kind in ("property", "never") else self._printer.text
        return f"{word} {name}: {text(body)};"

    def _checker(self, name, body, write):
        printer, watches = self._printer, _watches(body)

        def declaration():
            heads = ", ".join(f"{each[1]} :: {printer.type(each[2])}" for each in watches)
            return f"checker K{name} watches ({heads}) {{ {write()} }};"

        checker = printer.share(f"K{name}", declaration)
        given = ", ".join(printer.text(each[3]) for each in watches)
        return f"instantiate {checker} as k{name} watching ({given});"

    def _split(self, lines):
        shared = [*self._printer.shared.values()]
        match self.program.layout.imports:
            case "plain":
                start, end = sorted(self._rng.randint(0, len(lines)) for _ in "ab")
                main = [*lines[:start], 'import "parts/middle.hume";', *lines[end:]]
                files = {
                    "main.hume": [*main, 'import "parts/../parts/shared.hume";'],
                    "parts/middle.hume": ['import "shared.hume";', *lines[start:end]],
                    "parts/shared.hume": shared,
                }
            case "qualified":
                main = ['import "library.hume" as q;', _IMPOSTORS, *lines]
                files = {"main.hume": main, "library.hume": [*shared, _BENCH]}
            case _:
                files = {"main.hume": shared + lines}
        return {name: "\n".join([*content, ""]) for name, content in files.items()}


def source(program):
    """All of its files, for a person to read."""
    text = Text(program)
    files = [f"-- {name}\n{content}" for name, content in text.files.items()]
    return f"-- --top {text.top}\n" * bool(text.top) + "".join(files)
