// The report's data, and what is being looked at.

const INDEX = JSON.parse(byId("index").textContent);
const ENTRIES = INDEX.groups.flatMap((group) => group.entries.map((each) => Object.assign(each, { group })));

const view = {
  entry: null,
  design: null,
  run: null,
  // From 0. People see cycles from 1.
  cycle: 0,
  // A part of a signal, a box or an instance; or null for the check itself.
  selected: null,
  // What was selected on the way here, as addresses with titles.
  trail: [],
  // The parts, boxes and instances that were brought into the waveform.
  brought: [],
  // The names of instances that are not open or folded as they were at first.
  toggled: new Set(),
  radix: INDEX.radix,
  // The pixels for a cycle, or null to suit the run.
  zoom: null,
  // The one panel to show beside the cause, or null for all.
  panel: null,
  // A place in the source that was asked for.
  spot: null,
};

async function unpack(number) {
  const text = atob(byId(`pack${number}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}
