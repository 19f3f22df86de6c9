import itertools
import subprocess
import sys
from pathlib import Path

import pytest

from curator.errors import Cancelled, CuratorError
from curator.jobs import Progress
from curator.jobs.executors import Inline, Processes, Threads
from tests.support import jobs

each_executor = pytest.mark.parametrize("executor", [Inline(), Threads(2), Processes(2)])


@each_executor
def test_results_come_in_order_with_progress(executor):
    seen = []
    assert executor.map(jobs.square, range(9), Progress(seen.append)) == [n * n for n in range(9)]
    assert seen == sorted(seen)
    assert 0.9 < seen[-1] <= 1
    assert executor.map(jobs.square, []) == []


@each_executor
def test_a_refusal_reaches_the_caller(executor):
    with pytest.raises(CuratorError, match="-2 is negative"):
        executor.map(jobs.square, [1, -2, 3])


@each_executor
def test_cancel_stops_jobs_that_are_running(executor):
    asked = itertools.count()
    with pytest.raises(Cancelled):
        executor.map(jobs.until_cancelled, [False] * 4, Progress(cancelled=lambda: next(asked) > 3))


def test_a_dead_worker_is_explained():
    with pytest.raises(CuratorError, match="worker process died"):
        Processes(1).map(jobs.die, [0])


def test_workers_end_with_their_parent():
    command, root = [sys.executable, "-m", jobs.__name__], Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert int(parent.stdout.readline()) != parent.pid
        parent.kill()
        assert parent.communicate(timeout=30)[0] == b""  # The pipe closes only when the worker has gone.


def test_more_workers_than_windows_allows_are_no_obstacle():
    assert Processes(128).map(jobs.square, [3]) == [9]
