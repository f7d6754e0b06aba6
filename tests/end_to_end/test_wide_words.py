"""Words past 64 bits, against Python's integers, and what each tool says where it must give up."""

import random

import pytest

import humec
from humec._ir.graph import Graph
from humec._ir.terms import evaluate, ordered
from humec._logic.blast import Gates, blast
from humec.passes.promela.parts import part_values, part_widths, split
from support.engines import PROMELA_BACKENDS
from support.flat import awkward, run_tool
from support.operators import Int, operand_rows, operations
from support.processes import simulate
from support.running import command, one_box
from support.simulation import echo, humec_run


@pytest.mark.parametrize(
    "type_", [Int(65, True), Int(129, False), Int(4096, False), Int(4096, True)], ids=str
)
def test_every_operator_in_the_simulator(type_):
    every = operations(type_, constants=False) + operations(type_, constants=True)
    rows = [(x, y, Int(8, True).wrap(s)) for x, y, s in operand_rows(type_, 24)]
    gives = f"({', '.join(str(each.gives or 'bool') for each in every)})"
    rule = f"(x, y, s) -> ({', '.join(each.text for each in every)})"
    design = humec.loads(one_box(f"({type_}, {type_}, int 8)", gives, rule))
    expected = [tuple(each.meaning(row) for each in every) for row in rows]
    assert humec.simulate(design, {"input": rows}).outputs["output"] == expected


class Constants(Gates):
    def and_(self, a, b):
        return a & b


@pytest.mark.parametrize("width", [300, 4096])
def test_gates_and_bytes_compute_what_the_words_do(width):
    graph, rng = Graph(), random.Random(width)
    a, b, n = graph.var("a", width), graph.var("b", width), graph.var("n", 13)
    binary = graph.add, graph.sub, graph.xor, graph.ult, graph.slt, graph.eq, graph.concat
    roots = [operation(a, b) for operation in binary]
    roots += [shift(a, n) for shift in (graph.shl, graph.lshr, graph.ashr)]
    roots += [each(a, graph.resize(n, width)) for each in (graph.udiv, graph.urem)]
    roots += [graph.mul(a, graph.const(1000, width)), graph.resize(n, width, signed=True)]
    roots += [graph.slice(a, low, size) for low in (0, 7, 8, width - 41) for size in (1, 9, 41)]
    terms = ordered(roots)

    def read(variable):
        return [graph.var((variable, at), w) for at, w in enumerate(part_widths(variable.width))]

    parts = split(graph, terms, read)
    narrow = ordered(part for root in roots for part in parts[root])
    for amount in 0, 9, 8191:
        given = {a: awkward(rng, width) ^ rng.getrandbits(width), b: awkward(rng, width), n: amount}
        words = evaluate(terms, given.get)
        bits = blast(Constants(), terms, lambda v: [words[v] >> i & 1 for i in range(v.width)])  # noqa: B023
        octets = evaluate(narrow, lambda v: words[v.value[0]] >> 8 * v.value[1] & 255)  # noqa: B023
        for root in roots:
            assert sum(bit << place for place, bit in enumerate(bits[root])) == words[root], root
            assert [octets[each] for each in parts[root]] == part_values(words[root], root.width)


@pytest.fixture
def run(tmp_path):
    def run(text, stdin):
        (tmp_path / "p.hume").write_text(text)
        return humec_run(tmp_path / "p.hume", stdin=stdin)

    return run


def test_stream_text_in_every_base(run):
    top = 2**4096 - 1
    assert run(echo("word 4096"), f"{top} {top:#x}\n{top:#b}") == (0, f"{top}\n" * 3, "")
    assert run(echo("int 4096"), f"{-(2**4095)}\n").out == f"{-(2**4095)}\n"


