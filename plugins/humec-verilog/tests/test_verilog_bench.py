"""Icarus and Verilator against `humec run`."""

import random
import sys
from pathlib import Path

import pytest

import humec
from humec.ir import BOOL, CHAR, DataType, IntType
from humec.testing import random_program

EXAMPLES = sorted((Path(__file__).parents[3] / "examples").glob("*.hume"))
SCHEDULES = ["sequential", "superstep"]
STREAMS = 'stream i from "std_in"; stream o to "std_out";\n'


def literal(rng, type_):
    if isinstance(type_, IntType):
        low, high = type_.lowest, type_.highest
        return str(rng.choice([low, high, min(high, rng.randrange(70)), rng.randint(low, high)]))
    if type_ in (BOOL, CHAR):
        return rng.choice(["true", "false"] if type_ == BOOL else ["'a'", "' '"])
    if isinstance(type_, DataType):
        name, fields, _ = rng.choice(type_.constructors)
        return " ".join([name, *(literal(rng, field) for field in fields)])
    return " ".join(literal(rng, item) for item in type_.items)


def random_input(design, count=40):
    rng, network = random.Random(1), design.network
    types = [network.wires[each.wire].type for each in network.streams if each.is_input]
    return "".join(f"{literal(rng, each)}\n" for _ in range(count) for each in types).encode()


@pytest.fixture
def agree(icarus, tool, tmp_path):
    """The stand-alone simulator is `humec run`, and starts sooner."""

    def compare(design, *inputs, cycles=200, **options):
        bench, statuses = icarus(design, **options), []
        (tmp_path / "sim.py").write_text(design.emit("python"), "utf-8")
        for stdin in inputs or [random_input(design)]:
            command = sys.executable, "-S", "sim.py", f"--cycles={cycles}"
            wanted, got = (
                tool(*command, stdin=stdin, check=False),
                bench(stdin, f"+cycles={cycles}"),
            )
            assert (got.stdout, got.returncode) == (wanted.stdout, wanted.returncode), stdin
            if got.returncode == 1:
                assert got.stderr.strip().partition(b" in cycle ")[2] in wanted.stderr
            statuses.append(got.returncode)
        return statuses

    return compare


def has_choice(design):
    return any(box.behaviour.fair and box.behaviour.has_rivals for box in design.network.boxes)


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_examples(path, schedule, agree, icarus):
    design = humec.load(path, schedule=schedule)
    if not has_choice(design):
        agree(design)
    elif schedule == "sequential":
        # Every choice keeps these programs' invariants, and none deadlocks.
        assert icarus(design)(random_input(design), "+cycles=200").returncode == 0


@pytest.mark.parametrize("seed", range(24))
def test_random_networks(seed, agree):
    text = random_program(seed, fair=False, wide=seed % 3 == 0).text
    agree(humec.loads(text, schedule=SCHEDULES[seed % 2]), cycles=60, buffers=seed % 4 < 2)


def function(takes, gives, rules, before=""):
    box = f"box f in (x :: {takes}) out (y :: {gives}) match {rules}; wire f (i) (o);"
    return humec.loads(STREAMS + before + box)


@pytest.mark.parametrize("type_", ["word 1", "int 5", "word 33", "int 64", "word 64"])
def test_operators(type_, agree):
    words = ["a + b", "a - b", "a * b", "a ^ b", "a ^& b", "a ^| b", "~a", "-a"]
    words += [f"if b == 0 then a else a {op} b" for op in ("div", "mod")]
    words += [f"{shift} a b" for shift in ("lshl", "lshr", "ashr", "rotl")]
    gives = ", ".join([type_] * len(words) + ["bool", "bool", "int 64", "word 3"])
    results = ", ".join([*words, "a < b", "a >= b", "a as int 64", "a as word 3"])
    design = function(f"({type_}, {type_})", f"({gives})", f"(a, b) -> ({results})")
    assert agree(design, random_input(design, 150)) == [0]


def test_memories(agree):
    design = humec.load(Path(__file__).with_name("designs") / "memories.hume")
    assert agree(design, random_input(design, 150)) == [0]


def test_a_changing_memory_keeps_the_bench_going(icarus):
    text = """box f in (x :: word 2) out (y :: word 8)
    state (v :: vector 0..3 of word 8, k :: word 2)
    match a -> (k = a) | * -> if v @ k == 50 then (y = 50, v = update v k 51)
    else (v = update v k (if v @ k == 60 then 55 else v @ k + 1)); wire f (i) (o);"""
    done = icarus(humec.loads(STREAMS + text))(b"2")
    assert (done.returncode, done.stdout) == (0, b"50\n")


