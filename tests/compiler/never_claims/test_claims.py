import json
import pickle
import random
import subprocess

import pytest

import humec
from humec._traces.claim_match import Matcher
from support.engines import ENGINES
from support.running import forked_command

COUNTER = """
box clock in (n :: word 4) out (m :: word 4, value :: word 4)
match 9 -> (9, 9) | n -> (n + 1, n);
stream output to "std_out";
wire clock (clock.m initially 1) (clock.n, output);
define early = clock.value < 3;
define late = clock.value > 5;
define counting = present(clock.value);
define sooner_or_later = eventually late;
define number = clock.value;
""" + "".join(f"define c{n} = clock.value == {n};\n" for n in range(1, 6))

CHOOSER = """
box b in (x :: word 1) out (y :: word 2)
fair 0 -> 0 | 0 -> 1 | 1 -> 2;
stream input from "std_in"; stream output to "std_out"; wire b (input) (output);
define p = b.y == 0;
define q = b.y == 1;
define r = b.y == 2;
"""


@pytest.fixture
def load(tmp_path):
    def load(claim, program=COUNTER, name="claim"):
        path = tmp_path / f"{name}.pml"
        path.write_text(claim)
        return humec.loads(program, never=[path])

    return load


def outcome(design, engine="abc", name="claim", **options):
    """None, the cycle in which the claim matches, or "loop"."""
    (result,) = humec.verify(design, only=name, engine=engine, **options)
    assert result.verdict != "unknown", result.reason
    assert result.kind == "never"
    if result.trace is None:
        return None
    return len(result.trace.cycles) if result.trace.loop is None else "loop"


def from_spin(formula):
    return subprocess.run(["spin", "-f", formula], capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("do :: skip :: P -> break od; accept: do :: P od", {"late": "loop", "early": None}),
        ("do :: skip :: !P -> break od", {"early": 3, "counting": None}),
        ("do :: P :: !P -> break od", {"early": 3, "counting": None}),
        ("do :: assert(P) od", {"early": 3, "counting": None}),
        ("do :: P -> break :: else od", {"c1": 1, "late": 6}),
        ("true; do :: P -> break :: else od", {"c1": None, "c2": 2}),
        ("accept: do :: skip od", {"c1": "loop"}),
    ],
)
def test_the_claims_of_spins_manual(load, body, expected):
    found = {p: outcome(load(f"#define P ({p})\nnever {{ {body} }}")) for p in expected}
    assert found == expected


STEPS = [
    ("skip; skip; assert(!c3); false", 3),
    ("goto a; a: assert(!c1); false", 1),
    ("do :: break od; assert(!c2); false", 2),
    ("skip; accept: goto a; a: assert(!c3); false", 3),
    ("atomic { c1; !c2 -> goto a }; false; a: assert(!c2); false", 2),
    ("if :: atomic { c1 -> c2 } :: else fi", None),
    ("if :: do :: c1 :: c2 -> false od :: c2 -> assert(false) fi", None),
    ("a: skip; accept: goto a", "loop"),
    ("skip; accept: false", None),
    ("skip\n if :: c2 fi !c2\n goto a; a:", 4),
]


@pytest.mark.parametrize(("body", "expected"), STEPS)
def test_what_takes_a_step(load, body, expected):
    assert outcome(load(f"never {{ {body} }}")) == expected


def test_spin_itself_counts_the_same_steps(tmp_path):
    cases = STEPS[:-1]
    (tmp_path / "m.pml").write_text(
        "byte n = 1; active proctype m() { do :: d_step { n < 9 -> n++ } od }\n"
        + "".join(f"#define c{n} (n == {n})\n" for n in range(1, 6))
        + "".join(f"never n{n} {{ {body} }}\n" for n, (body, _) in enumerate(cases))
    )
    for words in ("spin -a m.pml", "gcc -w -DNOREDUCE -o pan pan.c"):
        subprocess.run(words.split(), cwd=tmp_path, check=True, capture_output=True)
    for n, (body, expected) in enumerate(cases):
        words = ["./pan", "-a", "-w10", "-N", f"n{n}"]
        said = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True).stdout
        phrase = {None: "errors: 0", "loop": "pan:1: acceptance cycle"}.get(expected)
        assert (phrase or f"violated  !((n=={expected}))") in said, body


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_matches_under_the_chosen_fairness(load, engine):
    design = load(from_spin("[]<>p && <>[]!q"), CHOOSER, "odd {name}'s *")
    assert outcome(design, engine, "odd {name}'s *") is None
    assert outcome(design, engine, "odd {name}'s *", fairness="none") == "loop"


