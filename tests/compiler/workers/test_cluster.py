"""`--cluster`, on a real scheduler and workers. They share no current folder with the client."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

import humec
import humec.hooks
from humec._cli.main import main
from humec._verify import driver
from humec._verify.job import Options
from humec._verify.plan import plan
from support.cluster import Cluster, assert_idle, vacant_address
from support.paths import ROOT
from support.running import one_box
from support.tools import processes_in, wait_for

PLUGIN = Path(__file__).with_name("told_engine.py")
COUNTER = """
import "limit.hume";
stream output to "std_out";
box count in (n :: word 4) out (n' :: word 4, shown :: word 4)
match n -> (if n == LAST then 0 else n + 1, n);
wire count (count.n' initially 0) (count.n, output);
define seven = count.shown == 7;
invariant small: count.shown < 6;
property wraps: always eventually count.shown == 0;
"""
CLAIM = "never { do :: seven -> break :: else od }"

pytestmark = pytest.mark.filterwarnings("ignore:.*waiting for:RuntimeWarning")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    return tmp_path_factory.mktemp("marks")


def program(*names):
    return one_box("bool", "bool", "x -> x", "".join(f"invariant {n}: true;" for n in names))


def told(cluster, *names, **options):
    design = humec.loads(program(*names), plugins=[PLUGIN])
    return humec.verify(design, engine="told", only=names, cluster=cluster.address, **options)


@contextmanager
def client(cluster, folder, *names):
    """The command, for those checks."""
    (folder / "told.hume").write_text(program(*names))
    arguments = [folder / "told.hume", "--plugin", PLUGIN, "--engine=told"]
    arguments += [f"--cluster={cluster.address}", *(f"--only={name}" for name in names)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-m", "humec", "verify", *arguments], **pipes
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def tools_of(worker):
    return [pid for pid, name in processes_in(worker.tools).items() if name == "sleep"]


def is_stopped(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    except psutil.Error:
        return False


class TestTwoThreads:
    @pytest.fixture(scope="class")
    @classmethod
    def worker(cls, cluster, marks):
        with cluster.worker(threads=2, megabytes=2000, MARKS=str(marks)) as started:
            yield started

    def test_it_gives_what_a_local_run_does_with_no_file_and_no_tool(
        self, cluster, worker, write, tmp_path, monkeypatch
    ):
        files = [write(COUNTER), write("constant LAST = 5;", "limit.hume"), write(CLAIM, "c.pml")]
        files.append(shutil.copy(PLUGIN, "told.py"))
        designs = [
            humec.load(files[0], never="c.pml", defines={"LAST": n}, plugins="told.py")._loaded
            for n in (5, 9)
        ]
        for each in files:
            Path(each).unlink()

        def outcome(**options):
            work, words = plan(designs, Options("abc", **options)), set()
            listener = driver.Listener()
            listener.progress = lambda job, said: words.add(said)
            results = [each.to_json() | {"seconds": 0} for each in driver.run(work, listener)]
            assert "abc: replaying the run in the simulator" in words
            return results, [each.to_json() for each in driver.cover_rules(work)]

        local = outcome()
        assert [r["verdict"] for r in local[0] if r["name"] == "small"] == ["holds", "violated"]
        monkeypatch.setattr("humec.plugins.abc.tools.find_abc", lambda: None)
        assert outcome(cluster=cluster.address) == local
        assert_idle(worker)

    def test_searches_share_states(self, cluster, worker):
        text = COUNTER.replace('import "limit.hume"', "constant LAST = 5")
        design = humec.loads(text + "invariant smaller: count.shown < 5;")
        results = humec.verify(
            design, engine="spin", only=["small", "smaller"], cluster=cluster.address
        )
        assert [each.verdict for each in results] == ["holds", "violated"]

    def test_a_search_is_told_of_lemmas(self, cluster, worker):
        _, leaning = told(cluster, "helper", "leaning", timeout=30)
        assert "helper" in leaning.notes

    def test_limits_and_the_default_share_of_the_workers_memory(self, cluster, worker):
        share, deaf = told(cluster, "share", "deaf", timeout=1)
        assert "500 MB" in share.notes
        assert deaf.reason == "no answer within 1 s; raise --timeout"
        [hoard] = told(cluster, "hoard", memory=30)
        assert hoard.reason == "no answer within 30 MB of memory; raise --memory"
        assert_idle(worker)

    def test_a_search_that_kills_each_host_is_given_up_alone(self, cluster, worker, marks):
        killer, bystander = told(cluster, "killer", "bystander")
        assert (killer.verdict, killer.exit_code, bystander.verdict) == ("unknown", 4, "holds")
        assert f"lost its worker 3 times; the last one, {worker.address}," in killer.reason
        assert len([*marks.glob("killer *")]) == 3
        assert_idle(worker)

    def test_a_killed_client_leaves_nothing_running_or_paused(self, cluster, worker, tmp_path):
        with client(cluster, tmp_path, "endless_1", "endless_2", "endless_3"):
            wait_for(lambda: sorted(map(is_stopped, tools_of(worker))) == [False, False, True])
        assert_idle(worker)


def test_two_clients_take_turns_and_ctrl_c_leaves_nothing(cluster, marks, tmp_path, monkeypatch):
    from humec._workers.cluster.link import Link

    requests, request = [], Link.request
    monkeypatch.setattr(Link, "request", lambda *given: requests.append(request(*given)))
    with (
        cluster.worker(MARKS=str(marks)) as worker,
        client(cluster, tmp_path, "endless") as first,
        ThreadPoolExecutor() as pool,
    ):
        [tool] = wait_for(lambda: tools_of(worker))
        # Its wait for the one thread is longer than its timeout.
        second = pool.submit(told, cluster, "nap", timeout=3)
        wait_for(lambda: is_stopped(tool))
        assert [each.verdict for each in second.result()] == ["holds"]
        assert len(requests) < 10, "it did not wait for its seat"
        wait_for(lambda: not is_stopped(tool))
        first.send_signal(signal.SIGINT)
        output, errors = first.communicate()
        assert (first.returncode, output) == (130, "")
        assert all("waiting for" in line for line in errors.splitlines())
        assert_idle(worker)


def test_workers_join_late_and_one_is_killed_in_mid_search(cluster, marks, tmp_path):
    with client(cluster, tmp_path, "meet_1", "meet_2") as early:
        assert "has no workers; waiting for one to join" in early.stderr.readline()
        with cluster.worker(MARKS=str(marks)) as first:
            # Both searches have started on the first, so one of them must move.
            wait_for(lambda: any(map(is_stopped, processes_in(first.home))))
            with cluster.worker(MARKS=str(marks)) as second, ThreadPoolExecutor() as pool:
                assert "2 checks: 2 hold" in early.communicate(timeout=60)[0]
                running = pool.submit(told, cluster, "again", timeout=30)
                [victim] = wait_for(lambda: [*filter(tools_of, (first, second))])
                victim.process.kill()
                assert_idle(victim)
                [result] = running.result()
    assert result.verdict == "holds"
    assert float(result.notes[0]) < 1, "the lost second was charged"


def test_unfit_workers_are_named_and_give_no_verdict(cluster, marks, tmp_path):
    """The odd worker has no PATH, and whichever humec is put before the real one."""
    shadow, design = tmp_path / "humec", humec.loads(program("plain"))
    settings = {"PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1", "PATH": str(tmp_path)}

    def verify(**options):
        return humec.verify(design, only="plain", cluster=cluster.address, **options)

    with cluster.worker(**settings) as odd:
        [result] = verify(engine="spin")
        assert (result.verdict, result.exit_code) == ("unknown", 4)
        assert result.reason.startswith(f"on the worker {odd.address}: spin is missing")
        shadow.mkdir()
        (shadow / "_digest.py").write_text("def code_digest(): return 'edited'")
        for code, words in {
            "raise ImportError('gone')": "has no humec: gone",
            "__version__ = '0.0.1'": f"has humec 0.0.1, and this is {humec.__version__}",
            f"__version__ = {humec.__version__!r}": "has another build of humec",
        }.items():
            (shadow / "__init__.py").write_text(code)
            with pytest.raises(humec.HumecError, match=f"the worker {odd.address} {words}"):
                verify()
        with cluster.worker(MARKS=str(marks)) as fit:
            with pytest.warns(RuntimeWarning, match=f"{odd.address} has another .* without it"):
                assert {each.verdict for each in told(cluster, "share_1", "share_2")} == {"holds"}
            assert_idle(odd)
            # A module is sent by name, and the workers do not have this one.
            design = humec.loads(program("plain"), plugins=[sys.modules[__name__]])
            with pytest.raises(humec.HumecError, match=f"{fit.address} cannot load a plugin"):
                verify()
            # The odd one now lacks only the tool, and is the first to get a search.
            shutil.rmtree(shadow)
            design = humec.loads(program("plain", "plain_2", "plain_3"))
            fit.process.send_signal(signal.SIGSTOP)
            lacking = f"{odd.address} cannot run `spin`: spin is missing.* without it"
            with pytest.warns(RuntimeWarning, match=lacking) as said, ThreadPoolExecutor() as pool:
                options = {"only": "plain*", "engine": "spin", "cluster": cluster.address}
                running = pool.submit(humec.verify, design, **options)
                try:
                    wait_for(lambda: any("`spin`" in str(each) for each in said.list), 20)
                finally:
                    fit.process.send_signal(signal.SIGCONT)
                assert {each.verdict for each in running.result()} == {"holds"}


@humec.hooks.hookimpl
def humec_engines():
    return []


def test_verdicts_outlive_the_scheduler_and_searches_do_not(tmp_path):
    with (
        Cluster(tmp_path) as own,
        own.worker() as worker,
        client(own, tmp_path, "share", "endless") as process,
    ):
        assert process.stdout.readline().startswith("holds")
        wait_for(lambda: tools_of(worker))
        own.scheduler.process.kill()
        output, errors = process.communicate(timeout=60)
        assert f"lost the connection to the scheduler at {own.address}\n" in output
        assert process.returncode == 4
        assert all("waiting for" in line for line in errors.splitlines())
        assert_idle(worker)


def test_nobody_at_the_address(capfd, caplog):
    import dask.config

    example, threads = str(ROOT / "examples/counter.hume"), threading.active_count()
    with vacant_address() as address, dask.config.set({"distributed.comm.timeouts.connect": 0.2}):
        assert main(["verify", example, "--json", "--cluster", address]) == 4
    output, errors = capfd.readouterr()
    message = f"no Dask scheduler answers at {address}"
    assert (errors, caplog.text) == (f"error: {message}\n", "")
    assert json.loads(output)["errors"][0]["message"] == message
    assert threading.active_count() <= threads


def test_something_else_at_the_address():
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        address = f"127.0.0.1:{server.getsockname()[1]}"
        running = pool.submit(humec.verify, humec.loads(program()), cluster=address)
        server.settimeout(30)
        with server.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            with pytest.raises(humec.HumecError, match="something else does"):
                running.result()


@pytest.mark.parametrize(
    "address", ["", "127.0.0.1", "127.0.0.1:port", "127.0.0.1:99999", "http://127.0.0.1:1", ":1"]
)
def test_what_is_no_address(address):
    with pytest.raises(humec.UsageError, match="is not the address of a Dask scheduler"):
        humec.verify(humec.loads(program()), cluster=address)


def test_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(
        humec.UsageError, match=r"^--cluster needs Dask: .* -m pip install distributed$"
    ):
        humec.verify(humec.loads(program()), cluster="127.0.0.1:1")


def test_a_plugin_that_cannot_travel():
    class Plugin:
        lock = threading.Lock()
        humec_engines = humec.hooks.hookimpl(lambda self: [])

    with vacant_address() as address, pytest.raises(humec.UsageError, match="cannot be sent"):
        humec.verify(humec.loads(program(), plugins=[Plugin()]), cluster=address)