@pytest.mark.soak
def test_the_bench_under_verilator(tool, tmp_path):
    """A build is slow, so this one has several benches, of which a plusarg starts one."""
    data = "data T = No | Pair bool (vector 2 of int 4) | Key char;"
    rules = """(t, n) -> (t, ashr n 65, 900 div n, (n, t == No) as string ++ "%é\\0\\n")"""
    mixed = function("(T, int 70)", "(T, int 70, int 70, string)", rules, data)
    memories = humec.load(Path(__file__).with_name("designs") / "memories.hume")
    good = "\ufeffNo,-590295810358705651712\r\nPair TRUE <<-8, 7>> 0x7F Key 'é' −3".encode()
    cases = {
        "mixed": (mixed, {}, [good, b"No 1 No 0", b"No 1 Yes 2", b"No,,1"]),
        "memories": (memories, {"buffers": False}, [random_input(memories, 150)]),
    }
    texts, statuses = [], []
    for name, (design, options, _) in cases.items():
        text = design.emit("verilog-testbench", module=name, **options)
        start = f'initial if ($test$plusargs("{name}")) begin\n    for (i'
        texts.append(text.replace("initial begin\n    for (i", start))
    top = f"module top; {' '.join(f'{name}_bench b_{name} ();' for name in cases)} endmodule\n"
    (tmp_path / "all.v").write_text("".join(texts) + top, "utf-8")
    quick = "OPT_FAST=-O0 OPT_SLOW=-O0 OPT_GLOBAL=-O0"
    tool("verilator", "--binary", "--output-split", "0", "-MAKEFLAGS", quick, "all.v")
    for name, (design, _, inputs) in cases.items():
        (tmp_path / "sim.py").write_text(design.emit("python"), "utf-8")
        for stdin in inputs:
            wanted = tool(sys.executable, "-S", "sim.py", "--cycles=200", stdin=stdin, check=False)
            got = tool("obj_dir/Vall", f"+{name}", "+cycles=200", stdin=stdin, check=False)
            assert (got.stdout, got.returncode) == (wanted.stdout, wanted.returncode), stdin
            statuses.append(got.returncode)
    assert statuses == [0, 1, 2, 2, 0]


def test_numbers(agree):
    good = "\ufeff1,(−3)\r\n0x7F <-0b101> +007 -128\r{0}".encode()
    bad = [b"1 128", b"-129", b"0x", b"0b2", b"1|", b"-", b"\xff"]
    assert agree(function("int 8", "int 8", "n -> n"), good, b"", *bad) == [0, 0] + [2] * len(bad)


def test_rows_from_a_spreadsheet(agree):
    row = "(word 16, bool, word 16)"
    good = [b"sep=;\r\n1;TRUE;3;\r\n;;\r\n", b'"1","False","3"', b"(1,\ntrue,\n3)\n"]
    good += [b"1\t\ttrue\t\t3\n\t4 false 6\t\n", b"1,true,3,,\n", b"1,\ntrue,\n3"]
    bad = [b"1,,3\n", b",true,3\n", b"1,true,\n4", b"1;true;\n4", b'1,true,""\n4', b'""\n']
    bad += [b"1\ttrue\t\n4", b'1,true,"3\n', b"a,b,c\n1,true,3", b"set\n1,true,3"]
    assert agree(function(row, row, "r -> r"), *good, *bad) == [0] * len(good) + [2] * len(bad)


def test_numbers_in_cells_are_not_split(icarus):
    bench = icarus(function("word 16", "word 16", "n -> n"))
    assert [bench(text).returncode for text in (b'"1,234"', b"1;2,5", b"1\t\t3")] == [2, 2, 2]


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_firing_to_no_effect_ends_the_bench(icarus, schedule):
    text = """box _1 in (x, t :: word 8) out (y, u :: word 8)
    match (x, t) -> (t + x, t + x) | (*, t) -> (*, t);
    wire _1 (i, _1.u initially 0) (o, _1.t);"""
    done = icarus(humec.loads(STREAMS + text, schedule=schedule))(b"1 2 3")
    assert (done.returncode, done.stdout) == (0, b"1\n3\n6\n")


def test_data_and_characters(agree):
    data = "data T = No | Pair bool (vector 2 of int 4) | Key char;"
    good = r"No Pair true <<-8, 7>> Key ' ' Key '\n' Key '\xe9' Key 'é' Key '\0' No".encode()
    bad = [b"No Pair true 1", b"XNo", b"Key a", b"VeryLongAndEndsInNo"]
    assert agree(function("T", "T", "t -> t", data), good, *bad) == [0, 2, 2, 2, 2]
    assert agree(function("char", "char", "c -> c"), "a é\r\n\0%\r".encode(), "a€".encode()) == [
        0,
        2,
    ]


