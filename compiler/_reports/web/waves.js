// Drawing one signal over the cycles in view, and the ruler above them.

const WAVE_HEIGHT = 24;
// Changes that are nearer than this many pixels merge into a block.
const FINEST = 4;
const LABEL_CHARACTER = 6.65;

// `span` has the cycle at the left edge, the pixels for a cycle, and the width.
function drawWave(run, part, { left, scale, width }) {
  const [top, middle, bottom] = [4.5, WAVE_HEIGHT / 2, WAVE_HEIGHT - 4.5];
  const isBit = part.type.kind === "bool" || part.type.width === 1;
  const changes = run.changes(part);
  const x = (at) => clamp(((changes[at] ?? run.length) - left) * scale, -8, width + 8);
  const paths = { absent: "", present: "", stalled: "", dense: "" };
  const labels = [];
  for (let at = Math.max(0, lastUpTo(changes, left)); at < changes.length && x(at) < width; ) {
    const [cycle, from] = [changes[at], x(at)];
    const next = Math.max(at + 1, lastUpTo(changes, cycle + FINEST / scale));
    const to = x(next);
    const kind = next > at + 1 ? "dense" : run.has(part, cycle) ? "present" : run.isStalled(part, cycle) ? "stalled" : "absent";
    at = next;
    if (kind === "absent") {
      paths.absent += `M${from},${middle}H${to}`;
    } else if (kind === "dense" || to - from < 2 * FINEST && !isBit && scale < 2 * FINEST) {
      paths.dense += `M${from},${top}H${Math.max(to, from + 2)}V${bottom}H${from}Z`;
    } else if (isBit && kind === "present") {
      const isHigh = run.leaf(part.signal, part.offset, cycle);
      paths.present += isHigh ? `M${from},${bottom}V${top}H${to}V${bottom}` : `M${from},${bottom}H${to}`;
    } else {
      paths[kind] += `M${from},${middle}L${from + 3},${top}H${to - 3}L${to},${middle}L${to - 3},${bottom}H${from + 3}Z`;
      // The label starts at the edge of the view if the bar began before it.
      const start = Math.max(0, from) + 5;
      const room = Math.floor((Math.min(width, to) - start - 3) / LABEL_CHARACTER);
      const isBare = part.type === RULE && run.text(part, cycle).length > room;
      const text = room > 0 && (isBare ? cut(String(run.leaf(part.signal, 0, cycle)), room) : run.text(part, cycle, room));
      if (text) labels.push(svg("text", { x: start, y: middle }, text));
    }
  }
  const shapes = Object.entries(paths).map(([kind, d]) => d && svg("path", { class: kind, d }));
  return svg("svg", { class: `wave ${part.signal.kind}`, width, height: WAVE_HEIGHT, "aria-hidden": "true" }, shapes, labels);
}

function drawRuler(run, { left, scale, width }) {
  const room = 16 + LABEL_CHARACTER * count(run.length).length;
  let step = 1;
  for (let n = 0; step * scale < room; n++) step = [2, 5, 10][n % 3] * 10 ** Math.floor(n / 3);
  const [first, last] = [Math.ceil((Math.floor(left) + 1) / step), Math.min(run.length, left + width / scale + 1) / step];
  const tick = (n) => {
    const [x, text] = [(n * step - 0.5 - left) * scale, count(n * step)];
    const isWhole = Math.min(x, width - x) >= (LABEL_CHARACTER * text.length) / 2;
    return isWhole && svg("text", { x, y: 13, "text-anchor": "middle" }, text);
  };
  return svg("svg", { width, height: WAVE_HEIGHT, "aria-hidden": "true" }, range(first, Math.floor(last) + 1).map(tick));
}
