"""Every example runs, verifies and compiles, and `verify` finds a bug planted in it."""

import itertools
import re
import subprocess

import pytest

import humec
from humec._cli.main import main
from humec._hooks.registry import Registry
from support.paths import ROOT
from support.running import command, simulate

FOLDER = ROOT / "examples"
EXAMPLES = sorted(path.stem for path in FOLDER.glob("*.hume"))
CORRECT = [name for name in EXAMPLES if name != "counter_stuck"]

both_engines = pytest.mark.parametrize("engine", ["spin", "abc"])

# The example, the check that finds the bug, the right text and the wrong text.
BUGS = [
    ("not", "deadlock", "1 -> 0", "0 -> 0"),
    ("half_adder", "adds", "(1, 1) -> 0;", "(1, 1) -> 1;"),
    ("full_adder_table", "adds", "(1, 0, 1) -> (1, 0)", "(1, 0, 1) -> (0, 1)"),
    ("full_adder_halves", "adds", "(_, _) -> 1", "(x, _) -> x"),
    ("full_adder_gates", "adds", "instantiate Or as", "instantiate And as"),
    ("adder", "adds", "(x ^& y) ^| (c ^& (x ^ y))", "x ^& y"),
    ("counter", "wraps", "(0, 0, 0, c) -> 0", "(0, 0, 0, c) -> 1"),
    ("odometer", "count.post", "else n + 1", "else n + 2"),
    ("traffic_lights", "no_crash", "main = Red, side = Amber", "main = Green, side = Amber"),
    ("traffic_lights", "car_served", "(called || car)", "car"),
    ("traffic_lights", "amber_first", "after SideGo    = SideSlow", "after SideGo = SideClear"),
    ("vending_machine", "books_balance", "Return credit, credit = 0", "Return credit"),
    ("fifo", "no_overflow", "count < DEPTH", "count < DEPTH + 1"),
    ("fifo", "runtime", "p == DEPTH", "p > DEPTH"),
    (
        "fifo",
        "in_order",
        "rd, wr :: Count initially 1",
        "rd :: Count initially 2, wr :: Count initially 1",
    ),
    ("fifo", "no_duplicate", ", rd = advance rd, count = count - 1", ""),
    ("fifo", "no_loss", "slots = update slots wr x, wr = advance wr)", "count = count - 1)"),
    ("fifo", "deadlock", "x -> (x, true)", "x -> (x, *)"),
    ("arbiter", "serves2", ", mask = above winner", ""),
    ("uart", "intact", "TICKS + TICKS div 2", "TICKS div 2"),
    ("alternating_bit", "exactly_once", "(ack = p.bit)", "(ack = p.bit, expected = ~expected)"),
    ("alternating_bit", "delivers", "(packet = {bit = bit, message = kept})", "()"),
    ("peterson", "exclusion", "last = P", "last = Q"),
    ("semaphore", "exclusion", "(permit{i} = p)", "(permit{i} = p, freed = p)"),
    ("stepper", "terminates", "x >= THRESHOLD", "x < THRESHOLD"),
]


def source(name):
    return (FOLDER / f"{name}.hume").read_text(encoding="utf-8")


def printed(name, inputs, cycles=1000, **defines):
    result = simulate(source(name), inputs, cycles, defines=defines)
    assert result.status in ("finished", "limit"), result.message
    [values] = result.outputs.values()
    return values


def planted(name, right, wrong):
    text = source(name)
    assert text.count(right) == 1
    return humec.loads(text.replace(right, wrong))


def test_not_inverts():
    assert printed("not", {"input": [0, 1, 1]}) == [1, 0, 0]


@pytest.mark.parametrize("name", [name for name in EXAMPLES if "_adder" in name])
def test_one_bit_adders_add(name):
    rows = list(itertools.product((0, 1), repeat=2 if name == "half_adder" else 3))
    assert printed(name, {"input": rows}) == [divmod(sum(row), 2) for row in rows]


