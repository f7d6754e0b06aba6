"""Free variables, assumptions and checkers."""

import json

import pytest

import humec
from humec.hooks import Backend, hookimpl
from support.engines import ENGINES
from support.running import complaint, forked_command, one_box, simulate, verdicts

ECHO = one_box("word 2", "word 2", "x -> x")
TWO = """
box b in (x, z :: word 2) out (y :: word 2) match (x, z) -> x div z;
stream input from "std_in"; stream other from "std_in"; stream output to "std_out";
wire b (input, other) (output);
"""
WORLD = """
data D = A | B (word 1) | C;
free d :: D;
free constant k :: word 2;
assume low: k < 3;
assume differs: input != k;
assume often: always eventually input == 3;
assume never_twice: always (input == 0 implies next !(input == 0));
invariant not_k: output != k;
invariant not_two: k != 2 || !past(d == C) || d != B 1;
progress three: output == 3;
progress two: output == 2;
"""


@pytest.mark.parametrize("engine", ENGINES)
def test_every_model_checker_takes_them(engine):
    only = ["not_k", "not_two", "two", *["three"] * (engine != "spin-processes")]
    expected = {"not_k": "holds", "not_two": "violated", "two": "violated", "three": "holds"}
    assert verdicts(ECHO + WORLD, engine, only) == {name: expected[name] for name in only}


def test_what_a_run_must_meet():
    checks = """
    invariant kept: !past(k == 1) || k == 1;
    invariant well_formed: d == A || d == C || d == B 0 || d == B 1;
    invariant prefix: !(past(input == 0) && present(input) && input == 0);
    cover last_cycle: input == k;
    """
    only = ["kept", "well_formed", "prefix", "last_cycle"]
    assert verdicts(ECHO + WORLD + checks, only=only) == dict.fromkeys(only, "holds") | {
        "last_cycle": "violated"
    }


def test_a_program_with_no_stream_has_assumptions_too():
    text = "box b state (n :: word 1) fair () -> (n = 0) | unfair () -> (n = 1);"
    text += "assume a: peek(b.n) == 0; invariant p: b.n == 0;"
    assert verdicts(text, only="p") == {"p": "holds"}


def test_an_assumption_on_one_stream_allows_what_it_leaves_unknown():
    text = "assume a: (if input == 3 then input else *) == 0; cover two: input == 2;"
    found = verdicts(ECHO + text + "cover three: input == 3;", only=["two", "three"])
    assert found == {"two": "holds", "three": "violated"}


def test_a_conflict_names_a_smallest_set():
    text = """
    free constant k :: word 2;
    assume a: k != 0; assume b: k != 1; assume c: k < 2 || present(output) && !present(input);
    assume small: input < 3;
    assume late: eventually input == 3;
    invariant p: output < 3;
    """
    for result in humec.verify(humec.loads(ECHO + text), engine="induction"):
        assert (result.verdict, result.exit_code) == ("holds", 3)
        assert result.assumptions == ("`a`", "`b`", "`c`", "`small`", "`late`")
        assert result.notes == (
            "vacuous: no endless run meets the assumptions `small` and `late` together",
        )


def test_a_depth_hides_no_conflict():
    text = "box b state (n :: word 3) match () -> (n = n + 1);"
    text += "assume a: b.n < 6; invariant p: b.n < 6;"
    [result] = humec.verify(humec.loads(text), engine="induction", only="p", depth=3)
    assert (result.verdict, result.exit_code) == ("holds", 3)


@pytest.mark.parametrize(
    ("assumption", "verdict"),
    [("b.z != 0", "holds"), ("output == 1", "violated")],
)
def test_only_an_unspoilt_assumption_excuses_an_error(assumption, verdict):
    assert verdicts(f"{TWO} assume a: {assumption};", only="runtime") == {"runtime": verdict}


def test_nor_does_the_state_that_a_failing_rule_would_set():
    rules = "state (n :: word 2 initially 1) match (x, z) -> (n = x div z)"
    text = TWO.replace("match (x, z) -> x div z", rules) + "assume a: peek(b.n) == 1;"
    assert verdicts(text, only="runtime") == {"runtime": "violated"}


def test_an_error_in_an_assumption_proves_nothing():
    text = ECHO + "assume a: 3 div output > 0; invariant p: output != 0;"
    assert verdicts(text) == {"deadlock": "unknown", "runtime": "violated", "p": "violated"}


