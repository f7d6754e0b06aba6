// The Waveform panel: the rows in view over the cycles in view, with the cursor and the loop.

const INDENT = 12;
const NAME_LINE = 15;
const WIDEST_CYCLE = 400;
const waveform = { run: null, rows: [], shape: null, current: null, left: 0, scale: 1, width: 0, names: 0, values: 0 };
const waveList = new VirtualList(byId("waveform"), drawRow);

// A name is never cut, so no two look alike: a long one takes more lines.
function nameLines({ label, depth, isBrought }) {
  const room = Math.max(4, Math.floor((waveform.names - 28 - indentOf(depth) - (isBrought ? 20 : 0)) / CHARACTER));
  return lineBreaks(label, room).map((start, n, starts) => label.slice(start, starts[n + 1]));
}

const indentOf = (depth) => Math.min(waveform.names / 3, Math.max(0, depth - 1) * INDENT);

function drawRow(number) {
  const { run, cycle, selected } = view;
  const row = waveform.rows[number];
  const { part, thing, depth, children } = row;
  const alone = (action) => (event) => (event.stopPropagation(), action(row));
  const twisty = html("span", { class: "twisty", "data-open": children && String(row.isOpen), onclick: children && alone(toggleRow) });
  const remove = row.isBrought && html("span", { class: "remove", title: "Remove (Delete)", "aria-hidden": "true", onclick: alone(removeRow) }, "×");
  const name = html("div", { class: "name", style: `padding-left:${4 + indentOf(depth)}px` }, twisty, html("span", { class: "label" }, nameLines(row).join("\n")), remove);
  const text = part && run.text(part, cycle, Math.floor((waveform.values - 12) / CHARACTER));
  const value = part && html("div", { class: run.has(part, cycle) ? "value" : "value absent", title: run.text(part, cycle, 2000) }, text ?? "·");
  const attributes = {
    id: `row${number}`,
    class: classes("row", !depth && "group", row.id === waveform.current && "current"),
    role: "treeitem",
    "aria-level": depth + 1,
    "aria-expanded": children && String(row.isOpen),
    "aria-selected": String(Boolean(thing) && thing.key === selected?.key),
    "data-name": thing?.name,
    onclick: (event) => (thing ? chooseRow(row, cycleAt(event) ?? cycle, true) : toggleRow(row)),
  };
  return html("div", attributes, name, value, part && drawWave(run, part, waveform));
}

function cycleAt({ clientX }) {
  const x = clientX - byId("ruler").getBoundingClientRect().left;
  return x < 0 ? null : clamp(Math.floor(waveform.left + x / waveform.scale), view.run.first, view.run.last);
}

function chooseRow(row, cycle, isStep) {
  Object.assign(waveform, { current: row.id, isChosenHere: true });
  if (row.thing) select(row.thing, { cycle, isStep, isBrought: false });
  else update({});
}

function toggleRow(row) {
  openRows.set(row.id, !row.isOpen);
  Object.assign(waveform, { current: row.id, shape: null });
  drawWaveform();
}

const removeRow = (row) => update({ brought: view.brought.filter((thing) => thing.key !== row.key) });
const hasRow = (thing) => visibleRows().some((row) => row.thing?.key === thing.key && (thing.signal || row.isOpen));

function arrangeRows() {
  const room = byId("waveform").clientWidth;
  const shape = [room, view.radix, ...view.brought.map((thing) => thing.key)].join();
  if (shape !== waveform.shape) {
    const rows = (waveform.rows = visibleRows());
    const wanted = largest(rows, (row) => Math.min(30, row.label.length) * CHARACTER + row.depth * INDENT + 40);
    const types = [...new Set(rows.map((row) => row.part?.type).filter(Boolean))];
    waveform.names = clamp(wanted, 110, room * 0.3);
    waveform.values = Math.min(room * 0.2, 13 + CHARACTER * Math.max(7, largest(types, (type) => roomFor(type, 22))));
    Object.assign(waveform, { shape, width: room - waveform.names - waveform.values });
    for (const column of ["names", "values"]) byId("waveform-panel").style.setProperty(`--${column}`, `${waveform[column]}px`);
    waveList.setHeights(rows.map((row) => WAVE_HEIGHT + NAME_LINE * (nameLines(row).length - 1)));
  }
}

