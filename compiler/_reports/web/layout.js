// A layered (Sugiyama) layout with fixed ports: wires run from left to right, between the nodes.

const LANE = 9;
const NODE_GAP = 16;
const SWEEPS = 8;
// Wires need a lane in each column that they cross. Past this many, the long ones become stubs.
const MOST_LANES = 100000;
const LONG_WIRE = 6;

// Depth first from the nodes that nothing feeds, so that only a wire which closes a loop runs back.
// Starting from a hub puts all its spokes in one column.
function flowOrder(nodes) {
  const finished = [];
  const seen = new Set();
  const isFed = (node) => node.entering.some((edge) => edge.from !== node);
  const sources = nodes.filter((node) => !isFed(node));
  const busiest = nodes.toSorted((a, b) => b.leaving.length - a.leaving.length).slice(0, 1);
  const isHub = (node) => node.leaving.length > 2 && node.leaving.length >= nodes.length / 2;
  for (const root of [...sources, ...busiest.filter(isHub), ...nodes]) {
    if (seen.has(root)) continue;
    seen.add(root);
    const stack = [[root, root.leaving.values()]];
    while (stack.length) {
      const next = stack.at(-1)[1].next().value?.to;
      if (!next) finished.push(stack.pop()[0]);
      else if (!seen.has(next)) seen.add(next), stack.push([next, next.leaving.values()]);
    }
  }
  // With no source, either direction will do: take the one in which more wires run forward.
  const position = new Map(finished.map((node, n) => [node, n]));
  const lead = (node) => node.leaving.reduce((sum, edge) => sum + Math.sign(position.get(node) - position.get(edge.to)), 0);
  const isReversed = !sources.length && !nodes.some((node) => node.side) && mean(nodes, lead) < 0;
  return isReversed ? finished : finished.reverse();
}

// By longest paths. A node with a `side` is a port of the frame around the rest.
function assignColumns(nodes, edges) {
  for (const node of nodes) Object.assign(node, { entering: [], leaving: [], column: undefined });
  for (const edge of edges) edge.from.leaving.push(edge), edge.to.entering.push(edge);
  const order = flowOrder(nodes);
  const start = nodes.some((node) => node.side === "in") ? 1 : 0;
  for (const node of order) {
    const after = largest(node.entering, (edge) => (edge.from.column ?? -1) + 1);
    node.column = node.side === "in" ? 0 : Math.max(start, after);
  }
  for (const node of order.toReversed()) {
    const onward = node.leaving.filter((edge) => edge.to.column > node.column);
    const fed = node.entering.filter((edge) => edge.from.column < node.column);
    if (node.side || onward.length <= fed.length) continue;
    node.column = onward.reduce((least, edge) => Math.min(least, edge.to.column), Infinity) - 1;
  }
  const last = largest(nodes, (node) => (node.side === "out" ? 0 : node.column + 1));
  for (const node of nodes) if (node.side === "out") node.column = last;
  const columns = Array.from({ length: 1 + largest(nodes, (node) => node.column) }, () => []);
  for (const node of nodes) {
    columns[node.column].push(Object.assign(node, { before: [], after: [], above: 0, below: 0 }));
  }
  return columns;
}

// A wire that runs back turns over or under its ends, whichever is nearer to its ports. The
// outermost port turns tightest.
function addTurns(edges) {
  const middles = new Map();
  const middle = (wires, key) => remembered(middles, wires, () => mean(wires, (edge) => edge[key]));
  const turns = edges.filter((edge) => edge.isBack && !edge.isStub).flatMap((edge) => {
    const { from, fromY, to, toY } = edge;
    const isOver = fromY - middle(from.leaving, "fromY") + toY - middle(to.entering, "toY") < 0;
    const turn = (node, y, ...ends) => ({ edge, node, ends, isOver, depth: isOver ? y : -y });
    if (from === to) return [turn(from, fromY, "fromTurn", "toTurn")];
    return [turn(from, fromY, "fromTurn"), turn(to, toY, "toTurn")];
  });
  for (const { edge, node, ends, isOver } of turns.sort((a, b) => a.depth - b.depth)) {
    const y = isOver ? -(node.above += LANE) : node.height + (node.below += LANE);
    for (const end of ends) edge[end] = y;
  }
}

function addLanes(edge, columns) {
  edge.lanes = [];
  if (edge.from === edge.to || edge.isStub) return;
  const ends = [[edge.from, edge.fromY], [edge.to, edge.toY]];
  const turns = [[edge.to, edge.toTurn], [edge.from, edge.fromTurn]];
  let [[item, y], [last, lastY]] = edge.isBack ? turns : ends;
  const link = (next, nextY) => {
    item.after.push({ own: y, other: next, y: nextY });
    next.before.push({ own: nextY, other: item, y });
    [item, y] = [next, nextY];
  };
  while (item.column + 1 < last.column) {
    const lane = { column: item.column + 1, width: 0, height: 0, above: 0, below: 0, before: [], after: [] };
    edge.lanes.push(lane);
    columns[lane.column].push(lane);
    link(lane, 0);
  }
  link(last, lastY);
}

const rankOf = (item, y) => item.rank + (item.above + y) / (item.above + item.height + item.below + 1);

function inversions(numbers) {
  if (numbers.length < 2) return 0;
  const [left, right] = [numbers.slice(0, numbers.length >> 1), numbers.slice(numbers.length >> 1)];
  let total = inversions(left) + inversions(right);
  for (let [i, j] = [0, 0]; i + j < numbers.length; ) {
    if (j === right.length || left[i] <= right[j]) numbers[i + j] = left[i++];
    else (numbers[i + j] = right[j++]), (total += left.length - i);
  }
  return total;
}

