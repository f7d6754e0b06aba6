// The nodes and wires of a design, with their places. An open instance is laid out first, on its
// own, and is then one node to what is around it.

const PORT_ROW = 19;
const NODE_HEAD = 40;
const FRAME_HEAD = 36;
const [PORT_VALUE, WAITING_VALUE] = [14, 9];
// Up to this many boxes, every instance starts open.
const SMALL_DESIGN = 40;

const isOpen = (instance) => view.toggled.has(instance.name) !== view.design.boxes.length <= SMALL_DESIGN;

// For each instance, or null, the pieces of wire directly in it. An end may be the instance itself.
function segmentsOf(design) {
  const segments = new Map([null, ...design.instances].map((scope) => [scope, []]));
  const ports = new Map();
  const passes = (scope, side, wire) =>
    remembered(ports, scope[side], () => new Set(scope[side].map((port) => port.wire))).has(wire);
  for (const wire of declared(design.wires)) {
    let [from, to] = [wire.source.owner, wire.target.owner];
    for (; from.parent && passes(from.parent, "outputs", wire); from = from.parent) {
      segments.get(from.parent).push({ wire, from, to: from.parent });
    }
    for (; to.parent && passes(to.parent, "inputs", wire); to = to.parent) {
      segments.get(to.parent).push({ wire, from: to.parent, to });
    }
    if (from.parent === to.parent) segments.get(from.parent).push({ wire, from, to });
  }
  return segments;
}

class Scene {
  constructor(design, run) {
    Object.assign(this, { design, run, nodes: [], edges: [], rooms: new Map() });
    this.segments = design.segments ??= segmentsOf(design);
    const top = this.level(null);
    Object.assign(this, { width: top.width, height: top.height });
    this.place(top, 0, 0);
  }

  room(type, most) {
    return this.run ? Math.min(most, remembered(this.rooms, type, () => roomFor(type, 24))) : 0;
  }

  // `ports` have a name, a wire, the part that is shown there, and a side: "in", "out" or "state".
  closed(thing, ports, caption) {
    const name = within(thing.name, thing.parent);
    const sides = ["in", "out", "state"].map((side) => ports.filter((port) => port.side === side));
    const rows = Math.max(sides[0].length, sides[1].length);
    for (const side of sides) {
      side.forEach((port, row) => {
        port.y = NODE_HEAD + (row + 0.5 + (port.side === "state" ? rows : 0)) * PORT_ROW;
        port.room = this.room(port.part.type, port.side === "state" ? 24 : PORT_VALUE);
      });
    }
    const [inputs, outputs, state] = sides.map((side) => largest(side, (port) => port.name.length + 1 + port.room));
    const width = 18 + CHARACTER * Math.max(name.length + 4, caption.length, inputs + outputs + 2, state + 2);
    return { thing, name, caption, ports, width, height: NODE_HEAD + (rows + sides[2].length) * PORT_ROW + 5 };
  }

  node(thing) {
    const { design } = this;
    const port = (side, name, wire) => ({ side, name, wire, part: (side === "out" ? design.atOutput : design.atInput)(wire) });
    if (thing.kind === "stream") {
      const room = Math.max(thing.mayPause ? 7 : 0, this.room(thing.wire.type, 22));
      const ports = [{ ...port(thing.isInput ? "out" : "in", "", thing.wire), y: 20, room }];
      return { thing, name: thing.name, ports, width: 24 + CHARACTER * Math.max(thing.name.length, room), height: 40 };
    }
    if (thing.kind === "box") {
      const inputs = thing.inputs.map((wire) => port(wire.isState ? "state" : "in", within(wire.target.name, thing), wire));
      const outputs = declared(thing.outputs).map((wire) => port("out", within(wire.source.name, thing), wire));
      return this.closed(thing, [...inputs, ...outputs], this.run ? `rule ${thing.rules.length}, blocked` : plural(thing.rules.length, "rule"));
    }
    const ports = [["in", thing.inputs], ["out", thing.outputs]].flatMap(([side, own]) => own.map(({ name, wire }) => port(side, name, wire)));
    if (!isOpen(thing)) return this.closed(thing, ports, `${thing.definition}, ${plural(thing.size, "box", "boxes")}`);
    const name = within(thing.name, thing.parent);
    const inner = this.level(thing, ports);
    const [left, right] = ["in", "out"].map((side) => (ports.some((each) => each.side === side) ? 0 : 40));
    for (const each of ports) each.y = FRAME_HEAD + each.node.y + each.node.ports[0].y;
    const width = Math.max(left + inner.width + right, 50 + CHARACTER * (name.length + thing.definition.length + 2));
    return { thing, name, ports, inner, inset: left, width, height: FRAME_HEAD + inner.height + 14 };
  }

  // `ports` are those of the frame, which are small nodes inside it.
  level(scope, ports = []) {
    const things = [...(scope ? [] : this.design.streams), ...this.design.members.get(scope)];
    const nodes = things.map((thing) => this.node(thing));
    const widest = (side) => 14 + CHARACTER * largest(ports.filter((port) => port.side === side), (port) => port.name.length);
    const widths = { in: widest("in"), out: widest("out") };
    for (const port of ports) {
      const inside = { side: port.side === "in" ? "out" : "in", wire: port.wire, y: 16 };
      port.node = { side: port.side, ports: [inside], width: widths[port.side], height: 18 };
    }
    const all = [...nodes, ...ports.map((port) => port.node)];
    const ends = new Map();
    for (const node of all) {
      for (const { side, wire, y } of node.ports) remembered(ends, `${(node.thing ?? scope).key} ${side} ${wire.id}`, () => [node, y]);
    }
    const edges = this.segments.get(scope).map(({ wire, from: source, to: target }) => {
      const [[from, fromY], [to, toY]] = [ends.get(`${source.key} out ${wire.id}`), ends.get(`${target.key} in ${wire.id}`)];
      const waiting = this.design.value("peek", wire.id);
      const isLast = !to.side && !to.inner;
      return { wire, from, fromY, to, toY, isLast, waiting, room: isLast && this.run?.isLively(waiting) ? this.room(wire.type, WAITING_VALUE) : 0 };
    });
    const [width, height] = layOut(all, edges, 50 + CHARACTER * largest(edges, (edge) => edge.room));
    return { nodes, edges, width, height };
  }

  // An edge keeps the coordinates of its level, which is at its `origin`.
  place({ nodes, edges }, x, y) {
    for (const edge of edges) {
      const { left, right, top, bottom } = edge.bounds;
      Object.assign(edge, { origin: [x, y], end: [x + edge.to.x, y + edge.to.y + edge.toY] });
      this.edges.push(Object.assign(edge, { x: x + left, y: y + top, width: right - left, height: bottom - top }));
    }
    for (const node of nodes.sort((a, b) => a.column - b.column || a.y - b.y)) {
      this.nodes.push(Object.assign(node, { x: node.x + x, y: node.y + y }));
      if (node.inner) this.place(node.inner, node.x + node.inset, node.y + FRAME_HEAD);
    }
  }
}
