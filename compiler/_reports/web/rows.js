// The waveform's rows: a tree of groups, instances, boxes, signals and parts, as far as it is open.

// Up to these sizes, things start open.
const [FEW_BOXES, FEW_PARTS] = [8, 8];
// A define's wave takes an evaluation for each cycle, so in a longer run it must be asked for.
const SHORT_RUN = 5000;
const openRows = new Map();

// Each has a `key` and a `label`, and perhaps a `thing` to select, a `part` to draw and `children`.
function partRow(part, label = part.name, isOpen = false) {
  const children = memberCount(part.type) > 0 && (() => partsOf(part).map((each) => partRow(each, each.label)));
  return { key: part.key, label, thing: part, part, children, isOpen };
}

function thingRow(thing, label = thing.name, isOpen = view.design.boxes.length <= FEW_BOXES) {
  const { design, run } = view;
  if (thing.signal) return partRow(thing, label);
  const row = { key: thing.key, label, thing, isOpen };
  if (thing.kind === "network") {
    const ports = (side, at) => side.map(({ name, wire }) => partRow(at(wire), name));
    const members = () => design.members.get(thing).map((each) => thingRow(each, within(each.name, thing)));
    return { ...row, children: () => [...ports(thing.inputs, design.atInput), ...ports(thing.outputs, design.atOutput), ...members()] };
  }
  const lively = (kind, owner) => [design.value(kind, owner)].filter((part) => run.isLively(part));
  const children = () => [
    ...thing.state.map(design.atInput),
    ...declared(thing.inputs).flatMap((wire) => [design.atInput(wire), ...lively("peek", wire.id)]),
    ...declared(thing.outputs).flatMap((wire) => [design.atOutput(wire), ...lively("held", wire.id)]),
    ...lively("blocked", thing.id),
  ].map((part) => partRow(part, part.signal.kind === "blocked" ? "blocked" : within(part.name, thing)));
  return { ...row, part: design.value("fired", thing.id), children };
}

function groupRows({ design, run, entry, brought }) {
  const opened = (part) => partRow(part, part.name, memberCount(part.type) <= FEW_PARTS && run.reads.length <= FEW_PARTS);
  const waiting = (stream) => (stream.isInput ? [] : [design.value("peek", stream.wire.id)].filter((part) => run.isLively(part)));
  const groups = {
    "The check": [...[...run.conditions, ...(run.length <= SHORT_RUN ? run.defines : []), ...run.reads].map(opened), ...entry.culprits.map((box) => thingRow(design.boxes[box], undefined, true))],
    "Brought in": brought.map((thing) => ({ ...thingRow(thing, thing.name, true), isBrought: true })),
    Streams: design.streams.flatMap((stream) => [design.atStream(stream), ...waiting(stream)]).map((part) => partRow(part)),
    Ghosts: [...design.ghosts.keys()].map((id) => partRow(design.value("ghost", id))),
    "Free variables": design.frees.map((_, id) => partRow(design.value("free", id))),
    Boxes: design.members.get(null).map((thing) => thingRow(thing)),
  };
  const filled = Object.entries(groups).filter(([, rows]) => rows.length);
  return filled.map(([label, rows]) => ({ key: label, label, isOpen: true, children: () => rows }));
}

// A row's `id` has those above it, as one signal may be in several groups.
function visibleRows() {
  const rows = [];
  const add = (row, depth, above) => {
    const id = `${above}>${row.key}`;
    rows.push(Object.assign(row, { id, depth, isOpen: openRows.get(id) ?? row.isOpen }));
    if (row.children && row.isOpen) for (const child of row.children()) add(child, depth + 1, id);
  };
  for (const group of groupRows(view)) add(group, 0, "");
  return rows;
}