@pytest.mark.parametrize("text", [str(2**4096), "-1", "9" * 5000, "1" * 200_000], ids=len)
def test_a_number_out_of_range_gets_a_short_message(run, text):
    code, _, message = run(echo("word 4096"), text)
    assert code == 2 and len(message) < 200
    assert "expected word 4096 (0 to 2 ** 4096 - 1), found" in message


def test_an_int_too_long_for_python_to_print():
    with pytest.raises(
        humec.UsageError, match=r"expected int 65 \(-\(2 \*\* 64\) to 2 \*\* 64 - 1"
    ):
        humec.simulate(humec.loads(echo("int 65")), {"input": [10**5000]})


@pytest.mark.parametrize(
    ("takes", "gives", "is_batched"), [(64, 64, True), (65, 64, False), (64, 130, False)]
)
def test_batches_take_only_streams_that_they_can_pack(run, takes, gives, is_batched):
    text = one_box(f"word {takes}", f"word {gives}", f"x -> ((x ++ x) as word {gives}) + 1")
    values = [1, 2**63 + 5, 2**64 - 2]
    printed = run(text, "".join(f"{each}\n" for each in values)).out.split()
    assert printed == [str(((each << takes | each) + 1) % 2**gives) for each in values]
    assert ("circuit=Circuit" in humec.loads(text).emit("python")) == is_batched


def counter(width, step):
    return f"""stream o to "std_out"; wire b.y to o;
    box b out (y :: word {width}) state (x :: word {width} initially {2**width - 3}, n :: word 2)
    match () when n < 3 -> (y = x, x = {step}, n = n + 1);
    invariant large: o > 5;"""


@pytest.mark.parametrize("backend", PROMELA_BACKENDS)
def test_spin_prints_a_very_wide_word_in_hexadecimal(backend, tmp_path):
    model = humec.loads(counter(301, "x div 10")).emit(backend)
    expected = [f"0x{(2**301 - 3) // 10**n:076x}" for n in range(3)]
    assert simulate(tmp_path, model) == expected


@pytest.mark.system_cc
@pytest.mark.parametrize("engine", ["abc", "spin"])
def test_an_engine_carries_through_4096_bits(engine):
    [result] = humec.verify(humec.loads(counter(4096, "x + 2")), engine=engine, only="large")
    assert [each.outputs["o"] for each in result.trace.cycles] == [2**4096 - 3, 2**4096 - 1, 1]


def test_abc_finds_a_wide_input_and_spin_says_that_it_cannot():
    secret = 3**2000
    design = humec.loads(echo("word 4096") + f"invariant hidden: output != {secret};")
    [result] = humec.verify(design, only="hidden")
    assert (result.engine, result.trace.cycles[0].inputs) == ("abc", {"input": secret})
    for engine in "spin", "spin-processes":
        [result] = humec.verify(design, engine=engine, only="hidden")
        assert result.verdict == "unknown" and "one has 4,096 bits" in result.reason


def test_a_huge_product_is_refused_only_where_it_matters(tmp_path):
    text = counter(3000, "x * x") + "invariant few: b.n <= 3;"
    design = humec.loads(text)
    [large], [few] = (humec.verify(design, engine="abc", only=name) for name in ("large", "few"))
    assert (large.verdict, few.verdict) == ("unknown", "holds")
    assert "a product of 3,000 bits by 3,000 is too large" in large.reason
    (tmp_path / "p.hume").write_text(text)
    done = command("-b", "promela-flat", tmp_path / "p.hume")
    assert done.returncode == 2 and "a product of 3,000 bits" in done.stderr


def test_the_process_model_takes_the_widest_word_that_spin_can_copy(tmp_path):
    (tmp_path / "m.pml").write_text(humec.loads(counter(2032, "x")).emit("promela"))
    assert run_tool(tmp_path, "spin", "-o2", "-o3", "-o7", "-a", "m.pml") == ""
    with pytest.raises(humec.HumecError, match="needs 256 fields"):
        humec.loads(counter(2041, "x")).emit("promela")
