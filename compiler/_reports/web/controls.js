// The toolbar, and the keys that work everywhere.

// Many keyboards need Option, or AltGr (Ctrl and Alt on Windows), for a bracket.
const isBracket = (event) => event.altKey && (event.key === "[" || event.key === "]");
const isPlain = (event) => !(((event.altKey || event.ctrlKey) && !isBracket(event)) || event.metaKey || event.defaultPrevented);
const isNarrow = () => matchMedia("(max-width: 860px)").matches;
const goTo = (cycle) => update({ cycle: clamp(cycle, view.run.first, view.run.last) });

// Of what is selected, or else of anything that the check reads.
function nearestChange(direction) {
  const { design, run, selected, cycle } = view;
  const fired = (box) => design.value("fired", box.id);
  let parts = selected?.signal ? [selected] : [...run.conditions, ...run.reads];
  if (selected?.kind === "box") parts = [fired(selected)];
  if (selected?.kind === "network") parts = design.boxes.filter((box) => ancestors(box).includes(selected)).map(fired);
  const found = (parts.length ? parts : design.boxes.map(fired)).map((part) => {
    const changes = run.changes(part);
    return changes[direction > 0 ? lastUpTo(changes, cycle) + 1 : lastUpTo(changes, cycle - 1)];
  });
  return found.filter((each) => each !== undefined).sort((a, b) => direction * (a - b))[0] ?? cycle;
}

// Each is also the id of a button.
const MOVES = {
  first: () => 0,
  previous: () => view.cycle - 1,
  next: ({ loop, last } = view.run) => (loop !== null && view.cycle === last ? loop : view.cycle + 1),
  last: () => Infinity,
  "previous-change": () => nearestChange(-1),
  "next-change": () => nearestChange(1),
};

function drawControls() {
  const { entry, design, run, cycle, radix, panel } = view;
  const has = { source: true, waveform: Boolean(run), network: Boolean(design) };
  const shown = has[panel] ? panel : isNarrow() ? (run ? "waveform" : "source") : "all";
  Object.assign(document.body.dataset, { panel: shown, has: run ? "run" : design ? "design" : "text" });
  for (const button of byId("panels").children) {
    button.hidden = has[button.value] === false;
    button.setAttribute("aria-pressed", button.value === shown);
  }
  for (const button of byId("radix").children) button.setAttribute("aria-pressed", button.value === radix);
  byId("radix").hidden = !run && !entry.induction;
  byId("finder").hidden = byId("panels").hidden = byId("network-panel").hidden = !design;
  byId("stepper").hidden = byId("waveform-panel").hidden = !run;
  byId("folding").hidden = !design?.instances.length;
  if (!run) return;
  for (const input of [byId("cycle"), byId("slider")]) Object.assign(input, { min: run.first + 1, max: run.length, value: cycle + 1 });
  byId("cycle").style.width = `${String(run.length).length + 3}ch`;
  byId("length").textContent = `of ${count(run.length)}`;
  byId("lap").hidden = run.loop === null || cycle < run.loop;
  byId("status").textContent = `Cycle ${cycle + 1}${byId("lap").hidden ? "" : ", in the loop"}`;
}

function actionOf({ key, shiftKey, target }) {
  const focus = (id) => () => (byId(id).focus(), byId(id).select());
  const general = {
    "[": () => stepEntry(-1),
    "]": () => stepEntry(1),
    "/": focus("search"),
    "?": () => byId("help").showModal(),
    Escape: () => (document.body.classList.contains("choosing") ? showChecks(false) : view.selected && select(null)),
  };
  if (general[key] || !view.run) return general[key];
  const sideways = { ArrowLeft: "previous", ArrowRight: "next" }[key];
  const move = sideways ? sideways + (shiftKey ? "-change" : "") : { Home: "first", End: "last" }[key];
  // In the source, these keys scroll.
  if (move) return !byId("source").contains(target) && (() => goTo(MOVES[move]()));
  const zoom = { "+": 2, "=": 2, "-": 0.5 }[key];
  return zoom ? () => zoomWaveform(zoom) : key === "g" && focus("cycle");
}

addEventListener("keydown", (event) => {
  const isTyping = event.target.closest?.("input:not(#slider), select, dialog");
  const action = view.entry && isPlain(event) && !isTyping && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});
for (const [id, move] of Object.entries(MOVES)) byId(id).onclick = () => goTo(move());
byId("slider").oninput = ({ target }) => goTo(target.valueAsNumber - 1);
byId("cycle").onchange = ({ target }) => goTo((parseInt(target.value.replace(/[,\s]/g, "")) || view.cycle + 1) - 1);
byId("cycle").onkeydown = ({ key, target }) => {
  if (key === "Escape") target.value = view.cycle + 1;
  if (key === "Enter" || key === "Escape") byId("cause-body").focus();
};
for (const button of byId("radix").children) button.onclick = () => update({ radix: button.value });
for (const button of byId("panels").children) button.onclick = () => update({ panel: button.value === "all" ? null : button.value });
byId("keys").onclick = () => byId("help").showModal();