def random_formula(rng, depth):
    if not depth:
        return (rng.choice(["p", "q", "r", "(!p)", "(!r)"]),) * 2
    a, b = random_formula(rng, depth - 1), random_formula(rng, rng.randrange(depth))
    shape = rng.choice(["[]{}", "<>{}", "!{}", "{} U {}", "{} && {}", "{} || {}", "{} -> {}"])
    hume = shape.replace("U", "until")
    return f"({shape.format(a[0], b[0])})", f"({hume.format(a[1], b[1])})"


def test_claims_from_spin_agree_with_the_same_formulas_as_properties(load):
    rng, seen = random.Random(5), set()
    for _ in range(12):
        ltl, hume = random_formula(rng, 2)
        outer = rng.choice(["[]", "<>", "[]<>", "<>[]", "[]<>p && <>[]"])
        design = load(from_spin(outer + ltl), f"{CHOOSER} never direct: {outer} {hume};")
        fairness = rng.choice(["strong", "weak", "none"])
        results = humec.verify(design, engine="abc", only=["direct", "claim"], fairness=fairness)
        assert results[0].verdict == results[1].verdict, outer + ltl
        seen.add(results[0].verdict)
    assert seen == {"holds", "violated"}


def test_the_replay_accepts_only_a_label_that_is_on_a_loop(load):
    def matches(body, row, loop):
        claim = load(f"never {{ {body} }}").network.checks[-1].claim
        return Matcher(claim, lambda _: row, len(row)).on_lasso(loop) is not None

    assert matches("do :: skip :: c1 -> break od; accept: do :: c1 od", [0, 1], 1)
    assert not matches("do :: skip :: c1 -> break od; accept: do :: c1 od", [0, 1], 0)
    assert not matches("do :: skip :: break od; accept: skip; do :: skip od", [0], 0)
    assert matches("a: c1; c1; c1; accept: c1; goto a", [1], 0)


@pytest.mark.parametrize(
    ("text", "code", "place", "words"),
    [
        ("never { noot[aap]@mies }", "E0502", "1:13", "remote references"),
        ("never { noot@mies }", "E0502", "1:13", "remote references"),
        ("never { _last == 1 }", "E0502", "1:9", "`_last`"),
        ("never { do :: np_ od }", "E0502", "1:15", "`np_`"),
        ("never { pc_value(1) > 2 }", "E0502", "1:9", "`pc_value`"),
        ("never { !enabled(1) }", "E0502", "1:10", "`enabled`"),
        ("never { c1 = 1 }", "E0502", "1:12", "assignments"),
        ("never { c!1 }", "E0502", "1:10", "channels"),
        ("never { c?x }", "E0502", "1:10", "channels"),
        ("never { byte x; skip }", "E0502", "1:9", "declarations"),
        ("byte x;\nnever { skip }", "E0502", "1:1", "only one"),
        ("never { skip }\nnever { skip }", "E0502", "2:1", "only one"),
        ("#define p (n > 1)\nnever { p }", "E0502", "1:14", "`>`"),
        ("#define f(x) x\nnever { skip }", "E0502", "1:1", "no parameters"),
        ("never { erly }", "E0503", "1:9", "did you mean `early`"),
        ("#define a b\n#define b a\nnever { a }", "E0503", "3:9", "`a`"),
        ("never { sooner_or_later }", "E0503", "1:9", "one cycle"),
        ("never { number }", "E0503", "1:9", "one cycle"),
        ("", "E0501", "1:1", "no claim"),
        ("never { do :: c1 }", "E0501", "1:18", "`od`"),
        ("never { (c1 -> c2) }", "E0501", "1:13", "!a || b"),
        ("never { /* c1 }", "E0501", "1:9", "never closed"),
        ("never { a: goto a }", "E0504", "1:12", "without taking a step"),
        ("never { start: goto strat }", "E0504", "1:21", "did you mean `start`"),
        ("never { break }", "E0504", "1:9", "not in a `do`"),
        ("never { skip; else }", "E0504", "1:15", "start an option"),
        ("never { do :: accept: c1 od }", "E0504", "1:15", "before the `do`"),
        ("never { atomic { do :: c1 od } }", "E0504", "1:18", "`atomic`"),
        ("never {\n" + "if :: " * 200 + "c1" + " fi" * 200 + "}", "E0505", "2:607", "nested"),
        (
            "".join(f"#define m{n} m{n + 1} m{n + 1}\n" for n in range(40)) + "never { m0 }",
            "E0505",
            "41:9",
            "tokens",
        ),
    ],
    ids=lambda each: each[:30],
)
def test_refusals(load, text, code, place, words):
    with pytest.raises(humec.CompileError) as caught:
        load(text)
    (problem,) = caught.value.diagnostics
    assert problem.code == code
    assert problem.source.location(problem.labels[0].span).endswith(f"claim.pml:{place}")
    assert words in f"{problem.message} {problem.fix}"


