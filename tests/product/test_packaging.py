"""What a user installs works outside the checkout, and is nothing but `humec`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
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
    assert "proctype clock" in run(site / "bin" / "humec", "-b", "promela", counter, **options)
