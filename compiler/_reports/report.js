// The list of verdicts, and stepping through the chosen one's trace.

const entries = JSON.parse(byId("data").textContent);
const STATUSES = ["error", "violated", "vacuous", "unknown", "holds"];
const view = { entry: null, position: 0, box: null, parts: [] };
const badge = (entry) => html("span", { class: `badge ${entry.status}` }, entry.status);
const count = (number) => number.toLocaleString("en");

function listVerdicts() {
  const totals = STATUSES.map((status) => [entries.filter((e) => e.status === status).length, status]);
  const words = totals.filter(([n]) => n).map(([n, status]) => `${n} ${n > 1 && status === "holds" ? "hold" : status}`);
  byId("summary").textContent = words.join(", ") || "no checks";
  document.title = `humec: ${byId("summary").textContent}`;
  entries.forEach((entry, index) => {
    if (entry.file !== entries[index - 1]?.file) byId("verdicts").append(html("h4", {}, entry.file));
    entry.button = byId("verdicts").appendChild(html("button", {}, badge(entry), entry.title));
    entry.button.onclick = () => choose(entry);
  });
}

function omissions({ picture, stem }) {
  const rest = "The JSON and VCD files have the whole trace.";
  if (stem && !picture) return `This trace is not drawn, to keep the report small. ${rest}`;
  return picture?.omitted.length ? `Showing ${picture.omitted.join(", ")}. ${rest}` : "";
}

function choose(entry) {
  if (!entry) return;
  const { picture, stem } = entry;
  view.entry?.button.removeAttribute("aria-current");
  entry.button.setAttribute("aria-current", "true");
  if (byId("verdicts").contains(document.activeElement)) entry.button.focus();
  entry.button.scrollIntoView({ block: "nearest" });
  Object.assign(view, { entry, box: null });
  document.querySelector("main").className = entry.status;
  byId("title").replaceChildren(badge(entry), entry.title);
  const links = stem ? ["json", "vcd"].map((type) => html("a", { href: `${stem}.${type}` }, type.toUpperCase())) : [];
  byId("facts").replaceChildren(entry.engine ? `engine: ${entry.engine}` : "", ...links);
  byId("remarks").textContent = entry.remarks.join("\n");
  byId("omitted").textContent = omissions(entry);
  byId("explanation").textContent = entry.explanation ?? "";
  byId("panels").hidden = byId("stepper").hidden = !picture;
  if (picture) draw(picture.cycles.length - 1);
}

function draw(position) {
  const { picture } = view.entry;
  const follow = (box) => {
    view.box = box === view.box ? null : box;
    go(view.position);
  };
  view.parts = [
    drawNetwork(byId("network"), picture, follow),
    drawWaveform(byId("waveform"), picture, go),
    (at, box) => showSource(byId("source"), byId("rule"), picture, at, box),
  ];
  go(position);
}

function go(position) {
  const { cycles, loop } = view.entry.picture;
  view.position = Math.max(0, Math.min(cycles.length - 1, position));
  const cycle = cycles[view.position];
  const lap = loop !== null && cycle >= loop ? ", in the loop" : "";
  byId("cycle").textContent = `Cycle ${count(cycle)} of ${count(cycles.at(-1))}${lap}`;
  for (const show of view.parts) show(view.position, view.box);
}

// Says whether the key means anything here.
function press(key) {
  const move = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (move) {
    choose(entries[entries.indexOf(view.entry) + move]);
    return true;
  }
  if (!view.entry?.picture) return false;
  const { cycles, loop } = view.entry.picture;
  const goesRound = loop !== null && view.position === cycles.length - 1;
  const next = goesRound ? cycles.indexOf(loop) : view.position + 1;
  const target = { Home: 0, End: Infinity, ArrowLeft: view.position - 1, ArrowRight: next }[key];
  if (target !== undefined) go(target);
  return target !== undefined;
}

addEventListener("keydown", (event) => {
  if (!(event.altKey || event.ctrlKey || event.metaKey) && press(event.key)) event.preventDefault();
});
addEventListener("resize", () => view.entry?.picture && draw(view.position));
for (const button of byId("stepper").querySelectorAll("button")) button.onclick = () => press(button.dataset.key);
listVerdicts();
const urgency = (entry) => 2 * STATUSES.indexOf(entry.status) + (entry.picture ? 0 : 1);
choose(entries.toSorted((a, b) => urgency(a) - urgency(b))[0]);
