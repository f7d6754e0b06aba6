// Making elements, and other small things that every part needs. Text only goes in as text nodes.

// The width of a character of the 12 px fixed font.
const CHARACTER = 7.25;
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const plural = (number, noun, many = `${noun}s`) => `${count(number)} ${number === 1 ? noun : many}`;
const clamp = (number, least, most) => Math.max(least, Math.min(most, number));
const range = (first, end) => Array.from({ length: Math.max(0, end - first) }, (_, n) => first + n);
const largest = (items, size) => items.reduce((most, item) => Math.max(most, size(item)), 0);
const mean = (items, size) => items.reduce((sum, item) => sum + size(item), 0) / items.length;

// The position of the last of some sorted numbers that is at most `limit`, or -1.
function lastUpTo(numbers, limit) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

// Where each line starts, if some characters are broken into lines after a space or a sign. Lines
// after the first are indented by `hang`.
function lineBreaks(characters, room, hang = 0) {
  const starts = [0];
  for (let width = room; starts.at(-1) + width < characters.length; width = room - hang) {
    const end = starts.at(-1) + width;
    const after = (signs) => range(end - (width >> 1), end + 1).findLast((at) => signs.includes(characters[at - 1]));
    starts.push(after(" ") ?? after(".,_(") ?? end);
  }
  return starts;
}

function remembered(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

// A function is a listener. False, null and undefined attributes and children are left out.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const breakable = (name) => name.split(/(?<=[:/.])/).map((piece) => [piece, html("wbr")]);
const classes = (...names) => names.filter(Boolean).join(" ");

// Replaces the children. If one had the focus, it passes to the new one with the same `data-key`.
function refill(host, ...children) {
  const focused = host.contains(document.activeElement) && document.activeElement;
  host.replaceChildren();
  fill(host, {}, children);
  if (!focused || focused === host) return;
  const same = [...host.querySelectorAll("[data-key]")].find((each) => each.dataset.key === focused.dataset.key);
  (same ?? host.closest("[tabindex]"))?.focus({ preventScroll: true });
}

// A list that grows by a page at a time, so that a long one costs no more than a short one.
function paged(items, draw, size = 64, start = 0) {
  const rest = items.length - start - size;
  const more = () => {
    const next = fill(document.createDocumentFragment(), {}, paged(items, draw, size * 4, start + size));
    const first = next.querySelector("button");
    button.replaceWith(next);
    first?.focus();
  };
  const button = rest > 0 && html("button", { class: "more", onclick: more }, `${count(rest)} more`);
  return [items.slice(start, start + size).map(draw), button];
}

// Calls `move` with each step of a drag. A drag does not end in a click.
function onDrag(element, move) {
  element.addEventListener("pointerdown", (down) => {
    if (down.button) return;
    let last = null;
    const done = new AbortController();
    const listen = (type, listener) => addEventListener(type, listener, { signal: done.signal, capture: true });
    listen("pointermove", (event) => {
      if (!last && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < 5) return;
      move(event.clientX - (last ?? down).clientX, event.clientY - (last ?? down).clientY);
      last = event;
    });
    listen("click", (event) => last && event.stopPropagation());
    for (const type of ["pointerup", "pointercancel"]) listen(type, () => setTimeout(() => done.abort()));
  });
}
