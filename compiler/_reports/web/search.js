// Finding any box, instance, signal or part by its name.

const MOST_MATCHES = 50;
const KINDS = { put: "port", take: "port", peek: "waiting value", next: "new state", held: "held result", fired: "rule", free: "free variable" };
const search = { matches: [], at: 0 };

// The parts whose names go on from a signal's, as in `fifo.slots@2`.
function partsNamed(query, named) {
  const start = range(1, query.length).findLast((end) => ".@".includes(query[end]) && named.has(query.slice(0, end)));
  let [name, part] = [query.slice(0, start), start && named.get(query.slice(0, start))];
  while (part) {
    const members = partsOf(part).map((each) => [name + each.label, each]);
    const deeper = members.find(([full]) => query.startsWith(full) && /[.@]/.test(query[full.length] ?? ""));
    if (!deeper) return members;
    [name, part] = deeper;
  }
  return [];
}

// Each word must be in the name. An exact name comes first, then the shortest.
function matchesFor(query) {
  const { design, run } = view;
  const words = query.toLowerCase().split(/\s+/);
  const things = [...design.boxes, ...design.instances].map((thing) => [thing.name, thing]);
  const values = run ? [...design.named, ...partsNamed(query, design.named)] : [];
  const found = [...things, ...values].filter(([name]) => words.every((word) => name.toLowerCase().includes(word)));
  const rank = ([name, thing]) => (name === query ? 0 : thing.signal ? (name.includes("(") ? 3 : 2) : 1);
  return found.sort((a, b) => rank(a) - rank(b) || a[0].length - b[0].length);
}

function drawMatches() {
  const { matches, at } = search;
  const isShown = byId("search").value.trim() !== "" && document.activeElement === byId("search");
  const option = ([name, thing], n) => {
    const kind = thing.signal?.home?.kind === "stream" ? "stream" : KINDS[thing.signal?.kind] ?? thing.signal?.kind ?? thing.kind;
    const attributes = { id: `match${n}`, role: "option", "aria-selected": String(n === at), onclick: () => takeMatch(n) };
    return html("li", attributes, html("code", {}, name), html("span", {}, kind));
  };
  const rest = matches.length > MOST_MATCHES ? `${count(matches.length - MOST_MATCHES)} more: type more of the name` : !matches.length && "Nothing has that name";
  refill(byId("matches"), matches.slice(0, MOST_MATCHES).map(option), rest && html("li", { class: "dim", role: "presentation" }, rest));
  byId("matches").hidden = !isShown;
  byId("search").setAttribute("aria-expanded", isShown);
  byId("search").setAttribute("aria-activedescendant", isShown && matches.length ? `match${at}` : "");
  byId(`match${at}`)?.scrollIntoView({ block: "nearest" });
}

function takeMatch(n) {
  const [, thing] = search.matches[n];
  byId("search").value = "";
  byId("cause-body").focus();
  select(thing);
}

byId("search").oninput = byId("search").onfocus = () => {
  const query = byId("search").value.trim();
  Object.assign(search, { matches: query ? matchesFor(query) : [], at: 0 });
  drawMatches();
};
byId("search").onblur = drawMatches;
byId("search").onkeydown = (event) => {
  const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (move) search.at = clamp(search.at + move, 0, Math.min(MOST_MATCHES, search.matches.length) - 1);
  else if (event.key === "Enter" && search.matches.length) takeMatch(search.at);
  else if (event.key === "Escape") byId("search").blur();
  else return;
  event.preventDefault();
  drawMatches();
};
// The field keeps the focus, so that the list is still there for the click.
byId("matches").onmousedown = (event) => event.preventDefault();
