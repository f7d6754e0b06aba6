// The Network panel: a camera on the scene, which draws only what it sees.

const [LEAST_SCALE, LEGIBLE_SCALE, USUAL_SCALE, MOST_SCALE] = [0.01, 0.35, 0.85, 2];
// The scene's point at the middle of the panel.
const camera = { x: 0, y: 0, scale: 1 };
const network = { entry: null, shape: null, size: null, scene: null, focus: null };

const halfView = () => [byId("network").clientWidth, byId("network").clientHeight].map((size) => size / 2 / camera.scale);

function drawScene() {
  const { scene, focus } = network;
  const [across, down] = halfView();
  const isSeen = ({ x, y, width, height }) =>
    Math.abs(x + width / 2 - camera.x) < across + width / 2 + 40 && Math.abs(y + height / 2 - camera.y) < down + height / 2 + 10;
  const [nodes, edges] = [scene.nodes.filter(isSeen), scene.edges.filter(isSeen)];
  const drawn = (isFrame) => nodes.filter((node) => Boolean(node.inner) === isFrame).map((node) => drawNode(node, focus));
  const isFar = camera.scale < LEGIBLE_SCALE;
  const layers = isFar ? drawOutlines(nodes, edges, focus) : [drawn(true), edges.map(drawWire), drawn(false), edges.map(drawWaiting)];
  const viewBox = [camera.x - across, camera.y - down, 2 * across, 2 * down].join(" ");
  refill(byId("network"), svg("svg", { viewBox, class: isFar && "far" }, layers));
}

// The camera never leaves the scene, and centres a scene that is smaller than the view.
function moveCamera(changes) {
  Object.assign(camera, changes);
  const keep = (at, half, size) => (2 * half > size + 40 ? size / 2 : clamp(at, half - 50, size + 50 - half));
  const [across, down] = halfView();
  Object.assign(camera, { x: keep(camera.x, across, network.scene.width), y: keep(camera.y, down, network.scene.height) });
  drawScene();
}

function fittingAll() {
  const { clientWidth, clientHeight } = byId("network");
  return clamp(Math.min(clientWidth / (network.scene.width + 80), clientHeight / (network.scene.height + 30)), LEAST_SCALE, 1.15);
}

function bringIntoView(node, isCentred = false) {
  if (camera.scale < LEGIBLE_SCALE) [camera.scale, isCentred] = [USUAL_SCALE, true];
  const [across, down] = halfView();
  // Of a node that is larger than the view, the corner with its name.
  const [width, height] = [Math.min(node.width, 2 * across - 40), Math.min(node.height, 2 * down - 20)];
  const [x, y] = [node.x + width / 2, node.y + height / 2];
  const isSeen = Math.abs(x - camera.x) + width / 2 <= across && Math.abs(y - camera.y) + height / 2 <= down;
  moveCamera(isSeen && !isCentred ? {} : { x, y });
}

// The node of a thing, or of the folded instance that hides it.
function nodeOf(thing) {
  const hider = thing && ancestors(thing).findLast((each) => !isOpen(each));
  return network.scene.nodes.find((node) => node.thing === (hider ?? thing));
}

function drawNetwork(focus) {
  const { entry, design, run, radix, toggled } = view;
  const host = byId("network");
  if (!design || !host.clientWidth) return;
  const [shape, size] = [[radix, ...toggled].join(), [host.clientWidth, host.clientHeight].join()];
  const isFresh = entry !== network.entry || size !== network.size;
  const isRearranged = entry !== network.entry || shape !== network.shape;
  const isMoved = focus !== network.focus;
  if (isRearranged) network.scene = new Scene(design, run);
  Object.assign(network, { entry, shape, size, focus });
  if (isFresh || isRearranged) camera.scale = fittingAll() >= 0.6 ? fittingAll() : isFresh ? USUAL_SCALE : Math.min(camera.scale, USUAL_SCALE);
  const node = isFresh || isRearranged ? nodeOf(network.toggling ?? focus ?? suspect(view)) : isMoved && nodeOf(focus);
  network.toggling = null;
  if (node) bringIntoView(node, isFresh || isRearranged);
  else moveCamera({});
}

