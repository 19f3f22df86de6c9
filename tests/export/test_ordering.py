import pickle
from collections import Counter

import numpy as np
import pytest

from curator.containers import write_tfrecord
from curator.errors import Remedy
from curator.export import Plan, export
from curator.export.writing.spooling import RUN_BYTES
from curator.jobs.executors import Inline, Processes
from curator.messages import EXAMPLE, first
from curator.opening import open_document
from tests.support.datasets import datum, detection_record, mtcnn_record, payloads, write_examples, write_lmdb
from tests.support.documents import drop, relabel, shown, tree, write_shards
from tests.support.refusals import refused_with

SPLIT = {"train": 0.8, "val": 0.2}
LABELS = [0] * 70 + [1] * 20 + [-1] * 10


@pytest.fixture
def source(tmp_path):
    crop = mtcnn_record(0, side=12)
    records = [{**crop, "image/label": label, "id": at, "video": at // 5} for at, label in enumerate(LABELS)]
    return write_examples(tmp_path / "data" / "in", records)


def values(report, name="id"):
    return [[first(EXAMPLE.decode(payload), name) for payload in payloads(path)] for path in report.files]


@pytest.mark.parametrize("compression", ["none", "gzip"])
@pytest.mark.parametrize("shuffle", [False, True])
def test_tensorflow_finds_each_record_once(tf, tmp_path, compression, shuffle):
    with open_document([write_shards(tmp_path / "in", 4, 13, compression)]) as document:
        document.dataset.index()
        document.apply(drop([3, 20]))
        document.apply(relabel(30, 7))
        report = export(
            document.snapshot, tmp_path / "out" / "set", Plan(split=SPLIT, shards=3, shuffle=shuffle)
        )
        expected = shown(document)
    assert [path.name for path in report.files] == [
        f"set-{s}-0000{n}-of-00003" for s in SPLIT for n in range(3)
    ]
    assert list(report.files.values()) == [13, 13, 14, 3, 3, 4]
    files = sorted(tf.io.gfile.glob(str(tmp_path / "out" / "set-*")))
    read = list(tf.data.TFRecordDataset(files, "GZIP" * (compression == "gzip")).as_numpy_iterator())
    assert sorted(read) == sorted(expected)
    assert (read[:40] == sorted(read[:40], key=expected.index)) is not shuffle


def test_the_seed_alone_decides_the_bytes(tmp_path, source, exported):
    trees = []
    for at, seed in enumerate([1, 1, 2]):
        options = {"split": SPLIT, "shuffle": True, "shards": 2, "compression": "gzip", "manifest": True}
        exported(source, tmp_path / str(at) / "set", seed=seed, **options)
        trees.append(tree(tmp_path / str(at)))
    assert trees[0] == trees[1] != trees[2]


def test_a_shuffle_mixes_more_than_fits_in_a_run(tmp_path, exported):
    size, count = 1 << 16, 5 * RUN_BYTES // 2 >> 16
    records = (number.to_bytes(4) * (size // 4 + number % 7) for number in range(count))
    write_tfrecord(tmp_path / "in", records, "gzip")
    report = exported(tmp_path / "in", shuffle=True, compression="none")
    written = payloads(*report.files)
    order = [int.from_bytes(payload[:4]) for payload in written]
    assert sorted(order) == list(range(count))
    assert all(each == n.to_bytes(4) * (size // 4 + n % 7) for n, each in zip(order, written, strict=True))
    assert abs(np.corrcoef(order, range(count))[0, 1]) < 0.1


def test_shards_by_size_are_full_but_never_over(source, exported):
    report = exported(source, shard_size=8000)
    sizes = [path.stat().st_size for path in report.files]
    assert all(7400 < size <= 8000 for size in sizes[:-1]) and len(sizes) > 5
    assert [id_ for shard in values(report) for id_ in shard] == list(range(100))


def test_a_stratified_split_keeps_the_ratio_in_each_class(source, exported):
    train, val = values(exported(source, split=SPLIT, stratify=True), "image/label")
    assert (Counter(train), Counter(val)) == ({0: 56, 1: 16, -1: 8}, {0: 14, 1: 4, -1: 2})


def test_a_record_with_boxes_counts_as_its_rarest_class(tmp_path, exported, frames):
    boxes = [(2, 2, 9, 9), (4, 4, 12, 12)]
    records = [detection_record(seed, boxes[: 1 + (seed < 5)], (16, 16)) for seed in range(30)]
    report = exported(write_examples(tmp_path / "in", records), split=SPLIT, stratify=True)
    assert [sum(2 in f.annotation.classes for f in frames(path)) for path in report.files] == [4, 1]


@pytest.mark.parametrize("seed", range(4))
def test_groups_and_shared_values_are_never_parted(source, exported, seed):
    groups = [np.array([99, 0]), np.array([50, 97]), np.array([52, 20])]
    options = {"group_by": "video", "group_duplicates": True, "seed": seed}
    train, val = map(set, values(exported(source, groups=groups, split={"a": 1, "b": 1}, **options), "video"))
    assert not train & val and len(train | val) == 20 and abs(len(train) - 10) <= 2
    assert {0, 4, 10, 19} <= train or {0, 4, 10, 19} <= val


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"balance": True}, {0: 10, 1: 10, -1: 10}),
        ({"per_class": 15}, {0: 15, 1: 15, -1: 10}),
        ({"sample": 0.1}, {0: 7, 1: 2, -1: 1}),
        ({"balance": True, "where": "label >= 0"}, {0: 20, 1: 20}),
        ({"balance": True, "remap_classes": {"part": "positive"}}, {0: 30, 1: 30}),
    ],
)
def test_classes_are_sampled(source, exported, options, expected):
    assert Counter(*values(exported(source, **options), "image/label")) == expected


def test_damage_is_refused_or_left_out_before_counting(source, exported):
    data = bytearray(source.read_bytes())
    data[100] ^= 1
    source.write_bytes(data)
    with refused_with(Remedy.SKIP_DAMAGED):
        exported(source, shuffle=True)
    report = exported(source, shuffle=True, shards=3, skip_damaged=True)
    assert list(report.files.values()) == [33] * 3 and report.notes == ("Left out 1 damaged record.",)


def test_keys_are_kept_by_a_split_and_renumbered_by_a_shuffle(tmp_path, exported):
    source = write_lmdb(tmp_path / "db", map(datum, range(10)))
    for shuffle in (False, True):
        with open_document([next(iter(exported(source, split=SPLIT, shuffle=shuffle).files))]) as document:
            keys = [int(document.dataset.key(number)) for number in range(8)]
            labels = [first(document.snapshot.record(number), "label") for number in range(8)]
        assert keys == (list(range(8)) if shuffle else labels) and labels != list(range(8))


class Pickling:
    """As a cluster would run them: each job and result goes through pickle."""

    def map(self, job, items, progress):
        job, items = pickle.loads(pickle.dumps((job, items)))
        return pickle.loads(pickle.dumps(Inline().map(job, items, progress)))


@pytest.mark.parametrize(
    ("options", "executor"),
    [({}, Pickling()), ({"shuffle": True}, Pickling()), ({"mirror": True, "shuffle": True}, Processes(1))],
)
def test_jobs_write_the_same_bytes_anywhere(tmp_path, options, executor):
    plan = Plan(split=SPLIT, shards=2, **options)
    with open_document([write_shards(tmp_path / "in", 3, 7)]) as document:
        document.dataset.index()
        document.apply(relabel([1, 9], 0))
        export(document.snapshot, tmp_path / "here" / "set", plan)
        export(document.snapshot, tmp_path / "there" / "set", plan, executor=executor)
    assert tree(tmp_path / "here") == tree(tmp_path / "there")
