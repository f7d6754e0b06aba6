"""What Boogie makes of Hume's contracts. Cases share programs, as each start of it is slow."""

import random
import re
from functools import cache

import pytest

import humec
from humec._targets.boogie.theory import THEORY
from support.operators import Int, operand_rows, operations
from support.paths import ROOT
from support.running import command

ODOMETER = ROOT / "examples" / "odometer.hume"


def contract_results(text, engine):
    design = humec.loads(text, "test.hume")
    names = [check.name for check in design.network.checks if check.kind in ("pre", "post")]
    results = humec.verify(design, engine=engine, only=names, allow_vacuous=True)
    return {result.name: result for result in results}


def box(name, inputs, outputs, clauses, rules):
    return f"box {name} in ({inputs}) out ({outputs}) {clauses} {rules};\n"


def fed(*ports):
    streams = {f"i{port.replace('.', '')}": port for port in ports}
    return "".join(f'stream {s} from "{s}"; wire {s} to {port};\n' for s, port in streams.items())


def drained(*ports):
    streams = {f"o{port.replace('.', '')}": port for port in ports}
    return "".join(f'stream {s} to "{s}"; wire {port} to {s};\n' for s, port in streams.items())


def alone(clauses, rules, inputs="x", type_="word 4"):
    """Box B, between streams. Box A, in `after`, feeds B instead."""
    ports = [f"B.{port}" for port in inputs]
    declared = box("B", f"{', '.join(inputs)} :: {type_}", "y :: word 4", clauses, rules)
    return declared + fed(*ports) + drained("B.y")


def after(clauses, rules, pre, initially=""):
    return (
        box("A", "p, q :: word 4", "y, z :: word 4", clauses, rules)
        + box("B", "x :: word 4", "y :: word 4", pre, "match x -> x")
        + f"wire A.y to B.x {initially};"
        + fed("A.p", "A.q")
        + drained("A.z", "B.y")
    )


def pair(pre):
    return (
        box("A", "p :: word 4", "y, z :: word 4", "post y == z && y < 2;", "match p -> (1, 1)")
        + box("B", "x, w :: word 4", "y :: word 4", pre, "match (x, _) -> x")
        + "wire A.y to B.x; wire A.z to B.w;"
        + fed("A.p")
        + drained("B.y")
    )


def loop(clauses, rules, initially=0):
    declared = box("B", "x :: word 4", "y :: word 4", clauses, rules)
    return f"{declared}wire B.y to B.x initially {initially};\n"


COPY = "match (p, q) -> (p, q)"

