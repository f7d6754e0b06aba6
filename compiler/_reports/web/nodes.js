// Drawing one node or wire of the scene, with its values in the present cycle.

function selecting(thing) {
  return (event) => {
    event.stopPropagation();
    select(thing);
  };
}

// With the text of a value that a click selects, and in full as a tip.
function valueTag(tag, attributes, part, ...children) {
  const { run, cycle, selected } = view;
  if (!run) return svg(tag, attributes, children);
  const own = { class: classes(attributes.class, "pick", part.signal === selected?.signal && "chosen"), "data-name": part.name };
  const tip = svg("title", {}, `${part.name} = ${run.text(part, cycle, 2000) ?? "absent"}`);
  return svg(tag, { ...attributes, ...own, onclick: selecting(part) }, tip, children);
}

function drawPort(node, { side, name, part, y, room }) {
  const { run, cycle } = view;
  const where = side === "state" || !name ? "middle" : side === "in" ? "start" : "end";
  const x = { start: 8, middle: node.width / 2, end: node.width - 8 }[where];
  const value = run && svg("tspan", { class: run.has(part, cycle) ? "value" : "value absent" }, run.text(part, cycle, room) ?? "·");
  const label = name && run ? `${name} ${side === "state" ? "= " : ""}` : name;
  return valueTag("text", { class: "port", x, y: name ? y : 28, "text-anchor": where }, part, label, value);
}

// As classes.
function statesOf(thing, focus) {
  const { run, cycle, entry, design } = view;
  const isBox = thing.kind === "box" && run;
  const isAtFault = (box) => (box === thing || (thing.kind === "network" && !isOpen(thing) && ancestors(box).includes(thing)));
  return classes(
    thing.kind,
    isBox && run.rule(thing, cycle) && "fired",
    isBox && run.isTrue("blocked", thing.id, cycle) && "blocked",
    thing.kind === "stream" && run?.isStalled(design.atStream(thing), cycle) && "blocked",
    (!run || cycle === run.last) && entry.culprits?.some((box) => isAtFault(design.boxes[box])) && "culprit",
    thing === focus && "chosen",
  );
}

function captionOf({ thing, caption }) {
  const { run, cycle } = view;
  if (thing.kind !== "box" || !run) return caption;
  return run.activity(thing, cycle).map(([short]) => short).join(", ");
}

function wireClasses(wire) {
  const { design, run, cycle, selected } = view;
  return classes("wire", run?.has(design.atOutput(wire), cycle) && "active", selected?.signal?.wire === wire && "chosen");
}

function frameParts(node) {
  const port = ({ side, name, wire, part, y, node: own }) => {
    const [from, to] = side === "in" ? [0, own.width] : [node.inset + own.x, node.width];
    const place = side === "in" ? { x: 6 } : { x: node.width - 6, "text-anchor": "end" };
    const stub = svg("g", { class: wireClasses(wire) }, svg("path", { d: `M${from},${y}H${to}` }));
    return [stub, valueTag("text", { class: "port", y: y - 9, ...place }, part, name)];
  };
  const title = svg("text", { class: "name", x: 30, y: 16 }, node.name, svg("tspan", { class: "caption", dx: 8 }, node.thing.definition));
  return [title, node.ports.map(port)];
}

function drawNode(node, focus) {
  const { thing, width, height, inner } = node;
  const caption = captionOf(node);
  const centred = (name, y, text) => svg("text", { class: name, x: width / 2, y, "text-anchor": "middle" }, text);
  const isNetwork = thing.kind === "network";
  const fold = (event) => (event.stopPropagation(), toggleInstance(thing));
  const folder = isNetwork && svg(
    "g",
    { class: "folder", onclick: fold },
    svg("title", {}, inner ? "Fold" : "Open"),
    svg("rect", { x: 7, y: 7, width: 17, height: 17, rx: 4 }),
    svg("path", { d: `M11,15.5h9${inner ? "" : "M15.5,11v9"}` }),
  );
  const attributes = {
    class: classes("node", statesOf(thing, focus), inner && "frame"),
    transform: `translate(${node.x},${node.y})`,
    tabindex: -1,
    role: "button",
    "aria-label": [thing.kind, thing.name, caption].filter(Boolean).join(" "),
    "aria-expanded": isNetwork && String(Boolean(inner)),
    "data-name": thing.name,
    "data-key": thing.key,
    onclick: (event) => (event.stopPropagation(), chooseNode(node)),
  };
  const contents = inner ? frameParts(node) : [centred("name", thing.kind === "stream" && !view.run ? 20 : 14, node.name), caption && centred("caption", 29, caption), node.ports.map((port) => drawPort(node, port))];
  return svg("g", attributes, svg("rect", { class: "body", width, height, rx: thing.kind === "stream" ? 16 : 8 }), contents, folder);
}

function drawWire({ wire, path, origin, isLast }) {
  const onclick = view.run && selecting(view.design.atOutput(wire));
  const tip = svg("title", {}, `${wire.source.name} → ${wire.target.name}`);
  const line = svg("path", { d: path + (isLast ? "m-6,-3.5l6,3.5l-6,3.5" : "") });
  return svg("g", { class: wireClasses(wire), transform: `translate(${origin})`, onclick }, tip, line);
}

function drawWaiting({ waiting, room, end: [x, y] }) {
  const text = room > 0 && view.run.text(waiting, view.cycle, room);
  if (!text) return null;
  const width = 10 + CHARACTER * text.length;
  const pill = svg("rect", { x: x - 9 - width, y: y - 8, width, height: 16, rx: 8 });
  return valueTag("g", { class: "waiting" }, waiting, pill, svg("text", { x: x - 9 - width / 2, y, "text-anchor": "middle" }, text));
}

// From far away there are no words, and all that looks alike is one path.
function drawOutlines(nodes, edges, focus) {
  const [shapes, lines] = [new Map(), new Map()];
  for (const { thing, inner, x, y, width, height } of nodes) {
    remembered(shapes, classes("node", statesOf(thing, focus), inner && "frame"), () => []).push(`M${x},${y}h${width}v${height}h${-width}Z`);
  }
  for (const { origin, path } of edges) remembered(lines, String(origin), () => []).push(path);
  return [
    [...lines].map(([origin, paths]) => svg("g", { class: "wire", transform: `translate(${origin})` }, svg("path", { d: paths.join("") }))),
    [...shapes].map(([name, paths]) => svg("g", { class: name }, svg("path", { class: "body", d: paths.join("") }))),
  ];
}
