"""Timing, in this process and of whole commands."""

import os
import shutil
import subprocess
import sys
import threading
import time
from functools import partial
from typing import NamedTuple

from curator import folders
from curator.dataset.columns import scan_columns
from curator.opening import open_document

REPEATS = 3
_PEAK = """
import os, sys
child = os.spawnv(os.P_NOWAIT, sys.executable, [sys.executable, *sys.argv[1:]])
_, status, usage = os.wait4(child, 0)
print(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Time(NamedTuple):
    wall: float
    cpu: float

    def __str__(self):
        scale, unit = (1000, "ms") if self.wall < 0.2 else (1, "s")
        digits = 0 if unit == "ms" else 2
        return f"{self.wall * scale:.{digits}f} {unit} (CPU {self.cpu * scale:.{digits}f} {unit})"


def _now():
    own = os.times()
    return time.perf_counter(), time.process_time() + own.children_user + own.children_system


def best(act, before=lambda: None, repeats=REPEATS):
    """The quickest of a few runs. `before` is not timed."""
    times = []
    for _ in range(repeats):
        before()
        start = _now()
        act()
        times.append(Time(*(end - begin for begin, end in zip(start, _now(), strict=True))))
    return min(times)


def empty_cache():
    shutil.rmtree(folders.cache("scans"), ignore_errors=True)


def scanned(path):
    with open_document([path]) as document:
        return scan_columns(document.dataset, document.layout)


def cold_scan(path, repeats=REPEATS):
    """With an empty cache. Detecting the layout is left out, as tf.data is told the features."""
    times = []
    for _ in range(repeats):
        with open_document([path]) as document:
            times.append(best(partial(scan_columns, document.dataset, document.layout), empty_cache, 1))
    return min(times)


def command(*arguments):
    subprocess.run([sys.executable, "-m", "curator", *map(str, arguments)], check=True, capture_output=True)


def peak_bytes(*arguments):
    """Of a command. A child's peak starts at its parent's size, so a small process starts it."""
    line = [sys.executable, "-c", _PEAK, "-m", "curator", *map(str, arguments)]
    return int(subprocess.run(line, check=True, capture_output=True).stderr.split()[-1])


def longest_stall(act):
    """How late this thread wakes, at worst, while `act` runs in another."""
    worker, longest = threading.Thread(target=act), 0.0
    worker.start()
    while worker.is_alive():
        start = time.perf_counter()
        time.sleep(0.001)
        longest = max(longest, time.perf_counter() - start - 0.001)
    return longest
