"""What a user installs works outside the checkout, and is nothing but `humec`."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from support.paths import ROOT

GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_wheel_built_from_git_works_on_its_own(tmp_path):
    checkout, site = tmp_path / "checkout", tmp_path / "site"
    junk = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build")
    shutil.copytree(ROOT, checkout, ignore=junk)
    for step in (["init"], ["add", "."], ["commit", "-m", "Everything"]):
        run(*GIT, *step, cwd=checkout)
    run(*PIP, "wheel", "--no-deps", "-w", tmp_path, f"git+{checkout.as_uri()}")
    run(*PIP, "install", "--no-deps", "--target", site, *tmp_path.glob("humec-*.whl"))
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"bin", "humec"}

    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = run(sys.executable, "-c", "import humec.passes as p; print(p.__file__)", **options)
    assert where.startswith(str(site))
    listing = "from humec.testing import corpus; print(*dict(corpus()))"
    assert {"uart", "ring"} <= {*run(sys.executable, "-c", listing, **options).split()}
    counter = ROOT / "examples" / "counter.hume"
    assert "slice-cone" in run(site / "bin" / "humec", "list", **options)
    assert run(site / "bin" / "humec", "run", counter, "--cycles", "2", **options) == "1\n2\n"
    assert "ok" in run(
        site / "bin" / "humec", "check", counter, "--top", "std.Arbiter (2)", **options
    )
    assert "int main(" in run(site / "bin" / "humec", "-b", "c", counter, **options)
    assert "proctype clock" in run(site / "bin" / "humec", "-b", "promela", counter, **options)
    saving = ["--only=deadlock", "--engine=abc", "--out=."]
    run(site / "bin" / "humec", "verify", counter, *saving, **options)
    assert "function layOut" in (tmp_path / "report.html").read_text(encoding="utf-8")


def dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return {each.name: each for each in map(Requirement, project["dependencies"])}


@pytest.mark.parametrize(
    ("changes", "has_wheel"),
    [
        ({}, True),
        ({"sys_platform": "darwin", "platform_machine": "arm64"}, True),
        ({"platform_machine": "aarch64"}, True),
        ({"python_version": "3.15"}, False),
        ({"implementation_name": "pypy"}, False),
        ({"platform_machine": "x86"}, False),
        ({"sys_platform": "win32"}, False),
    ],
)
def test_pyosys_is_asked_for_only_where_it_has_a_wheel(changes, has_wheel):
    usual = {
        "python_version": "3.14",
        "implementation_name": "cpython",
        "sys_platform": "linux",
        "platform_machine": "x86_64",
    }
    assert dependencies()["pyosys"].marker.evaluate(usual | changes) == has_wheel


@pytest.mark.parametrize(
    ("platform", "machine", "version", "solvers"),
    [
        ("linux", "x86_64", "#1 SMP", {"bitwuzla"}),
        ("linux", "ppc64le", "#1 SMP", {"z3-solver"}),
        ("darwin", "arm64", "Darwin Kernel Version 23.6.0", {"z3-solver"}),
        ("darwin", "x86_64", "Darwin Kernel Version 24.1.0", {"z3-solver"}),
        ("darwin", "arm64", "Darwin Kernel Version 24.1.0", {"bitwuzla", "z3-solver"}),
    ],
)
def test_each_platform_gets_a_solver(platform, machine, version, solvers):
    system = {"sys_platform": platform, "platform_machine": machine, "platform_version": version}
    system |= {"python_version": "3.12", "implementation_name": "cpython"}
    markers = {name: dependencies()[name].marker for name in ("bitwuzla", "z3-solver")}
    assert {name for name, marker in markers.items() if marker.evaluate(system)} == solvers


def test_the_readmes_command_for_musl_has_every_other_dependency():
    readme = (ROOT / "README.md").read_text()
    listed = re.search(r"`pip install ([^`]*) && pip install --no-deps \.`", readme)[1].split()
    compiled = {"pyosys", "bitwuzla", "z3-solver"}
    assert {Requirement(each).name for each in listed} == dependencies().keys() - compiled
