"""Templates, loops and -D, and the limits on what they make."""

import pytest

import humec
from support.running import errors, one_box, outputs

STREAMS = 'stream input from "std_in"; stream output to "std_out";\n'
ADD = "template Add (K) in (x :: word 8) out (y :: word 8) match x -> x + K;\n"
CHAIN = f"""{STREAMS}{ADD} constant N = 3;
for i = 1 to N instantiate Add (i * i) as add{{i}};
for i = 1 to N - 1 wire add{{i}}.y to add{{i + 1}}.x;
wire input to add1.x; wire add{{N}}.y to output;
for i = 1 to N invariant grows{{i}}: (add{{i}}.x + i * i) mod 256 == add{{i}}.y;
"""


def names(text):
    ring = "template T in (x :: bool) out (y :: bool) match x -> x;"
    design = humec.loads(ring + text)
    return [box.name for box in design.network.boxes]


def test_a_loop_of_instances_sized_from_outside():
    assert outputs(CHAIN, [0]) == [14]
    assert outputs(CHAIN, [0], defines={"N": "2 + 2"}) == [30]
    assert [check.name for check in humec.loads(CHAIN).network.checks][-1] == "grows3"


@pytest.mark.parametrize(
    ("defines", "message"),
    [
        ({"M": 1}, "no constant `M`"),
        ({"N": "1 +"}, "-D N=1 \\+: expected"),
        ({"N": "true"}, "found bool"),
    ],
)
def test_a_bad_override(defines, message):
    with pytest.raises(humec.HumecError, match=message):
        humec.loads(CHAIN, defines=defines)


def test_boxes_run_in_the_order_in_which_they_are_made():
    assert names(
        """for i = 0 to 3 except (1, 2) { instantiate T as a{i}; replicate c as b{i}_x;
            wire a{i} (b{i}_x.y) (b{i}_x.x) }
        for i = 1 to 2 for j = i to 2 { instantiate T as g{i}x{j}; wire g{i}x{j}.y to g{i}x{j}.x; };
        for i = 1 to 0 instantiate T as none;
        instantiate T as d * 2; replicate d1 as c; wire c.y to c.x; wire d1 (d2.y) (d2.x);"""
    ) == ["a0", "b0_x", "a3", "b3_x", "g1x1", "g1x2", "g2x2", "d1", "d2", "c"]


def test_indices_are_constants_in_patterns_and_types():
    text = """for i = 2 to 2 { stream in{i} from "std_in"; stream output to "std_out";
    box b{i} in (x :: word (i + 1)) out (y :: vector i of bool) match i -> <<true, true>>
      | _ -> <<k == i for k = 1 to i>>;
    wire b{i} (in{i}) (output); }"""
    assert outputs(text.replace("in{i}", "input"), [2, 3]) == [(True, True), (False, True)]
    assert errors(text) == ()


def test_instances_share_their_checked_rules():
    text = """for i = 1 to 3000 { box b{i} in (x :: bool) out (y :: bool) match x -> x;
    wire b{i}.y to b{i}.x initially true; }"""
    assert len({box.behaviour for box in humec.loads(text).network.boxes}) == 1


def test_instances_differ_by_a_parameter_that_is_named_only_by_splicing():
    text = """template Add (K1) in (x :: word 8) out (y :: word 8) match x -> x + K{1};
    instantiate Add (1) as a; instantiate Add (5) as b;
    stream input from "std_in"; stream output to "std_out";
    wire input to a.x; wire a.y to b.x; wire b.y to output;"""
    assert outputs(text, [0]) == [6]


def functions(body, depth):
    clauses = [f"f{n + 1} x = {body.format(f=f'f{n}')};" for n in range(depth)]
    return one_box("word 64", "word 64", f"x -> f{depth} x", "f0 x = x * x;" + "".join(clauses))


def test_functions_that_call_each_other_twice_do_not_blow_up():
    assert outputs(functions("{f} x + {f} x", 60), [3]) == [9 * 2**60 % 2**64]
    assert outputs(functions("{f} x ^| {f} (x + 1)", 50), [0]) == [4093]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(functions("{f} ({f} x)", 50), marks=pytest.mark.soak),
        functions("{f} x + 1", 12_000),
        ADD + "for i = 1 to 1000000000000 instantiate Add (1) as a{i};",
        ADD + "instantiate Add (1) as a * 1000000000000;",
        "for i = 1 to 5000 for j = 1 to 5000 for k = 1 to 5000 wire a to b;",
        "type T = vector 1000000000 of bool;",
        "type T = vector 1000 of vector 1000 of bool;",
        "constant V = <<0 for i = 1 to 1000000000>>;",
        "constant C = 2 ** 2 ** 40;",
        "constant C = lshl 1 100000;",
        "template T in (x :: vector 60000 of bool) out (y :: bool) match _ -> true;"
        "instantiate T as t * 100000;",
    ],
    ids=lambda text: text[-50:],
)
def test_too_much_is_refused(text):
    assert {each.code for each in errors(text)} == {"E0105"}


def test_nested_loops_share_one_allowance(monkeypatch):
    monkeypatch.setattr("humec._elaborate.expressions.program.BASE_STEPS", 10_000)
    text = "constant V = <<vecsum <<j for j = i to i + 1500>> for i = 1 to {}>>;" + CHAIN
    assert errors(text.replace("{}", "1")) == ()
    assert {each.code for each in errors(text.replace("{}", "1500"))} == {"E0105"}


def test_a_template_may_take_types():
    text = f"""{STREAMS} type Pair = (bool, char);
    template Twice (T, U) in (x :: T) out (y :: (T, T, U)) match x -> (x, x, 255);
    instantiate Twice (Pair, word 8) as b; wire b (input) (output);"""
    assert outputs(text, [(True, "a")]) == [((True, "a"), (True, "a"), 255)]
    assert [each.code for each in errors(text.replace("255", "U"))] == ["E0212"]
