"""The whole application in a process of its own: launch, stalls of the GUI thread, and memory."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, nullcontext

from tests.benchmarks import workloads
from tests.benchmarks.measuring import empty_cache

_BARE = """
import os, pyqtgraph as pg
application = pg.mkQApp()
window = pg.PlotWidget()
window.resize(1360, 820)
window.show()
application.processEvents()
print("shown", flush=True)
os._exit(0)
"""


def _launch(*arguments):
    """Seconds until the process prints its first line, and the process."""
    empty_cache()
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    assert process.stdout.readline()
    return time.perf_counter() - start, process


def quickest_launches(commands):
    """They take turns, so that a slow spell of the machine falls on all alike."""
    times = {name: [] for name in commands}
    for _ in range(7):
        for name, arguments in commands.items():
            seconds, process = _launch(*arguments)
            times[name].append(seconds)
            process.kill()
            process.communicate()
    return {name: min(each) for name, each in times.items()}


def session_on(path, saves=True):
    """What `tests.support.stall_probe` reports of a session on this dataset."""
    _, process = _launch("-m", "tests.support.stall_probe", path, *(["save"] if saves else []))
    return json.loads(process.communicate()[0])


@contextmanager
def _busy_disk(folder):
    """Another thread writes and syncs without a pause, as a download beside the window would."""
    stop = threading.Event()

    def write():
        block = os.urandom(64 << 20)
        while not stop.is_set():
            with (folder / "noise").open("wb") as file:
                file.write(block)
                os.fsync(file.fileno())

    writer = threading.Thread(target=write)
    writer.start()
    try:
        yield
    finally:
        stop.set()
        writer.join()


def _session_rows(path, is_disk_busy):
    copy = workloads.folder() / "window" / path.name
    copy.parent.mkdir(exist_ok=True)
    shutil.copyfile(path, copy)
    try:
        with _busy_disk(copy.parent) if is_disk_busy else nullcontext():
            report = session_on(copy)
    finally:
        shutil.rmtree(copy.parent)
    name = f"{path.name}, on a busy disk" if is_disk_busy else path.name
    for phase, stall in report["stalls"].items():
        peak = f"peak so far {report['peaks'][phase] / 1e6:.0f} MB"
        yield f"Longest stall while {phase}, {name}", f"{stall:.0f} ms; {peak}", "50 ms; 500 MB on small"


def run():
    paths = workloads.small(), workloads.large()
    probes = {path.name: ("-m", "tests.support.stall_probe", path) for path in paths}
    times = quickest_launches({"bare": ("-c", _BARE), **probes})
    rows = [("Bare pyqtgraph window", f"{times['bare']:.2f} s", "")]
    for name in probes:
        result = f"{times[name]:.2f} s, {times[name] / times['bare']:.2f}x"
        rows.append((f"Launch to first thumbnails, {name}", result, "1.4x"))
    for is_disk_busy in (False, True):
        rows += [row for path in paths for row in _session_rows(path, is_disk_busy)]
    return rows
