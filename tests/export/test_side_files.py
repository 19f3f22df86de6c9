import hashlib
import shutil
import struct
from pathlib import Path

import lmdb
import pytest

from curator.document import Edit, Rename
from curator.export import Plan, export
from curator.layouts.label_maps import read_label_map, with_class_names
from curator.messages import first
from curator.save.in_place import save
from tests.support.datasets import datum, detection_record, mtcnn_record, write_examples, write_lmdb
from tests.support.documents import drop, recovered, relabel, setting

TFDS = Path(__file__).parents[1] / "data" / "tfds-boxes" / "1.0.0"


def saved(path, *edits):
    with recovered(path) as document:
        for edit in edits:
            document.apply(edit)
        return save(document)


def index_of(path):
    """As DALI's tfrecord2idx makes it."""
    data, at, lines = path.read_bytes(), 0, []
    while at < len(data):
        size = struct.unpack_from("<Q", data, at)[0] + 16
        lines.append(f"{at} {size}\n")
        at += size
    return "".join(lines)


@pytest.fixture
def shard(tmp_path):
    return write_examples(tmp_path / "data" / "train.tfrecord", map(mtcnn_record, range(4)))


@pytest.mark.usefixtures("tf")
def test_tensorflow_datasets_reads_a_set_after_a_drop(tmp_path):
    import tensorflow_datasets as tfds

    folder = shutil.copytree(TFDS, tmp_path / "faces" / "1.0.0")
    assert saved(folder, drop(4)) == []
    builder = tfds.builder_from_directory(str(folder))
    assert sum(1 for _ in builder.as_dataset(split="train")) == 5
    split = builder.info.splits["train"]
    assert split.shard_lengths == [3, 2]
    assert split.num_bytes == sum(path.stat().st_size for path in folder.glob("faces-*")) - 5 * 16


@pytest.mark.parametrize("text", ["{", "[]", '{"name": "other", "splits": []}'])
def test_a_dataset_info_that_does_not_fit_is_left_with_a_warning(shard, text):
    (info := shard.with_name("dataset_info.json")).write_text(text)
    (warning,) = saved(shard, drop(0))
    assert warning.startswith("dataset_info.json is now out of date") and info.read_text() == text


@pytest.mark.parametrize("name", ["train.tfrecord.idx", "train.tfindex", "../idx_files/train.tfrecord.idx"])
@pytest.mark.parametrize("edit", [drop(1), relabel(0, -1)], ids=["drop", "growth"])
def test_indexes_follow_the_records(shard, name, edit):
    (index := shard.parent / name).parent.mkdir(exist_ok=True)
    index.write_text(old := index_of(shard))
    assert saved(shard, edit) == []
    assert index.read_text() == index_of(shard) != old


@pytest.mark.parametrize("fault", ["did not match", "read-only"])
def test_an_index_that_cannot_be_updated_does_not_stop_the_save(shard, fault):
    (index := shard.with_suffix(".idx")).write_text(
        old := index_of(shard) if fault == "read-only" else "0 9\n"
    )
    index.chmod(0o444)
    (warning,) = saved(shard, drop(0))
    assert fault in warning and index.read_text() == old
    assert index_of(shard).count("\n") == 3


def test_dragons_keys_are_renumbered_and_its_size_is_true(tmp_path):
    with lmdb.open(str(tmp_path / "db")) as environment, environment.begin(write=True) as transaction:
        entries = [(b"%04d" % number, datum(number)) for number in range(4)]
        transaction.cursor().putmulti([*entries, (b"size", b"4"), (b"zfill", b"4")])
    with recovered(tmp_path / "db") as document:
        document.apply(drop(1))
        export(document.snapshot, tmp_path / "copy", Plan())
        save(document)
    for name in ("db", "copy"):
        with (
            lmdb.open(str(tmp_path / name), readonly=True) as environment,
            environment.begin() as transaction,
        ):
            kept = {b"0000": datum(0), b"0001": datum(2), b"0002": datum(3), b"size": b"3", b"zfill": b"4"}
            assert dict(transaction.cursor()) == kept


@pytest.mark.parametrize(
    "edit",
    [setting([0, 1], {"image/encoded": b"new"}), Edit.on("Rename", 0, Rename("spare", "image/encoded"))],
    ids=["set", "rename"],
)
def test_the_digest_follows_the_image_by_any_route(tmp_path, edit):
    stale = {**detection_record(), "image/key/sha256": "stale", "spare": b"new"}
    path = write_examples(tmp_path / "train", [stale] * 3)
    saved(path, edit, setting(2, {"image/encoded": stale["image/encoded"], "image/width": 7}))
    with recovered(path) as document:
        digests = [first(document.snapshot.record(number), "image/key/sha256") for number in (0, 2)]
    assert digests == [hashlib.sha256(b"new").hexdigest().encode(), b"stale"]


def test_new_classes_reach_the_label_map(tmp_path):
    path = write_examples(tmp_path / "train", [detection_record()])
    (label_map := tmp_path / "label_map.pbtxt").write_text("item { id: 1 name: 'cat' }\n")
    with recovered(path) as document:
        document.set_layout(with_class_names(document.layout, {1: "cat", 2: "dog"}))
        save(document)
    assert read_label_map(label_map).names == {1: "cat", 2: "dog"}


def test_a_mean_is_stale_when_images_change_but_not_labels(tmp_path):
    database = write_lmdb(tmp_path / "db", map(datum, range(3)))
    (tmp_path / "mean.binaryproto").write_bytes(b"mean")
    assert saved(database, setting(0, {"label": 5})) == []
    for edit in (drop(0), setting(0, {"data": bytes(32 * 24 * 3)})):
        assert saved(database, edit) == ["mean.binaryproto is the mean of the old images. Compute it again."]


def test_counts_that_cannot_be_updated_are_named(tmp_path):
    path = write_examples(tmp_path / "file_00-4.tfrec", map(mtcnn_record, range(4)))
    (tmp_path / "train_ONet_landmark.txt").write_text("a.jpg 0\n" * 4)
    assert saved(path, relabel(0, -1)) == []
    listed, named = saved(path, drop(0))
    assert "train_ONet_landmark.txt" in listed
    assert named == "The name file_00-4.tfrec says 4 records, and it now holds 3."
