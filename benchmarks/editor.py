"""From an edit to its diagnostics in `humec lsp`, against `humec check` of the same file."""

from __future__ import annotations

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter, sleep
from typing import Any

from measure import EXAMPLES, HUMEC, best, run, table, verdict

LINES = 1000
EDITS = 9
TARGET = 0.2
_UNIT = """\
-- Unit #: an accumulator behind a decoder.
constant LIMIT# = 1#;
type Job# = {op :: Op, a, b :: Byte};
clamp# x = if x > LIMIT# mod 200 then LIMIT# mod 200 else x;

box decode#
in  (raw :: Byte)
out (job :: Job#)
match
  0               -> {op = Clear, a = 0, b = 0} |
  x when x < 128  -> {op = Add, a = x, b = lshr x 1} |
  x               -> {op = Mix, a = x ^& 15, b = x[7:4] as Byte};

box execute#
in  (job :: Job#)
out (result :: Byte)
state (total :: Byte, busy :: bool)
match
  {op = Clear}             -> (result = 0, total = 0, busy = false) |
  {op = Add, a = a, b = b} -> (result = clamp# (total + a), total = total + b, busy = true) |
  j                        -> (result = clamp# (j.a ^ j.b), total = total ^ j.a);

wire FROM to decode#.raw;
wire decode#.job to execute#.job;

ghost seen# :: bool = seen# || present(execute#.result);
invariant bounded#: execute#.result <= LIMIT#;
property answers#: always (present(decode#.raw) implies eventually present(execute#.result));

"""
_SHARED = "type Byte = word 8;\ndata Op = Clear | Add | Mix;\n"
_STREAMS = 'stream input from "std_in";\nstream output to "std_out";\n'
_UNITS = -(-LINES // _UNIT.count("\n"))


def _unit(number: int, source: str) -> str:
    return _UNIT.replace("FROM", source).replace("#", str(number))


def _chain(source: str, target: str) -> list[str]:
    sources = [source, *(f"execute{n}.result" for n in range(_UNITS))]
    return [*map(_unit, range(_UNITS), sources), f"wire {sources[-1]} to {target};\n"]


def flat() -> dict[str, str]:
    return {"main.hume": _SHARED + _STREAMS + "".join(_chain("input", "output"))}


def one_network() -> dict[str, str]:
    body = "".join(_chain("x", "y"))
    functions = re.compile(r"^(?:clamp|constant).*\n", re.M)
    inner = re.sub(r"(?m)^(?=.)", "  ", functions.sub("", body))
    network = f"network Chain\nin (x :: Byte) out (y :: Byte)\n{{\n{inner}}};\n"
    bench = "instantiate Chain as chain;\nwire chain (input) (output);\n"
    return {"main.hume": _SHARED + "".join(functions.findall(body)) + network + _STREAMS + bench}


def imports() -> dict[str, str]:
    """Five files and the standard library."""
    units = _chain("queue.oldest", "output")
    files = {f"part{n}.hume": "".join(units[n * 7 : n * 7 + 7]) for n in range(4)}
    head = "import std;\n" + "".join(f'import "{name}";\n' for name in files)
    queue = "instantiate std.Fifo (Byte, 4) as queue;\nwire input to queue.item;\n"
    return {"main.hume": head + _SHARED + _STREAMS + queue + "".join(units[28:]), **files}


def processors() -> dict[str, str]:
    """Copies of the pipelined CPU and its bench, which are the densest of the examples."""
    text = "".join((EXAMPLES / "cpu" / name).read_text() for name in ("cpu.hume", "bench.hume"))
    text = text.replace('import "cpu.hume";\n', "")
    words = "W RB MB issue writes after alu cpu instr address retired i a b result value regs mem"
    names = re.compile(
        rf"(?<![\w\"])(?:[A-Z][a-z]+|\w+_ok|\w*pc|retires|{'|'.join(words.split())})\b"
    )
    copies = [names.sub(rf"\g<0>_{n}", text) for n in range(-(-LINES // text.count("\n")))]
    return {"main.hume": "".join(copies).replace("std_in", "numbers")}


class Editor:
    def __init__(self, folder: Path) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([HUMEC, "lsp"], stdin=pipe, stdout=pipe)
        self._version = 0
        self.send("initialize", {"capabilities": {}, "rootUri": folder.as_uri()}, id=0)
        self.send("initialized", {})

    def send(self, method: str, params: object, **more: int) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def messages(self) -> Iterator[Any]:
        assert self.process.stdout
        while line := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            yield json.loads(self.process.stdout.read(int(line.split(b":")[1])))

    def edit(self, path: Path, text: str, errors: list[str]) -> float:
        """The time until the server publishes just these errors for this text."""
        self._version += 1
        document = {"uri": path.as_uri(), "version": self._version}
        start = perf_counter()
        if self._version == 1:
            opened = {**document, "languageId": "hume", "text": text}
            self.send("textDocument/didOpen", {"textDocument": opened})
        else:
            change = {"textDocument": document, "contentChanges": [{"text": text}]}
            self.send("textDocument/didChange", change)
        for message in self.messages():
            if (published := message.get("params") or {}).get("version") == self._version:
                found = [each["code"] for each in published["diagnostics"] if each["severity"] == 1]
                assert found == errors, published
                return perf_counter() - start
        raise SystemExit("the server ended")


def _row(title: str, files: dict[str, str], folder: Path) -> list[object]:
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    path, text = folder / "main.hume", files["main.hume"]
    (peer,) = best(lambda: run([HUMEC, "check", path.name], folder), rounds=2)
    places = [each.end() for each in re.finditer(r"invariant \w+:", text)]
    kinds = {" {} > 0 &&": [], " unheard_of{} &&": ["E0201"], " {} && &&": ["E0102"]}
    editor, times = Editor(folder), []
    with editor.process:
        editor.edit(path, text, [])
        for typed, errors in kinds.items():
            taken = []
            for number in range(EDITS):  # Each text is new, and the edits range over the file.
                at = places[number * len(places) // EDITS]
                sleep(0.1)
                edited = text[:at] + typed.format(10**number) + text[at:]
                taken.append(editor.edit(path, edited, errors))
            times.append(median(taken))
    lines = sum(each.count("\n") for each in files.values())
    size = sum(map(len, files.values())) // 1000
    shown = [f"{each * 1000:.0f} ms" for each in (*times, peer.seconds)]
    ratio = f"{max(times) / peer.seconds:.2f}"
    return [title, f"{lines:,} ({size} kB)", *shown, ratio, verdict(max(times) < TARGET)]


def main(folder: Path) -> None:
    designs = {
        "Boxes in one file": flat,
        "One large network": one_network,
        "Five files and `std`": imports,
        "Twelve CPUs": processors,
    }
    edits = ["Valid edit", "Unknown name", "Syntax error"]
    table(
        "From an edit to its diagnostics",
        ["Design", "Lines", *edits, "`humec check`", "Worst ratio", "Target: under 200 ms"],
        (_row(title, make(), folder / make.__name__) for title, make in designs.items()),
    )
