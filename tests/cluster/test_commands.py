"""Whatever a command gives on this machine, it gives on a cluster."""

import json
import sys

import lmdb
import pytest

from tests.support.clusters import files_in
from tests.support.datasets import datum, mtcnn_record, write_examples
from tests.support.jobs import imported

PLANS = {
    "copy": "",
    "shuffled": "--shuffle --seed 5 --split train=0.75,val=0.25 --shards 3 --manifest --index-files",
    "chosen": "--where box.width>0 --split a=0.5,b=0.5 --stratify --group-duplicates --compression gzip",
    "rewritten": "--resize 32 --mirror --shard-size 20kB",
    "database": "--format lmdb --shards 2 --allow-loss",
    "coco": "--format coco --shuffle",
}


@pytest.fixture
def exported_alike(curator, farm, tmp_path):
    def compare(*arguments):
        curator("export", *arguments, "-o", tmp_path / "there" / "out", "--scheduler", farm.address)
        curator("export", *arguments, "-o", tmp_path / "here" / "out")
        assert files_in(tmp_path / "there") == files_in(tmp_path / "here") != {}
        assert not list(tmp_path.parent.rglob(".curator-*"))

    return compare


def test_stats_and_findings_are_the_same(curator, farm, shards):
    assert curator("stats", shards, "--json", "--scheduler", farm.address) == curator(
        "stats", shards, "--json"
    )
    found = curator("check", shards, "--json", "--scheduler", farm.address, status=1)
    assert found == curator("check", shards, "--json", status=1)
    assert {"box-reversed", "duplicate-exact"} <= json.loads(found)["counts"].keys()


@pytest.mark.parametrize("plan", PLANS)
def test_exports_with_edits_are_the_same(exported_alike, shards, edits, plan):
    exported_alike(shards, "--edits", edits, *PLANS[plan].split())


def test_a_database_keeps_its_keys(exported_alike, tmp_path):
    keys = [b"digit-%02d.png" % number for number in range(20)]
    with lmdb.open(str(tmp_path / "digits")) as database, database.begin(write=True) as writing:
        for number, key in enumerate(keys):
            writing.put(key, datum(number))
    exported_alike(tmp_path / "digits", "--shards", 2)
    exported_keys = []
    for data_file in sorted((tmp_path / "there").glob("*/data.mdb")):
        with lmdb.open(str(data_file.parent), readonly=True) as database, database.begin() as reading:
            exported_keys += reading.cursor().iternext(values=False)
    assert exported_keys == keys


def test_compressed_shards_are_shuffled_alike(exported_alike, tmp_path):
    for shard in range(2):
        write_examples(tmp_path / "data" / str(shard), map(mtcnn_record, range(shard, 300, 2)), "gzip")
    exported_alike(tmp_path / "data", "--shuffle", "--shards", 2)


def test_damage_that_a_worker_meets_is_reported_refused_or_skipped(curator, farm, shards, exported_alike):
    cut, flipped = sorted(shards.iterdir())[2:5:2]
    cut.write_bytes(cut.read_bytes()[:-9])
    flipped.write_bytes(flipped.read_bytes().replace(b"jpeg", b"JPEG", 1))
    facts = curator("stats", shards, "--json", "--scheduler", farm.address)
    assert facts == curator("stats", shards, "--json")
    assert len(json.loads(facts)["damage"]) == 2
    for path in (shards, flipped):
        arguments = "export", path, "-o", shards.parent / "out"
        assert curator(*arguments, "--scheduler", farm.address, status=2) == curator(*arguments, status=2)
    exported_alike(shards, "--skip-damaged")


def test_workers_do_the_work_without_qt(curator, farm, shards, tmp_path):
    from curator.jobs.cluster import Cluster

    curator("check", shards, "--scheduler", farm.address, status=1)
    curator("export", shards, "-o", tmp_path / "out", "--resize", 32, "--scheduler", farm.address)
    for module, expected in (
        ("curator.audit.signature_pass", True),
        ("curator.export", True),
        ("PySide6", False),
    ):
        answers = dict(Cluster(farm.address).map(imported, [module] * 16))
        assert answers.keys() <= {worker.pid for worker in farm.workers}
        assert any(answers.values()) is expected


@pytest.mark.skipif(sys.platform != "linux", reason="Needs a path that differs from process to process")
def test_a_worker_that_cannot_see_the_files_is_named(curator, farm, shards, monkeypatch):
    monkeypatch.chdir(shards.parent)
    message = curator("stats", "/proc/self/cwd/data", "--scheduler", farm.address, status=2)
    assert "The worker tcp://127.0.0.1:" in message
    assert "-of-00006 does not exist. Use a bucket, or a file system that has the same path" in message


@pytest.mark.parametrize("address", ["head", "http://head:8787", "tcp://head:99999", "inproc://a/1/1"])
def test_a_bad_address_is_refused(curator, shards, address):
    assert "is not a scheduler's address" in curator("check", shards, "--scheduler", address, status=2)


def test_the_missing_extra_is_named(curator, shards, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "record-curator[cluster]" in curator("stats", shards, "--scheduler", "127.0.0.1:1", status=2)
