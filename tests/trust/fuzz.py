"""Damaged sources, stream input, traces and never claims, fed to the `humec` command."""

import io
import json
import os
import random
import re
import signal
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from unittest.mock import patch

import humec
from humec._cli.main import main
from support.paths import ROOT

EXAMPLES = sorted((ROOT / "examples").glob("*.hume"))
HANG_SECONDS = 20
TOKEN = re.compile(r"\"[^\"\n]*\"|[\w']+|->|::|[=!<>]=|<<|>>|&&|\|\||\[\]|<>|\S")
ODDITIES = [
    *["0", "1", "-1", "2", "64", "65", "256", "4097", "0x", "0b2", "1.5", "{-", "/*", "_*"],
    *"'\"\\{}()[].*_é²٣□#",
    *["\0", "\r", "\ufeff", "\u2028", "9" * 30, "9" * 5000, "(" * 3000, "!" * 3000],
]
SORTS = [
    ["0", "1", "2", "3", "4", "7", "8", "9", "16", "64", "65"],
    ["+", "-", "div", "mod", "^"],
    ["==", "!=", "<", "<=", ">", ">="],
    ["&&", "||"],
    ["_", "*", "_*"],
    ["word", "int"],
    ["match", "fair"],
    ["always", "eventually", "next", "not"],
    ["invariant", "progress", "cover", "final", "assume", "property"],
    ["present", "full", "peek", "held", "fired", "blocked", "past"],
    ["true", "false", "p", "q"],
    ["box", "template", "network"],
    ["in", "out", "state"],
    ["vecdef", "vecmap", "vecfoldr"],
    ["valid", "pc", "n", "x", "y", "i", "u"],
    ["Inner", "Outer", "Merge", "Uop", "T"],
    ["skip", "break", "else"],
]
JSON_ODDITIES = [None, True, -1, 0, 1, 2, 2**70, 1.5, "", "Pop", "\ud800", "²", [], [[]], {}]
PROGRAM = """
constant N = 2;
data Op = Push (word 2) | Pop;
stream input from "std_in"; stream output to "std_out" may stall;
box b in (x :: (Op, bool, char)) out (y :: vector 2 of int 3)
fair (Push n, _, _) -> <<1, 2 div (n as int 3)>> | unfair _ -> <<0, 0>>;
wire b (input) (output);
ghost seen :: word 2 initially 0 = if fired(b) then (seen + 1) mod 4 else seen;
invariant few: seen < N;
progress stuck: blocked(b);
"""
PARTS = {
    "a.hume": """import "parts.hume" as q; import "design.hume";
        invariant far: t.s1.b.n @ 0 <= 9 || held(t.y).pc[1:0] == 2; expression q.total ();
        property near: always (present(t.y.pc) implies eventually t.s2.seen);""",
    "design.hume": """import "parts.hume" as q; import std; size = 2;
        stream input from "std_in"; stream output to "std_out" may stall;
        instantiate q.Outer (size, word 4) as t; wire t (input, t.spare) (output, t.x2);""",
    "parts.hume": """type Uop = {valid :: bool, pc :: word 4};
        add a b = a + b; twice a = a * 2; total () = vecfoldr add 0 (vecmap (vecdef 3 twice) twice);
        template Merge (N, T) in (x{i} :: T for i = 1 to N) out (y :: T)
        fair (x{i} = v) -> (y = v) for i = 1 to N;
        network Inner (K) in (x :: Uop) out (y :: Uop) {
          box b in (u :: Uop) out (y :: Uop) state (n :: vector 0..1 of word 65 initially <<1, 2>>)
          post n' @ i >= n @ i for i = 0 to 1;
          match (u = {valid = true, pc = pc}) -> (n = update n pc[0] ((pc ++ pc[3:1]) as word 65))
          | (u = u) -> (y = {u with pc = fold c = u.pc for i = 1 to K in c + i});
          wire b (x) (y); ghost seen :: bool = seen || present(y); assume small: x.pc < 9;
        };
        network Outer (N, T) in (x{i} :: Uop for i = 1 to 2) out (y, spare :: Uop) {
          instantiate Merge (2, Uop) as m;
          for i = 1 to N { instantiate Inner (i) as s{i}; };
          box f in (x :: Uop) out (y{i} :: Uop for i = 1 to 2) match u -> (y{i} = u for i = 1 to 2);
          wire m (x1, x2) (s1.x); wire s2 (s1.y) (f.x); wire f.y1 to y; wire f.y2 to spare;
        };""",
}
CLAIMED = """
stream input from "std_in"; stream output to "std_out";
box b in (x :: word 2) out (y :: word 2) match x -> x + 1;
wire b (input) (output);
define p = output == 1; define q = fired(b); define later = eventually p;
"""
CLAIMS = [
    "never { do :: p -> break :: else od; accept: do :: !q od }",
    """never { /* !([] (p -> <> q)) */
    T0_init: do :: (! ((q)) && (p)) -> goto accept_S4 :: (1) -> goto T0_init od;
    accept_S4: do :: (! ((q))) -> goto accept_S4 od; }""",
    """#define r (p || q)
    never name { T0: if :: atomic { (r) -> assert(!(r)) } :: true -> goto T0 fi;
    accept_all: skip }""",
    "never { skip; do :: assert(p == q || !p) :: d_step { later; false } od }",
]
STREAMS = {
    "word 8": "1 0x10 0b11\n255",
    "(int 4, bool)": "(-3, true) 7 false",
    "(char, word 1)": "'a' 1, '\\n' 0 '\\xE9' 1",
    "char": "any text\n",
    "vector 2 of Op": "<<Push 3, Pop>> Pop (Push 0)",
    "{on :: bool, at :: vector 0..1 of int 70}": "true 1 -0x1FFFFFFFFFFFFFFFF (false, <<3, 4>>)",
}


