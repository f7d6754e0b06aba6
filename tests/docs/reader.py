"""Carrying out a page's blocks as a reader would. See docs/internals/contributing.md."""

import json
import os
import re
import shlex
import shutil
import site
import subprocess
import sysconfig
import tomllib
import venv

import humec

from .pages import ROOT

_MARKS = {"file", "after", "from", "slow", "top"}
_COMMANDS = {
    "humec": "from humec._cli.main import script as main",
    "pip": "from pip._internal.cli.main import main",
    "pytest": "from pytest import main",
}
_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*")


def matches(shown, output):
    """A line `...` stands for any lines, and `...` within a line for any text."""
    pattern = "".join(
        r"(?:.*\n)*?"
        if line.strip() == "..."
        else ".*".join(map(re.escape, line.rstrip().split("..."))) + r" *\n"
        for line in shown.splitlines()
    )
    return bool(re.fullmatch(pattern, "".join(f"{line}\n" for line in output.splitlines())))


class Reader:
    """Has a folder with the examples, and a virtual environment that is its own to install in."""

    def __init__(self, scratch):
        self.folder = scratch / "work"
        for name in ("examples", "plugins/humec-verilog"):
            leftovers = shutil.ignore_patterns("__pycache__", "build", "*.egg-info")
            shutil.copytree(ROOT / name, self.folder / name, ignore=leftovers)
        self._directory = self.folder
        self._last_directory = scratch / "directory"
        path = f"{_make_environment(scratch / 'venv')}{os.pathsep}{os.environ['PATH']}"
        self._environment = {
            **{key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")},
            "PATH": path,
            "COLUMNS": "100",
            "TMPDIR": str(scratch),  # Icarus hands it to a shell, so it must be plain.
            "NO_COLOR": "1",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            # The one plugin of `humec[testing]`. Ours take a second to load.
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTEST_PLUGINS": "syrupy",
        }
        self.transcript = ""

    def follow(self, block):
        try:
            assert set(block.marks) <= _MARKS, f"unknown marks: {set(block.marks) - _MARKS}"
            action = getattr(self, f"_read_{block.kind}", None)
            assert action, f"no test knows what to do with a block of kind `{block.kind}`"
            self.save(block)
            action(block)
        except Exception as error:
            error.add_note(f"in the block at {block.place}")
            raise

    def text_of(self, block):
        if "after" in block.marks:
            return (self._directory / block.marks["after"]).read_text("utf-8") + block.text
        return block.text

    def save(self, block):
        if "file" in block.marks:
            path = self._directory / block.marks["file"]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(self.text_of(block), "utf-8")

    def _read_hume(self, block):
        name = self._directory / block.marks.get("file", "example.hume")  # Imports start here.
        humec.loads(self.text_of(block), str(name), top=block.marks.get("top"))

    def _read_harpo(self, block):
        humec.loads(self.text_of(block), "example.harpo")

    def _read_json(self, block):
        json.loads(block.text)

    def _read_toml(self, block):
        tomllib.loads(block.text)

    def _read_lua(self, block):
        """An editor's set-up. tests/compiler/lsp runs the one for Neovim."""
        assert re.search(r"""["']humec["'].*["']lsp["']""", block.text)

    _read_js = _read_elisp = _read_vim = _read_lua

    def _read_python(self, block):
        compile(block.text, block.place, "exec")
        if "file" in block.marks:
            return
        if re.search(r"^def test_", block.text, re.MULTILINE):
            (self._directory / "test_block.py").write_text(self.text_of(block), "utf-8")
            self._run("pytest -q --snapshot-update test_block.py")
        else:
            self._run(f"python -c {shlex.quote(self.text_of(block))}")

    def _read_promela(self, block):
        if "file" not in block.marks:
            made = (self._directory / block.marks["from"]).read_text("utf-8")
            assert matches(f"...\n{block.text}...", made), f"this is not in:\n{made}"

    _read_verilog = _read_c = _read_promela

    def _read_text(self, block):
        for synopsis in re.findall(r"^humec .*(?:\n +.*)*", block.text, re.MULTILINE):
            self._check_flags(re.match(r"humec( [a-z]+\b)?", synopsis)[0], synopsis)

    def _read_sh(self, block):
        for command in block.text.replace("\\\n", "").splitlines():
            if "slow" in block.marks:
                self._check_flags(*re.fullmatch(r"(.*?)( --.*)", command).groups(), ROOT)
            elif command.strip():
                self._run(command)

    def _read_console(self, block):
        before, *steps = re.split(r"^\$ ", block.text.replace("\\\n", ""), flags=re.MULTILINE)
        assert not before, "a console block starts with `$ `"
        for step in steps:
            command, _, shown = step.partition("\n")
            output = self._run(command)
            assert matches(shown, output), f"`{command}` printed:\n{output}"

    def _check_flags(self, command, arguments, directory=None):
        command = command.replace(".venv/bin/", "")
        known = _FLAG.findall(self._run(f"{command} --help", directory))
        unknown = set(_FLAG.findall(arguments)) - set(known)
        assert not unknown, f"`{command}` has no {unknown}"

    def _run(self, command, directory=None):
        if command.startswith("make "):
            command, directory = command.replace("make", "make -n", 1), ROOT
        # Each command has its own shell, so a `cd` must be passed on to the next.
        note_directory = f"pwd > {shlex.quote(str(self._last_directory))}"
        script = f"trap {shlex.quote(note_directory)} EXIT\n{command}"
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script],
            cwd=directory or self._directory,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )
        stated = re.search(r"#.*\bexits? (?:with )?(\d+)", command)
        assert done.returncode == (int(stated[1]) if stated else 0), (
            f"`{command}` exited with {done.returncode}:\n{done.stdout}"
        )
        if not directory:
            self._directory = self.folder / self._last_directory.read_text().rstrip("\n")
        self.transcript += done.stdout
        return done.stdout


def _make_environment(home):
    """It sees the packages that the tests see, but installs only into itself."""
    venv.create(home, symlinks=True)
    packages = sysconfig.get_path("purelib", "venv", {"base": str(home)})
    lines = [f"import site; site.addsitedir({each!r})\n" for each in site.getsitepackages()]
    (home / packages / "outer.pth").write_text("".join(lines))
    for name, finding in _COMMANDS.items():
        script = home / "bin" / name
        script.write_text(f"#!/usr/bin/env python\n{finding}\nraise SystemExit(main())\n")
        script.chmod(0o755)
    return home / "bin"
