// Values in the Cause panel: each is shown whole or opens into its parts, and can be selected.

// A longer compound value is cut short, and read by its parts, which start open unless they are
// many. A number or a string is never cut.
const [LONGEST_COMPOUND, SHORTENED, MANY_PARTS] = [200, 32, 16];
const openValues = new Map();
const aside = (text) => [" ", html("span", { class: "aside" }, text)];
const cycleName = (cycle) => `cycle ${count(cycle + 1)}`;

function link(thing, cycle, text = thing.name) {
  const onclick = () => select(thing, { cycle, isWalk: true });
  return html("button", { class: "link", "data-key": `link ${thing.key}`, onclick }, text);
}

const isLong = (part, cycle) => memberCount(part.type) > 0 && view.run.text(part, cycle, LONGEST_COMPOUND)?.includes("…");

function valueText(part, cycle) {
  const { run } = view;
  const text = cycle < run.first ? "left out" : run.text(part, cycle, isLong(part, cycle) ? SHORTENED : memberCount(part.type) ? LONGEST_COMPOUND : Infinity);
  return html("span", { class: run.has(part, cycle) ? "value" : "value absent" }, text ?? "absent");
}

// A part that differs from the cycle before is pointed out, as it is hard to spot among many.
function drawParts(part, cycle, section) {
  const { run } = view;
  const isThere = (each) => part.type.kind !== "data" || run.has(each, cycle);
  const isNew = (each) => cycle > run.first && run.has(each, cycle - 1) && run.text(each, cycle, 9999) !== run.text(each, cycle - 1, 9999);
  const draw = (each) => drawValue({ part: each, cycle }, section, { label: each.label, isNew: isNew(each), usual: cycle });
  return html("div", { class: "parts" }, paged(partsOf(part).filter(isThere), draw));
}

// Its cycle is named if it is not the `usual` one. In each `section`, it stays open or folded.
function drawValue({ part, cycle }, section, { label = part.name, isNew = false, usual = view.cycle } = {}) {
  const key = `${section} ${part.key}`;
  const canOpen = memberCount(part.type) > 0 && view.run.has(part, cycle);
  const inside = html("div");
  const setOpen = (isOpen) => {
    openValues.set(key, isOpen);
    twisty.setAttribute("aria-expanded", isOpen);
    refill(inside, isOpen && drawParts(part, cycle, section));
  };
  const opener = { class: "twisty", "data-key": `open ${key}`, "aria-label": `Parts of ${part.name}` };
  const twisty = canOpen ? html("button", { ...opener, onclick: () => setOpen(!openValues.get(key)) }) : html("span", { class: "twisty" });
  if (canOpen) setOpen(openValues.get(key) ?? (isLong(part, cycle) && memberCount(part.type) <= MANY_PARTS));
  const when = cycle !== usual && aside(cycleName(cycle));
  const row = html("div", {}, link(part, cycle, label), html("code", { class: "dim" }, view.run.has(part, cycle) ? " = " : " "), valueText(part, cycle), isNew && aside("changed"), when);
  return html("div", { class: "reading", "data-name": part.name }, twisty, row, inside);
}

// A heading and its values, or nothing if there are none.
function valueList(title, readings, usual = view.cycle) {
  if (!readings.length) return null;
  const list = html("div", { class: "readings", role: "group", "aria-label": title }, paged(readings, (each) => drawValue(each, title.replace(/[\d,]/g, ""), { usual })));
  return [heading(usual === view.cycle ? title : `${title}, in ${cycleName(usual)}`), list];
}

const inCycle = (parts, cycle) => parts.map((part) => ({ part, cycle }));
