// A scrolling list that has elements only for the rows in view.

// Browsers limit an element's height, so a taller list scrolls faster than its scroll bar.
const TALLEST = 8e6;
const OVERSCAN = 120;

class VirtualList {
  constructor(host, drawRow) {
    Object.assign(this, { host, drawRow, tops: [0], drawn: new Map() });
    this.sheet = host.appendChild(html("div", { class: "sheet", role: "presentation" }));
    // A list that has been hidden may still get a scroll event, for rows that are gone.
    host.addEventListener("scroll", () => host.clientHeight && this.draw());
  }

  setHeights(heights) {
    this.tops = [0];
    for (const height of heights) this.tops.push(this.tops.at(-1) + height);
    this.sheet.style.height = `${Math.min(TALLEST, this.tops.at(-1))}px`;
  }

  get speed() {
    const [total, room] = [this.tops.at(-1), this.host.clientHeight];
    return total > TALLEST ? (total - room) / (TALLEST - room) : 1;
  }

  // Scrolls, if need be, so that these rows are in view, with `share` of the spare room above them.
  reveal(first, last = first, share = 0) {
    const { host, tops, speed } = this;
    const [top, bottom, offset] = [tops[first], tops[last + 1], host.scrollTop * speed];
    const spare = Math.max(0, host.clientHeight - (bottom - top));
    if (top >= offset && top <= offset + spare) return;
    host.scrollTop = (top - spare * (share || Number(top > offset))) / speed;
  }

  redraw() {
    this.drawn.clear();
    this.sheet.replaceChildren();
    this.draw();
  }

  // Rows that stay in view keep their elements, and so any text that is selected in them.
  draw() {
    const { host, tops, drawn } = this;
    const offset = host.scrollTop * this.speed;
    const first = Math.max(0, lastUpTo(tops, offset - OVERSCAN));
    const last = Math.min(tops.length - 2, lastUpTo(tops, offset + host.clientHeight + OVERSCAN));
    for (const [row, element] of drawn) {
      if (row < first || row > last) element.remove(), drawn.delete(row);
    }
    for (let row = last; row >= first; row--) {
      const add = () => this.sheet.insertBefore(this.drawRow(row), drawn.get(row + 1) ?? null);
      const { style } = remembered(drawn, row, add);
      style.top = `${host.scrollTop + tops[row] - offset}px`;
      style.height = `${tops[row + 1] - tops[row]}px`;
    }
  }
}
