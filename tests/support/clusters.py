"""A Dask scheduler and its workers, as processes on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Without a host, Dask would look for this machine's outside address, and serve HTTP on every interface.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened"
        time.sleep(0.02)
    return result


class Farm:
    """Each process has a home of its own, as it would on a machine of its own."""

    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], []

    def start(self):
        """The scheduler cannot import Curator, since it should not need to."""
        file = self.folder / "scheduler.json"
        self.scheduler = self._spawn(
            "scheduler", ["--port", "0", "--scheduler-file", file], "raise ImportError"
        )
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_workers(self, count, curator=None):
        """`curator` is the source of a package that takes the real one's place."""
        options = [self.address, "--no-nanny", "--nthreads", "1", "--memory-limit", "0"]
        added = [self._spawn("worker", options, curator) for _ in range(count)]
        for worker in added:
            wait_until(lambda worker=worker: "Registered to" in worker.log.read_text())
        self.workers += added
        return added

    def kill(self, worker):
        worker.kill()
        worker.wait()
        self.workers.remove(worker)

    def _spawn(self, role, options, curator):
        home = self.folder / f"{role}-{len(self.processes)}"
        home.mkdir()
        if curator is not None:
            (home / "curator").mkdir()
            (home / "curator" / "__init__.py").touch()
            (home / "curator" / "version.py").write_text(curator)
        environment = {
            **os.environ,
            **{f"XDG_{kind}_HOME": str(home) for kind in ("CACHE", "CONFIG", "DATA", "STATE")},
            "PYTHONPATH": os.pathsep.join([str(home), str(ROOT), os.environ.get("PYTHONPATH", str(ROOT))]),
            "DASK_TEMPORARY_DIRECTORY": str(home),
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK, *options]
        with (home / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)
        process.log = home / "log"
        self.processes.append(process)
        return process


@contextmanager
def running(folder, workers):
    farm = Farm(folder)
    try:
        farm.start()
        farm.add_workers(workers)
        yield farm
    finally:
        for process in farm.processes:
            process.kill()
            process.wait()


def files_in(folder):
    """Hidden ones too."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
