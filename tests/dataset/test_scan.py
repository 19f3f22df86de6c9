"""Scanning whole datasets, with the cache and each executor."""

import os
import pickle
import shutil
import threading
from dataclasses import replace

import numpy as np
import pytest

from curator import cache, folders
from curator.containers import streams, write_tfrecord
from curator.dataset.columns import scan_columns
from curator.dataset.columns.features import feature_names
from curator.dataset.columns.rare import ALWAYS_WIDE
from curator.dataset.ranges import index_dataset, ranges_of
from curator.errors import Cancelled, CuratorError
from curator.jobs import Progress
from curator.jobs.executors import Inline, Processes, Threads
from curator.opening import open_document
from tests.support.columns import assert_agrees_with_frames, plain
from tests.support.datasets import datum, detection_record, mtcnn_record, payloads, write_examples, write_lmdb
from tests.support.documents import write_shards


def scanned(path, **options):
    with open_document([path]) as document:
        return scan_columns(document.dataset, document.layout, **options)


def entries():
    return {path: path.stat().st_ino for path in folders.cache("scans").glob("*")}


@pytest.fixture(params=["tfrecord", "lmdb"])
def big(request, tmp_path):
    """Large enough to be cached."""
    if request.param == "lmdb":
        return write_lmdb(tmp_path / "big", [datum(seed) for seed in range(5)] * 100)
    return write_examples(tmp_path / "big", [mtcnn_record(seed) for seed in range(4)] * 100)


@pytest.mark.parametrize("executor", [Inline(), Threads(2), Processes(2)])
def test_shards_are_one_sequence_under_every_executor(tmp_path, executor):
    with open_document([write_shards(tmp_path, compression="gzip")]) as document:
        dataset, layout = document.dataset, document.layout
        columns = scan_columns(dataset, layout, executor=executor)
        assert_agrees_with_frames(columns, list(map(dataset.payload, range(12))), dataset.message, layout)
    assert columns.records["source"].to_pylist() == [f"train-{n // 4:05d}-of-00003" for n in range(12)]


def test_each_frame_of_a_sequence_has_its_boxes(tmp_path, tf):
    record, example = detection_record(size=(32, 24)), tf.train.SequenceExample()
    for step in range(3):
        lists = example.feature_lists.feature_list
        lists["image/encoded"].feature.add().bytes_list.value.append(record["image/encoded"])
        for at, side in enumerate(("xmin", "ymin", "xmax", "ymax")):
            lists[f"region/bbox/{side}"].feature.add().float_list.value.extend([0.125 + at / 4] * step)
    write_tfrecord(tmp_path / "video", [example.SerializeToString()])
    columns = scanned(tmp_path / "video")
    assert columns.boxes["frame"].to_pylist() == [1, 2, 2]
    assert columns.records["boxes"].to_pylist() == [3]


def test_damage_keeps_its_numbers(tmp_path):
    good = payloads(write_examples(tmp_path / "data", [mtcnn_record(seed, 12) for seed in range(6)]))
    write_tfrecord(path := tmp_path / "data", [*good, b"\xff not a message", good[0]])
    data = bytearray(path.read_bytes())
    data[100] ^= 1
    path.write_bytes(data[:-3])
    columns = scanned(path)
    assert columns.records["sound"].to_pylist() == [False, True, True, True, True, True, False]
    with open_document([path]) as document:
        assert list(columns.damage) == document.dataset.verify()[1]


def test_an_empty_file_has_no_rows(tmp_path):
    assert len(scanned(write_examples(tmp_path / "empty", []))) == 0


def test_ranges_cover_a_source_and_pickle(big):
    with open_document([big]) as document:
        dataset = document.dataset
        index_dataset(dataset)
        ranges = pickle.loads(pickle.dumps(ranges_of(dataset, 300_000)))
        found = []
        for part in ranges:
            assert part.first == len(found)
            with part.open() as source:
                found += [(source.key(at), source.read(at)) for at in range(len(source))]
        assert len(ranges) > 2
        assert found == [(dataset.key(at), dataset.payload(at)) for at in range(len(dataset))]


def test_the_cache_answers_again_even_under_new_class_names(big):
    first, stored = scanned(big), entries()
    with open_document([big]) as document:
        renamed = replace(document.layout, label=replace(document.layout.label, names={1: "one"}))
        again = scan_columns(document.dataset, renamed)
        assert document.dataset.payload(399) == payloads(big)[399]
    assert len(stored) == 2
    assert entries() == stored
    assert set(again.records["label_name"].to_pylist()) == {"one", None}
    assert plain(again.with_class_names(first.layout)) == plain(first)


