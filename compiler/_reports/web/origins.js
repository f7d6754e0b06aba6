// Where a value came from: the firing, ghost update, input or initial value behind it.

// `how` is "rule", "update", "condition", "input", "initial", "free", "stall", "box", "absent" or
// "left out". The first three have the `roots` of the part's leaves, which are worked out in `cycle`.
// `first` is the same value as it first appeared.
function originOf(run, part, cycle) {
  const { kind, owner, home, wire, place, term } = part.signal;
  const own = (terms) => terms.slice(part.offset, part.offset + part.type.size);
  const as = (other) => part.path.reduce(partOf, run.design.value(other, owner));
  const before = (where) => ({ how: run.first ? "left out" : "initial", place: where, first: { part, cycle: run.first } });
  const byRule = (limit, first) => {
    const { owner: box, port } = wire.source;
    const at = run.lastPresent(run.design.value("fired", box.id), limit);
    if (at < 0) return before(wire.place);
    const rule = run.rule(box, at);
    const { results, place: where } = box.rules[rule - 1];
    return { how: "rule", box, rule, place: where, cycle: at, roots: own(results[port].slice(1)), first: first(at) };
  };
  const worked = (how, at, roots) => ({ how, place, cycle: at, roots, first: { part, cycle } });
  if (kind === "fired" || kind === "blocked") return { how: "box", box: home, cycle };
  if (cycle < run.first) return before(null);
  if (!run.has(part, cycle)) return absence(run, part, cycle);
  switch (kind) {
    case "take": case "peek": {
      // A wire that was full as the cycle began gives up that value, whatever is written to it later.
      const wasFull = cycle > run.first ? run.has(run.design.value("peek", owner), cycle - 1) : run.full.has(owner);
      const at = run.lastPresent(as("put"), kind === "take" && wasFull ? cycle - 1 : cycle);
      return at < 0 ? before(wire.place) : originOf(run, as("put"), at);
    }
    case "put": case "held":
      if (home.kind === "stream") return { how: "input", place: home.place, cycle, first: { part, cycle } };
      return byRule(cycle, () => ({ part, cycle }));
    case "state": return byRule(cycle - 1, (at) => ({ part, cycle: at + 1 }));
    case "next": return byRule(cycle, (at) => ({ part, cycle: at }));
    case "ghost": return cycle > run.first ? worked("update", cycle - 1, own(part.signal.update)) : before(place);
    case "past": return cycle > run.first ? worked("condition", cycle - 1, [term]) : before(place);
    case "define": return worked("condition", cycle, own(part.signal.terms));
    case "truth": return worked("condition", cycle, [term]);
    case "free": return { how: "free", place };
    default: return { how: "stall", place: home.place };
  }
}

// If a rule fired and gave `*`, that has a cause. Otherwise the box and the wire show why.
function absence(run, part, cycle) {
  const { kind, home, wire, place } = part.signal;
  if (run.isStalled(part, cycle)) return { how: "stall", place: home.place };
  if (kind === "define" && !run.failureIn(cycle) && !run.has(whole(part.signal), cycle)) {
    return { how: "condition", place, cycle, roots: [part.signal.absent], isAbsent: true };
  }
  const box = home?.kind === "box" ? home : null;
  const rule = box && kind === "put" && !run.has(whole(part.signal), cycle) && run.rule(box, cycle);
  if (!rule || run.has(run.design.value("held", wire.id), cycle)) return { how: "absent", box, cycle, place: place ?? home?.place };
  const { results, place: where } = box.rules[rule - 1];
  return { how: "rule", box, rule, place: where, cycle, roots: [results[wire.source.port][0]], isAbsent: true };
}

// The signal from which a leaf is passed on in the same position, if it is.
function carrier(evaluation, part, root, leaf) {
  const store = ({ signal }) => signal.wire ?? signal;
  const copy = evaluation.copied(root, (reading) => reading.leaf === leaf && store(reading.part) === store(part));
  return copy?.leaf === leaf && copy.part.type.shape === part.signal.type.shape ? copy : null;
}

// The same part, one step earlier, if its origin merely carries it along.
function carriedFrom(run, part, origin) {
  if (!origin.roots || origin.isAbsent || origin.how === "condition") return null;
  const evaluation = new Evaluation(run, origin.cycle, origin.box);
  const copy = carrier(evaluation, part, origin.roots[0], part.offset);
  const isSame = (root, n) => carrier(evaluation, part, root, part.offset + n)?.part === copy.part;
  return copy && origin.roots.every(isSame) ? { part: part.path.reduce(partOf, copy.part), cycle: copy.cycle } : null;
}

// Ever earlier places of a part that is carried along. The last is where it changed.
function* wayBack(run, start) {
  for (let here = start; here; ) {
    const origin = originOf(run, here.part, here.cycle);
    const earlier = carriedFrom(run, here.part, origin);
    // A rule that always leaves this state alone does so in a whole series of firings.
    const isKept = earlier?.part.signal.kind === "state" && earlier.part.key === here.part.key;
    if (isKept && origin.roots.every((root) => run.design.terms[root][0] === "var")) earlier.cycle = run.firstOfSeries(origin.box, origin.cycle);
    yield earlier ?? origin.first ?? here;
    here = earlier;
  }
}

// What an origin read. If some leaves are new, those that it carries along are left aside.
function causesOf(run, part, origin) {
  const evaluation = new Evaluation(run, origin.cycle, origin.box);
  const isFresh = (root, n) => origin.how === "condition" || !carrier(evaluation, part, root, part.offset + n);
  const fresh = origin.roots.filter(isFresh);
  return gathered(evaluation.causes(fresh.length ? fresh : origin.roots));
}

// What the patterns and the guard of a firing tested.
function testedBy(run, box, cycle) {
  const { tested, guard } = box.rules[run.rule(box, cycle) - 1];
  const compared = tested.flatMap((leaves, port) =>
    leaves.map((leaf) => ({ part: run.design.atInput(box.inputs[port]), leaf, cycle })),
  );
  return gathered([...compared, ...new Evaluation(run, cycle, box).causes(guard)]);
}
