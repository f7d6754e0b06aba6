"""Reading Boogie's output. The samples are from Boogie 2.4.1 and 3.5.8."""

import pytest

from humec.hooks import LimitReached, ToolError
from humec.passes._boogie import tree as t
from humec.passes._boogie.printer import render
from humec.plugins.boogie.output import read_failures
from support.theories import procedure

PRINTED = render(
    [procedure("p", t.Assert(False, 0), t.Assert(False, 1)), procedure("q", t.Assert(True, 2))]
)
SUMMARY = "Boogie program verifier finished with 1 verified, 2 errors"
TWO = f"""\
Boogie program verifier version 2.4.1.10503, Copyright (c) 2003-2014, Microsoft.
Prover error: line 18 column 28: unknown parameter 'model_compress'
Legal parameters are:
  auto_config (bool) (default: true)
  memory_max_size (unsigned int) (default: 0)
  unicode (bool)
theory.bpl(3,12): Error BP5001: This assertion might not hold.
theory.bpl(4,12): Error BP5001: This assertion might not hold.

{SUMMARY}"""
THREE = f"""\
theory.bpl(3,12): Error: this assertion could not be proved
theory.bpl(4,12): Error: this assertion could not be proved

{SUMMARY}"""
MODEL = """\
*** MODEL
%lbl%@1 -> false
b -> true
i#20# -> (- 3)
n ->
n@0 -> 0
n@1 -> 1
r -> (- (/ 1.0 3.0))
whole -> 2.0
x@@1 -> 255bv8
y -> 9bv8
y@0 -> 0bv8
heap -> T@U!val!0
ControlFlow -> {
  0 2 -> (- 1)
  else -> 3
}
*** STATE <initial>
  y -> 9bv8
*** END_STATE
*** END_MODEL
"""
versions = pytest.mark.parametrize("output", [TWO, THREE], ids=["2", "3"])


def read(output):
    return read_failures(output.split("\n"), PRINTED)


@versions
def test_errors_are_found_by_line(output):
    assert [PRINTED.obligations[line] for line in read(output)] == [0, 1]


@versions
def test_a_model_belongs_to_the_error_before_it(output):
    models = read(output.replace("theory.bpl(4", MODEL + "theory.bpl(4"))
    values = {"b": "true", "i#20#": "-3", "r": "-1/3", "whole": "2", "x": "255", "y": "0"}
    assert models[4] == {}
    assert values.items() <= models[3].items()
    assert not {"n", "heap", "ControlFlow"} & models[3].keys()


@versions
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (SUMMARY, ""),
        (SUMMARY, f"{SUMMARY}\n{SUMMARY}"),
        (SUMMARY, f"Prover error: line 9 column 1: unknown constant x\n{SUMMARY}"),
        (SUMMARY, f"  auto_config (bool)\n{SUMMARY}"),
        (SUMMARY, f"*** MODEL\n{SUMMARY}"),
        ("1 verified", "0 verified"),
        ("1 verified", "2 verified"),
        ("2 errors", "3 errors"),
        ("2 errors", "2 errors, 1 solver exception"),
        ("(4,", "(5,"),
    ],
)
def test_anything_else_is_an_error(output, old, new):
    with pytest.raises(ToolError):
        read(output.replace(old, new))


@pytest.mark.parametrize("why", ["time out", "inconclusive", "out of resource", "out of memory"])
def test_giving_up_proves_nothing(why):
    with pytest.raises(LimitReached, match=why):
        read(f"{THREE}, 1 {why}")