class Hang(BaseException):
    pass


def _swap(rng, text):
    """Changes a token for one of its sort, which mostly gets past the parser."""
    sorts = [(token, sort) for token in TOKEN.finditer(text) for sort in SORTS if token[0] in sort]
    if not sorts:
        return _damage(rng, text, "")
    token, sort = rng.choice(sorts)
    return text[: token.start()] + rng.choice(sort) + text[token.end() :]


def _damage(rng, text, spare):
    """Drops, inserts or replaces any token."""
    tokens = list(TOKEN.finditer(text))
    if not tokens:
        return text
    token, word = rng.choice(tokens), rng.choice(TOKEN.findall(f"{text} {spare}"))
    new = rng.choice(["", f"{token[0]} {word}", word, rng.choice(ODDITIES)])
    return text[: token.start()] + new + text[token.end() :]


def mutate(rng, text, spare=""):
    is_gentle = rng.random() < 0.5
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        text = _swap(rng, text) if is_gentle else _damage(rng, text, spare)
    return text


def _bytes(rng, text):
    data, roll = text.encode(), rng.random()
    cut = rng.randint(0, len(data))
    return data[:cut] if roll < 0.04 else data[:cut] + b"\xff" + data[cut:] if roll < 0.07 else data


def _source(rng):
    text, spare = (re.sub("--.*", "", rng.choice(EXAMPLES).read_text("utf-8")) for _ in "ab")
    return {"a.hume": _bytes(rng, mutate(rng, text, spare))}, _compile(rng, "a.hume")


def _compile(rng, *arguments):
    backend = rng.choice(["python", "c", "promela", "promela-flat", "aiger", "graphviz"])
    return [["check", *arguments], ["-b", backend, *arguments, "-o", "out"]]


def _parts(rng):
    """One file of several is damaged, or else the text of `--top`."""
    texts = PARTS | {"--top": rng.choice(["Outer (2, word 4)", "Merge (3, Uop)", "Inner (1)"])}
    [name] = rng.choices([*texts], [2, 1, 8, 1])
    texts[name] = mutate(rng, texts[name], PARTS["parts.hume"])
    top = texts.pop("--top")
    has_top = name == "--top" or (name == "parts.hume" and rng.random() < 0.3)
    commands = _compile(rng, "parts.hume", f"--top={top}") if has_top else _compile(rng, "a.hume")
    return {name: text.encode() for name, text in texts.items()}, commands


def _stream(rng):
    type_, text = rng.choice([*STREAMS.items()])
    program = f"""data Op = Push (word 2) | Pop;
        stream input from "in.txt"; stream output to "std_out";
        box b in (x :: {type_}) out (y :: {type_}) match x -> x; wire b (input) (output);"""
    data = _bytes(rng, mutate(rng, text, " ".join(STREAMS.values())))
    return {"a.hume": program.encode(), "in.txt": data}, [["run", "a.hume"]]


@cache
def _reports():
    results = humec.verify(humec.loads(PROGRAM), engine="abc")
    found = [each.to_json() | {"seconds": 0} for each in results if each.trace]
    return [
        json.dumps(each) for r in found for each in (r["trace"], {"version": 1, "results": [r]})
    ]


def _places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from _places(node[key])


def _trace(rng):
    text = rng.choice(_reports())
    if rng.random() < 0.25:
        text = mutate(rng, text)
    else:
        document = json.loads(text)
        (node, key), (other, its_key) = rng.sample([*_places(document)], 2)
        copied = json.loads(json.dumps(other[its_key]))
        node[key] = rng.choice([*JSON_ODDITIES, copied, copied, {"N": copied}, {"b": copied}])
        if rng.random() < 0.15:
            del node[key]
        text = json.dumps(document)
    files = {"a.hume": PROGRAM.encode(), "t.json": _bytes(rng, text)}
    return files, [["run", "a.hume", "--replay", "t.json"]]


def _claim(rng):
    claim = _bytes(rng, mutate(rng, rng.choice(CLAIMS), rng.choice(CLAIMS)))
    command = "verify a.hume --never claim.pml --only claim --engine abc --allow-vacuous"
    return {"a.hume": CLAIMED.encode(), "claim.pml": claim}, [command.split()]


FUZZERS = {"source": _source, "parts": _parts, "stream": _stream, "trace": _trace, "claim": _claim}


def _raise_hang(*_):
    raise Hang


def _run(arguments):
    """The exit code, and all that was said. Only processor time counts towards a hang."""
    said = io.TextIOWrapper(io.BytesIO())
    previous = signal.signal(signal.SIGPROF, _raise_hang)
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    try:
        with (
            patch.dict(os.environ, HUMEC_TRACEBACK="1"),
            patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO())),
            redirect_stdout(said),
            redirect_stderr(said),
        ):
            code = main(arguments)
    except (Exception, Hang):
        return None, traceback.format_exc(-6)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
    said.flush()
    return code, said.buffer.getvalue().decode()


def fuzz(name, seeds):
    """How often each exit code came, and a description of each crash, hang or silent refusal."""
    codes, faults = Counter(), []
    for seed in seeds:
        files, commands = FUZZERS[name](random.Random(seed))
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for file, data in files.items():
                Path(file).write_bytes(data)
            for command in commands:
                code, said = _run(command)
                if code not in (0, 1, 2) or (code == 2 and not said):
                    faults.append(f"{name} seed {seed}: {command} gave {code}\n{said[-1500:]}")
                if code != 0:
                    break
        codes[code] += 1
    return codes, faults