function withOpen(instances, wanted) {
  const toggled = new Set(view.toggled);
  for (const { name } of instances.filter((each) => isOpen(each) !== wanted)) if (!toggled.delete(name)) toggled.add(name);
  return toggled;
}

function toggleInstance(instance) {
  network.toggling = instance;
  update({ toggled: withOpen([instance], !isOpen(instance)) });
}

function chooseNode({ thing }) {
  if (thing.kind !== "stream") select(thing);
  else if (view.run) select(view.design.atStream(thing));
  else update({ spot: thing.place });
}

// About a point, in pixels from the middle of the panel.
function zoomNetwork(factor, [x, y] = [0, 0]) {
  const scale = clamp(camera.scale * factor, Math.min(fittingAll(), USUAL_SCALE), MOST_SCALE);
  const shift = 1 / camera.scale - 1 / scale;
  moveCamera({ scale, x: camera.x + x * shift, y: camera.y + y * shift });
}

const panNetwork = (x, y) => moveCamera({ x: camera.x - x / camera.scale, y: camera.y - y / camera.scale });

function fromMiddle({ clientX, clientY }) {
  const { left, top, width, height } = byId("network").getBoundingClientRect();
  return [clientX - left - width / 2, clientY - top - height / 2];
}

// Tab goes through every node, also those that are not drawn yet.
function networkKey({ key, shiftKey, target }) {
  const host = byId("network");
  const { nodes } = network.scene;
  const at = nodes.findIndex((node) => node.thing.key === target.dataset.key);
  const pan = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] }[key];
  const next = at < 0 ? !shiftKey && (nodeOf(network.focus) ?? nodes[0]) : nodes[at + (shiftKey ? -1 : 1)];
  if (key === "Tab" && next) {
    bringIntoView(next);
    host.querySelector(`[data-key="${next.thing.key}"]`).focus({ preventScroll: true });
  } else if (key === "Escape" && at >= 0) host.focus();
  else if (key === " " && nodes[at]?.thing.kind === "network") toggleInstance(nodes[at].thing);
  else if ((key === "Enter" || key === " ") && at >= 0) chooseNode(nodes[at]);
  else if (pan && at < 0) panNetwork(...pan);
  else if (["+", "=", "-"].includes(key)) zoomNetwork(key === "-" ? 1 / 1.4 : 1.4);
  else return false;
  return true;
}

byId("network").onkeydown = (event) => {
  if (isPlain(event) && networkKey(event)) event.preventDefault();
};
byId("network").onclick = (event) => {
  if (camera.scale < LEGIBLE_SCALE) zoomNetwork(USUAL_SCALE / camera.scale, fromMiddle(event));
};
byId("network").addEventListener("wheel", (event) => {
  event.preventDefault();
  const isFlat = network.scene.height < 2 * halfView()[1];
  if (event.ctrlKey || event.metaKey) zoomNetwork(2 ** clamp(-event.deltaY / 200, -0.5, 0.5), fromMiddle(event));
  else if (event.shiftKey || isFlat) panNetwork(-event.deltaX - event.deltaY, 0);
  else panNetwork(-event.deltaX, -event.deltaY);
}, { passive: false });
onDrag(byId("network"), panNetwork);
byId("network-in").onclick = () => zoomNetwork(1.4);
byId("network-out").onclick = () => zoomNetwork(1 / 1.4);
byId("network-fit").onclick = () => moveCamera({ scale: fittingAll() });
byId("open-all").onclick = () => update({ toggled: withOpen(view.design.instances, true) });
byId("fold-all").onclick = () => update({ toggled: withOpen(view.design.instances, false) });
