// The Source panel: any file of the design, with the check, the rules that fire and the origin marked.

const LINE_HEIGHT = 19;
// The characters beside the text: the line's number, and a margin.
const GUTTER = 9;
const source = { file: null, room: 0, rows: [], marks: [], aim: null };
const sourceList = new VirtualList(byId("source"), drawSourceRow);

// A long line takes several rows.
function drawSourceRow(number) {
  const { line, start, end, hang } = source.rows[number];
  const file = FILES[source.file];
  const marks = source.marks.filter(({ place }) => place[0] === source.file && place[1] <= end && place[2] > start);
  const notes = marks.filter(({ note, place }) => note && place[2] <= end);
  const stops = [start, ...notes.filter(({ tone }) => tone === "replaced").map(({ place }) => place[2]).sort((a, b) => a - b), end];
  const drawNote = ({ note, tone }) => html("em", { class: tone }, tone === "fired" ? `◂ ${note}` : note);
  const replacing = (stop) => notes.filter(({ tone, place }) => tone === "replaced" && place[2] === stop).slice(0, 1).map(drawNote);
  return html(
    "div",
    { class: "line" },
    html("span", { class: "number", "aria-hidden": "true", style: `margin-right:${hang}ch` }, !hang && String(line + 1)),
    stops.slice(1).map((stop, n) => [file.marked(stops[n], stop, marks), n < stops.length - 2 && replacing(stop)]),
    notes.filter(({ tone }) => tone === "fired").map(drawNote),
  );
}

function firingMarks({ design, run, cycle }) {
  const places = new Map();
  for (const box of run ? design.boxes : []) {
    const place = box.rules[run.rule(box, cycle) - 1]?.place;
    if (place) remembered(places, String(place), () => ({ place, names: [] })).names.push(box.name);
  }
  return [...places.values()].map(({ place, names }) => {
    const more = names.length > 2 ? ` and ${count(names.length - 1)} more` : "";
    return { place, tone: "fired", note: names.slice(0, more ? 1 : 2).join(", ") + more };
  });
}

function showFile(number) {
  const file = FILES[number];
  const room = Math.max(24, Math.floor(byId("source").clientWidth / CHARACTER) - GUTTER);
  byId("files").value = number;
  if (number === source.file && room === source.room) return;
  if (number !== source.file) byId("source").scrollTo(0, 0);
  const rows = file.lineStarts.flatMap((first, line) => {
    const characters = file.characters.slice(first, file.lineEnd(line));
    const hang = Math.min(room >> 1, file.indent(line) + 4);
    return lineBreaks(characters, room, hang).map((start, n, starts) => (
      { line, start: first + start, end: first + (starts[n + 1] ?? characters.length), hang: n && hang }
    ));
  });
  Object.assign(source, { file: number, room, rows, starts: rows.map(({ start }) => start) });
  sourceList.setHeights(rows.map(() => LINE_HEIGHT));
}

// `aim` is the place that explains what is selected.
function drawSource(aim) {
  const { entry, spot } = view;
  const found = entry.blocks.filter((block) => block.place);
  const overrides = (entry.group.overrides ?? []).map((block) => ({ ...block, note: block.label, tone: "replaced" }));
  const files = new Set([...(entry.group.files ?? []), ...(entry.files ?? []), ...found.map(({ place }) => place[0])]);
  byId("source-panel").hidden = !files.size;
  if (!files.size) return;
  refill(byId("files"), [...files].map((number) => html("option", { value: number }, FILES[number].name)));
  const chosen = spot ?? aim;
  source.marks = [...(chosen ? [{ place: chosen, tone: "chosen" }] : []), ...overrides, ...found, ...firingMarks(view)];
  const place = chosen ?? found[0]?.place;
  const aimed = [ENTRIES.indexOf(entry), place, byId("source").offsetWidth, byId("source").offsetHeight].join();
  const isNew = aimed !== source.aim || spot !== null;
  source.aim = aimed;
  showFile(isNew || !files.has(source.file) ? place?.[0] ?? [...files][0] : source.file);
  if (isNew && place) sourceList.reveal(lastUpTo(source.starts, place[1]), lastUpTo(source.starts, place[2]), 0.35);
  sourceList.redraw();
}

byId("files").onchange = (event) => {
  showFile(Number(event.target.value));
  sourceList.redraw();
};
