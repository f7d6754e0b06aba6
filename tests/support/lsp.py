"""Texts with a cursor, and the protocol's positions and edits, read independently of humec."""

import re

CURSOR = "§"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")

INVERTER = """\
box flip
in (a :: word 1) out (b :: word 1)
match 0 -> 1 | 1 -> 0;

stream input from "std_in";
stream output to "std_out";
wire flip (input) (output);

invariant inverts: flip.a + flip.b == 1;
"""

PARTS = """\
import std;

constant STEP = 2;
type Byte = word 8;
type Job = {op :: Op, size :: Byte};
type Reply = {size :: word 4, done :: bool};
data Op = Keep | Grow;

-- The size after one step.
grown j = if j.op == Grow then j.size + STEP else j.size;

template Add (T, K)
in (x :: T) out (y :: T)
match v -> v + K;

network Chain (T, N)
in (x :: T) out (y :: T)
{
  instantiate Add (T, STEP) as add * N;
  wire x to add1.x;
  for i = 2 to N wire add{i - 1}.y to add{i}.x;
  wire add{N}.y to y;

  invariant even: add1.y == x + STEP;
};
"""

MAIN = """\
import "parts.hume" as p;
import std;

box work
in (job :: p.Job) out (size :: p.Byte, reply :: p.Reply)
state (count :: word 3)
post count' == count + 1;
match
  (job = {op = p.Keep, size = s}) -> (size = s, count = count + 1) |
  (job = j) -> (size = p.grown j, reply = {size = 1, done = true}, count = count + 1);

instantiate p.Chain (p.Byte, 2) as chain;
instantiate std.Lossy (p.Reply) as lossy;
stream jobs from "std_in";
stream sizes to "std_out";
stream replies to "std_err";
wire work (jobs) (chain.x, lossy.x);
wire chain.y to sizes;
wire lossy.y to replies;

invariant small: replies.size <= jobs.size + 1;
cover second: chain.add2.y == 4;
"""


def position(text, marked):
    """The line and UTF-16 column of the cursor in `marked`, which is a piece of the text."""
    before = text[: text.index(marked.replace(CURSOR, "")) + marked.index(CURSOR)]
    *lines, last = re.split(r"\r\n|\r|\n", before)
    return len(lines), len(last.encode("utf-16-le")) // 2


def offset(text, at):
    lines = _LINE.findall(text)
    units = lines[at["line"]].encode("utf-16-le")[: 2 * at["character"]]
    return sum(map(len, lines[: at["line"]])) + len(units.decode("utf-16-le"))


def covered(text, range_):
    return text[offset(text, range_["start"]) : offset(text, range_["end"])]


def edited(text, edits):
    spans = [[offset(text, e["range"][end]) for end in ("start", "end")] for e in edits]
    for (start, end), new in sorted(zip(spans, [e["newText"] for e in edits], strict=True))[::-1]:
        text = text[:start] + new + text[end:]
    return text
