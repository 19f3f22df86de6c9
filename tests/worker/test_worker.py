"""The model worker and its protocol, with no model."""

import io
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from curator.errors import Cancelled, CuratorError
from curator.jobs import Progress, protocol
from curator.jobs.worker import WorkerDied
from curator.models.worker import Worker

NUMBERS = arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.floating_dtypes()
ARRAYS = arrays.arrays(NUMBERS, arrays.array_shapes(min_dims=0, min_side=0))


@pytest.fixture
def worker(monkeypatch):
    monkeypatch.setattr("curator.models.worker.TASKS", "tests.support.model_tasks")
    with Worker() as worker:
        yield worker


@given(ARRAYS, ARRAYS)
def test_arrays_at_any_depth_make_the_trip(one, other):
    stream = io.BytesIO()
    protocol.send(stream, {"deep": [{"one": one.T}], "other": other, "text": "é\n"})
    got = protocol.receive(io.BytesIO(stream.getvalue()))
    np.testing.assert_array_equal(got["deep"][0]["one"], one.T, strict=True)
    np.testing.assert_array_equal(got["other"], other, strict=True)
    assert got["text"] == "é\n"
    with pytest.raises(EOFError):
        protocol.receive(io.BytesIO(stream.getvalue()[:-1]))


@pytest.mark.parametrize("value", [object(), np.array([{}]), b"bytes"])
def test_only_plain_data_is_sent(value):
    with pytest.raises(TypeError, match="not plain data"):
        protocol.send(io.BytesIO(), {"value": value})


def test_one_process_serves_many_threads_and_outlives_refusals(worker):
    pid = worker.call("trouble.echo")["pid"]
    with pytest.raises(CuratorError, match="Not this one"):
        worker.call("trouble.refuse")
    with pytest.raises(CuratorError, match="ran out of memory"):
        worker.call("trouble.exhaust")
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda n: worker.call("trouble.echo", n=np.full(100_000, n)), range(8)))
    assert [(each["n"][-1], each["pid"]) for each in replies] == [(n, pid) for n in range(8)]
    worker.close()
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize(("task", "cause"), [("get_killed", "out of memory"), ("give_up", "3.*libcuda")])
def test_a_death_is_explained_and_the_next_call_works(worker, task, cause):
    with pytest.raises(WorkerDied, match=cause):
        worker.call(f"trouble.{task}")
    assert worker.call("trouble.echo", n=1)["n"] == 1


def test_cancel_ends_a_task_that_never_looks_up(worker):
    pid, seen = worker.call("trouble.echo")["pid"], []
    with pytest.raises(Cancelled):
        worker.call("trouble.linger", Progress(seen.append, lambda: 0.5 in seen))
    assert not psutil.pid_exists(pid)


def test_a_busy_worker_ends_with_its_parent():
    program = """
import os
from curator.jobs import Progress
from curator.models import worker
worker.TASKS = "tests.support.model_tasks"
own = worker.Worker()
print(own.call("trouble.echo")["pid"], flush=True)
own.call("trouble.linger", Progress(lambda fraction: fraction and os._exit(0)))
"""
    root = str(__file__).rpartition("tests")[0]
    program = f"import sys; sys.path.insert(0, {root!r})" + program
    pid = int(subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout)
    deadline = time.monotonic() + 30
    while is_running(pid) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(pid)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
