// The Cause panel: why the check fails, what made the selected value, or what a box does.

// The checks that are one condition. Any other's conditions are named, as they are only parts of it.
const ONE_CONDITION = ["invariant", "cover", "progress", "pre", "post"];
// Milliseconds of work between two chances for the page to answer.
const TIME_SLICE = 50;

const note = (text) => html("p", { class: "notice" }, text);

function decidedBy(run, roots, cycle, box) {
  return gathered(new Evaluation(run, cycle, box).causes(roots));
}

// The box to show first: one at fault, or one that made what the check read.
function suspect({ entry, design, run, cycle }) {
  if (entry.culprits?.length) return design.boxes[entry.culprits[0]];
  const decisive = run ? run.conditions.slice(0, 1).flatMap(({ signal }) => decidedBy(run, [signal.term], cycle)) : [];
  const homes = [...decisive.map(({ part }) => part), ...(run?.reads ?? [])].map(({ signal }) => signal.wire?.source.owner ?? signal.home);
  return homes.find((home) => home?.kind === "box") ?? design?.boxes[0];
}

function aboutConditions({ run, cycle }) {
  const shown = new Set();
  const decisive = (roots) => {
    const readings = decidedBy(run, roots, cycle);
    for (const { part } of readings) shown.add(part.key);
    return readings;
  };
  const drawCondition = (part) => [
    drawValue({ part, cycle }, "condition"),
    html("div", { class: "parts" }, run.has(part, cycle) && paged(decisive([part.signal.term]), (each) => drawValue(each, part.key))),
  ];
  const [only] = run.conditions;
  const blocks = [];
  if (ONE_CONDITION.includes(run.kind) && run.has(only, cycle)) {
    blocks.push(valueList(`In ${cycleName(cycle)}, it is ${run.text(only, cycle)} because of`, decisive([only.signal.term])));
  } else if (only) {
    blocks.push(heading(`Its ${run.kind === "deadlock" ? "final " : ""}conditions in ${cycleName(cycle)}`), html("div", { class: "readings" }, paged(run.conditions, drawCondition, 16)));
  }
  return [blocks, valueList("Its defines", inCycle(run.defines, cycle)), valueList("It also reads", inCycle(run.reads.filter((part) => !shown.has(part.key)), cycle))];
}

function aboutCheck() {
  const { entry, design, run, cycle } = view;
  const files = "The JSON and VCD files have the whole run.";
  const culprits = (entry.culprits ?? []).map((number) => design.boxes[number]);
  const drawCulprit = (box) => [html("h4", {}, "At fault: ", link(box, cycle)), boxValues(box, cycle)];
  return [
    entry.stem && !run && note(`This run is left out, as the report already holds ${INDEX.limits.megabytes} MB of runs. ${files}`),
    run?.first > 0 && note(`Cycles 1 to ${count(run.first)} are left out, as the run has over ${count(INDEX.limits.changes)} changes. ${files}`),
    drawBlocks(entry.blocks),
    run && [cycle === run.last && valueList("The error comes from", decidedBy(run, run.faults, cycle, run.failure?.box)), paged(culprits, drawCulprit, 16), aboutConditions(view)],
    entry.induction && drawInduction(entry.induction),
    drawBlocks(entry.footing),
  ];
}

function boxValues(box, cycle) {
  const { design, run } = view;
  const present = (kind, wires) => inCycle(wires.map((wire) => design.value(kind, wire.id)).filter((part) => run.has(part, cycle)), cycle);
  const [inputs, outputs] = [declared(box.inputs), declared(box.outputs)];
  const fires = run.rule(box, cycle) > 0;
  const empty = fires || run.isTrue("blocked", box.id, cycle) ? [] : inputs.map((wire) => design.value("peek", wire.id));
  return [
    valueList("It consumed", present("take", inputs)),
    valueList("Its state", present("state", box.state)),
    valueList("It wrote", present("put", outputs)),
    valueList("Its new state", fires ? present("next", box.state) : []),
    valueList("It holds", present("held", outputs)),
    valueList("Its outputs wait behind", present("peek", outputs.filter((wire) => present("held", [wire]).length))),
    valueList("At its inputs", empty.length ? inCycle(empty, cycle) : present("peek", inputs)),
  ];
}