def test_another_layout_or_file_is_scanned_again(tmp_path):
    path = write_examples(tmp_path / "data", [mtcnn_record(0)] * 200)
    assert len(scanned(path).boxes) == 200
    with open_document([path]) as document:
        assert not len(scan_columns(document.dataset, replace(document.layout, boxes=None)).boxes)
        write_examples(tmp_path / "other", [mtcnn_record(3)] * 200).replace(path)
        with pytest.raises(CuratorError, match="has changed since it was opened"):
            scan_columns(document.dataset, replace(document.layout, landmarks=None))
    assert scanned(path).records["label"].to_pylist() == [0] * 200


@pytest.mark.parametrize("spoil", [lambda data: b"", lambda data: data[:-9], lambda data: b"x" + data[1:]])
def test_a_spoilt_entry_is_a_miss(big, spoil):
    first = scanned(big)
    for path in entries():
        path.write_bytes(spoil(path.read_bytes()))
    assert plain(scanned(big)) == plain(first)


def test_a_cache_that_cannot_be_written_is_done_without(big):
    folders.cache().mkdir(parents=True)
    folders.cache("scans").write_text("in the way")
    assert len(scanned(big)) >= 400


def test_trimming_keeps_what_was_used_last():
    for key in range(3):
        cache.store(key, [bytes(1000)])
    for path in entries():
        os.utime(path, (0, 0))
    cache.load(1)
    cache.trim(1500)
    assert [cache.load(key) is not None for key in range(3)] == [False, True, False]


def test_cancel_leaves_a_dataset_that_can_be_scanned(big):
    with open_document([big]) as document:
        seen = [0.0]
        with pytest.raises(Cancelled):
            scan_columns(document.dataset, document.layout, Progress(seen.append, lambda: seen[-1] >= 0.25))
        assert len(scan_columns(document.dataset, document.layout)) == len(payloads(big))


def test_rare_features_take_no_room_in_other_records(tmp_path):
    columns = scanned(write_examples(tmp_path / "data", [{f"word{at}": 1} for at in range(1050)]))
    assert len(columns.feature_counts) == 1050
    assert len(feature_names(columns.records)) == ALWAYS_WIDE


@pytest.fixture
def large_gzip(tmp_path, monkeypatch):
    """Many chunks, of which the last record is no Example."""
    monkeypatch.setattr(streams, "_CHUNK", 1 << 20)
    random = np.random.default_rng(0)
    records = [mtcnn_record(at % 4) | {"image/encoded": random.bytes(48 * 48 * 3)} for at in range(4)]
    good = payloads(write_examples(tmp_path / "few", records))
    write_tfrecord(tmp_path / "large", [*good * 400, b"\xff"], "gzip")
    monkeypatch.setattr(cache, "WORTHWHILE_BYTES", 1 << 12)
    return tmp_path / "large"


def test_a_compressed_file_is_inflated_once_and_cached(large_gzip, monkeypatch):
    inflated, inflate = [], streams.InflatedStream.inflate_chunk
    with open_document([large_gzip]) as document:
        monkeypatch.setattr(
            streams.InflatedStream, "inflate_chunk", lambda *both: inflated.append(both[1]) or inflate(*both)
        )
        first = scan_columns(document.dataset, document.layout)
        assert inflated[:11] == list(range(11))
        assert len(inflated) <= 12  # The last record is read again, to be decoded.
    stored = entries()
    assert plain(scanned(large_gzip)) == plain(first)
    assert (len(stored), entries()) == (2, stored)


@pytest.mark.parametrize("spoil", [bytes, lambda data: data[:-900], lambda data: data[:-900] + bytes(900)])
def test_one_pass_finds_what_indexing_first_does(large_gzip, spoil):
    shards = [write_examples(large_gzip.with_name("small"), [mtcnn_record(0)]), large_gzip]
    large_gzip.write_bytes(spoil(large_gzip.read_bytes()))
    with open_document(shards) as one, open_document(shards) as other:
        in_one_pass = scan_columns(one.dataset, one.layout)
        shutil.rmtree(folders.cache("scans"))
        other.dataset.index()
        in_two = scan_columns(other.dataset, other.layout)
    assert (plain(in_one_pass), in_one_pass.damage) == (plain(in_two), in_two.damage)
    assert bool(in_two.damage) == (spoil is not bytes)


def test_a_cancelled_pass_leaves_no_thread_and_can_be_run_again(large_gzip):
    with open_document([large_gzip]) as document:
        seen = [0.0]
        with pytest.raises(Cancelled):
            scan_columns(document.dataset, document.layout, Progress(seen.append, lambda: seen[-1] >= 0.3))
        assert not [each for each in threading.enumerate() if "inflating" in each.name]
        assert len(scan_columns(document.dataset, document.layout)) == 1601
