// The list of verdicts, and the heading of the chosen one.

const STATUSES = ["error", "violated", "vacuous", "unknown", "holds"];
const badge = ({ status }) => html("span", { class: `badge ${status}` }, status);

function listChecks() {
  const totals = STATUSES.map((status) => [ENTRIES.filter((entry) => entry.status === status).length, status]);
  const many = { holds: "hold", error: "errors" };
  const summary = totals.filter(([n]) => n).map(([n, status]) => plural(n, status, many[status] ?? status)).join(", ") || "no checks";
  byId("summary").textContent = summary;
  document.title = `humec: ${summary}`;
  for (const entry of ENTRIES) entry.button = html("button", { onclick: () => chooseEntry(entry) }, badge(entry), html("span", {}, breakable(entry.title)));
  const group = ({ title, entries }) => [html("h2", {}, breakable(title)), entries.map((entry) => entry.button)];
  refill(byId("checks"), INDEX.groups.filter(({ entries }) => entries.length).map(group));
}

// Of equals, one with a run.
function mostSerious(entries) {
  const urgency = (entry) => 2 * (STATUSES.indexOf(entry.status) + 1 || 9) + Number(!entry.stem);
  return entries.toSorted((a, b) => urgency(a) - urgency(b))[0];
}

function showChecks(isShown) {
  if (!isShown && document.body.classList.contains("choosing")) byId("menu").focus();
  document.body.classList.toggle("choosing", isShown);
  byId("menu").setAttribute("aria-expanded", isShown);
  if (isShown) view.entry?.button.focus();
}

function chooseEntry(entry) {
  showChecks(false);
  const { radix, panel } = view;
  return visit(addressOf({ entry, radix, panel, brought: [], toggled: [] }), [], true, entry);
}

function stepEntry(move) {
  const entry = ENTRIES[ENTRIES.indexOf(view.entry) + move];
  if (entry) chooseEntry(entry);
}

function drawHeading() {
  const { entry } = view;
  byId("checks").querySelector("[aria-current]")?.removeAttribute("aria-current");
  entry.button.setAttribute("aria-current", "true");
  if (byId("checks").contains(document.activeElement)) entry.button.focus();
  entry.button.scrollIntoView({ block: "nearest" });
  refill(byId("title"), badge(entry), html("span", {}, entry.title));
  const fact = ([name, value]) => html("li", { class: classes(name === "-D" && "define") }, name && `${name} `, html("b", {}, value));
  const saved = (type) => html("li", {}, html("a", { href: `${entry.stem}.${type}` }, type.toUpperCase()));
  const facts = [...(entry.group.facts ?? [["file", entry.group.title]]), ...(entry.facts ?? [])];
  refill(byId("facts"), facts.map(fact), entry.stem && ["json", "vcd"].map(saved));
}

byId("menu").onclick = () => showChecks(!document.body.classList.contains("choosing"));
byId("checks").onkeydown = (event) => {
  const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const at = ENTRIES.findIndex((entry) => entry.button === event.target);
  if (!move || !ENTRIES[at + move]) return;
  event.preventDefault();
  if (document.body.classList.contains("choosing")) ENTRIES[at + move].button.focus();
  else chooseEntry(ENTRIES[at + move]);
};
