"""Random programs that keep vectors in state, on loops and in ghosts, and use them in odd ways."""

import random

ITEMS = {
    "word 3": (["x", "x", "5", "0", "{r} + x", "{r}"], "{}"),
    "bool": (["true", "false", "x > 3", "not ({r})", "{r}"], "(if {} then 1 else 0) as word 3"),
    "(word 3, bool)": (["(x, true)", "(0, x > 2)", "{r}"], "(let (n, _) = {} in n)"),
}


class _Writer:
    def __init__(self, draw):
        self.draw = draw
        self.length = draw.choice([4, 5, 6, 8, 8, 11, 16, 19])
        self.first = draw.choice([0, 0, 1, 3])
        self.item = draw.choice([*ITEMS, "word 3"])
        self.zero = {"word 3": "0", "bool": "false"}.get(self.item, "(0, false)")

    def index(self):
        draw, first, length = self.draw, self.first, self.length
        word = draw.choice("ij")
        return draw.choices(
            [
                f"({word} mod {length} + {first})",
                str(first + draw.randrange(length)),
                f"({word}[1:0] as word 5 + {first})",
                f"(max1 {word})",  # Sometimes out of range.
            ],
            [6, 2, 2, 1],
        )[0]

    def test(self):
        number = self.draw.randrange(4)
        return self.draw.choice([f"i == {number}", f"x == {number}", "x > 1", "j[0:0] == 1"])

    def read(self, names, depth):
        return f"({self.vector(names, depth)} @ {self.index()})"

    def number(self, names, depth=1):
        table = f"(ROM @ j[{self.draw.choice(['3:0', '4:1'])}])"
        word = ITEMS[self.item][1].format(self.read(names, depth))
        return f"(({word}) ^ {table})" if self.draw.random() < 0.2 else f"({word})"

    def vector(self, names, depth):
        draw = self.draw
        kind = draw.choices(["name", "update", "if", "constant"], [1, 6, 3, 0.5])[0]
        if kind == "name" or depth <= 0:
            return draw.choice(names)
        if kind == "constant":
            return draw.choice(["BLANK", "START"])
        inner = self.vector(names, depth - 1)
        if kind == "if":
            return f"(if {self.test()} then {inner} else {self.vector(names, depth - 1)})"
        value = draw.choice(ITEMS[self.item][0]).format(r=self.read(names, depth - 2))
        return f"(update {inner} {self.index()} (({value}) as Item))"

    def start(self):
        word = lambda: self.draw.randrange(8)  # noqa: E731
        truth = lambda: self.draw.choice(["true", "false"])  # noqa: E731
        item = {"word 3": word, "bool": truth}.get(self.item, lambda: f"({word()}, {truth()})")
        return f"<<{', '.join(str(item()) for _ in range(self.length))}>>"


def memory_program(seed):
    """Its text, and values for its input."""
    draw = random.Random(seed)
    w = _Writer(draw)

    def rule(is_last):
        guard = "" if is_last else f"when {draw.choice([w.test(), w.number(['a'], 0) + ' > 2'])}"
        own = lambda name: w.vector([name] * 4 + ["a", "b", "c"], 3)  # noqa: E731
        parts = [f"y = {w.number(['a', 'b', 'c'])}", f"back = (n + 1, {own('c')})"]
        parts += [f"{name} = {own(name)}" for name in "ab" if draw.random() < 0.7]
        parts += [f"view = {own('a')}"] * (draw.random() < 0.7)
        return f"(ask = (i, j, x), ring = (n, c)) {guard} -> ({', '.join(parts)})"

    count, may_stick = draw.randint(1, 3), draw.random() < 0.15
    rules = [rule(n == count - 1 and not may_stick) for n in range(count)]
    if draw.random() < 0.4 and not may_stick:
        rules.append(
            f"(ring = (n, c)) -> (back = (n, c), a = update a (n as word 5 + {w.first}) ({w.zero}))"
        )
    relay = "wire ram.back to ram.ring initially (0, START);"
    if draw.random() < 0.4:
        passed = draw.choice(["c", f"update c (n as word 5 + {w.first}) ({w.zero})"])
        relay = f"""box relay in (p :: Loop) out (q :: Loop) match (n, c) -> (n, {passed});
wire ram.back to relay.p; wire relay.q to ram.ring initially (0, START);"""
    seen = [
        "ram.a",
        "peek(ram.b)",
        "ram.view",
        "sink.v",
        "peek(sink.sink.v)",
        "h",
        "second ram.ring",
    ]
    seen = [f"({each})" for each in draw.sample([*seen, "second ram.back"], 2)]
    last = w.first + w.length - 1
    text = f"""type Item = {w.item};
type V = vector {w.first}..{last} of Item;
type Loop = (word 2, V);
constant START = {w.start()} as V;
constant BLANK = <<{", ".join([w.zero] * w.length)}>> as V;
constant ROM = <<{", ".join(str(draw.randrange(8)) for _ in range(16))}>> as vector 0..15 of word 3;
max1 k = if k == 31 && {draw.choice(["true", "false", "false"])} then k
  else k mod {w.length} + {w.first};
second (_, v) = v;
box ram in (ask :: (word 5, word 5, word 3), ring :: Loop)
out (y :: word 3, back :: Loop, view :: V)
state (a :: V initially START, b :: V)
{draw.choice(["match", "match", "fair"])} {" | ".join(rules)};
network Sink in (v :: V) out (z :: Item) {{
box sink in (v :: V) out (z :: Item) state (k :: word 2)
match {draw.choice(["", "(*) when k == 1 -> (k = 2) |"])}
  v -> (z = v @ (k as word 5 + {w.first}), k = k + 1);
wire sink (v) (z); }};
instantiate Sink as sink;
stream input from "std_in"; stream ys to "std_out"; stream zs to "std_out";
wire input to ram.ask; wire ram.y to ys; wire ram.view to sink.v; wire sink.z to zs;
{relay}
define i = (let (k, _, _) = ram.ask in k);
define j = (let (_, k, _) = ram.ask in k);
define x = (let (_, _, k) = ram.ask in k);
ghost g :: V = {w.vector(["g", "g", "g", *seen], 3)};
ghost h :: V initially START = {w.vector(["h", "h", "g"], 2)};
ghost same :: bool = g == ram.a;
ghost sum :: word 5 = (sum * 3 + {w.number(["g", "h", *seen])}) as word 5;
invariant rare: sum != 29;
"""
    asks = [(draw.randrange(32), draw.randrange(32), draw.randrange(8)) for _ in range(40)]
    return text, {"input": asks}
