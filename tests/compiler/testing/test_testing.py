"""`humec.testing`, as a back end's author uses it."""

import re

import humec
from humec.testing import corpus, random_program, sample_run

pytest_plugins = ["pytester"]


def test_the_documented_test(pytester, pytestconfig, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "syrupy")
    page = (pytestconfig.rootpath / "docs/guide/testing.md").read_text()
    binary = "def test_bytes(hume_random_design, hume_golden):\n"
    binary += "    hume_golden(hume_random_design, 'aiger')\n"
    pytester.makepyfile(test_mine=re.search(r"```python\n(.*?)```", page, re.S)[1] + binary)

    def run(*options):
        return pytester.runpytest_subprocess("-k", "stack or two_streams or random3", *options)

    run("--snapshot-update").assert_outcomes(passed=3)
    folder = pytester.path / "__snapshots__/test_mine"
    assert (folder / "test_bytes[random3][aiger].aig").read_bytes().startswith(b"aig ")
    stack, other = (folder / f"test_back_end[{n}][python].py" for n in ("stack", "two_streams"))
    stack.write_bytes(b"# Extra\n" + stack.read_bytes())
    other.write_bytes(other.read_bytes().replace(b"\n", b"\r\n"))
    result = run()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*-# Extra*"])


def test_a_sample_run_is_what_the_simulator_does():
    statuses = set()
    for sample in [*corpus(), *(random_program(seed, wide=True) for seed in range(5))]:
        design = sample.load()
        run = sample_run(design)
        again = humec.simulate(design, run.inputs, cycles=run.cycles)
        assert (again.outputs, again.status) == (run.outputs, run.status), sample.name
        statuses.add(run.status)
    assert statuses >= {"limit", "finished", "deadlock", "fault"}


def test_sample_input_keeps_to_assumptions():
    sample = next(each for each in corpus() if each.name == "two_streams")
    assert {value % 2 for value in sample_run(sample.load()).inputs["steps"]} == {1}
