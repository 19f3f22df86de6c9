"""Cancel, dead workers, repeated tasks, and clusters that cannot do the work."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from curator.document.edits_file import read_edits
from curator.errors import Cancelled, CuratorError
from curator.export import Plan, export
from curator.jobs import SILENT, Progress
from curator.jobs.cluster import Cluster
from curator.opening import open_document
from tests.support.clusters import ROOT, files_in, running, wait_until
from tests.support.jobs import linger, size_of, square

SLOW = Plan(shuffle=True, split={"train": 0.75, "val": 0.25}, shards=2, resize="900")


@pytest.fixture
def snapshot(shards, edits):
    with open_document([shards]) as document:
        document.apply(read_edits(edits, document.snapshot))
        yield document.snapshot


def spools(folder):
    return list(folder.glob(".curator-*/0/*/*"))


@pytest.fixture
def outs(tmp_path):
    """Two folders, for which the staging folder is in `tmp_path`."""
    for name in ("here", "there"):
        (tmp_path / name).mkdir()
    return tmp_path / "here", tmp_path / "there"


def test_results_keep_their_order_and_a_refusal_comes_back(farm):
    cluster, fractions = Cluster(farm.address), []
    assert cluster.map(square, [*range(40), 3, 3], Progress(fractions.append)) == [
        n * n for n in [*range(40), 3, 3]
    ]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    with pytest.raises(CuratorError, match=r"^-2 is negative\.$"):
        cluster.map(square, [1, -2, 3])


@pytest.mark.filterwarnings("ignore:Sending large graph")
def test_a_large_argument_arrives(farm):
    assert Cluster(farm.address).map(size_of, [bytes(30 << 20)]) == [30 << 20]


def test_running_tasks_report_progress_and_have_ended_when_cancel_returns(farm, tmp_path):
    fractions = [0]
    progress = Progress(fractions.append, lambda: fractions[-1] > 0)
    with pytest.raises(Cancelled):
        Cluster(farm.address).map(linger, [tmp_path / str(n) for n in range(20)], progress)
    assert not list(tmp_path.iterdir())


def test_tasks_end_when_their_client_is_killed(farm, tmp_path):
    script = (
        "import pathlib, sys; from curator.jobs.cluster import Cluster;"
        "from tests.support.jobs import linger;"
        "Cluster(sys.argv[1]).map(linger, [pathlib.Path(sys.argv[2])])"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, farm.address, tmp_path / "mark"], cwd=ROOT
    ) as client:
        try:
            wait_until((tmp_path / "mark").exists)
        finally:
            client.kill()
    assert wait_until(lambda: not (tmp_path / "mark").exists())


def test_a_cancelled_export_leaves_nothing(farm, snapshot, tmp_path, outs):
    before, progress = set(tmp_path.rglob("*")), Progress(cancelled=lambda: bool(spools(tmp_path)))
    with pytest.raises(Cancelled):
        export(snapshot, outs[1] / "out", SLOW, progress, executor=Cluster(farm.address))
    assert set(tmp_path.rglob("*")) == before


def test_a_failed_export_leaves_nothing(farm, snapshot, shards, tmp_path, outs):
    snapshot.dataset.index()
    max(shards.iterdir()).unlink()
    before = set(tmp_path.rglob("*"))
    with pytest.raises(CuratorError, match="00005-of-00006 does not exist"):
        export(snapshot, outs[1] / "out", SLOW, executor=Cluster(farm.address))
    assert set(tmp_path.rglob("*")) == before


class Twice:
    """Runs every job on both workers at once, as Dask may when it has wrongly given one up for dead."""

    def __init__(self, address):
        self.cluster = Cluster(address)

    def map(self, job, items, progress=SILENT):
        def both(item):
            return self.cluster.map(job, [item, item])[1]

        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(both, items))


@pytest.mark.parametrize("format_", ["tfrecord", "lmdb"])
def test_a_task_that_runs_twice_does_no_harm(farm, snapshot, outs, format_):
    plan = Plan(format=format_, shuffle=True, shards=2, allow_loss=True)
    for folder, executor in zip(outs, (None, Twice(farm.address)), strict=True):
        export(snapshot, folder / "out", plan, executor=executor)
    assert files_in(outs[1]) == files_in(outs[0]) != {}


def test_a_worker_killed_midway_changes_nothing(farm, snapshot, tmp_path, outs):
    def kill_one(fraction):
        if len(farm.workers) == 2 and len(spools(tmp_path)) >= 2:
            farm.kill(farm.workers[0])

    export(snapshot, outs[1] / "out", SLOW, Progress(kill_one), executor=Cluster(farm.address))
    assert len(farm.workers) == 1
    export(snapshot, outs[0] / "out", SLOW)
    assert files_in(outs[1]) == files_in(outs[0]) != {}
    assert not list(tmp_path.glob(".curator-*"))


@pytest.mark.parametrize("listens", [False, True])
def test_an_unreachable_scheduler_is_named(listens):
    with socket.create_server(("127.0.0.1", 0)) if listens else socket.socket() as held:
        if not listens:
            held.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{held.getsockname()[1]}"
        cause = "what listens there is something else" if listens else "nothing answers"
        with pytest.raises(CuratorError, match=f"Cannot reach a Dask scheduler at {address}: {cause}"):
            Cluster(address).map(square, [1])


def test_a_cluster_that_cannot_do_the_work_says_why(tmp_path, monkeypatch):
    with running(tmp_path, workers=0) as farm:
        cluster = Cluster(farm.address)
        with monkeypatch.context() as patch, pytest.raises(CuratorError, match="has no workers"):
            patch.setenv("CURATOR_WORKER_WAIT", "0")
            cluster.map(square, [1])
        for package, complaint in (
            ("VERSION = '0.0.1'", "has Curator 0.0.1"),
            ("raise ImportError", "has no Curator"),
        ):
            (worker,) = farm.add_workers(1, package)
            with pytest.raises(CuratorError, match=f"The worker tcp://127.0.0.1:[0-9]+ {complaint}. Install"):
                cluster.map(square, [1])
            farm.kill(worker)
        farm.add_workers(1)
        with pytest.raises(CuratorError, match=r"The connection to the scheduler at .* was lost"):
            cluster.map(linger, [tmp_path / "mark"], Progress(lambda done: done and farm.scheduler.kill()))


def test_a_cluster_that_scales_from_zero_is_given_tasks_to_scale_by(tmp_path):
    from distributed import Client

    with running(tmp_path, workers=0) as farm, ThreadPoolExecutor(1) as pool:
        squares = pool.submit(Cluster(farm.address).map, square, [1, 2, 3])
        with Client(farm.address, set_as_default=False) as client:
            wait_until(lambda: client.sync(client.scheduler.adaptive_target))
        farm.add_workers(1)
        assert squares.result() == [1, 4, 9]
