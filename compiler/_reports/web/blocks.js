// Explanations: sentences, and excerpts of source with their labels. All of it wraps to stay in view.

const EXCERPT_LINES = 24;
// The characters of a long line that are shown on each side of a mark.
const EXCERPT_MARGIN = 100;

// What is between backquotes is code. The character literal '`' opens nothing.
const sentence = (text) => text.split(/(?<!')`((?:'`'|[^`])+)`/).map((piece, n) => (n % 2 ? html("code", {}, piece) : piece));
const heading = (text) => html("h4", {}, text);

function drawExcerpt({ place, label, tone }, isNamed = true) {
  const file = FILES[place[0]];
  const [first, last] = file.linesOf(place);
  const lines = range(first, last + 1);
  const indent = lines.reduce((least, line) => Math.min(least, file.indent(line)), Infinity);
  const drawLine = (line) => {
    const [start, end] = [file.lineStarts[line] + indent, file.lineEnd(line)];
    const [from, to] = [Math.max(start, place[1] - EXCERPT_MARGIN), Math.min(end, place[2] + EXCERPT_MARGIN)];
    const onclick = () => update({ spot: place, panel: view.panel || isNarrow() ? "source" : null });
    const link = { class: "number", "data-key": `${place} ${line}`, title: "Show in the source", onclick };
    return html(
      "div",
      { class: "line" },
      line === first ? html("button", link, String(line + 1)) : html("span", { class: "number" }, String(line + 1)),
      html("code", {}, from > start && "…", file.marked(from, to, [{ place, tone }]), to < end && "…"),
    );
  };
  return html(
    "figure",
    { class: `excerpt ${tone}` },
    isNamed && html("div", { class: "file" }, file.name),
    paged(lines, drawLine, EXCERPT_LINES),
    label && html("figcaption", {}, sentence(label)),
  );
}

function drawBlocks(blocks = []) {
  return paged([...blocks.entries()], ([n, block]) => {
    if (block.place) return drawExcerpt(block, block.place[0] !== blocks[n - 1]?.place?.[0]);
    return block.style === "heading" ? heading(block.text) : html("p", { class: block.style }, sentence(block.text));
  });
}

// Each row is a name, and a text for each cycle.
function drawInduction(rows) {
  const cycles = range(0, rows[0][1].length);
  const inRadix = (text) => (/^(-?\d+|0x[\da-f]+|0b[01]+)$/.test(text) ? spellNumber(BigInt(text)) : text);
  const title = (n) => (n ? `n + ${n}` : "n") + (n === cycles.at(-1) ? " (fails)" : "");
  const row = ([name, cells]) => html("tr", {}, html("th", { scope: "row" }, breakable(name)), cells.map((cell) => html("td", { class: inRadix(cell).length > 12 && "long" }, inRadix(cell))));
  return [
    heading("Counterexample to induction"),
    html("p", {}, "Induction fails from this state, which may be unreachable. If no run gets there, add an invariant that says why."),
    html(
      "table",
      { class: "induction" },
      html("tr", {}, ["as a cycle begins", ...cycles.map(title)].map((text) => html("th", { scope: "col" }, text))),
      rows.map(row),
    ),
  ];
}