// When the selection changes, the keyboard's row follows it.
function followSelection() {
  const { rows } = waveform;
  const key = view.selected?.key;
  let at = rows.findIndex((row) => row.id === waveform.current);
  if (key !== waveform.followed && (!waveform.isChosenHere || at < 0)) at = key ? rows.findIndex((row) => row.thing?.key === key) : 0;
  if (at >= 0 && (key !== waveform.followed || at !== waveform.at)) {
    const isFar = Math.abs(at - waveform.at) > 1 && !waveform.isChosenHere;
    waveList.reveal(at, isFar ? Math.min(at + 3, rows.length - 1) : at, isFar ? 0.3 : 0);
  }
  Object.assign(waveform, { followed: key, isChosenHere: false, at, current: rows[at]?.id });
  if (at < 0) byId("waveform").removeAttribute("aria-activedescendant");
  else byId("waveform").setAttribute("aria-activedescendant", `row${at}`);
}

const fittingScale = ({ first, length }) => waveform.width / (length - first);

function drawCycles() {
  const { run, cycle } = view;
  const { scale, width } = waveform;
  const left = (waveform.left = clamp(waveform.left, run.first, run.length - width / scale));
  const band = (id, from, to) => {
    const [start, end] = [from, to].map((each) => clamp((each - left) * scale, -2, width + 2));
    Object.assign(byId(id).style, { left: `${start}px`, width: `${Math.max(2, end - start)}px` });
  };
  band("cursor", cycle, cycle + 1);
  band("loop", run.loop, run.length);
  byId("loop").hidden = run.loop === null;
  byId("bands").style.width = `${width}px`;
  refill(byId("ruler"), drawRuler(run, waveform));
  waveList.redraw();
}

function drawWaveform() {
  const { run, cycle, zoom } = view;
  if (!run || !byId("waveform").clientWidth) return;
  if (run !== waveform.run) Object.assign(waveform, { run, shape: null, current: null, followed: null, at: -1, cycle: null });
  arrangeRows();
  followSelection();
  const fitting = fittingScale(run);
  const scale = zoom ? clamp(zoom, Math.min(fitting, 120), WIDEST_CYCLE) : clamp(fitting, 44, Math.max(120, waveform.values * 1.2));
  const shown = waveform.width / scale;
  if (scale !== waveform.scale) waveform.left = cycle + 0.5 - ((cycle + 0.5 - waveform.left) * waveform.scale) / scale;
  if (cycle !== waveform.cycle || scale !== waveform.scale) {
    const isFar = cycle < waveform.left - 2 || cycle > waveform.left + shown + 2;
    const margin = Math.min(1, shown / 4);
    waveform.left = isFar ? cycle - shown / 2 : clamp(waveform.left, cycle + 1 + margin - shown, cycle - margin);
  }
  Object.assign(waveform, { scale, cycle });
  drawCycles();
}

function zoomWaveform(factor) {
  update({ zoom: clamp(waveform.scale * factor, Math.min(fittingScale(view.run), 120), WIDEST_CYCLE) });
}

function panWaveform(pixels) {
  waveform.left -= pixels / waveform.scale;
  drawCycles();
}

byId("waveform").onkeydown = (event) => {
  const { rows, at } = waveform;
  const page = Math.floor(byId("waveform").clientHeight / WAVE_HEIGHT);
  const move = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page }[event.key];
  if (move) chooseRow(rows[clamp(at + move, 0, rows.length - 1)], view.cycle, false);
  else if ((event.key === "Enter" || event.key === " ") && rows[at]?.children) toggleRow(rows[at]);
  else if (event.key === "Delete" && rows[at]?.isBrought) removeRow(rows[at]);
  else return;
  event.preventDefault();
};
byId("waveform").addEventListener("wheel", (event) => {
  const sideways = event.shiftKey ? event.deltaX || event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
  if (event.ctrlKey || event.metaKey) zoomWaveform(2 ** clamp(-event.deltaY / 100, -1, 1));
  else if (sideways) panWaveform(-sideways);
  else return;
  event.preventDefault();
}, { passive: false });
for (const id of ["waveform", "ruler"]) onDrag(byId(id), panWaveform);
byId("ruler").onclick = (event) => update({ cycle: cycleAt(event) });
byId("wave-in").onclick = () => zoomWaveform(2);
byId("wave-out").onclick = () => zoomWaveform(0.5);
byId("wave-fit").onclick = () => zoomWaveform(0);
