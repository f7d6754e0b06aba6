"""The generated file as a command, and as a part of another program."""

import re
import subprocess

import pytest

import humec
from support.c import SANITIZERS, build, execute, gcc
from support.paths import EXAMPLES
from support.simulation import echo, humec_run

EVERYTHING = r"""
data Op = Stop | Say char (int 70) | Pair (int 4) bool;
type Row = {op :: Op, int_ :: int 8, double :: vector 2 of word 3, errno :: bool};
stream input from "std_in"; stream output to "std_out"; stream EOF to "std_out";
expression ("*/ ??/ \"%s\\ é€", '\xE9');
box main in (row :: Row) out (same :: Row, text :: string, tick :: bool)
fair
  r -> (r, (r.op as string) ++ "*/'\"" ++ '\xAD' ++ "PADDING" ++ "\n", true) |
  r when r.int_ < 0 -> (r, "<" ++ (r as string) ++ ">\n", false) |
  unfair r when r.errno -> (r, "", *);
-- It is slow, so that `main` holds strings from one cycle to the next.
box slow in (tick :: bool) state (n :: word 2)
match (tick = _, n = 0) -> (n = 1) | () -> (n = n + 1);
wire input to main.row trace; wire main.same to output; wire main.text to EOF trace;
wire main.tick to slow.tick;
free f :: word 70;
invariant small: main.row.int_ != 99 || f == 0;
""".replace("PADDING", "." * 400)
ROWS = "\ufeffStop 1 2 3 true\r\n" + "Say 'é' −590295810358705651712 -128 0b11 0x7 FALSE\r" * 3
ROWS += "(Pair -8 true), +5, <<0, 0>>, false\n\"Say\";'\\x41';7;-1;1;1;True\n" * 150


def test_the_whole_language_under_the_sanitizers(write, tmp_path):
    design = humec.load(write(EVERYTHING, "2 é.hume"))
    command = build(design, tmp_path, is_strict=True)
    for text, seed, code in [(ROWS, -(7**99), 0), (ROWS + "Stop 99 0 0 true", 3, 1)]:
        expected = humec_run("2 é.hume", f"--seed={seed}", "--simulator", "python", stdin=text)
        assert humec_run("2 é.hume", f"--seed={seed}", "--simulator", "c", stdin=text) == expected
        outcome = execute(command, "--seed", seed, stdin=text)
        assert outcome[:2] == expected[:2] and outcome.code == code
        said = re.compile("^(?:cycle|error).*", re.MULTILINE)
        assert said.findall(outcome.err) == said.findall(expected.err)
    for text in ["Say 'ab'", "Say '", "Say '\\q' 1", "Stop 128", "Stop 1 8", "Stop 1", "\0", "Go"]:
        outcome = execute(command, stdin=text)
        assert outcome.code == 2 and "line 1: stream `input`: expected" in outcome.err
    assert execute(command, "--cycles", "x").code == execute(command, "--what").code == 2


@pytest.fixture(scope="module")
def triples(tmp_path_factory):
    return build(humec.loads(echo("(int 16, int 16, int 16)")), tmp_path_factory.mktemp("c"))


@pytest.mark.parametrize(
    "text", ["1,2,3,\n", "sep=;\n1;2;3\n;;\n", '"1","2","3"', "1\t2\t3\t\n", "(1,\n2,\n3)"]
)
def test_rows_as_people_save_them(triples, text):
    assert execute(triples, stdin=text) == (0, "1 2 3\n", "")


@pytest.mark.parametrize(
    "text",
    [
        "1,,3\n4",
        ",2,3\n4",
        "1,2,\n4",
        "1,5;2\n",
        '"1,5",2\n',
        "1 234\t5\n",
        "1\t\t3\n4",
        "a,b,c",
        "1,(2),3",
    ],
)
def test_rows_that_must_not_be_guessed_at(triples, text):
    code, out, err = execute(triples, stdin=text)
    assert (code, out) == (2, "") and "standard input, line 1" in err


def test_it_answers_line_by_line(triples):
    with subprocess.Popen([triples], stdin=-1, stdout=-1, bufsize=0) as process:
        for line in (b"1 2 3\n", b"4 5 6\n"):
            process.stdin.write(line)
            assert process.stdout.readline() == line
    assert process.returncode == 0


def test_bad_input_leaves_an_existing_file_alone(tmp_path):
    command = build(humec.loads(echo("word 4", source="in.txt", target="out.txt")), tmp_path)
    (tmp_path / "out.txt").write_text("old\n")
    assert "cannot read in.txt" in execute(command, cwd=tmp_path).err
    for text, code, kept in [("1 x", 2, "old\n"), ("1 2", 0, "1\n2\n")]:
        (tmp_path / "in.txt").write_text(text)
        assert execute(command, cwd=tmp_path).code == code
        assert (tmp_path / "out.txt").read_text() == kept


BENCH = """
#define HUME_HEADER
#include "uart.c"
#include "slow.c"
static uart_state uart;
static slow_state slow;
int main(void)
{
    int got = -1;
    uart_reset(&uart, 0);
    slow_reset(&slow, 0);
    uart.in.input.value = 21;
    uart.in.input.valid = 1;
    for (int cycle = 0; cycle < 60; cycle++) {
        slow.out.output.stall = cycle < 50;
        if (uart_step(&uart) != HUME_RUNNING || slow_step(&slow) > HUME_FINISHED) return 1;
        if (uart.out.output.valid) slow.in.input.valid = 1;
        if (uart.out.output.valid) slow.in.input.value = uart.out.output.value;
        if (slow.out.output.valid) got = cycle * 100 + slow.out.output.value;
    }
    return got != 5021;
}
"""


def test_two_designs_in_one_binary_with_no_library(write):
    write(humec.load(EXAMPLES / "uart.hume").emit("c"), "uart.c")
    stalling = echo("word 5").replace('"std_out"', '"std_out" may stall')
    write(
        humec.loads(stalling.replace("match x -> x", "fair x -> x | x -> x")).emit(
            "c", prefix="slow"
        ),
        "slow.c",
    )
    gcc("-DHUME_NO_MAIN", "-ffreestanding", "-O2", "-c", "uart.c", "slow.c")
    needed = execute("nm", "-u", "uart.o", "slow.o").out
    assert set(re.findall(r"U (\w+)", needed)) <= {"memset", "memcpy", "__stack_chk_fail"}
    gcc(*SANITIZERS, write(BENCH, "bench.c"), "uart.o", "slow.o", "-o", "bench")
    assert execute("./bench") == (0, "", "")


@pytest.mark.parametrize("prefix", ["a b", "9", "hume", "_a"])
def test_a_prefix_must_be_a_name(prefix):
    with pytest.raises(humec.UsageError, match="the option `prefix`"):
        humec.loads(echo("bool")).emit("c", prefix=prefix)
