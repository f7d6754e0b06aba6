// A run: the value of any part in any cycle, from the changes that run_data.py recorded.

class Run {
  constructor(design, data) {
    Object.assign(this, data, { design, last: data.length - 1, full: new Set(data.full), changeLists: new Map() });
    this.failure &&= { ...data.failure, box: design.boxes[data.failure.box] };
    this.conditions = data.conditions.map((number) => design.value("truth", number));
    this.reads = data.reads.map((key) => design.byKey(key));
    this.defines = data.defines.map((name) => design.value("define", design.defines.findIndex((each) => each.name === name)));
    for (const [cycles] of this.tracks) {
      for (let at = 0; at < cycles.length; at++) cycles[at] += at ? cycles[at - 1] : this.first;
    }
  }

  // Leaf -1 says whether the signal is present.
  track(signal, leaf) {
    return this.tracks[this.signals[signal.key]?.[leaf + 1]] ?? [[], []];
  }

  // A BigInt, or a string.
  leaf(signal, leaf, cycle) {
    if (signal.kind === "define") return this.defined(signal, leaf, cycle);
    const [cycles, values] = this.track(signal, leaf);
    const value = values[lastUpTo(cycles, cycle)] ?? 0;
    return value[0] === '"' ? value.slice(1) : BigInt(value);
  }

  // The simulator has no defines, since conditions have them written out. So they are worked out here.
  defined({ absent, terms }, leaf, cycle) {
    if (cycle < this.first || this.failureIn(cycle)) return 0n;
    if (this.evaluation?.cycle !== cycle) this.evaluation = new Evaluation(this, cycle);
    return leaf < 0 ? 1n - this.evaluation.word(absent) : this.evaluation.word(terms[leaf]);
  }

  has({ signal, guards }, cycle) {
    return this.leaf(signal, -1, cycle) !== 0n && guards.every(([leaf, tag]) => this.leaf(signal, leaf, cycle) === tag);
  }

  isTrue(kind, owner, cycle) {
    return this.leaf(this.design.value(kind, owner).signal, 0, cycle) !== 0n;
  }

  // Whether it is ever present or, for a flag, true.
  isLively({ signal }) {
    return this.track(signal, ["blocked", "stalled"].includes(signal.kind) ? 0 : -1)[0].length > 0;
  }

  // The last cycle, up to this one, in which the signal is present; or -1.
  lastPresent({ signal }, cycle) {
    const [cycles, values] = this.track(signal, -1);
    const at = lastUpTo(cycles, cycle);
    return at < 0 ? -1 : values[at] ? cycle : cycles[at] - 1;
  }

  // The first of the firings of one rule that a box makes, with no other between, up to this cycle.
  firstOfSeries(box, cycle) {
    const [cycles] = this.track(this.design.value("fired", box.id).signal, 0);
    return cycles[lastUpTo(cycles, cycle)];
  }

  // The number, from 1, of the rule that a box fires; or 0.
  rule(box, cycle) {
    const fired = this.design.value("fired", box.id);
    return this.has(fired, cycle) ? Number(this.leaf(fired.signal, 0, cycle)) : 0;
  }

  // What a box does, each thing as a caption and as a phrase.
  activity(box, cycle) {
    const [rule, failed] = [this.rule(box, cycle), this.failedRule(box, cycle)];
    const [wasBlocked, isBlocked] = [cycle - 1, cycle].map((each) => this.isTrue("blocked", box.id, each));
    const all = [
      rule && [`rule ${rule}`, `fires rule ${rule}`],
      failed && [`error in rule ${failed}`, `meets a run-time error in rule ${failed}`],
      isBlocked ? ["blocked", "is blocked"] : wasBlocked && ["unblocked", "writes the results that it held"],
    ].filter(Boolean);
    return all.length ? all : [["idle", "does not fire"]];
  }

  // The box and rule whose run-time error ends this cycle early, or null.
  failureIn(cycle) {
    return cycle === this.last ? this.failure : null;
  }

  // The number of the rule in which a box meets such an error; or 0.
  failedRule(box, cycle) {
    return this.failureIn(cycle)?.box === box ? this.failure.rule : 0;
  }

  // What a box's rules read at an input. One that meets an error leaves it on the wire.
  input(box, port, cycle) {
    const wire = box.inputs[port];
    return this.failedRule(box, cycle) && !wire.isState ? this.design.value("peek", wire.id) : this.design.atInput(wire);
  }

  // For what an output stream prints, the flag that says that it could have, and did not.
  stallOf({ signal: { kind, home } }) {
    return kind === "take" && home.kind === "stream" ? this.design.value("stalled", home.id) : null;
  }

  isStalled(part, cycle) {
    const stall = this.stallOf(part);
    return stall !== null && this.leaf(stall.signal, 0, cycle) !== 0n;
  }

  // Null if it is absent.
  text(part, cycle, room = Infinity) {
    if (!this.has(part, cycle)) return this.isStalled(part, cycle) ? "stalled" : null;
    const spelt = (isPadded) => spell(part.type, (leaf) => this.leaf(part.signal, leaf, cycle), part.offset, room, isPadded);
    const padded = spelt(true);
    // Leading zeros give way before any other digit does.
    return padded.length > room ? cut(spelt(false), room) : padded;
  }

  // The cycles in which it differs from the cycle before, and the first.
  changes(part) {
    return remembered(this.changeLists, part.key, () => {
      if (part.signal.kind === "define") {
        const texts = range(this.first, this.length).map((cycle) => this.text(part, cycle));
        return range(this.first, this.length).filter((_, n) => texts[n] !== texts[n - 1]);
      }
      const leaves = [-1, ...part.guards.map(([leaf]) => leaf), ...leavesOf(part)];
      const tracks = new Set(leaves.map((leaf) => this.track(part.signal, leaf)));
      const stall = this.stallOf(part);
      if (stall) tracks.add(this.track(stall.signal, 0));
      const isChange = new Uint8Array(this.length);
      for (const [cycles] of tracks) for (const cycle of cycles) isChange[cycle] = 1;
      const found = [this.first];
      for (let cycle = isChange.indexOf(1, this.first + 1); cycle >= 0; cycle = isChange.indexOf(1, cycle + 1)) {
        const isHidden = part.guards.length && this.text(part, cycle) === this.text(part, cycle - 1);
        if (!isHidden) found.push(cycle);
      }
      return found;
    });
  }
}
