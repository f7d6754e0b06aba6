"""A real Dask scheduler and workers on the loopback address, each in a process of its own."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

from support.tools import assert_nothing_left, processes_in, wait_for

# Straight to the classes: the `dask` command takes twice as long to start.
_SERVE = """
import asyncio, os, sys, distributed
async def serve(name):
    async with distributed.{} as server:
        with open(name + ".new", "w") as file:
            file.write(server.address)
        os.rename(name + ".new", name)
        await server.finished()
asyncio.run(serve(sys.argv[1]))
"""
_LOCAL = "host='127.0.0.1', port=0, dashboard=False, dashboard_address='127.0.0.1:0'"
_QUIET = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES": "[]",
    "DASK_DISTRIBUTED__WORKER__HTTP__ROUTES": "[]",
}


@contextmanager
def _server(folder, call, environment):
    """Its `tools` is the folder for its temporary files, and `home` is its current one."""
    home, tools = folder / "home", folder / "tools"
    home.mkdir(parents=True)
    tools.mkdir()
    settings = {"TMPDIR": str(tools), "DASK_TEMPORARY_DIRECTORY": str(folder / "dask")}
    command = [sys.executable, "-c", _SERVE.format(call), folder / "address"]
    environment = {**os.environ, **_QUIET, **settings, **environment}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            wait_for(lambda: (folder / "address").exists() or process.poll() is not None)
            assert process.poll() is None, (folder / "log").read_text()
            address = (folder / "address").read_text()
            yield SimpleNamespace(address=address, process=process, home=home, tools=tools)
        finally:
            process.send_signal(signal.SIGKILL)
    assert_nothing_left(tools)
    assert_nothing_left(home)


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder, self._workers = folder, 0
        self.scheduler = self.enter_context(_server(folder / "s", f"Scheduler({_LOCAL})", {}))
        self.address = self.scheduler.address

    def worker(self, threads=1, megabytes=4000, **environment):
        """A context manager. At its end the worker is killed, and must leave nothing behind."""
        self._workers += 1
        limits = f"nthreads={threads}, memory_limit={megabytes * 2**20}"
        call = f"Worker({self.address!r}, {limits}, {_LOCAL})"
        return _server(self._folder / f"w{self._workers}", call, environment)


def assert_idle(worker):
    """It has no search, tool, host process or folder."""
    assert_nothing_left(worker.tools)
    wait_for(lambda: set(processes_in(worker.home)) <= {worker.process.pid}, 10)


@contextmanager
def vacant_address():
    """Nobody listens there, and nobody else can."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
