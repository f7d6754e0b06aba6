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
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

import humec
from humec._cli.main import main

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.hume"))
HANG_SECONDS = 20
TOKEN = re.compile(r"\"[^\"\n]*\"|[\w']+|->|::|[=!<>]=|<<|>>|&&|\|\||\[\]|<>|\S")
ODDITIES = [
    *["0", "1", "-1", "2", "64", "65", "256", "0x", "0b2", "1.5", "{-", "/*", "_*"],
    *"'\"\\{}()*_é²٣□#",
    *["\0", "\r", "\ufeff", "\u2028", "9" * 30, "9" * 5000, "(" * 3000, "!" * 3000],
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
}


class Hang(BaseException):
    pass


def _sort(word):
    return word[0].isdigit(), word[0].isupper(), word[0].islower()


def mutate(rng, text, spare=""):
    """Drops, repeats or replaces a few tokens. One of the same sort often gets past the parser."""
    for _ in range(rng.choice([1, 1, 1, 1, 1, 2, 4])):
        tokens = list(TOKEN.finditer(text))
        if not tokens:
            break
        token, words = rng.choice(tokens), TOKEN.findall(text + " " + spare)
        before = {left for left, word in pairwise(words) if word == token[0]}
        alike = [word for left, word in pairwise(words) if left in before and word != token[0]]
        alike = [word for word in alike if _sort(word) == _sort(token[0])] or words
        options = ["", f"{token[0]} {rng.choice(words)}", rng.choice(ODDITIES), rng.choice(alike)]
        new = rng.choices(options, [1, 1, 2, 6])[0]
        text = text[: token.start()] + new + text[token.end() :]
    return text


def _bytes(rng, text):
    data, roll = text.encode(), rng.random()
    cut = rng.randint(0, len(data))
    return data[:cut] if roll < 0.04 else data[:cut] + b"\xff" + data[cut:] if roll < 0.07 else data


def _source(rng):
    text, spare = (re.sub("--.*", "", rng.choice(EXAMPLES).read_text("utf-8")) for _ in "ab")
    spare = spare if rng.random() < 0.2 else ""
    backend = rng.choice(["python", "promela", "promela-flat", "aiger", "graphviz"])
    files = {"a.hume": _bytes(rng, mutate(rng, text, spare))}
    return files, [["check", "a.hume"], ["-b", backend, "a.hume", "-o", "out"]]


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


FUZZERS = {"source": _source, "stream": _stream, "trace": _trace, "claim": _claim}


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
