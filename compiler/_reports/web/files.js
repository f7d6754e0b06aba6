// The source files, and their lines as coloured and marked text. A place is a file, start and end.

let FILES = [];

class SourceFile {
  constructor({ name, text, roles }) {
    // Places count code points, and JavaScript's strings do not.
    const characters = /[\ud800-\udfff]/.test(text) ? Array.from(text) : text;
    Object.assign(this, { name, characters, lineStarts: [0], roleStarts: [0], roles: roles.map(([, role]) => role) });
    for (let at = characters.indexOf("\n"); at >= 0; at = characters.indexOf("\n", at + 1)) this.lineStarts.push(at + 1);
    for (const [length] of roles) this.roleStarts.push(this.roleStarts.at(-1) + length);
  }

  lineOf = (offset) => lastUpTo(this.lineStarts, offset);
  lineEnd = (line) => (this.lineStarts[line + 1] ?? this.characters.length + 1) - 1;
  linesOf = ([, start, end]) => [this.lineOf(start), this.lineOf(Math.max(start, end - 1))];

  text(start, end) {
    const part = this.characters.slice(start, end);
    return part.join?.("") ?? part;
  }

  indent(line) {
    return /^\s*/.exec(this.text(this.lineStarts[line], this.lineEnd(line)))[0].length;
  }

  coloured(start, end) {
    const pieces = [];
    for (let [at, n] = [start, lastUpTo(this.roleStarts, start)]; at < end; n++) {
      const text = this.text(at, (at = Math.min(end, this.roleStarts[n + 1] ?? end)));
      pieces.push(this.roles[n] ? html("span", { class: `hume-${this.roles[n]}` }, text) : text);
    }
    return pieces;
  }

  // Part of one line. Where marks overlap, the earlier wins. Indentation is never marked.
  marked(start, end, marks) {
    const line = this.lineOf(start);
    const from = clamp(this.lineStarts[line] + this.indent(line), start, end);
    const edges = marks.flatMap(({ place }) => [clamp(place[1], from, end), clamp(place[2], from, end)]);
    const cuts = [...new Set([start, ...edges, end])].sort((a, b) => a - b);
    return cuts.slice(1).map((stop, n) => {
      const mark = cuts[n] >= from && marks.find(({ place }) => place[1] <= cuts[n] && cuts[n] < place[2]);
      const pieces = this.coloured(cuts[n], stop);
      return mark ? html("mark", { class: mark.tone }, pieces) : pieces;
    });
  }
}
