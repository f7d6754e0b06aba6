// Which of the values that some terms could read decided them, in one cycle: a dynamic slice.
// The operations are those of _ir/terms.py.

const OPERATIONS = {
  not: ([a]) => ~a,
  and: ([a, b]) => a & b,
  or: ([a, b]) => a | b,
  xor: ([a, b]) => a ^ b,
  add: ([a, b]) => a + b,
  sub: ([a, b]) => a - b,
  mul: ([a, b]) => a * b,
  udiv: ([a, b]) => (b ? a / b : -1n),
  urem: ([a, b]) => (b ? a % b : a),
  shl: ([a, b], [width]) => (b < width ? a << b : 0n),
  lshr: ([a, b], [width]) => (b < width ? a >> b : 0n),
  ashr: ([a, b], [width]) => BigInt.asIntN(width, a) >> (b < width ? b : BigInt(width)),
  eq: ([a, b]) => BigInt(a === b),
  ult: ([a, b]) => BigInt(a < b),
  slt: ([a, b], [width]) => BigInt(BigInt.asIntN(width, a) < BigInt.asIntN(width, b)),
  ite: ([, chosen]) => chosen,
  slice: ([a], _, from) => a >> BigInt(from),
  zext: ([a]) => a,
  sext: ([a], [width]) => BigInt.asIntN(width, a),
  concat: ([a, b], [, width]) => (a << BigInt(width)) | b,
  const: (_, __, value) => BigInt(value),
};

// `box` is the one whose rule the terms belong to, if they do.
class Evaluation {
  constructor(run, cycle, box = null) {
    Object.assign(this, { run, cycle, box, terms: run.design.terms, words: new Map() });
  }

  // The signal, leaf and cycle that a variable stands for.
  reading(term) {
    const { design } = this.run;
    const [kind, owner, leaf, delay] = this.terms[term][2];
    if (kind === "chosen") return { part: design.value("fired", owner), leaf: 0, cycle: this.cycle };
    const part = kind === "input" ? this.run.input(this.box, owner, this.cycle) : design.value(kind, owner);
    return { part, leaf, cycle: this.cycle - delay };
  }

  read(term) {
    const { part, leaf, cycle } = this.reading(term);
    const word = this.run.has(part, cycle) ? this.run.leaf(part.signal, leaf, cycle) : 0n;
    const [kind, , rule] = this.terms[term][2];
    return kind === "chosen" ? BigInt(word === BigInt(rule + 1)) : word;
  }

  // Of an `ite`, only the condition, and then the branch that it takes.
  needs(term) {
    const [op, , , ...args] = this.terms[term];
    if (op !== "ite") return args;
    return this.words.has(args[0]) ? [args[0], args[this.words.get(args[0]) ? 1 : 2]] : [args[0]];
  }

  // Terms get too deep for recursion.
  word(root) {
    const { terms, words } = this;
    for (const stack = [root]; !words.has(root); ) {
      const term = stack.at(-1);
      const [op, width, value] = terms[term];
      const args = this.needs(term);
      const waiting = args.find((arg) => !words.has(arg));
      if (waiting !== undefined) {
        stack.push(waiting);
        continue;
      }
      const compute = () => OPERATIONS[op](args.map((arg) => words.get(arg)), args.map((arg) => terms[arg][1]), value);
      words.set(stack.pop(), !width ? 0n : op === "var" ? this.read(term) : BigInt.asUintN(width, compute()));
    }
    return words.get(root);
  }

  // What a term comes to, past the branches that are taken.
  taken(root) {
    let term = root;
    while (this.terms[term][0] === "ite") term = this.terms[term][this.word(this.terms[term][3]) ? 4 : 5];
    return term;
  }

  // The reading that a term merely passes on, if it does. An `ite` of one bit may have become an
  // `and` or `or`; through those, only a reading that `isOwn` counts, as the rest may be real logic.
  copied(root, isOwn) {
    const first = this.taken(root);
    if (this.terms[first][0] === "var") return this.reading(first);
    const reached = new Set([first]);
    for (const term of reached) {
      const [op, width, , a, b] = this.terms[term];
      if (op === "var" && isOwn(this.reading(term))) return this.reading(term);
      if (width !== 1 || (op !== "and" && op !== "or")) continue;
      for (const [own, other] of [[a, b], [b, a]]) if (this.word(other) === BigInt(op === "and")) reached.add(this.taken(own));
    }
    return null;
  }

  // The readings that alone settle these terms.
  causes(roots) {
    const [seen, found, stack] = [new Set(), [], roots.toReversed()];
    while (stack.length) {
      const term = stack.pop();
      if (seen.has(term)) continue;
      seen.add(term);
      const [op, width] = this.terms[term];
      const word = this.word(term);
      const args = this.needs(term);
      const isAbsorbed = (op === "and" && !word) || (op === "or" && !BigInt.asUintN(width, ~word));
      const alone = isAbsorbed ? args.find((arg) => this.words.get(arg) === word) : undefined;
      if (op === "var") found.push(this.reading(term));
      else stack.push(...(alone === undefined ? args.toReversed() : [alone]));
    }
    return found;
  }
}

// Readings as the fewest parts, each with its cycle. One of presence alone stands for the whole.
function gathered(readings) {
  const groups = new Map();
  for (const { part, leaf, cycle } of readings.filter((each) => each.cycle >= 0)) {
    const { leaves } = remembered(groups, `${part.key} ${cycle}`, () => ({ part, cycle, leaves: new Set() }));
    if (leaf >= 0) leaves.add(leaf);
  }
  return [...groups.values()].flatMap(({ part, cycle, leaves }) =>
    (leaves.size ? partsWith(part, [...leaves]) : [part]).map((each) => ({ part: each, cycle })),
  );
}