// How often each rule fires, with a way to its nearest firing: a rule that fires once stands out.
function ruleList(box, cycle) {
  const { design, run } = view;
  const changes = run.changes(design.value("fired", box.id));
  const tallies = box.rules.map(() => ({ times: 0, nearest: null }));
  changes.forEach((start, n) => {
    const [tally, end] = [tallies[run.rule(box, start) - 1], changes[n + 1] ?? run.length];
    if (!tally) return;
    tally.times += end - start;
    if (start <= cycle || tally.nearest === null) tally.nearest = clamp(cycle, start, end - 1);
  });
  const draw = ([n, { times, nearest }]) => {
    const [file, start, end] = box.rules[n].place;
    const onclick = () => update({ cycle: nearest }, true);
    const name = times ? html("button", { class: "link", "data-key": `rule ${n}`, title: `Go to ${cycleName(nearest)}`, onclick }, `rule ${n + 1}`) : `rule ${n + 1}`;
    const text = cut(FILES[file].text(start, Math.min(end, start + 400)).replace(/\s+/g, " "), 100);
    return html("li", {}, html("span", {}, name), html("code", {}, text), html("span", {}, times ? plural(times, "firing") : "none"));
  };
  return [heading("Its rules in this run"), html("ul", { class: "rules" }, paged([...tallies.entries()], draw))];
}

const placeOfBox = (box, cycle, { run } = view) => box.rules[(run?.rule(box, cycle) || run?.failedRule(box, cycle)) - 1]?.place ?? box.place;

function aboutBox(box, cycle) {
  const { run } = view;
  const excerpt = drawExcerpt({ place: placeOfBox(box, cycle), tone: "chosen" });
  if (!run) return excerpt;
  const does = run.activity(box, cycle).map(([, phrase]) => phrase).join(" and ");
  return [html("p", {}, link(box, cycle), ` ${does} in ${cycleName(cycle)}.`), excerpt, boxValues(box, cycle), ruleList(box, cycle)];
}

function aboutInstance(instance, cycle) {
  const { design, run } = view;
  const ports = (title, side, at) =>
    side.length > 0 && [heading(title), paged(side, ({ name, wire }) => drawValue({ part: at(wire), cycle }, title, { label: name }))];
  return [
    html("p", {}, sentence(`An instance of \`${instance.definition}\`, with ${plural(instance.size, "box", "boxes")}.`)),
    drawExcerpt({ place: instance.place, tone: "chosen" }),
    run && [ports("Its inputs", instance.inputs, design.atInput), ports("Its outputs", instance.outputs, design.atOutput)],
    heading("It holds"),
    paged(design.members.get(instance), (each) => html("p", {}, link(each, cycle))),
  ];
}

function originSentence(part, origin) {
  const { how, box, rule, cycle, first } = origin;
  const { signal } = part;
  switch (how) {
    case "rule": return [origin.isAbsent ? "No value was given by" : "Made by", ` rule ${rule} of `, link(box, cycle), ` in ${cycleName(cycle)}.`];
    case "update": return `Made by the ghost's update in ${cycleName(cycle)}.`;
    case "condition": return `${origin.isAbsent ? "It has no value" : "Worked out"} in ${cycleName(cycle)}.`;
    case "input": return ["Given by the input ", link(first.part, cycle), ` in ${cycleName(cycle)}. The search chose it.`];
    case "initial": return "This is its initial value.";
    case "free": return `The search chose this free variable ${signal.isConstant ? "once, for the whole run" : "afresh in each cycle"}.`;
    case "stall": return view.run.isTrue("stalled", signal.home.id, view.cycle) ? "The output stalls: a value waits, and the search chose not to take it." : "The output does not stall.";
    case "left out": return `It was made before ${cycleName(view.run.first)}, in the part of the run that is left out.`;
    default: return signal.kind === "truth" ? "A run-time error keeps it from being worked out." : "There is no value here in this cycle.";
  }
}

