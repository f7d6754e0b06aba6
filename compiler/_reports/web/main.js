// Changing the view, and drawing it.

const LONGEST_TRAIL = 200;
let visits = 0;

function draw() {
  drawControls();
  const { thing, place } = drawCause();
  drawSource(place);
  drawWaveform();
  drawNetwork(thing);
}

// A step is a new place for Back to return from.
function update(changes, isStep = false) {
  Object.assign(view, { spot: null }, changes);
  writeAddress(isStep);
  draw();
}

const trailStart = (from) => ({ title: from.entry.name, address: addressOf({ ...from, selected: null, cycle: from.run?.last }) });

// It is brought into the waveform and the network. A walk follows a cause, and lengthens the trail.
function select(thing, { cycle = view.cycle, isWalk = false, isStep = true, isBrought = true } = {}) {
  const { entry, run, selected, brought } = view;
  const here = { title: selected?.name ?? entry.name, address: addressOf(view) };
  const trail = isWalk ? [...view.trail, here] : [trailStart(view)];
  if (trail.length > LONGEST_TRAIL) trail.splice(1, 1);
  const at = run ? Math.max(cycle, run.first) : 0;
  const shown = thing?.signal ? originOf(run, thing, at).box ?? thing.signal.home : thing;
  update({
    selected: thing,
    cycle: at,
    trail: thing ? trail : [],
    brought: isBrought && thing && run && !hasRow(thing) && !brought.some(({ key }) => key === thing.key) ? [...brought, thing] : brought,
    toggled: withOpen(shown ? ancestors(shown) : [], true),
  }, isStep);
  byId("cause-body").scrollTop = 0;
}

// Only the entry in view is unpacked.
async function visit(address, trail, isStep, entry = entryAt(address)) {
  if (!entry) return visit(new URLSearchParams(address.slice(1)).has("check") ? "#" : address, [], isStep, mostSerious(ENTRIES));
  const ticket = ++visits;
  if (entry !== view.entry) {
    document.body.ariaBusy = "true";
    const { group } = entry;
    const design = group === view.entry?.group ? view.design : "design" in group ? new Design(await unpack(group.design)) : null;
    const run = "run" in entry ? new Run(design, await unpack(entry.run)) : null;
    if (ticket !== visits) return;
    Object.assign(view, { entry, design, run });
    openRows.clear();
    openValues.clear();
    drawHeading();
  }
  const place = placeAt(address);
  update({ ...place, trail: place.selected ? (trail?.length ? trail : [trailStart({ ...view, ...place })]) : [] }, isStep);
  byId("cause-body").scrollTop = 0;
  document.body.ariaBusy = "false";
}

async function start() {
  listChecks();
  FILES = (await unpack(INDEX.sources)).map((file) => new SourceFile(file));
  if (!ENTRIES.length) {
    Object.assign(document.body, { ariaBusy: "false" }).dataset.has = "nothing";
    byId("title").textContent = "There is nothing to prove.";
    return;
  }
  await visit(location.hash, history.state, false);
  addEventListener("popstate", () => visit(location.hash, history.state, false));
  addEventListener("resize", draw);
}

start().catch((error) => {
  byId("title").textContent = `This report cannot be shown. It needs a browser from 2024 or later. (${error})`;
  throw error;
});