function crossingsAfter(column) {
  const links = column.flatMap((item) => item.after.toSorted((a, b) => a.own - b.own));
  return inversions(links.map((link) => rankOf(link.other, link.y)));
}

// Barycentre sweeps, to and fro. The order with the fewest crossings is kept.
function reduceCrossings(columns) {
  const number = (column) => column.forEach((item, rank) => (item.rank = rank));
  columns.forEach(number);
  let [best, fewest] = [null, Infinity];
  for (let sweep = 0; sweep < SWEEPS && fewest; sweep++) {
    const side = sweep % 2 ? "after" : "before";
    for (const column of sweep % 2 ? columns.toReversed() : columns) {
      const linked = column.filter((item) => item[side].length);
      for (const item of linked) item.wish = mean(item[side], (link) => rankOf(link.other, link.y));
      const sorted = linked.sort((a, b) => a.wish - b.wish).values();
      column.forEach((item, rank) => item[side].length && (column[rank] = sorted.next().value));
      number(column);
    }
    const crossings = columns.reduce((sum, column) => sum + crossingsAfter(column), 0);
    if (crossings < fewest) [best, fewest] = [columns.map((column) => [...column]), crossings];
  }
  return best;
}

// Each item goes as near as order allows to where its wires are level (pool adjacent violators).
function stack(column, side) {
  const pools = [];
  let floor = 0;
  column.forEach((item, rank) => {
    const wishes = item[side].map((link) => link.other.y + link.y - link.own).sort((a, b) => a - b);
    const middle = (wishes[wishes.length >> 1] + wishes[(wishes.length - 1) >> 1]) / 2;
    const weight = wishes.length ? (item.height ? 1 : 2) : 0.01;
    item.floor = floor += item.above;
    let pool = { first: rank, weight, sum: weight * ((wishes.length ? middle : item.y ?? 0) - floor) };
    while (pools.length && pools.at(-1).sum / pools.at(-1).weight > pool.sum / pool.weight) {
      const above = pools.pop();
      pool = { first: above.first, weight: above.weight + pool.weight, sum: above.sum + pool.sum };
    }
    pools.push(pool);
    floor += item.height + item.below + (item.height || column[rank + 1]?.height ? NODE_GAP : LANE);
  });
  pools.forEach(({ first, sum, weight }, index) => {
    for (const item of column.slice(first, pools[index + 1]?.first)) item.y = item.floor + sum / weight;
  });
}

function route(edge) {
  const { from, to } = edge;
  const end = to.y + edge.toY;
  let [x, y] = [from.x + from.width, from.y + edge.fromY];
  let path = `M${x},${y}`;
  const bounds = { left: x, right: x, top: y, bottom: y };
  const reach = (toX, toY) => {
    [x, y] = [toX, toY];
    Object.assign(bounds, { left: Math.min(bounds.left, x), right: Math.max(bounds.right, x) });
    Object.assign(bounds, { top: Math.min(bounds.top, y), bottom: Math.max(bounds.bottom, y) });
  };
  const straight = (toX) => ((path += `L${toX},${y}`), reach(toX, y));
  const bend = (toX, toY, middle = (x + toX) / 2) => {
    path += `C${middle},${y} ${middle},${toY} ${toX},${toY}`;
    reach(toX, toY);
  };
  const turn = (toY, direction) => bend(x, toY, x + direction * Math.min(36, 12 + Math.abs(toY - y) / 5));
  if (edge.isStub) {
    path += `h24m0,-4v8M${to.x - 24},${end - 4}v8m0,-4`;
    reach(to.x, end);
  } else if (edge.isBack) {
    turn(from.y + edge.fromTurn, 1);
    if (from !== to) {
      straight(from.left);
      for (const lane of edge.lanes.toReversed()) bend(lane.right, lane.y), straight(lane.left);
      bend(to.right, to.y + edge.toTurn);
    }
    straight(to.x - 5);
    turn(end, -1);
  } else {
    straight(from.right);
    for (const lane of edge.lanes) bend(lane.left, lane.y), straight(lane.right);
    bend(to.left - 10, end);
  }
  straight(to.x);
  Object.assign(edge, { path, bounds });
}

// Nodes have a width and height, and edges a `from`, `fromY`, `to` and `toY`. This gives each node
// an x and y, and each edge a `path` and its `bounds`. It returns the size of the whole.
function layOut(nodes, edges, gap) {
  let columns = assignColumns(nodes, edges);
  const length = (edge) => Math.abs(edge.to.column - edge.from.column);
  const isCrowded = edges.reduce((sum, edge) => sum + length(edge), 0) > MOST_LANES;
  for (const edge of edges) {
    edge.isBack = edge.to.column <= edge.from.column;
    edge.isStub = isCrowded && length(edge) > LONG_WIRE;
  }
  addTurns(edges);
  for (const edge of edges) addLanes(edge, columns);
  columns = reduceCrossings(columns);
  for (const side of ["before", "after", "before", "after", "before"]) {
    for (const column of side === "after" ? columns.toReversed() : columns) stack(column, side);
  }
  const items = columns.flat();
  const top = items.reduce((least, item) => Math.min(least, item.y - item.above), Infinity);
  let right = 0;
  columns.forEach((column, index) => {
    const drops = column.flatMap((item) => item.before.map((link) => link.other.y + link.y - item.y - link.own));
    const left = index ? right + gap + Math.min(400, largest(drops, Math.abs) / 6) : 0;
    right = left + largest(column, (item) => item.width);
    for (const item of column) Object.assign(item, { left, right, x: (left + right - item.width) / 2 });
  });
  for (const item of items) item.y -= top;
  edges.forEach(route);
  return [right, largest(items, (item) => item.y + item.height + item.below)];
}