// A long way is taken in slices. Drawing anything else removes the button, and so stops it.
async function goToLastChange(start, button) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  let [found, due] = [start, performance.now() + TIME_SLICE];
  for (found of wayBack(view.run, start)) {
    if (performance.now() < due) continue;
    button.textContent = `Going back: ${cycleName(found.cycle)}`;
    await new Promise((resume) => setTimeout(resume));
    if (!button.isConnected) return;
    due = performance.now() + TIME_SLICE;
  }
  select(found.part, { cycle: found.cycle, isWalk: true });
}

function aboutValue(part, cycle, origin) {
  const { design, run } = view;
  const { how, box, place, roots } = origin;
  const { wire } = part.signal;
  const parts = memberCount(part.type) > 0 && run.has(part, cycle) && drawParts(part, cycle, "selected");
  const top = [
    html("p", { class: "selected" }, run.has(part, cycle) && html("code", { class: "dim" }, "= "), valueText(part, cycle), aside(`:: ${part.type.name}`)),
    part.outer && html("p", { class: "dim" }, "Part of ", link(part.outer, cycle)),
  ];
  if (how === "box") return [top, aboutBox(box, cycle)];
  const isCarried = carriedFrom(run, part, origin) !== null;
  const jump = ({ target }) => goToLastChange({ part, cycle }, target);
  const others = wire && !wire.isState && (how === "absent" || how === "stall") ? ["put", "peek", "take"] : [];
  const consumed = how === "rule" ? box.inputs.map(design.atInput).filter((each) => run.has(each, origin.cycle)) : [];
  return [
    top,
    html("p", { class: "origin" }, originSentence(part, origin)),
    place && !(how === "absent" && box) && drawExcerpt({ place, tone: "chosen" }),
    isCarried && html("p", { class: "carried" }, "It is only carried along here. ", html("button", { id: "jump", "data-key": "jump", onclick: jump }, "Go to where it last changed")),
    roots && (valueList("It comes from", causesOf(run, part, origin), origin.cycle) ?? html("p", { class: "dim" }, "It is a constant here.")),
    how === "rule" && valueList("The rule tested", testedBy(run, box, origin.cycle), origin.cycle),
    valueList("All that the rule consumed", inCycle(consumed, origin.cycle), origin.cycle),
    valueList("On the same wire", inCycle(others.map((kind) => design.value(kind, wire.id)).filter((each) => each.signal !== part.signal), cycle)),
    parts && [heading("Its parts"), parts],
    how === "absent" && box && [heading("Its box"), aboutBox(box, cycle)],
  ];
}

function drawTrail() {
  const { selected, trail, run, cycle } = view;
  const step = ({ title, address }, n) => html("li", {}, html("button", { class: "link", onclick: () => visit(address, trail.slice(0, n), true) }, title));
  const shown = [...trail.entries()].filter(([n]) => !n || n >= trail.length - 4).map(([n, each]) => step(each, n));
  if (trail.length > 5) shown.splice(1, 0, html("li", {}, "…"));
  refill(byId("trail"), selected && shown);
  refill(byId("subject"), selected && [html("code", {}, selected.name), run && aside(cycleName(cycle))]);
}

// Returns the place and the box that explain what is selected, for the other panels to show.
function drawCause() {
  const { selected, run, cycle } = view;
  const origin = selected?.signal && originOf(run, selected, cycle);
  const about = { box: aboutBox, network: aboutInstance }[selected?.kind] ?? aboutValue;
  drawTrail();
  byId("cause-title").textContent = run ? "Cause" : "Verdict";
  const ending = run?.failureIn(cycle) && note("A run-time error ends this cycle early: later boxes have not had their turn, and no output or condition has a value.");
  refill(byId("cause"), selected ? [ending, about(selected, cycle, origin)] : [aboutCheck(), ending]);
  if (!selected) return {};
  const thing = origin ? origin.box ?? origin.first?.part.signal.home ?? selected.signal.home : selected;
  const isOwn = thing?.kind === "box" && (!origin || origin.how === "box");
  return { thing, place: isOwn ? placeOfBox(thing, cycle) : (origin ?? selected).place };
}
