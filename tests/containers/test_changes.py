"""Files that change while they are open, or between two runs, and files that only seem to."""

import os
import pickle
import shutil
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import pytest

import curator
from curator.containers import SourceChanged, open_source
from curator.containers import source as sources
from curator.containers.files import FileStream
from curator.dataset import Dataset
from curator.dataset.ranges import ranges_of
from curator.errors import CuratorError
from curator.jobs.cluster import on_cluster
from curator.save.in_place import SaveAsOnly
from tests.support.datasets import payloads, write_examples, write_lmdb
from tests.support.documents import drop, journalled
from tests.support.leveldb import write_leveldb

COUNT = 3000


@contextmanager
def keeping_time(file):
    before = file.stat()
    yield
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size


def write_labels(path, odd_one, compression="none"):
    """Large enough to be cached. One record has the label 1."""
    records = ({"label": int(number == odd_one), "pad": "p" * 601} for number in range(COUNT))
    return write_examples(path, records, compression)


def rewrite(path, odd_one):
    other = write_labels(path.with_name("other"), odd_one)
    with keeping_time(path):
        path.write_bytes(other.read_bytes())
    other.unlink()


def findings(path):
    command = [sys.executable, "-m", "curator", "check", str(path), "--json"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


@pytest.fixture(params=["whole", "sampled"])
def path(request, tmp_path, monkeypatch):
    """No sample holds the odd record."""
    if request.param == "sampled":
        monkeypatch.setattr(sources, "CHECKSUM_BYTES", 1 << 16)
    return write_labels(tmp_path / "data", 500)


def test_a_rewritten_file_is_neither_read_nor_exported_nor_saved(path, tmp_path):
    data = curator.open(path)
    data.take([500]).drop()
    rewrite(path, 501)
    theirs = path.read_bytes()
    with pytest.raises(SourceChanged, match="data has changed since it was opened"):
        data[501]
    with pytest.raises(SourceChanged):
        data.export(tmp_path / "out")
    with pytest.raises(SourceChanged):
        data.save()
    assert path.read_bytes() == theirs
    assert not (tmp_path / "out").exists()


def test_a_replaced_file_is_exported_as_it_was_opened(path, tmp_path):
    before = payloads(path)
    data = curator.open(path)
    data.take([0]).drop()
    with keeping_time(path):
        write_labels(tmp_path / "other", 501).replace(path)
    with pytest.raises(SaveAsOnly):
        data.save()
    data.export(tmp_path / "out")
    assert payloads(tmp_path / "out") == before[1:]


def test_a_replaced_file_that_is_not_held_open_is_refused(path, tmp_path, monkeypatch):
    monkeypatch.setattr(FileStream._handles, "acquire", lambda blocking: False)
    data = curator.open(path)
    with keeping_time(path):
        write_labels(tmp_path / "other", 501).replace(path)
    with pytest.raises(SourceChanged):
        data[500]


@pytest.mark.parametrize("kind", ["gzip", "lmdb", "leveldb"])
def test_every_container_notices_a_rewrite(tmp_path, kind):
    path = tmp_path / "data"
    values = [b"\x08\x01" * 40] * 50
    if kind == "gzip":
        file = write_labels(path, 0, "gzip")
    elif kind == "lmdb":
        file = write_lmdb(path, values) / "data.mdb"
    else:
        write_leveldb(path, values, [])
        (file,) = path.glob("*.ldb")
    with closing(open_source(path)) as source:
        content = bytearray(file.read_bytes())
        content[len(content) // 2] ^= 1
        with keeping_time(file):
            file.write_bytes(content)
        for _ in range(2):
            with pytest.raises(SourceChanged):
                source.verify()
        assert not source.is_unchanged()


@pytest.mark.parametrize("event", ["chmod", "link", "rename"])
def test_a_change_of_attributes_costs_nothing(path, tmp_path, event):
    before = payloads(path)
    data = curator.open(path)
    data.take([0]).drop()
    if event == "chmod":
        path.chmod(0o600)
    elif event == "link":
        os.link(path, tmp_path / "link")
    else:
        path.rename(tmp_path / "away")
        data.export(tmp_path / "out")
        (tmp_path / "away").rename(path)
    assert len(data.filter("label = 1")) == 1
    data.save()
    assert payloads(path) == before[1:]


def test_a_small_file_is_judged_by_its_content_alone(tmp_path):
    path = write_labels(tmp_path / "data", 500)
    data = curator.open(path)
    data.take([0]).drop()
    path.rename(tmp_path / "away").rename(path)
    data.save()
    path.chmod(0o600)
    content = bytearray(path.read_bytes())
    content[100_000] ^= 1
    with keeping_time(path):
        path.write_bytes(content)
    with pytest.raises(SourceChanged):
        data[0]


def test_a_large_file_with_unsaved_edits_is_judged_by_its_content_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "CHECKSUM_BYTES", 1 << 16)
    path = write_labels(tmp_path / "data", 500)
    with journalled(path)[0] as document:
        document.apply(drop([0]))
        for thread in threading.enumerate():
            if thread.name == "curator-checksums":
                thread.join()
        path.chmod(path.stat().st_mode)
        assert document.dataset.sources[0].is_unchanged()
        path.chmod(0o600)
        rewrite(path, 501)
        with pytest.raises(SourceChanged):
            document.dataset.payload(0)


def test_a_file_that_grows_is_read_as_it_was_opened(tmp_path):
    path = write_labels(tmp_path / "data", 500)
    before = payloads(path)
    data = curator.open(path)
    with path.open("ab") as file:
        file.write(b"more")
    data.export(tmp_path / "out")
    assert payloads(tmp_path / "out") == before


def test_the_cache_hides_neither_a_change_nor_damage(path, tmp_path):
    def odd_ones():
        curator.open(path).filter("label = 1").export(tmp_path / "out", overwrite=True)
        return payloads(tmp_path / "out")

    expected = odd_ones()
    rewrite(path, 501)
    assert odd_ones() == expected
    assert "record-damaged" not in findings(path)
    content = bytearray(path.read_bytes())
    content[100_000] ^= 1
    with keeping_time(path):
        path.write_bytes(content)
    assert "record-damaged" in findings(path)


def test_pickled_records_refuse_a_rewritten_file(path):
    pickled = pickle.dumps(curator.open(path))
    path.chmod(0o600)
    assert len(pickle.loads(pickled)) == COUNT
    pickled = pickle.dumps(curator.open(path))
    rewrite(path, 501)
    with pytest.raises(CuratorError, match="has changed"):
        pickle.loads(pickled)


def test_checksums_tell_a_rewrite_from_a_new_mode(tmp_path):
    path = write_labels(tmp_path / "data", 500)
    with Dataset.open([path]) as dataset:
        checksums = dataset.checksums
    path.chmod(0o600)
    with Dataset.open([path]) as dataset:
        assert dataset.has_checksums(checksums)
    rewrite(path, 501)
    with Dataset.open([path]) as dataset:
        assert not dataset.has_checksums(checksums)


def test_only_a_cluster_takes_a_copy_for_the_file(path, tmp_path):
    with Dataset.open([path]) as dataset:
        dataset.index()
        (part,) = ranges_of(dataset)
    shutil.copy2(path, tmp_path / "copy").replace(path)
    with pytest.raises(CuratorError, match="has changed"), part.open():
        pass
    token = on_cluster.set(True)
    try:
        with part.open() as source:
            assert source.read(500) == payloads(path)[500]
        rewrite(path, 0)
        with pytest.raises(CuratorError, match="has changed"), part.open():
            pass
    finally:
        on_cluster.reset(token)
