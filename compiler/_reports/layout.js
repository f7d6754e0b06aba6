// Placing nodes in columns, so that wires run from left to right and pass between the nodes.

const LANE = 9;

// Longest paths, leaving out the edges that close a loop.
function assignColumns(nodes, edges) {
  const finished = [];
  const seen = new Set();
  const visit = (node) => {
    if (seen.has(node)) return;
    seen.add(node);
    for (const edge of edges) if (edge.from === node) visit(edge.to);
    finished.unshift(node);
  };
  const isFed = (node) => edges.some((edge) => edge.to === node && edge.from !== node);
  [...nodes.filter((node) => !isFed(node)), ...nodes].forEach(visit);
  const forward = edges.filter((edge) => finished.indexOf(edge.from) < finished.indexOf(edge.to));
  for (const node of finished) {
    const feeders = forward.filter((edge) => edge.to === node);
    node.column = Math.max(0, ...feeders.map((edge) => edge.from.column + 1));
  }
  for (const node of nodes.filter((each) => !isFed(each))) {
    const fed = forward.filter((edge) => edge.from === node).map((edge) => edge.to.column);
    if (fed.length) node.column = Math.min(...fed) - 1;
  }
}

// A wire gets a lane in each column that it crosses. One that runs back passes under its own ends.
function addLanes(edge, columns) {
  const [from, to] = [edge.from.column, edge.to.column];
  edge.isBack = to <= from;
  edge.lanes = [];
  const [first, last] = edge.isBack ? [to, from] : [from + 1, to - 1];
  for (let column = first; column <= last; column++) {
    const previous = edge.lanes.at(-1);
    const lane = { column, width: 0, height: 0, isLane: true };
    if (previous) lane.wish = () => previous.y;
    else if (edge.isBack) lane.under = edge.to;
    else lane.wish = () => edge.from.y + edge.fromY;
    edge.lanes.push(lane);
    columns[column].push(lane);
  }
}

// Each item goes as near as it can to the height of what feeds it.
function stack(column, edges) {
  for (const item of column.filter((each) => !each.under)) {
    const heights = edges
      .filter((edge) => edge.to === item && !edge.isBack)
      .map((edge) => (edge.lanes.at(-1)?.y ?? edge.from.y + edge.fromY) - edge.toY);
    item.y = item.wish?.() ?? heights.reduce((sum, y) => sum + y / heights.length, 0);
  }
  const middle = (item) => item.y + item.height / 2;
  const ordered = column
    .filter((item) => !item.under)
    .sort((a, b) => middle(a) - middle(b))
    .flatMap((item) => [item, ...column.filter((lane) => lane.under === item)]);
  let floor = -Infinity;
  let pushed = 0;
  for (const item of ordered) {
    const wish = item.under ? floor : item.y;
    item.y = Math.max(wish, floor + (item.isLane ? 0 : LANE));
    pushed += item.y - wish;
    floor = item.y + item.height + LANE;
  }
  for (const item of ordered) item.y -= pushed / ordered.length;
}

function route(edge) {
  const start = [edge.from.x + edge.from.width, edge.from.y + edge.fromY];
  const end = [edge.to.x, edge.to.y + edge.toY];
  let [x, y] = start;
  let path = `M${start}`;
  const bend = (toX, toY, turn) => {
    const middle = turn ?? (x + toX) / 2;
    path += `C${middle},${y} ${middle},${toY} ${toX},${toY}`;
    [x, y] = [toX, toY];
  };
  const straight = (toX) => (path += `H${(x = toX)}`);
  const reach = (toY) => Math.min(34, 12 + Math.abs(toY - y) / 4);
  straight(edge.from.right);
  if (edge.isBack) {
    edge.lanes.toReversed().forEach((lane, index) => {
      bend(lane.right, lane.y, index ? null : x + reach(lane.y));
      straight(lane.left);
    });
    bend(edge.to.left, end[1], x - reach(end[1]));
  } else {
    for (const lane of edge.lanes) {
      bend(lane.left, lane.y);
      straight(lane.right);
    }
    bend(edge.to.left - 12, end[1]);
  }
  straight(end[0]);
  return `${path}m-6,-3.5l6,3.5l-6,3.5`;
}

// Gives each node an x and y, and each edge a path. Returns the size of the whole.
function layOut(nodes, edges, gap) {
  assignColumns(nodes, edges);
  const count = 1 + Math.max(0, ...nodes.map((node) => node.column));
  const columns = Array.from({ length: count }, (_, n) => nodes.filter((e) => e.column === n));
  edges.forEach((edge) => addLanes(edge, columns));
  let left = gap * 0.7;
  for (const column of columns) {
    const width = Math.max(0, ...column.map((item) => item.width));
    stack(column, edges);
    for (const item of column) {
      Object.assign(item, { left, right: left + width, x: left + (width - item.width) / 2 });
    }
    left += width + gap;
  }
  const items = columns.flat();
  const top = Math.min(...items.map((item) => item.y)) - 12;
  for (const item of items) item.y -= top;
  for (const edge of edges) edge.path = route(edge);
  return [left - gap + 34, Math.max(0, ...items.map((item) => item.y + item.height)) + 12];
}
