import pytest

from support.paths import PROGRAMS, ROOT
from support.running import forked_command

NOT = PROGRAMS / "not.hume"


def test_list_shows_every_kind_of_component():
    words = set(forked_command("list").stdout.split())
    assert {"hume", "mangle-names", "slice-cone", "promela", "python", "spin-processes"} <= words


def test_time_passes_names_just_the_passes_that_ran():
    done = forked_command("-b", "promela", NOT, "--time-passes")
    assert "proctype not" in done.stdout
    assert ("lower-types" in done.stderr, "build-machine" in done.stderr) == (True, False)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], "usage:"),
        (["verfy", NOT], "did you mean `verify`"),
        ([NOT], "choose a back end"),
        (["-b", "promella", NOT], "did you mean `promela`"),
        (["-b", "promela", NOT, "--dump-after", "mangle"], "did you mean `mangle-names`"),
        (["-b", "promela", NOT, "-o", NOT], "overwrite the source"),
        (["-b", "promela", NOT, "-o", "/nowhere/out.pml"], "cannot write"),
        (["check", NOT, "-D", "N=1"], "no constant `N`"),
        (["run", PROGRAMS], "cannot read"),
        (["check", ROOT / "tools"], "there is no .hume or .harpo file in"),
    ],
)
def test_bad_usage(arguments, expected):
    done = forked_command(*arguments)
    assert (done.returncode, done.stdout, expected in done.stderr) == (2, "", True), done.stderr


def test_a_failed_run_leaves_the_old_output(tmp_path):
    out = tmp_path / "out.pml"
    assert forked_command("-b", "promela", NOT, "-o", out).returncode == 0
    before = out.read_text()
    (tmp_path / "bad.hume").write_text("box")
    assert forked_command("-b", "promela", tmp_path / "bad.hume", "-o", out).returncode == 2
    assert (out.read_text(), len(list(tmp_path.iterdir()))) == (before, 2)
