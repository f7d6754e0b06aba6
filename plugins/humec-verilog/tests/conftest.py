import subprocess

import pytest


@pytest.fixture
def tool(tmp_path):
    def run(*command, stdin=b"", check=True):
        done = subprocess.run(command, input=stdin, cwd=tmp_path, capture_output=True, timeout=180)
        assert not (check and done.returncode), (done.stdout + done.stderr).decode()
        return done

    return run


@pytest.fixture
def icarus(tool, tmp_path):
    """Builds a design's bench, and gives a function that runs it."""

    def build(design, files=("design.v", "bench.v"), **options):
        (tmp_path / "design.v").write_text(design.emit("verilog", **options))
        (tmp_path / "bench.v").write_text(design.emit("verilog-testbench", **options))
        assert tool("iverilog", "-g2005", "-o", "sim", *files).stderr == b""
        return lambda stdin=b"", *more: tool("vvp", "-n", "sim", *more, stdin=stdin, check=False)

    return build