@pytest.mark.parametrize("width", [1, 4, 64])
def test_adder_adds_at_any_width(width):
    top = 2**width - 1
    rows = list(itertools.product((0, 1, top // 3, top - 1, top), repeat=2))
    assert printed("adder", {"input": rows}, N=width) == [divmod(a + b, top + 1) for a, b in rows]


def test_counter_wraps():
    assert printed("counter", {}, cycles=10) == [1, 2, 3, 4, 5, 6, 7, 0, 1, 2]


def test_odometer_counts_ticks_and_wraps():
    assert printed("odometer", {"input": [1, 0, 1, 1, 1]}, LIMIT=3) == [1, 1, 2, 0, 1]


def test_stuck_counter_hangs_after_four():
    result = simulate(source("counter_stuck"))
    assert (result.status, result.outputs["output"]) == ("deadlock", [1, 2, 3, 4])
    [found] = humec.verify(humec.loads(source("counter_stuck")), only="deadlock")
    assert found.verdict == "violated", found.reason


def test_traffic_lights_go_round_once_for_one_car():
    lights = printed("traffic_lights", {"sensor": [True] + [False] * 14})
    initials = " ".join(main[0] + side[0] for main, side in lights)
    assert initials == "GR GR GR AR RR RG RG RG RA RR GR GR GR GR GR"


def test_vending_machine_talks():
    dialogue = [
        ("Insert Quarter", "Credit 25c"),
        ("Press Coffee", "Please add 15c"),
        ("Insert Quarter", "Credit 50c"),
        ("Insert Nickel", "Returned 5c"),
        ("Press Coffee", "Coffee, change 10c"),
        ("Insert Quarter", "Credit 25c"),
        ("Press Tea", "Tea"),
        ("Insert Dime", "Credit 10c"),
        ("Cancel", "Returned 10c"),
    ]
    events, answers = zip(*dialogue, strict=True)
    done = command("run", FOLDER / "vending_machine.hume", input="\n".join(events))
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == list(answers)


@pytest.mark.parametrize(
    ("name", "width", "defines"),
    [
        ("fifo", 2, {}),
        ("fifo", 1, {"DEPTH": 1, "WIDTH": 1}),
        ("fifo", 64, {"DEPTH": 16, "WIDTH": 64}),
        ("uart", 5, {}),
        ("uart", 8, {"BITS": 8, "TICKS": 16}),
        ("alternating_bit", 2, {}),
    ],
)
def test_what_goes_in_comes_out(name, width, defines):
    values = [(index // 2) ** 23 % 2**width for index in range(40)]
    assert printed(name, {"input": values}, cycles=8000, **defines) == values


def test_arbiter_takes_turns():
    requests = [0b111, 0b111, 0, 0b111, 0b111, 0b101, 0b010, 0b010]
    assert printed("arbiter", {"requests": requests}) == [1, 2, 0, 4, 1, 4, 2, 2]


@pytest.mark.parametrize("clients", [1, 64])
def test_arbiter_serves_everyone_at_any_size(clients):
    grants = printed("arbiter", {"requests": [2**clients - 1] * 2 * clients}, N=clients)
    assert grants == [2**client for client in range(clients)] * 2


@pytest.mark.parametrize(
    ("name", "defines"),
    [
        *((name, {"BITS": 2, "TICKS": 2} if name == "uart" else {}) for name in CORRECT),
        pytest.param("uart", {}, marks=pytest.mark.soak),
    ],
)
def test_has_no_warnings_and_verifies_with_nothing_on_the_path(
    name, defines, tmp_path, monkeypatch
):
    monkeypatch.setenv("PATH", str(tmp_path))
    design = humec.loads(source(name), defines=defines)
    assert not design.warnings
    results = humec.verify(design)
    assert results
    assert [result for result in results if result.verdict != "holds" or result.vacuous] == []


@pytest.mark.parametrize(("name", "check", "right", "wrong"), BUGS)
def test_planted_bug_is_found(name, check, right, wrong):
    [result] = humec.verify(planted(name, right, wrong), only=check)
    assert result.verdict == "violated", result.reason


@pytest.mark.parametrize(
    ("name", "check", "right", "wrong"),
    [bug for bug in BUGS if bug[1] in ("books_balance", "serves2", "exactly_once")],
)
def test_the_process_model_agrees(name, check, right, wrong):
    results = [
        result
        for design in (humec.loads(source(name)), planted(name, right, wrong))
        for result in humec.verify(design, engine="spin-processes", only=check)
    ]
    assert [result.verdict for result in results] == ["holds", "violated"], results


def verdict(design, check, engine, fairness="strong"):
    [result] = humec.verify(design, only=check, engine=engine, fairness=fairness)
    return result.verdict


@both_engines
def test_peterson_excludes_and_is_overtaken_at_most_once(engine):
    design = humec.loads(source("peterson"), defines={"OVERTAKES": 1})
    assert verdict(design, "exclusion", engine) == "holds"
    assert verdict(design, "bounded_overtaking", engine) == "holds"
    tighter = humec.loads(source("peterson"), defines={"OVERTAKES": 0})
    assert verdict(tighter, "bounded_overtaking", engine) == "violated"


@both_engines
@pytest.mark.parametrize(
    ("wait", "check"),
    [("true", "exclusion"), ("last != self", "deadlock"), ("!(active other)", "deadlock")],
)
def test_peterson_needs_its_whole_wait(wait, check, engine):
    design = planted("peterson", "last != self || !(active other)", wait)
    assert verdict(design, check, engine) == "violated"


@both_engines
def test_semaphore_excludes_and_serves_only_under_strong_fairness(engine):
    design = humec.loads(source("semaphore"))
    assert verdict(design, "exclusion", engine) == "holds"
    assert verdict(design, "served1", engine, "strong") == "holds"
    assert verdict(design, "served1", engine, "weak") == "violated"


@pytest.mark.parametrize(
    ("threshold", "engine", "enough"),
    [
        (2, "abc", ["weak", "strong"]),
        (3, "abc", ["weak", "strong"]),
        (3, "spin", ["weak", "strong"]),
        (4, "abc", ["strong"]),
        (4, "spin", ["strong"]),
    ],
)
def test_stepper_terminates_given_enough_fairness(threshold, engine, enough):
    design = humec.loads(source("stepper"), defines={"THRESHOLD": threshold})
    for level in ("none", "weak", "strong"):
        expected = "holds" if level in enough else "violated"
        assert verdict(design, "terminates", engine, level) == expected, level


def test_alternating_bit_need_never_lose():
    text = source("alternating_bit") + "progress loses: fired(forward) && !fired(receiver);"
    assert verdict(humec.loads(text), "loses", "auto") == "violated"
    forced = "template Lossy (T) in (x :: T) out (y :: T) fair v -> v | _ -> *;"
    assert verdict(humec.loads(forced + text.replace("std.", "")), "loses", "auto") == "holds"


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_back_end_takes_it(name, tmp_path):
    design = humec.loads(source(name))
    emitted = {backend.name: design.emit(backend.name) for backend in Registry().backends.all()}
    assert all(emitted.values())
    readers = {"promela": ["spin", "-a"], "promela-flat": ["spin", "-a"], "graphviz": ["nop"]}
    for backend, reader in readers.items():
        (tmp_path / backend).write_text(emitted[backend], encoding="utf-8")
        done = subprocess.run([*reader, backend], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        assert not re.search(r"spin: .*Error", done.stdout)


def test_no_example_is_left_out():
    listed = re.findall(r"\]\((\w+)\.hume\)", (FOLDER / "README.md").read_text(encoding="utf-8"))
    assert sorted(listed) == EXAMPLES
    assert {name for name, *_ in BUGS} == set(CORRECT)


def test_the_examples_are_formatted():
    assert main(["fmt", "--check", str(FOLDER)]) == 0
