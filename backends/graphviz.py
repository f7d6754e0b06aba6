"""The `graphviz` back end: the network as a picture."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from html import escape

from humec._hooks.components import Backend, Option
from humec._ir.network import Box, End, Network, Stream
from humec._ir.shapes import spell_leaves
from humec._ir.state import all_state_wires, without_state
from humec._pipeline.compilation import Context
from humec._pipeline.keys import NETWORK
from humec._source.diagnostic import UsageError, did_you_mean
from humec._source.render import printable

_MAX_LABEL = 60
_CLUSTER_STYLE = 'labeljust=l; fontname="Helvetica"; fontsize=11; style=rounded; color="#8a76b8";'
_FOLD = Option("fold", "", "instances of networks to draw as one node each, with commas between")
_DEPTH = Option("depth", -1, "fold every network that is inside this many others; -1 folds none")


class GraphvizBackend(Backend):
    name = "graphviz"
    description = "a picture of the boxes and wires, for `dot`"
    suffix = ".dot"
    needs = (NETWORK,)
    options = (_FOLD, _DEPTH)

    def emit(self, context: Context) -> str:
        network = context[NETWORK]
        picture = _Picture(network, _folded(network, context[_FOLD], context[_DEPTH]))
        return "".join(f"{line}\n" for line in picture.lines())


def _folded(network: Network, names: str, depth: int) -> list[int | None]:
    """For each instance, the outermost folded one that it is or is in."""
    known = dict.fromkeys(each.name for each in network.instances)
    chosen = dict.fromkeys(filter(None, map(str.strip, names.split(","))))
    for name in chosen:
        if name not in known:
            hint = did_you_mean(name, known)
            problem = f"there is no instance of a network called `{name}` to fold"
            raise UsageError(f"{problem}; {hint}" if hint else problem)
    if depth < -1:
        raise UsageError(f"the option `depth` is 0 or more, or -1 to fold nothing, not {depth}")
    folded: list[int | None] = []
    for position, (name, _, parent, *_) in enumerate(network.instances):
        outer = None if parent is None else folded[parent]
        is_chosen = name in chosen or name.count(".") == depth
        folded.append(position if outer is None and is_chosen else outer)
    return folded


class _Picture:
    def __init__(self, network: Network, folded: Sequence[int | None]) -> None:
        self._network = network
        self._folded = folded
        self._owners: dict[int, int] = {}
        self._children: dict[int | None, list[int]] = defaultdict(list)
        self._ports: dict[tuple[int, str, int], int] = {}
        for position, instance in enumerate(network.instances):
            self._owners |= dict.fromkeys(instance.boxes, position)
            self._children[instance.parent].append(position)
            for side, ports in (("in", instance.inputs), ("out", instance.outputs)):
                self._ports |= {(position, side, w): n for n, (_, w) in enumerate(ports)}

    def lines(self) -> Iterator[str]:
        network = self._network
        yield "// Draw this with: dot -Tsvg -o network.svg FILE"
        yield "digraph network {"
        yield "  rankdir=TB; nodesep=0.5; ranksep=0.4;"
        yield '  node [fontname="Helvetica", fontsize=11];'
        yield '  edge [fontname="Helvetica", fontsize=9, color="#555555", arrowsize=0.7];'
        for position, stream in enumerate(network.streams):
            yield f"  stream{position} [{_stream(stream)}];"
        outermost = [box for box in range(len(network.boxes)) if box not in self._owners]
        yield from self._contents(None, outermost, "  ")
        state = all_state_wires(network)
        for position in range(len(network.wires)):
            if position not in state and (edge := self._wire(position)):
                yield f"  {edge};"
        yield "}"

    def _contents(self, parent: int | None, boxes: Sequence[int], indent: str) -> Iterator[str]:
        network = self._network
        prefix = "" if parent is None else f"{network.instances[parent].name}."
        for box in boxes:
            yield f"{indent}box{box} [shape=plain, label=<{_box(network.boxes[box], prefix)}>];"
        for position in self._children[parent]:
            instance = network.instances[position]
            name, definition = _text(instance.name.removeprefix(prefix)), _text(instance.definition)
            title = f'<b>{name}</b> <font point-size="8">({definition})</font>'
            if self._folded[position] is not None:
                ins, outs = ([n for n, _ in each] for each in (instance.inputs, instance.outputs))
                label = _node(ins, outs, [f'<td bgcolor="#e9e2f6" cellpadding="5">{title}</td>'])
                yield f"{indent}network{position} [shape=plain, label=<{label}>];"
            else:
                yield f"{indent}subgraph cluster{position} {{"
                yield f"{indent}  label=<{title}>; {_CLUSTER_STYLE}"
                yield from self._contents(position, instance.boxes, f"{indent}  ")
                yield f"{indent}}}"

    def _hidden_in(self, end: End) -> int | None:
        owner = None if end.port is None else self._owners.get(end.owner)
        return None if owner is None else self._folded[owner]

    def _end(self, wire: int, end: End, side: str, compass: str) -> str | None:
        """None for an end of a wire that stays inside a folded instance."""
        if (instance := self._hidden_in(end)) is not None:
            port = self._ports.get((instance, side, wire))
            return None if port is None else f"network{instance}:{side}{port}:{compass}"
        if end.port is None:
            return f"stream{end.owner}"
        return f"box{end.owner}:{side}{end.port}:{compass}"

    def _wire(self, position: int) -> str | None:
        wire = self._network.wires[position]
        source = self._end(position, wire.source, "out", "s")
        target = self._end(position, wire.target, "in", "n")
        if not (source and target):
            return None
        label = f" {_text(str(wire.type))} "
        style = ""
        if wire.initial is not None:
            label += f"<br/> <b>initially {_text(spell_leaves(wire.type, wire.initial))}</b> "
            style += ", penwidth=1.8"
        if (
            None not in (wire.source.port, wire.target.port)
            and wire.target.owner < wire.source.owner
        ):
            # Drawn backwards, so that boxes stay in the order in which they run.
            return f"{target} -> {source} [label=<{label}>{style}, dir=back]"
        return f"{source} -> {target} [label=<{label}>{style}]"


def _text(text: str) -> str:
    """Users' text in an HTML-like label, where Graphviz also expands a backslash."""
    shown = text if len(text) <= _MAX_LABEL else text[: _MAX_LABEL - 3] + "..."
    return escape(printable(shown)).replace("\\", "\\\\")


