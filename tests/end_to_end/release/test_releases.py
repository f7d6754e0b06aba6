"""What worked with a release still works. README.md describes the fixtures."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.parts import expected_output, write_design
from support.running import command, forked_command
from support.surface import surface

RELEASES = sorted(Path(__file__).with_name("fixtures").iterdir())
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)

# The release proved this, though `first + used` overflows in a large enough buffer.
CORRECTED = {"2e18d7d": {"Buffer.thread1:21:15:range": "violated"}}


def test_golden_files(release):
    done = command("test", "examples", "programs", cwd=release)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{len([*release.glob('*/*.hume')])} passed" in done.stdout


def test_harpo_programs(release):
    done = forked_command("verify", "--json", *sorted(release.glob("harpo/*.harpo")))
    report = json.loads(done.stdout)
    assert report["results"] and not report["errors"]
    others = {
        each["name"]: each["verdict"] for each in report["results"] if each["verdict"] != "holds"
    }
    assert others == CORRECTED.get(release.name, {})


def replay(release, path, result, *flags):
    done = forked_command("run", result["file"], "--replay", path, *flags, cwd=release)
    outcome = "reached" if result["kind"] == "cover" else "violated"
    assert f"`{result['name']}` is {outcome} in this replay" in done.stderr, done.stderr
    assert done.returncode == (outcome == "violated")


def test_stored_reports_and_traces(release):
    traced = {}
    for report in release.glob("reports/*.json"):
        for result in json.loads(report.read_text())["results"]:
            if result["trace"]:
                traced[f"{report.stem}.{result['name']}"] = result
                replay(release, report, result, "--only", result["name"])
    traces = [*release.glob("traces/*.json")]
    assert traces
    for trace in traces:
        replay(release, trace, traced[trace.stem])


def test_api_surface(release):
    then = dict(map(json.loads, (release / "surface.jsonl").read_text().splitlines()))
    now = surface(json.loads((release / "modules.json").read_text()))
    assert then.keys() - now.keys() == set()
    for name, old in then.items():
        new = now[name]
        assert [each for each in new if each in old] == old, name
        positional = [each for each in old if each[1].startswith("POSITIONAL")]
        assert new[: len(positional)] == positional, name
        added = [each for each in new if each not in old]
        assert all(default is not None for _, _, default in added), name


def through_verilog_plugin(release, program, stdin, tmp_path):
    # With no installed plugin, these back ends can come only from the release's copy.
    env = os.environ | {
        "HUMEC_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONPATH": str(release),
        "TMPDIR": str(tmp_path),  # Icarus hands this to a shell.
    }
    plugin = release / "humec_verilog/__init__.py"
    for backend in "verilog", "verilog-testbench":
        out = tmp_path / f"{backend}.v"
        done = command("-b", backend, program, "--plugin", plugin, "-o", out, env=env)
        assert (done.returncode, done.stderr) == (0, "")

    def run(*arguments, **options):
        return subprocess.check_output(arguments, cwd=tmp_path, env=env, timeout=60, **options)

    run("iverilog", "-g2005", "-o", "sim", "verilog.v", "verilog-testbench.v")
    return run("vvp", "-n", "sim", "+cycles=100", input=stdin)


@pytest.mark.parametrize("name", ["adder", "fifo", "traffic_lights"])
def test_verilog_plugin(release, name, tmp_path):
    program = release / f"examples/{name}.hume"
    stdin = program.with_suffix(".stdin").read_bytes()
    printed = through_verilog_plugin(release, program, stdin, tmp_path)
    assert printed == (program.with_suffix(".golden") / "run.stdout").read_bytes() != b""


def test_verilog_plugin_on_a_design_built_from_parts(release, tmp_path):
    printed = through_verilog_plugin(release, write_design(tmp_path), b"", tmp_path)
    # It knows nothing of `expression`, which gives the first two lines.
    assert printed.decode().splitlines() == expected_output().splitlines()[2:]