# name: (the program, the check, words from the failure or None if it is proved)
CASES = {
    # A `fair` box tries every guard, so at 0 it meets an error before it can choose a rule.
    "error_in_any_fair_guard": (
        alone("post y > 0;", "fair x -> x | x when 8 div x == 1 -> 1"),
        "post",
        None,
    ),
    "earlier_rule": (alone("post y > 0;", "match 15 -> 1 | x -> x + 1"), "post", None),
    "fair": (
        alone("post y > 0;", "fair 15 -> 1 | x -> x + 1"),
        "post",
        "rule 2 breaks `post y > 0` if it takes x = 15 and gives y = 0",
    ),
    "guard": (alone("post y < 3;", "fair x when x < 3 -> x"), "post", None),
    "earlier_rule_lacks_input": (
        alone("post y > 0;", "match (0, _) -> 1 | (x, *) -> x", "xw"),
        "post",
        "takes x = 0 and gives y = 0",
    ),
    "earlier_rule_has_input": (
        alone("post y > 0 || w > 15;", "match (0, _) -> 1 | (x, _*) -> x", "xw"),
        "post",
        None,
    ),
    "no_result": (alone("post y > 0;", "match x -> if x == 0 then * else x"), "post", None),
    "absent_input": (
        alone("pre x > 0 && w < 16; post y > 0;", "match (x, _*) -> x", "xw"),
        "post",
        "takes x = 0 and",
    ),
    "pre_on_ignored_port": (
        alone("pre x > 15; post y > 0;", "match * -> 0"),
        "post",
        "takes nothing",
    ),
    "well_formed": (
        "data Three = One | Two | Six (int 3);"
        + alone("post y == 1;", "match One -> 1 | Two -> 1 | Six _ -> 1 | _ -> 0", type_="Three"),
        "post",
        None,
    ),
    "own_types": (
        alone("post y == 1;", "match (Six (-2), 'a') -> 0 | _ -> 1", type_="(Three, char)"),
        "post",
        "takes x = (Six (-2), 'a')",
    ),
    "failure_is_not_assumed": (
        after("post z < 3; post y < 3;", "match (p, _) -> (p, p)", "pre x < 3;"),
        "pre",
        "gives y = ",
    ),
    "failing_rule": (alone("post x > 0;", "match x -> 8 div x"), "post", None),
    "failing_guard": (
        alone("post x > 0;", "match x when 8 div x == 1 -> 1 | _ -> 1"),
        "post",
        None,
    ),
    "other_rule_fails": (
        alone("post x > 0;", "fair x -> 8 div x | _ -> 1"),
        "post",
        "rule 2 breaks",
    ),
    "failing_clause": (alone("post 15 div x > 0;", "match x -> x"), "post", "takes x = 0"),
    "failing_pre_grants_nothing": (
        alone("pre 8 div x >= 0; post y > 0;", "match x -> x"),
        "post",
        "brings x = 0",
    ),
    "failing_post_promises_nothing": (
        after("post 8 div y >= 0;", COPY, "pre x > 0;"),
        "pre",
        "gives y = 0",
    ),
    "comment": (alone("post y > 0 -- why\n && y < 9;", "match x -> x"), "post", "y > 0 && y < 9`"),
    "stream": (alone("pre x < 15;", "match x -> x"), "pre", "brings x = 15"),
    "assumed": (alone("pre x < 9;", "match x -> x") + "assume Ba: iBx < 9;", "pre", None),
    "loop": (loop("pre x < 9; post y < 9;", "match 8 -> 0 | x -> x + 1"), "post", None),
    "initially": (loop("pre x < 9; post y < 9;", "match x -> x", 9), "post", "starts with x = 9"),
    "weak_post": (loop("pre x < 9; post y < 10;", "match x -> x"), "pre", "brings x = 9"),
    "through_input": (
        after("pre p < 3; post y == p;", COPY, "pre x < 3;") + "assume Ba: iAp < 3;",
        "pre",
        None,
    ),
    "leans_on_pre": (after("pre p < 15; post y == p;", COPY, "pre x < 15;"), "pre", "p = 15"),
    "leans_on_post": (after("post y < 15;", COPY, "pre x < 15;"), "pre", "gives y = 15"),
    "unrelated_post": (
        after("post y < 3; post z < 3;", "match (_, q) -> (0, q)", "pre x < 3;"),
        "pre",
        None,
    ),
    "false_post_repeated": (
        after("post y < 3 || z > 15; post y < 3;", "match (p, q) -> (p, q)", "pre x < 3;"),
        "pre",
        "rule 1 breaks",
    ),
    "output_may_be_absent": (
        after("post y < 15 && z < 16;", "match (p, _) -> (p, *)", "pre x < 15;"),
        "pre",
        "brings x = 15",
    ),
    "input_may_be_absent": (
        after("post y < 15 && q < 16;", "match (p, *) -> (p, p)", "pre x < 15;"),
        "pre",
        "brings x = 15",
    ),
    "two_wires": (pair("pre x + w < 3;"), "pre", None),
    "two_firings": (pair("pre x == w;"), "pre", " and the wire from"),
}


def renamed(text, name):
    return re.sub(r"\b([io]?)([AB])(?=[a-z]?\b)", rf"\1\2_{name}_", text)


@cache
def case_results():
    return contract_results("\n".join(renamed(CASES[name][0], name) for name in CASES), "boogie")


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    _, kind, words = CASES[name]
    result = case_results()[f"B_{name}_.{kind}"]
    assert result.verdict == ("unknown" if words else "holds"), result
    assert not words or words in result.reason


def test_emitted_program(snapshot):
    assert humec.load(ODOMETER).emit("boogie") == snapshot


def test_boogie_proves_the_odometer():
    assert command("verify", ODOMETER, "--engine=boogie", "--only=count.post").returncode == 0


def test_an_unreachable_failure_is_settled_by_auto():
    text = loop("post y != 11;", "match 9 -> 0 | x -> x + 1")
    assert contract_results(text, "boogie")["B.post"].verdict == "unknown"
    assert contract_results(text, "auto")["B.post"].verdict == "holds"


