"""`run --random`, on both simulators."""

from support.c import run_on_both, switching_at_once
from support.simulation import humec_run


def echo(type_, more=""):
    return f"""stream input from "absent.txt"; stream output to "std_out";
    data Inner = A | B (int 5) | C bool (word 70); data Outer = X Inner | Y | Z (word 33);
    box echo in (a :: {type_}) out (b :: {type_}) match x -> x;
    wire echo (input) (output); {more}"""


def test_the_seed_decides_well_formed_values_on_every_simulator(write):
    path = write(echo("(vector 2 of Outer, word 200, int 64)", "invariant same: input == output;"))
    arguments = path, "--random", "--cycles", "1100", "--seed", str(-(1 << 70) - (1 << 40) - 3)
    status, out, _ = outcome = run_on_both(*arguments)
    assert (status, len(set(out.splitlines())) > 1000) == (0, True)
    assert {"A", "B", "C", "X", "Y", "Z", str((1 << 200) - 1)} <= set(out.split())
    with switching_at_once():
        assert humec_run(*arguments) == outcome
    assert not out.startswith(humec_run(path, "--random", "--cycles", "3")[1])


def test_values_meet_narrow_assumptions(write):
    path = write(echo("word 80", "assume few: input < 3 || input == 0x123456789ABCDEF012;"))
    _, out, _ = run_on_both(path, "--random", "--cycles", "200")
    assert set(map(int, out.split())) == {0, 1, 2, 0x123456789ABCDEF012}


def test_an_assumption_that_chance_cannot_meet(write):
    path = write(echo("word 64", "assume rare: input * 0x9E3779B97F4A7C15 == 12345;"))
    status, _, err = run_on_both(path, "--random")
    assert (status, "none of 10,000 random values for `input`" in err) == (2, True)


def test_a_note_names_the_assumptions_that_are_not_obeyed(write):
    path = write(echo("word 8", "assume low: output < 9;"))
    status, _, err = humec_run(path, "--random", "--cycles", "1")
    assert (status, "may break `low`" in err) == (0, True)
