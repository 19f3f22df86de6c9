import hashlib
import json
from pathlib import Path

import lmdb
import numpy as np
import pytest

from curator.errors import Remedy
from curator.export import FORMATS, LossRefused, Plan, preview
from curator.messages.generated import caffe_tutorial_pb2
from curator.messages.generated.caffe_bvlc_pb2 import AnnotatedDatum, BlobProto, Datum
from curator.opening import open_document
from tests.support.datasets import datum, detection_record, payloads, write_examples, write_lmdb
from tests.support.refusals import refused_with

CAFFE = Path(__file__).parents[1] / "data" / "caffe-mean"
"""An LMDB from Caffe's `convert_imageset`, and its mean from `compute_image_mean`."""


@pytest.fixture
def source(tmp_path):
    records = [detection_record(seed, keypoints=False) for seed in range(5)]
    return write_examples(tmp_path / "data" / "in", records)


def test_the_mean_is_caffes(exported):
    (out,) = exported(CAFFE / "train_lmdb", format="mean").files
    ours, theirs = (BlobProto.FromString(path.read_bytes()) for path in (out, CAFFE / "mean.binaryproto"))
    assert ours == theirs


def test_a_mean_needs_one_size(tmp_path, exported, frames):
    source = write_lmdb(tmp_path / "db", [datum(0), datum(1, size=(8, 8))])
    with refused_with(Remedy.RESIZE, "Record 1: its image is 8×8×3"):
        exported(source, format="mean")
    (mean,) = frames(*exported(source, format="mean", resize="6x4", dialect="tutorial").files)
    assert mean.image.shape == (4, 6, 3)


def test_a_blob_becomes_an_array(tmp_path, exported):
    (out,) = exported(CAFFE / "mean.binaryproto", format="npy").files
    blob = BlobProto.FromString((CAFFE / "mean.binaryproto").read_bytes())
    np.testing.assert_array_equal(np.load(out), np.reshape(blob.data, (1, 3, 48, 64)))
    blob.diff.extend(blob.data)
    (tmp_path / "both").write_bytes(blob.SerializeToString())
    with pytest.raises(LossRefused):
        exported(tmp_path / "both", format="npy")


def test_datums_go_round_both_dialects_and_both_kinds_of_pixels(exported):
    (there,) = exported(CAFFE / "train_lmdb", dialect="tutorial", datums="encoded").files
    moved = caffe_tutorial_pb2.Datum.FromString(payloads(there)[0])
    assert moved.encoded and moved.data.startswith(b"\x89PNG")
    (back,) = exported(there, dialect="bvlc", datums="raw").files
    entries = []
    for path in (CAFFE / "train_lmdb", back):
        with lmdb.open(str(path), readonly=True, lock=False) as database, database.begin() as transaction:
            parsed = [(key, Datum.FromString(value)) for key, value in transaction.cursor()]
        entries.append([(key, d.channels, d.height, d.width, d.label, d.data) for key, d in parsed])
    assert entries[0] == entries[1]


def test_boxes_and_image_bytes_go_round_annotated_datums(source, exported, frames):
    options = {"to_layout": "annotated-datum", "drop_features": ("image/object/track",)}
    (there,) = exported(source, **options).files
    stored = AnnotatedDatum.FromString(payloads(there)[0])
    assert [group.group_label for group in stored.annotation_group] == [1, 2] and stored.datum.label == -1
    (back,) = exported(there, format="tfrecord").files
    for old, new in zip(frames(source), frames(back), strict=True):
        assert new.image.content == old.image.content and new.annotation.names == old.annotation.names
        np.testing.assert_array_equal(new.annotation.boxes, old.annotation.boxes)


@pytest.mark.parametrize("format_", [name for name in FORMATS if name not in ("npy", "mean")])
def test_every_format_takes_a_shuffled_split_with_copies(source, exported, format_):
    options = {"split": {"train": 4, "val": 1}, "shuffle": True, "mirror": True, "allow_loss": True}
    report = exported(source, format=format_, **options)
    assert sum(report.files.values()) == 10 and all(path.exists() for path in report.files)


def test_index_files_label_map_and_manifest(tmp_path, source, exported):
    options = {"index_files": True, "write_label_map": True, "manifest": True}
    shard = next(iter(exported(source, tmp_path / "out" / "set", shards=2, **options).files))
    lines = (tmp_path / "out" / "idx_files" / f"{shard.name}.idx").read_text().splitlines()
    spans = [tuple(map(int, line.split())) for line in lines]
    assert [shard.read_bytes()[at + 12 : at + size - 4] for at, size in spans] == payloads(source)[:2]
    manifest = json.loads((tmp_path / "out" / "manifest_set.json").read_text())
    assert list(manifest["records"].values()) == [2, 3] and manifest["plan"] == {"shards": 2, **options}
    assert len(manifest["files"]) == 5 and list(manifest["sources"]) == [str(source)]
    for name, stated in (manifest["files"] | manifest["sources"]).items():
        assert hashlib.sha256((tmp_path / "out" / name).read_bytes()).hexdigest() == stated["sha256"]


@pytest.mark.parametrize("options", [{}, {"compression": "gzip"}, {"resize": "64"}, {"to_layout": "datum"}])
def test_the_estimate_is_near(tmp_path, exported, options):
    source = write_examples(tmp_path / "in", map(detection_record, range(40)))
    with open_document([source]) as document:
        foretold = preview(document.snapshot, tmp_path / "a" / "b", Plan(**options))
    (out,) = exported(source, allow_loss=True, **options).files
    size = (out / "data.mdb" if out.is_dir() else out).stat().st_size
    assert foretold.estimated_bytes == pytest.approx(size, rel=0.2) and not (tmp_path / "a").exists()


def test_the_preview_names_what_a_set_format_leaves_out(tmp_path, source):
    with open_document([source]) as document:
        losses = preview(document.snapshot, tmp_path / "out", Plan(format="yolo")).losses
    assert "image/object/track" in " ".join(losses)