def _stream(stream: Stream) -> str:
    label = f'{_text(stream.name)}<br/><font point-size="8">{_text(stream.path)}</font>'
    return f'shape=ellipse, style=filled, fillcolor="#e4f2e1", label=<{label}>'


def _box(box: Box, prefix: str) -> str:
    behaviour, name = box.behaviour, _text(box.name.removeprefix(prefix))
    discipline = ' <font point-size="8">(fair)</font>' if behaviour.fair else ""
    rows = [f'<td bgcolor="#dbe8f6" cellpadding="5"><b>{name}</b>{discipline}</td>']
    inputs, outputs = (
        [port.name for port in without_state(behaviour, ports)]
        for ports in (behaviour.inputs, behaviour.outputs)
    )
    for port, initial in zip(behaviour.state_inputs, behaviour.state, strict=True):
        text = _text(f"{port.name} :: {port.type}")
        if any(initial):
            text += f" initially {_text(spell_leaves(port.type, initial))}"
        rows.append(
            f'<td bgcolor="#fdf5dc" cellpadding="3"><font point-size="9">{text}</font></td>'
        )
    return _node(inputs, outputs, rows)


def _node(inputs: Sequence[str], outputs: Sequence[str], body: Sequence[str]) -> str:
    rows = [_ports("in", inputs), *body, _ports("out", outputs)]
    cells = "".join(f"<tr>{row}</tr>" for row in rows if row)
    return f'<table border="0" cellborder="1" cellspacing="0" cellpadding="0">{cells}</table>'


def _ports(side: str, names: Sequence[str]) -> str:
    cells = "".join(f'<td port="{side}{i}">{_text(name)}</td>' for i, name in enumerate(names))
    table = '<table border="0" cellborder="1" cellspacing="0" cellpadding="3">'
    return cells and f'<td border="0">{table}<tr>{cells}</tr></table></td>'