def test_a_template_and_its_wires_are_proved_once():
    design = humec.loads("""
        template Step in (x :: word 8) out (y :: word 8) pre x < 9; post y < 9; match x -> x;
        instantiate Step as s * 2000;
        for i = 1 to 1999 wire s{i}.y to s{i + 1}.x;
        wire s2000.y to s1.x initially 0;
    """)
    assert re.findall(r"procedure (\w+)", design.emit("boogie")) == ["box", "wires", "wires"]
    assert sorted(design._loaded.compilation[THEORY].needs["s1000.post"]) == [0, 1, 2]


def test_operators_mean_what_they_do_in_a_run():
    text, expected = "", {}
    for type_ in (Int(1, False), Int(7, True), Int(12, False)):
        rows = operand_rows(type_, 8)
        for number, each in enumerate(operations(type_, constants=False)):
            name, inputs = f"{type_.name}_{number}", f"x, y :: {type_}, s :: int 8"
            # Guards, unlike patterns, leave the arithmetic to the solver.
            guards = [f"x == {x} && y == {y} && s == {s}" for x, y, s in rows]
            rules = " | ".join(f"(x, y, s) when {guard} -> ({each.text})" for guard in guards)
            posts = [
                f"!({guard}) || r == {str(each.meaning(row)).lower()}"
                for guard, row in zip(guards, rows, strict=True)
            ]
            post = f"post ({') && ('.join(posts)});"
            text += box(name, inputs, f"r :: {each.gives or 'bool'}", post, f"fair {rules}")
            text += fed(*(f"{name}.{port}" for port in "xys")) + drained(f"{name}.r")
            expected[f"{name}.post"] = "holds"
    results = contract_results(text, "boogie")
    assert {name: result.reason or result.verdict for name, result in results.items()} == expected


def random_network(rng, prefix):
    """Two boxes of two inputs and two outputs, wired at random to each other and to streams."""

    def clause(kind, ports):
        a, b = rng.choice(ports), rng.choice(ports)
        forms = [f"{a} < 3", f"{a} < 3", f"{a} <= {b}", f"{a} + {b} < 6", f"3 div {a} < 3"]
        return f"{kind} {rng.choices(forms, [4, 4, 2, 2, 0.2])[0]};"

    def rule():
        patterns = [rng.choice([port, port, port, "*", "_*", "1"]) for port in "pq"]
        atoms = ["0", "2", *(each for each in patterns * 2 if each.isalpha())]
        a, b = rng.choice(atoms[2:] or ["(2 as word 2)"]), rng.choice(atoms)
        results = [*atoms, "*", f"{a} ^& {b}", f"{a} + 1", f"if {a} == 3 then * else {a}"]
        guard = f" when {a} != {b}" * (rng.random() < 0.2)
        return f"({', '.join(patterns)}){guard} -> ({', '.join(rng.choices(results, k=2))})"

    text, names = "", [f"{prefix}a", f"{prefix}b"]
    for name in names:
        clauses = [clause("pre", "pq"), clause("post", "yz"), clause("post", "pqyyzz")]
        rules = f"{rng.choice(['match', 'fair'])} {rule()} | {rule()}"
        text += box(name, "p, q :: word 2", "y, z :: word 2", " ".join(clauses), rules)
    inputs, outputs = ([f"{n}.{port}" for n in names for port in side] for side in ("pq", "yz"))
    rng.shuffle(inputs)
    rng.shuffle(outputs)
    for source, target in zip(outputs[1:], inputs[1:], strict=True):
        text += f"wire {source} to {target} {rng.choice(['', 'initially 1', 'initially 2'])};\n"
    assumption = f"assume {prefix}: i{inputs[0].replace('.', '')} < {rng.choice([3, 4])};\n"
    return text + fed(inputs[0]) + drained(outputs[0]) + assumption


def test_what_boogie_proves_abc_proves():
    rng = random.Random(7)
    networks = [random_network(rng, f"n{number}") for number in range(16)]
    results = contract_results("".join(networks), "boogie")
    proved = [name for name, result in results.items() if result.verdict == "holds"]
    assert 8 <= len(proved) <= len(results) - 8
    for number, text in enumerate(networks):
        # Apart, so that a run-time error in one network can't end the runs of another.
        if names := [name for name in proved if re.match(rf"n{number}[ab]", name)]:
            for result in humec.verify(humec.loads(text), engine="abc", only=names):
                assert result.verdict == "holds", text + result.name
