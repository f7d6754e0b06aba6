"""No command writes over a file that it needs, or loses one when it is cut short."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import humec
from humec._cli.main import main
from support.simulation import echo

HUMEC = [sys.executable, "-m", "humec"]
LOGGER = """box c in (n :: word 24) out (m, o, p :: word 24) match n -> (n + 1, n, n);
stream log to "log.txt"; stream output to "std_out";
wire c (c.m initially 0) (c.n, log, output);"""
BROKEN = echo("word 2") + "invariant small: output < 3;"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.hume").write_text(echo("word 8", source="in.txt", target="out.txt"))
    Path("in.txt").write_text("1 2\n")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def shell(line, program=HUMEC):
    command = ["sh", "-c", f'exec "$@" {line}', "sh", *program]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def unread(*arguments, stream="stdout"):
    """Run with a standard stream whose reader has gone."""
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        return subprocess.run([*HUMEC, *arguments], **{stream: pipe}, timeout=60).returncode


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("victim", ["p.hume", "in.txt", "plugin.py"])
@pytest.mark.parametrize(
    "line", ["run --vcd {}", "-b python -o {}", "verify --junit {}", "verify --out o", "run"]
)
def test_no_output_replaces_an_input(capsys, line, victim, link):
    Path("plugin.py").write_text("")
    Path("o").mkdir()
    name = "o/report.html" if link else f"o/../{victim}"
    if line == "run":
        Path("p.hume").write_text(echo("word 8", source="in.txt", target=name))
    if link or "--out" in line:
        (link or os.link)(Path(victim).absolute(), "o/report.html")
    before = contents()
    assert main([*line.format(name).split(), "p.hume", "--plugin", "plugin.py"]) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "run p.hume --vcd ./out.txt",
        "-b promela p.hume -o out.txt",
        "-b promela p.hume -o other.hume",
        "verify p.hume --out . --junit report.html",
        "verify p.hume --never n.pml --junit n.pml",
    ],
)
def test_no_output_replaces_another_or_a_program(capsys, line):
    Path("other.hume").write_text(LOGGER)
    Path("n.pml").write_text("never { false }")
    before = contents()
    assert main(line.split()) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert contents() == before


def test_a_trace_is_not_written_over():
    Path("p.hume").write_text(BROKEN)
    verify = ["verify", "p.hume", "--engine", "abc", "--only", "small", "--out", "."]
    assert main([*verify, "--junit", "p.small.vcd"]) == 2
    assert "testsuite" in Path("p.small.vcd").read_text()
    assert main(verify) == 1
    Path("p.hume").write_text(BROKEN.replace("std_out", "p.small.json"))
    before = contents()
    assert main(["run", "p.hume", "--replay", "p.small.json"]) == 2
    assert contents() == before


def test_output_streams_share_a_file_under_any_name():
    Path("log.txt").write_text("old\n")
    os.link("log.txt", "same.txt")
    Path("p.hume").write_text(LOGGER.replace("std_out", "same.txt"))
    assert main(["run", "p.hume", "--cycles", "2"]) == 0
    assert Path("log.txt").read_text() == "0\n0\n1\n1\n"


@pytest.fixture(params=["run", "stand-alone"])
def simulator(request):
    def make(text):
        Path("p.hume").write_text(text)
        Path("sim.py").write_text(humec.loads(text).emit("python"), "utf-8")
        return [*HUMEC, "run", "p.hume"] if request.param == "run" else [sys.executable, "sim.py"]

    return make


def test_a_redirected_file_is_not_written_over(simulator):
    done = shell("< in.txt", simulator(echo("word 8", target="in.txt")))
    assert (done.returncode, Path("in.txt").read_text()) == (2, "1 2\n")
    assert shell("--cycles 1 > log.txt", simulator(LOGGER)).returncode == 2


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, None])
def test_a_run_that_is_stopped_keeps_its_output(simulator, how):
    Path("log.txt").write_text("old\n")
    command = simulator(LOGGER)
    has_waves = "run" in command
    command += ["--vcd", "w.vcd"] * has_waves

    def with_usual_signals():
        for each in (signal.SIGINT, signal.SIGHUP):
            signal.signal(each, signal.SIG_DFL)

    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=with_usual_signals) as child:
        assert child.stdout.readline() == b"0\n"
        if how is None:
            child.stdout.close()
        else:
            child.send_signal(how)
        if how == signal.SIGINT:
            child.stdout.read()
        statuses = {None: 141 * has_waves, signal.SIGINT: 130}
        assert child.wait(60) == statuses.get(how, -(how or 0))
    logged = Path("log.txt").read_text().split()
    assert logged == [str(n) for n in range(max(1, len(logged)))]
    assert not has_waves or "#1\n" in Path("w.vcd").read_text()
    assert not list(Path().glob(".*"))


def test_reports_outlive_the_reader():
    Path("p.hume").write_text(BROKEN)
    assert unread("verify", "p.hume", "--engine", "abc", "--out", "o", "--junit", "j.xml") == 141
    assert "<failure" in Path("j.xml").read_text()
    assert Path("o/report.html").is_file()


def test_every_file_is_formatted_without_a_reader():
    for name in ("a.hume", "b.hume"):
        Path(name).write_text("constant   A=1;")
    assert unread("fmt", "a.hume", "b.hume") == 141
    assert Path("b.hume").read_text() == "constant A = 1;\n"


def test_lost_messages_leave_the_exit_code():
    assert unread("check", "missing.hume", stream="stderr") == 2


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("check p.hume >&-", 2, "cannot write to standard output: it is closed"),
        ("--help >&-", 2, "cannot write to standard output: it is closed"),
        ("-b python p.hume >&-", 2, "cannot write to standard output: it is closed"),
        ("-b promela p.hume -o p.pml <&- >&- 2>&-", 0, ""),
        ("check missing.hume 2>&-", 2, ""),
        ("fmt - <&-", 2, "cannot read standard input: it is closed"),
    ],
)
def test_closed_streams(line, code, said):
    done = shell(line)
    assert (done.returncode, done.stderr) == (code, said and f"error: {said}\n")


@pytest.mark.parametrize("line", ["<&-", "< in.txt >&-"])
def test_a_run_with_a_closed_stream(simulator, line):
    done = shell(line, simulator(echo("word 8")))
    assert (done.returncode, done.stderr.endswith(": it is closed\n")) == (2, True), done.stderr


def test_ctrl_c_is_not_lost_in_a_finalizer():
    code = """
import signal, time
from humec._runtime.process import unwinding_on_signals
class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
try:
    with unwinding_on_signals():
        Garbage()
        time.sleep(10)
except KeyboardInterrupt:
    print("stopped")"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("stopped\n", "")
