import pytest
from trust.compare import compare_seed

import humec
from humec.plugins.induction import abstraction, questions
from humec.plugins.induction.engine import InductionEngine
from humec.plugins.induction.solvers import finding
from support.calls import Calls
from support.paths import ROOT

# `same` follows from `twins`, but from no number of earlier cycles of its own.
TWINS = """
box b in (go :: bool) out (o :: bool) state (x, y :: word 16, z :: word 2)
match true -> (o = x != 21 || y == 21, x = x + 3, y = y + {step}, z = z + 1) |
  false -> (z = z + 1);
stream i from "std_in"; stream o to "std_out"; wire b (i) (o);
invariant same: o;
"""


def verify(text, only, no_passes=("guess-invariants",), **options):
    design = humec.loads(text, no_passes=no_passes)
    [result] = humec.verify(design, engine="induction", only=only, timeout=60, **options)
    return result


@pytest.fixture(params=["bitwuzla", "z3"])
def solver(request, monkeypatch):
    monkeypatch.setattr(finding, "_DISTRIBUTIONS", {request.param: ""})


def test_a_proof_lists_just_the_helpers_that_it_needs(solver):
    helpers = "invariant idle: b.z != 3 || b.z > 2; invariant wrong: b.z < 3;"
    result = verify(TWINS.format(step=3) + helpers + "invariant twins: b.x == b.y;", "same")
    assert (result.verdict, result.uses) == ("holds", ("twins",))


def test_without_the_helper_there_is_no_proof_unless_it_is_guessed():
    result = verify(TWINS.format(step=3), "same", depth=3)
    assert (result.verdict, result.safe_cycles) == ("unknown", 3)
    result = verify(TWINS.format(step=3), "same", no_passes=())
    assert (result.verdict, result.uses) == ("holds", ())


@pytest.mark.parametrize(
    "helper",
    [
        "b.x == b.y",  # True at first.
        "b.x == b.y && b.x != b.y",  # Inductive, and false from the start.
        "b.x == b.y || 1 div (b.x - b.x) == 0",  # Never false, as it fails instead.
    ],
)
def test_a_false_helper_props_up_nothing(solver, helper):
    text = TWINS.format(step="(if x == 18 then 4 else 3)") + f"invariant helper: {helper};"
    result = verify(text, "same")
    assert (result.verdict, result.shortest) == ("violated", True)
    assert len(result.to_json()["trace"]["cycles"]) == 8


def test_the_check_itself_needs_a_base_case():
    result = verify(TWINS.format(step=3) + "invariant apart: b.x != b.y;", "apart")
    assert result.verdict == "violated"


TIMER = """
box t in (load :: word 32) out (done :: bool) state (n :: word 32)
match x when n == 0 -> (done = true, n = x) | * when n != 0 -> (n = {next});
stream i from "std_in"; stream o to "std_out"; wire t (i) (o);
progress rings: present(o);
property answered: always (t.n == 9 implies eventually t.n == 0);
"""


@pytest.mark.parametrize("name", ["rings", "answered"])
@pytest.mark.parametrize(
    ("following", "verdict"),
    [
        ("n - 1", "holds"),
        ("if n == 5 then 7 else n - 1", "unknown"),
        ("if n == 5 then 5 else n - 1", "unknown"),
    ],
)
def test_a_wide_timer_is_proved_to_run_out_only_if_it_does(name, following, verdict):
    result = verify(TIMER.format(next=following), name)
    assert result.verdict == verdict
    assert verdict == "holds" or "could not rule out an endless run" in result.reason


def test_a_formula_with_no_bad_loop_may_still_have_a_bad_prefix():
    both = "property both: (always t.n != 3) && (always eventually t.n == 0);"
    assert verify(TIMER.format(next="n - 1") + both, "both").verdict == "violated"


@pytest.mark.parametrize(("when", "verdict"), [("r ^& mask != 0", "holds"), ("false", "unknown")])
def test_an_arbiter_is_proved_fair_only_if_it_takes_turns(when, verdict):
    text = (ROOT / "examples/arbiter.hume").read_text().replace("r ^& mask != 0", when)
    assert verify(text.replace("N = 3", "N = 12"), "serves5").verdict == verdict