def test_strings(agree):
    rules = r"""0 -> * | 1 -> ("100% \"é€\" \\ `x\n", 1) | n -> ((n, n > 5) as string ++ "!", n)"""
    assert agree(function("int 64", "(string, int 64)", rules), b"1 0 -9 9223372036854775807") == [
        0
    ]


def test_streams_take_turns_and_text_waits_in_a_blocked_box(agree):
    text = """stream c from "std_in";
    box f in (n :: word 8, k :: char) out (s :: string, m :: word 8)
    match (n, k) -> (k ++ n as string, n);
    box slow in (m :: word 8, t :: bool) out (u :: bool)
    match (_, true) -> false | (*, false) -> true;
    wire f (i, c) (o, slow.m); wire slow.u to slow.t initially false;"""
    assert agree(humec.loads(STREAMS + text), b"1,2 3\n4(5)6 7 8") == [0]


def test_endings(agree):
    rules = "n when n < 50 -> 12 div n"
    checks = "invariant small: f.y < 12; invariant sound: 9 div (f.x - 7) < 99;"
    design = function("word 8", "word 8", rules, checks)
    assert agree(design, b"2 3", b"2 0 3", b"2 1 3", b"2 50 3", b"2 7 3") == [0, 1, 1, 1, 1]


def test_assume_is_no_filter(agree):
    design = function("word 8", "word 8", "n when n < 5 -> 1 | _ -> 0", "assume low: i < 5;")
    assert agree(design, b"1 9 2") == [0]


def test_files_and_the_bench_alone(icarus, tmp_path):
    text = """stream i from "in 1%.txt"; stream o to "out.txt";
    box f in (x :: word 8) out (y :: word 8) match n -> n + 1; wire f (i) (o);"""
    bench = icarus(humec.loads(text), ["bench.v"])
    assert b"cannot open in 1%.txt" in bench().stderr
    (tmp_path / "in 1%.txt").write_text("1 2")
    assert bench().returncode == 0
    assert (tmp_path / "out.txt").read_text() == "2\n3\n"
    assert bench(b"", "+cycles=-1").returncode == 2
    with pytest.raises(humec.CompileError, match="overwrite"):
        humec.loads(text.replace("out.txt", "./in 1%.txt")).emit("verilog-testbench")


def test_fair_takes_the_least_recently_taken_rule(icarus):
    rules = " | ".join(f"n when n ^& {1 << rule} != 0 -> {rule}" for rule in range(4))
    text = f"box f in (x :: word 4) out (y :: word 2) fair {rules}; wire f (i) (o);"
    masks, queue, wanted = random.Random(0).choices(range(1, 16), k=300), [0, 1, 2, 3], []
    for mask in masks:
        wanted.append(next(rule for rule in queue if mask >> rule & 1))
        queue.sort(key=lambda rule: rule == wanted[-1])
    printed = icarus(humec.loads(STREAMS + text))(" ".join(map(str, masks)).encode()).stdout
    assert list(map(int, printed.split())) == wanted


def test_a_design_built_from_parts(agree):
    text = """
    type Item = {valid :: bool, at :: word 2};
    expression ("100% é", -3); expression (7, true);
    template Tally in (x :: Item) out (y :: word 8)
    state (n :: vector 0..3 of word 8, n_next :: word 8)
    match {valid = true, at = k} ->
        (y = n @ k + n_next, n = update n k (n @ k + 1), n_next = n_next + 16) | _ -> ();
    network Outer in (x :: Item) out (y :: word 8) {
      instantiate Tally as a; wire a (x) (y); invariant ok: a.n_next[3:0] == 0; };
    instantiate Outer as t;
    box t_a in (x :: word 8) out (y :: word 8) state (n :: word 8) match v -> (y = n, n = v);
    box clock state (n :: word 2) match () when n < 3 -> (n = n + 1);
    wire t (i) (t_a.x); wire t_a.y to o;
    invariant t_ok: clock.n <= 3;
    """
    assert agree(humec.loads(STREAMS + text)) == [0]


@pytest.mark.parametrize("type_", ["int 65", "word 4096"])
def test_wide_words(agree, type_):
    results = "x + y, x * y, x div (y ^| 1), x mod (y ^| 1), lshl x y, ashr x y, rotl x 70, -x"
    text = f"""type T = {type_};
    box b in (p :: (T, T)) out (q :: ({"T, " * 8} bool)) match (x, y) -> ({results}, x < y);
    wire b (i) (o);"""
    design, width = humec.loads(STREAMS + text), int(type_.split()[1])
    unusual = f"{2 ** (width - 2):#b} {'0' * 150}7", f"{2**width} 1", f"{2 ** (width + 8) + 1} 1"
    inputs = [
        random_input(design, 6) + b"%d 1" % design.network.wires[0].type.items[0].highest,
        *map(str.encode, unusual),
    ]
    assert agree(design, *inputs) == [0, 0, 2, 2]