def test_a_part_assumes_only_when_it_is_the_top():
    text = """
    network N in (x :: word 2) out (y :: word 2) {
      box b in (x :: word 2) out (y :: word 2) match x -> x;
      wire b (x) (y);
      assume ones: always eventually x == 1;
      progress p: y == 1;
    };
    stream input from "std_in"; stream output to "std_out";
    instantiate N as n; wire n (input) (output);
    """
    assert verdicts(text, only=["n.ones", "n.p"]) == {"n.ones": "violated", "n.p": "violated"}
    assert verdicts(text, top="N") == {"deadlock": "holds", "top.p": "holds"}


@pytest.mark.parametrize(
    ("rules", "failing"),
    [
        ("x -> x", set()),
        ("3 -> 2 | x -> x", {"in_order"}),
        ("3 -> * | x -> x", {"fits", "in_order"}),
        ("x -> x | () -> 0", {"was_sent"}),
    ],
)
def test_in_order(rules, failing):
    bench = "import std; instantiate std.InOrder (word 2, 1) as o watching (input, output);"
    names = ["fits", "was_sent", "in_order"]
    found = verdicts(one_box("word 2", "word 2", rules, bench), only=[f"o.{n}" for n in names])
    assert found == {f"o.{n}": "violated" if n in failing else "holds" for n in names}


def test_a_watched_value_may_be_absent():
    text = """
    checker Seen (N) watches (v{i} :: word 2 for i = 1 to N) {
      for i = 1 to N invariant own{i}: present(v{i}) implies v{i} == i;
    };
    instantiate Seen (2) as s watching (if input == i then output else * for i = 1 to 2);
    instantiate Seen (1) as none watching (if 1 > 2 then output else *);
    invariant arms: present(case input of 0 -> * | n -> n) == (present(input) && input != 0);
    """
    assert verdicts(ECHO + text, only=["s.own1", "s.own2", "none.own1", "arms"]) == {
        "s.own1": "holds", "s.own2": "holds", "none.own1": "vacuous", "arms": "holds",
    }  # fmt: skip


def test_a_saved_trace_keeps_the_free_values(write):
    program = write(ECHO + WORLD)
    report = json.loads(forked_command("verify", program, "--only", "not_two", "--json").stdout)
    cycles = report["results"][0]["trace"]["cycles"]
    assert [each["free"] for each in cycles] == [{"d": "C", "k": 2}, {"d": ["B", 1], "k": 2}]

    def replay():
        return forked_command("run", program, "--replay", write(json.dumps(report), "r.json"))

    assert "`not_two` is violated" in replay().stderr
    cycles[0]["free"]["k"] = 3
    assert "the free constant `k` changes" in replay().stderr
    cycles[1]["free"]["k"] = 3
    assert "breaks the assumption `low`" in replay().stderr


def test_run_draws_free_values_and_heeds_what_is_assumed_of_them():
    def status(rest):
        result = simulate(ECHO + "free f :: word 2;" + rest, {"input": [1] * 40})
        return result.status

    assert status("invariant p: f < 3;") == "invariant"
    assert status("assume a: f < 3; invariant p: f < 3;") == "finished"
    assert status("assume a: f > 3; invariant p: output == 0;") == "invariant"


def test_the_new_words_are_still_names():
    rest = "free x = x; checker a b = a + b; watches = 1; define watching = output > watches;"
    text = one_box("word 2", "word 2", "x -> checker (free x) watches", rest)
    assert simulate(text, {"input": [1]}).outputs["output"] == [2]


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("instantiate C as c;", "E0218 `C` watches 1 value, not 0"),
        ("instantiate C as c watching (input);", "E0212 expected bool"),
        ("instantiate std.Lossy (bool) as c watching (input);", "E0218 `Lossy` is not a checker"),
        ("checker D { wire a to b; }; instantiate D as d;", "E0219 a checker holds only"),
        ("free s :: string;", "E0216"),
        ("free input :: bool;", "E0202"),
    ],
)
def test_mistakes(text, start):
    checker = "import std; checker C watches (v :: bool) { invariant p: v; };"
    assert complaint(ECHO + checker + text).startswith(start)


class Old(Backend):
    name = "old"

    def emit(self, context):
        return "text"

    @hookimpl
    def humec_backends(self):
        return [self]


@pytest.mark.parametrize("text", ["free f :: bool;", "assume a: output < 3;"])
def test_a_back_end_that_knows_nothing_of_them_is_refused(text):
    assert humec.loads(ECHO + "assume a: input < 3;", plugins=[Old()]).emit("old") == "text"
    with pytest.raises(humec.CompileError, match="E0402"):
        humec.loads(ECHO + text, plugins=[Old()]).emit("old")
