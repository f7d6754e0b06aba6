// Types, the parts of a value, and values as text. A value is a row of leaves, as in _ir/types.py.

const BOOL = { kind: "bool", name: "bool", size: 1, shape: "bool" };
const RULE = { kind: "rule", name: "rule", size: 1, shape: "rule" };
const RADIXES = { bin: [2, "0b", 1], dec: [10, "", 0], hex: [16, "0x", 4] };
const BRACKETS = { vector: ["<<", ">>"], tuple: ["(", ")"], record: ["{", "}"] };
const ESCAPES = { "\n": "n", "\t": "t", "\r": "r", "\0": "0", "\\": "\\" };

// Each type comes after those inside it. Types with one `shape` differ only in their aliases.
function linkTypes(types) {
  const shapes = new Map();
  for (const type of types) {
    let offset = Number(type.kind === "data");
    const member = (label, number, tag) => {
      offset += types[number].size;
      return { label, type: types[number], offset: offset - types[number].size, tag };
    };
    if (type.kind === "vector") type.item = types[type.item];
    type.members =
      type.items?.map((item, n) => member(`.${type.names[n]}`, item)) ??
      type.variants?.flatMap(([name, fields], tag) =>
        fields.map((field, n) => member(fields.length > 1 ? `.${name}.${n + 1}` : `.${name}`, field, tag)),
      );
    const inner = type.item?.shape ?? type.members?.map((each) => [each.label, each.type.shape]);
    const shape = JSON.stringify([type.kind, type.width, type.length, type.variants?.length, inner]);
    type.shape = remembered(shapes, shape, () => shapes.size);
  }
  return types;
}

const memberCount = (type) => type.length ?? type.members?.length ?? 0;
const memberOf = (type, n) =>
  type.members?.[n] ?? { label: `@${type.first + n}`, type: type.item, offset: n * type.item.size };

// A part is a signal's whole value, or a field or item at any depth. It is there only while the
// signal is present and each of its `guards`, a leaf and a constructor's number, is met.
function whole(signal) {
  const { key, name, type } = signal;
  return { signal, key, name, label: name, type, path: [], offset: 0, guards: [] };
}

function partOf(outer, n) {
  const { label, type, offset, tag } = memberOf(outer.type, n);
  const guards = tag === undefined ? outer.guards : [...outer.guards, [outer.offset, BigInt(tag)]];
  const names = { key: `${outer.key}/${n}`, name: outer.name + label, label };
  return { signal: outer.signal, ...names, type, path: [...outer.path, n], offset: outer.offset + offset, guards, outer };
}

const partsOf = (part) => range(0, memberCount(part.type)).map((n) => partOf(part, n));
const leavesOf = (part) => range(part.offset, part.offset + part.type.size);

// The fewest parts that have just these leaves. A `data` value is not taken apart.
function partsWith(part, leaves) {
  const { type, offset } = part;
  if (leaves.length >= type.size || type.kind === "data") return [part];
  const starts = type.members?.map((member) => member.offset);
  const groups = new Map();
  for (const leaf of leaves.toSorted((a, b) => a - b)) {
    const n = starts ? lastUpTo(starts, leaf - offset) : Math.floor((leaf - offset) / type.item.size);
    remembered(groups, n, () => []).push(leaf);
  }
  return [...groups].flatMap(([n, own]) => partsWith(partOf(part, n), own));
}

function spellNumber(number, width = 0, isPadded = true) {
  const [base, prefix, bits] = RADIXES[width === 1 ? "dec" : view.radix];
  const digits = (number < 0n ? -number : number).toString(base);
  return (number < 0n ? "-" : "") + prefix + digits.padStart(isPadded && bits && Math.ceil(width / bits), "0");
}

function spellText(text, quote) {
  const code = (character) => `x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
  const escape = (found) => (found === quote ? `\\${quote}` : /['"]/.test(found) ? found : `\\${ESCAPES[found] ?? code(found)}`);
  return quote + text.replace(/[\0-\x1f\x7f-\xa0\xad\\'"]/g, escape) + quote;
}

// As Hume source. It may stop once it is longer than `room`. `leaf` gives each leaf of the value.
function spell(type, leaf, offset, room, isPadded = true, isArgument = false) {
  const bracketed = (text, isNeeded) => (isArgument && isNeeded ? `(${text})` : text);
  if (BRACKETS[type.kind]) {
    let text = BRACKETS[type.kind][0];
    for (let n = 0; n < memberCount(type) && text.length <= room; n++) {
      const member = memberOf(type, n);
      text += (n ? ", " : "") + (type.kind === "record" ? `${type.names[n]} = ` : "");
      text += spell(member.type, leaf, offset + member.offset, room - text.length, isPadded);
    }
    return text + BRACKETS[type.kind][1];
  }
  const word = leaf(offset);
  switch (type.kind) {
    case "data": {
      const fields = type.members.filter((member) => member.tag === Number(word));
      const texts = fields.map((each) => spell(each.type, leaf, offset + each.offset, room, isPadded, true));
      return bracketed([type.variants[word][0], ...texts].join(" "), fields.length);
    }
    case "int":
      return bracketed(spellNumber(BigInt.asIntN(type.width, word), type.width, isPadded), word >> BigInt(type.width - 1));
    case "word":
      return spellNumber(word, type.width, isPadded);
    case "char":
      return spellText(String.fromCharCode(Number(word)), "'");
    case "string":
      return spellText(word || "", '"');
    default:
      return type === RULE ? `rule ${word}` : String(word !== 0n);
  }
}

// A long number keeps both its ends.
function cut(text, room) {
  if (text.length <= room) return text;
  const tail = /^-?\d/.test(text) && room > 4 ? room >> 1 : 0;
  return `${text.slice(0, Math.max(0, room - 1 - tail))}…${text.slice(text.length - tail)}`;
}

// The characters that a value may need, up to `most`.
function roomFor(type, most) {
  if (type.kind === "data" && type.size === 1) return Math.min(most, largest(type.variants, ([name]) => name.length));
  if (type.kind === "string" || type.kind === "data") return most;
  const extreme = (inner, offset) => {
    if (inner.kind === "data" || inner.kind === "string") return 0n;
    if (!memberCount(inner)) return inner.kind === "int" ? 1n << BigInt(inner.width - 1) : (1n << BigInt(inner.width ?? 0)) - 1n;
    const member = inner.members?.findLast((each) => each.offset <= offset);
    return member ? extreme(member.type, offset - member.offset) : extreme(inner.item, offset % inner.item.size);
  };
  return Math.min(most, spell(type, (leaf) => extreme(type, leaf), 0, most).length);
}
