// The address after `#`. It goes by names, so it still fits after the design is verified again.

const PANELS = ["source", "waveform", "network"];
// Browsers refuse more than about 100 changes of address in 10 seconds.
const [MOST_WRITES, WRITE_PERIOD] = [80, 10000];
const recentWrites = [];
let lateWrite;

// As `box:NAME`, `network:NAME` or `value:NAME`, and then the path to a part, as in `/2/0`.
function nameOf(thing) {
  if (!thing.signal) return `${thing.kind}:${thing.name}`;
  const { kind, key, name } = thing.signal;
  return kind === "truth" || kind === "past" ? key : [`value:${name}`, ...thing.path].join("/");
}

function thingNamed(text) {
  const { design, run } = view;
  const [, kind, rest] = /^(\w+):(.*)$/.exec(text ?? "") ?? [];
  const things = { box: design?.boxes, network: design?.instances }[kind];
  if (Array.isArray(things)) return things.find((each) => each.name === rest) ?? null;
  if (!run || !kind) return null;
  if (kind === "truth") return run.conditions.find((each) => each.key === text) ?? null;
  if (kind === "past") return /^\d+$/.test(rest) && design.pasts[rest] ? design.byKey(text) : null;
  const [name, ...path] = rest.split("/");
  const step = (part, n) => (part && /^\d+$/.test(n) && n < memberCount(part.type) ? partOf(part, Number(n)) : null);
  return path.reduce(step, design.named.get(name)) ?? null;
}

function addressOf({ entry, run, cycle, selected, brought, toggled, radix, zoom, panel }) {
  const pairs = [
    ["file", INDEX.groups.length > 1 && entry.group.title],
    ["check", entry.name],
    // The last cycle goes unsaid, as the next run may fail in another.
    ["cycle", run && cycle < run.last && cycle + 1],
    ["select", selected && nameOf(selected)],
    ...brought.map((thing) => ["show", nameOf(thing)]),
    ...[...toggled].map((name) => ["toggle", name]),
    ["radix", radix !== INDEX.radix && radix],
    ["zoom", zoom && Number(zoom.toPrecision(4))],
    ["panel", panel],
  ];
  const encode = (value) => encodeURIComponent(value).replace(/%3A|%2F/g, decodeURIComponent);
  return `#${pairs.filter(([, value]) => value).map(([key, value]) => `${key}=${encode(value)}`).join("&")}`;
}

// Never a check of the same name in another file or size, whose verdict would pass for this one's.
function entryAt(address) {
  const fields = new URLSearchParams(address.slice(1));
  const isInFile = (entry) => !fields.has("file") || entry.group.title === fields.get("file");
  return mostSerious(ENTRIES.filter((entry) => entry.name === fields.get("check") && isInFile(entry)));
}

// The rest of the view, once its entry is loaded. What no longer fits is dropped.
function placeAt(address) {
  const fields = new URLSearchParams(address.slice(1));
  const oneOf = (key, choices) => choices.find((each) => each === fields.get(key));
  const { run } = view;
  return {
    cycle: run ? clamp((parseInt(fields.get("cycle")) || run.length) - 1, run.first, run.last) : 0,
    selected: thingNamed(fields.get("select")),
    brought: fields.getAll("show").map(thingNamed).filter(Boolean),
    toggled: new Set(fields.getAll("toggle")),
    radix: oneOf("radix", Object.keys(RADIXES)) ?? INDEX.radix,
    zoom: fields.get("zoom") > 0 ? Number(fields.get("zoom")) : null,
    panel: oneOf("panel", PANELS) ?? null,
  };
}

// A step is a new place for Back to return from.
function writeAddress(isStep) {
  clearTimeout(lateWrite);
  while (recentWrites[0] < performance.now() - WRITE_PERIOD) recentWrites.shift();
  if (!isStep && recentWrites.length >= MOST_WRITES) {
    lateWrite = setTimeout(writeAddress, 250);
    return;
  }
  recentWrites.push(performance.now());
  history[isStep ? "pushState" : "replaceState"](view.trail, "", addressOf(view));
}