def test_a_stem_must_be_a_new_name(load):
    for name in ("deadlock", "runtime", "mine"):
        with pytest.raises(humec.CompileError, match="E0506"):
            load("never { skip }", COUNTER + "invariant mine: counting;", name)


def test_deep_conditions_and_windows_files_survive_pickling(load):
    text = "\ufeff#define P \\\r\n c1\r\nnever x { // c2\r\n" + "(!" * 2000 + "P" + ")" * 2000 + "}"
    assert outcome(pickle.loads(pickle.dumps(load(text)))) == 1


def test_damaged_claims_load_or_are_refused(load):
    rng, refused = random.Random(1), 0
    words = ("#define s ( q ) \n " + from_spin("p U (s && []r)")).split(" ")
    spare = [*words, "else", "break", "if", "fi", "#", "/*", ":", "@", "\\", "é", "\0", "a:"]
    for _ in range(100):
        damaged = list(words)
        at = rng.randrange(len(damaged))
        damaged[at : at + rng.randrange(3)] = rng.choices(spare, k=rng.randrange(3))
        try:
            load(" ".join(damaged), CHOOSER)
        except humec.CompileError as error:
            refused += "claim.pml:" in str(error)
    assert 50 < refused < 100


def test_a_trace_points_into_the_claim_and_replays_without_its_file(tmp_path):
    program, finite, endless = tmp_path / "p.hume", tmp_path / "soon.pml", tmp_path / "ever.pml"
    program.write_text(COUNTER)
    finite.write_text("never {\n  do\n  :: assert(early)\n  od\n}\n")
    endless.write_text("never {\n  do :: skip :: break od;\naccept: do :: late od\n}\n")
    claims = ["--never", finite, "--never", endless]
    done = forked_command("verify", program, *claims, "--engine", "abc", "--json")
    assert done.returncode == 1
    names = [each["name"] for each in json.loads(done.stdout)["results"]]
    assert names[-2:] == ["soon", "ever"]
    (tmp_path / "report.json").write_text(done.stdout)
    finite.unlink()
    endless.unlink()
    for name, place in (("soon", "soon.pml:3:6"), ("ever", "ever.pml:3:1")):
        replayed = forked_command(
            "run", program, "--replay", tmp_path / "report.json", "--only", name
        )
        assert replayed.returncode == 1
        assert place in replayed.stderr
        assert "clock.value" in replayed.stderr
    missing = forked_command("verify", program, *claims)
    assert missing.returncode == 2
    assert "soon.pml" in missing.stderr
