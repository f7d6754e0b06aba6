"""Recognising memories changes no value, and leaves a cycle nothing that grows with the length."""

import pytest
from trust.memories import COMPARISONS

import humec
from humec._ir.machine import NOTHING_KNOWN
from humec._pipeline.keys import LOWERED, NETWORK
from humec._runtime.driver import run_on_values
from humec._simulate.simulator import load_program
from humec.backends.python.layout import PythonLayout


@pytest.mark.parametrize("compare", COMPARISONS)
@pytest.mark.parametrize("seed", range(10))
def test_random_programs(compare, seed):
    compare(seed)


RAM = """N = 8; FIRST = 0;
type Mem = vector FIRST..FIRST + N - 1 of ITEM;
box ram in (w :: bool, a :: word 10, x :: ITEM) out (y :: ITEM) state (mem :: Mem, count :: word 8)
match (true, a, x) -> (mem = WRITTEN, count = count + 1) | (false, a, _) -> (y = mem @ a);
stream w from "std_in"; stream a from "std_in"; stream x from "std_in"; stream y to "std_out";
wire ram (w, a, x) (y);
"""
COPY = """ghost copy :: Mem = if ram.w then update copy ram.a ram.x else copy;
invariant right: present(ram.y) implies ram.y == copy @ ram.a;"""
LOOP = """N = 8; type Mem = vector 0..N - 1 of word 8;
box ram in (a :: word 10, mem :: Mem) out (y :: word 8, next :: Mem)
match (a, m) -> (update m a 1 @ (a ^ 1), update (update m a (m @ a + 1)) 2 7);
stream a from "std_in"; stream y to "std_out";
wire a to ram.a; wire ram.y to y; wire ram.next to ram.mem initially <<0 for i = 1 to N>>;
"""


def ram(item="word 8", written="update mem a x"):
    return RAM.replace("ITEM", item).replace("WRITTEN", written)


SHAPES = {
    "state": ram(),
    "from 1": ram().replace("FIRST = 0", "FIRST = 1"),
    "bits": ram("bool", "if x then update mem a true else update mem (a + 1) false"),
    "records": ram("{tag :: word 4, valid :: bool}"),
    "narrow index": ram(written="update mem a[3:0] x"),
    "cleared": ram(written="if a == 0 then <<0 for i = 1 to N>> else update mem a x"),
    "constant": ram().replace("mem @ a", "<<(i * i div 7) as word 8 for i = 1 to N>> @ a"),
    "ghost": ram() + "ghost copy :: Mem = update copy ram.a ram.x; cover c: copy @ ram.a > 9;",
    "seen by a condition": ram() + "invariant low: ram.mem @ ram.a <= peek(ram.mem) @ 3 + 255;",
    "loop": LOOP,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_cycle_neither_spells_out_nor_copies_a_memory(shape):
    text = humec.loads(SHAPES[shape], defines={"N": 300}).emit("python")
    cycle = text[text.index("for cycle in") : text.index("except Fault")]
    assert len(cycle) < 6_000
    assert ".copy()" not in cycle


def test_a_condition_sees_a_loop_as_it_was_taken():
    text = LOOP + "invariant counts: ram.next @ 1 == ram.mem @ 1 + 1;"
    program = load_program(humec.loads(text)._loaded)
    assert run_on_values(program, {"a": [1, 1, 1]}, None, 0).status == "finished"
    assert run_on_values(program, {"a": [1, 3]}, None, 0).status == "invariant"


def test_a_replay_sees_only_leaves():
    compilation = humec.loads(ram())._loaded.compilation
    assert compilation[LOWERED].wires
    layout = PythonLayout(compilation[NETWORK], compilation[LOWERED], NOTHING_KNOWN, True)
    assert not layout.holders()


def test_a_run_idles_only_once_the_memory_stops_changing():
    text = """box b in (x :: bool) out (y :: bool) state (mem :: vector 0..7 of word 4, k :: word 3)
    match x -> (y = x) | * -> (k = k + 1,
    mem = if mem @ k < 9 then update mem k (mem @ k + 1) else *);
    stream x from "std_in"; stream y to "std_out"; wire b (x) (y);"""
    on, off = (
        run_on_values(
            load_program(humec.loads(text, no_passes=each)._loaded), {"x": [True]}, None, 0
        )
        for each in ([], ["find-memories"])
    )
    assert on == off
    assert on.status == "finished"
    assert on.cycles > 72


@pytest.mark.parametrize(
    ("written", "verdict"),
    [("update mem a x", "holds"), ("update mem a (if a == 199 then 0 else x)", "violated")],
)
def test_induction_compares_a_large_memory_with_its_ghost(written, verdict):
    design = humec.loads(ram(written=written) + COPY, defines={"N": 200})
    (result,) = humec.verify(design, engine="induction", only="right")
    assert result.verdict == verdict
