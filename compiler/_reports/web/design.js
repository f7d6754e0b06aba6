// A design: its boxes, wires, streams and instances, and the signals that a run has for them.

class Design {
  constructor(data) {
    const types = linkTypes(data.types);
    Object.assign(this, { terms: data.terms, pasts: data.pasts, conditions: data.conditions, signals: new Map() });
    this.wires = data.wires.map(([source, target, type, place], id) => (
      { id, source, target, type: types[type], place }
    ));
    const wire = (id) => this.wires[id];
    this.boxes = data.boxes.map(([name, behaviour, inputs, outputs, place], id) => {
      const { rules, state, fair } = data.behaviours[behaviour];
      const box = { kind: "box", key: `box:${id}`, id, name, place, rules, fair, parent: null };
      Object.assign(box, { inputs: inputs.map(wire), outputs: outputs.map(wire) });
      box.state = box.inputs.slice(inputs.length - state);
      for (const each of box.state) each.isState = true;
      return box;
    });
    this.streams = data.streams.map(([name, isInput, id, mayPause, place], number) => (
      { kind: "stream", key: `stream:${number}`, id: number, name, isInput, wire: wire(id), mayPause, place, parent: null }
    ));
    const end = ([owner, port, name]) => ({ owner: (port === null ? this.streams : this.boxes)[owner], port, name });
    for (const each of this.wires) Object.assign(each, { source: end(each.source), target: end(each.target) });
    this.instances = [];
    for (const [name, definition, parent, boxes, inputs, outputs, place] of data.instances) {
      const ports = (side) => side.map(([port, id]) => ({ name: port, wire: wire(id) }));
      const instance = { kind: "network", key: `network:${this.instances.length}`, name, definition, place, size: 0 };
      Object.assign(instance, { parent: this.instances[parent] ?? null, inputs: ports(inputs), outputs: ports(outputs) });
      for (const box of boxes) this.boxes[box].parent = instance;
      for (const each of [instance, ...ancestors(instance)]) each.size += boxes.length;
      this.instances.push(instance);
    }
    // What is directly in each instance, or in none.
    this.members = new Map([null, ...this.instances].map((scope) => [scope, []]));
    for (const each of [...this.instances, ...this.boxes]) this.members.get(each.parent).push(each);
    this.ghosts = new Map(data.ghosts.map(([id, name, type, update, place]) => [id, { name, type: types[type], update, place }]));
    this.defines = data.defines.map(([name, type, [absent, ...terms], place]) => ({ name, type: types[type], absent, terms, place }));
    this.frees = data.frees.map(([name, type, isConstant, place]) => ({ name, type: types[type], isConstant, place }));
  }

  // The whole value of a signal. Its `home` is the box or stream at which it is seen.
  value(kind, owner) {
    const key = `${kind}:${owner}`;
    return remembered(this.signals, key, () => whole({ key, kind, owner, ...this.describe(kind, owner) }));
  }

  describe(kind, owner) {
    const wire = this.wires[owner];
    const at = (end, name = end.name) => ({ name, type: wire.type, home: end.owner, wire });
    const about = (home, type) => ({ name: `${kind}(${home.name})`, type, home });
    switch (kind) {
      case "put": return at(wire.source);
      case "take": case "state": return at(wire.target);
      case "peek": case "next": return at(wire.target, `peek(${wire.target.name})`);
      case "held": return at(wire.source, `held(${(wire.isState ? wire.target : wire.source).name})`);
      case "fired": return about(this.boxes[owner], RULE);
      case "blocked": return about(this.boxes[owner], BOOL);
      case "stalled": return about(this.streams[owner], BOOL);
      case "ghost": return this.ghosts.get(owner);
      case "define": return this.defines[owner];
      case "free": return this.frees[owner];
      default: {
        const { text, place, term } = (kind === "past" ? this.pasts : this.conditions)[owner];
        return { name: text || `condition ${owner + 1}`, type: BOOL, place, term };
      }
    }
  }

  byKey(key) {
    const [kind, owner] = key.split(":");
    return this.value(kind, Number(owner));
  }

  atInput = (wire) => this.value(wire.isState ? "state" : "take", wire.id);
  atOutput = (wire) => this.value(wire.isState ? "next" : "put", wire.id);
  atStream = (stream) => this.value(stream.isInput ? "put" : "take", stream.wire.id);

  // Each signal by name, and by the names of the ports of networks that it passes.
  get named() {
    if (this.names) return this.names;
    const values = [
      ...this.wires.flatMap(({ id, isState }) =>
        (isState ? ["state", "next", "held"] : ["put", "take", "peek", "held"])
          .filter((kind) => kind !== "held" || this.wires[id].source.port !== null)
          .map((kind) => this.value(kind, id)),
      ),
      ...[...this.ghosts.keys()].map((id) => this.value("ghost", id)),
      ...this.defines.map((_, id) => this.value("define", id)),
      ...this.frees.map((_, id) => this.value("free", id)),
      ...this.boxes.flatMap(({ id }) => [this.value("fired", id), this.value("blocked", id)]),
      ...this.streams.filter((each) => !each.isInput).map(({ id }) => this.value("stalled", id)),
      ...this.pasts.map((_, id) => this.value("past", id)),
    ];
    this.names = new Map(values.map((part) => [part.name, part]));
    for (const { name, inputs, outputs } of this.instances) {
      for (const port of inputs) this.names.set(`${name}.${port.name}`, this.atInput(port.wire));
      for (const port of outputs) this.names.set(`${name}.${port.name}`, this.atOutput(port.wire));
    }
    return this.names;
  }
}

function ancestors(thing) {
  const found = [];
  for (let each = thing.parent; each; each = each.parent) found.push(each);
  return found;
}

const within = (name, outer) => (outer ? name.replace(`${outer.name}.`, "") : name);
const declared = (wires) => wires.filter((wire) => !wire.isState);