def test_one_proof_settles_the_helpers_that_it_proved_and_no_other(tmp_path, monkeypatch):
    searches, solve = Calls(tmp_path), InductionEngine.solve

    def counted(self, task):
        searches.append(task.check.name)
        return solve(self, task)

    monkeypatch.setattr(InductionEngine, "solve", counted)
    text = TWINS.format(step=3) + "invariant wrong: b.z < 3; invariant twins: b.x == b.y;"
    design = humec.loads(text, no_passes="guess-invariants")
    results = humec.verify(design, engine="induction", only=["same", "wrong", "twins"], jobs=1)
    assert [(each.name, each.verdict, each.uses) for each in results] == [
        ("same", "holds", ("twins",)),
        ("wrong", "violated", ()),
        ("twins", "holds", ()),
    ]
    assert "wrong" in searches and "twins" not in searches


def test_abstraction_can_be_switched_off(monkeypatch):
    monkeypatch.setattr(questions, "_FIRST_TURN_SECONDS", 1e-6)
    monkeypatch.setattr(abstraction, "_narrowed", None)
    text = TWINS.format(step=3) + "invariant twins: b.x == b.y;"
    assert "TypeError" in verify(text, "same").reason
    assert verify(text, "same", no_passes="abstract-words").verdict == "holds"


def test_without_a_solver_auto_goes_on(monkeypatch):
    monkeypatch.setattr(finding, "find_spec", lambda _: None)
    text = TWINS.format(step=4)
    result = verify(text, "same")
    assert (result.exit_code, "pip install bitwuzla" in result.reason) == (4, True)
    assert humec.verify(humec.loads(text), only="same")[0].verdict == "violated"


@pytest.mark.soak
def test_the_cpu_is_proved_at_32_bits():
    design = humec.load(ROOT / "examples/cpu/bench.hume", defines={"W": "32"})
    [result] = humec.verify(design, engine="induction", only="value_ok", timeout=120)
    assert result.verdict == "holds"


def test_a_multiplier_is_proved_by_its_loop_invariant():
    text = """
    box m in (ab :: (word 16, word 16)) out (p :: word 16) state (a, b, acc :: word 16)
    match (x, y) when b == 0 -> (p = acc, a = x, b = y, acc = 0) |
      * when b != 0 -> (a = lshl a 1, b = lshr b 1, acc = if bittest b 0 then acc + a else acc);
    stream i from "std_in"; stream o to "std_out"; wire m (i) (o);
    ghost product :: word 16 = let (x, y) = m.ab in (x * y) as word 16;
    invariant loop: (m.acc + m.a * m.b) as word 16 == product;
    invariant correct: m.p == product;
    """
    result = verify(text, "correct")
    assert (result.verdict, result.uses) == ("holds", ("loop",))
    assert verify(text.replace("acc + a", "acc ^ a"), "correct").verdict == "violated"


@pytest.fixture
def hard_questions(monkeypatch):
    """So that the abstraction and the solvers for one question give every answer."""

    def new_solver(use="many"):
        solver = finding.new_solver(use)
        if use == "many":
            solver.check = lambda *_: None
        return solver

    monkeypatch.setattr(questions, "new_solver", new_solver)


def test_a_helper_is_not_spoilt_by_an_error_in_the_check_that_proved_it(hard_questions):
    text = TWINS.format(step=3).replace("same: o;", "same: o && g < 4;")
    text += "ghost g :: word 2 = g + 1; invariant twins: b.x == b.y;"
    design = humec.loads(text, no_passes=["guess-invariants", "abstract-words"])
    results = humec.verify(design, engine="induction", only=["same", "twins"], jobs=1)
    assert [each.verdict for each in results] == ["unknown", "holds"]


def test_random_programs_when_every_question_is_hard(hard_questions, monkeypatch):
    monkeypatch.setattr(abstraction, "_WIDE_BITS", (2,))
    monkeypatch.setattr("trust.compare.INDUCTION_DEPTH", 8)
    done = compare_seed(3, "induction", limit=5)
    assert not [each.fault for each in done if each.fault]
    assert {"holds", "violated"} <= {each.verdict for each in done}
