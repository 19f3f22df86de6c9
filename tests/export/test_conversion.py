import hashlib

import numpy as np
import pytest

from curator.errors import CuratorError, Remedy
from curator.export import LossRefused, Plan, export, preview
from curator.messages import first
from curator.messages.generated.caffe_bvlc_pb2 import BlobProto, Datum
from curator.opening import open_document
from tests.support.datasets import datum, detection_record, mtcnn_record, payloads, write_examples, write_lmdb
from tests.support.documents import drop, setting, tree
from tests.support.refusals import refused_with

LAYOUTS = ["classification", "object-detection", "roi-pixels", "roi-fractions", "mtcnn"]
ONE_BOX = [(20, 20, 120, 140)]
FLOATS = np.random.default_rng(0).normal(size=3 * 6 * 8).astype(np.float32)


@pytest.fixture
def convert(tmp_path):
    """Converts a source, and gives the snapshots before and after."""
    opened = []

    def convert(source, **options):
        out = tmp_path / f"out-{len(opened)}" / "train"
        opened.append(before := open_document([source]))
        export(before.snapshot, out, Plan(**options))
        opened.append(after := open_document([out]))
        after.dataset.index()
        return before.snapshot, after.snapshot

    yield convert
    for document in opened:
        document.close()


def assert_same(before, after):
    assert len(before) == len(after) > 0
    for number in range(len(before)):
        old, new = before.frame(number), after.frame(number)
        np.testing.assert_array_equal(old.image.array(), new.image.array())
        np.testing.assert_allclose(old.annotation.boxes, new.annotation.boxes, atol=1e-3)
        np.testing.assert_allclose(old.annotation.points.ravel(), new.annotation.points.ravel(), atol=1e-3)
        assert old.annotation.label in (None, new.annotation.label)


@pytest.mark.parametrize("layout", [*LAYOUTS, "imagenet", "keras-coco"])
def test_datums_become_examples_of_any_layout(tmp_path, convert, layout):
    before, after = convert(write_lmdb(tmp_path / "db", map(datum, [0, 2, 3])), to_layout=layout)
    assert (after.dataset.message.name, after.layout.name) == ("example", layout)
    assert_same(before, after)
    assert first(after.record(2), "image/source_id") == b"00000002"


@pytest.mark.parametrize("layout", LAYOUTS[1:])
def test_mtcnn_goes_to_any_layout_with_objects_and_back(tmp_path, convert, layout):
    before, after = convert(write_examples(tmp_path / "in", map(mtcnn_record, range(4))), to_layout=layout)
    assert after.layout.name == layout
    assert_same(before, after)
    _, back = convert(after.dataset.paths[0], to_layout="mtcnn")
    for name in ("image/encoded", "image/label", "image/roi"):
        assert all(back.record(number)[name] == before.record(number)[name] for number in range(4))


@pytest.mark.parametrize("layout", LAYOUTS[1:4])
def test_encoded_images_class_ids_and_other_features_are_kept(tmp_path, convert, layout):
    source = write_examples(tmp_path / "in", [detection_record(seed, ONE_BOX) for seed in range(2)])
    before, after = convert(source, to_layout=layout)
    assert_same(before, after)
    for name in ("image/encoded", "image/filename", "image/object/track"):
        assert after.record(1)[name] == before.record(1)[name]
    assert after.layout.class_names == {1: "cat"} and after.layout.label_map


@pytest.mark.parametrize("layout", ["classification", "mtcnn", "datum"])
@pytest.mark.parametrize(
    "message",
    [
        Datum(channels=3, height=6, width=8, float_data=FLOATS),
        Datum(channels=2, height=6, width=8, data=bytes(range(96))),
        Datum(channels=1, height=6, width=8, data=bytes(range(48))),
        BlobProto(num=1, channels=3, height=6, width=8, data=FLOATS),
    ],
    ids=["floats", "pair", "grey", "blob"],
)
def test_unusual_pixels_stay_exact(tmp_path, convert, message, layout):
    (tmp_path / "in").write_bytes(message.SerializeToString())
    before, after = convert(tmp_path / "in", to_layout=layout)
    assert after.layout.name == layout
    assert_same(before, after)


def test_the_format_alone_converts_between_tensorflow_and_caffe(tf, tmp_path, convert):
    source = write_lmdb(tmp_path / "db", map(datum, range(3)))
    before, examples = convert(source, format="tfrecord")
    spec = {"image/encoded": tf.io.FixedLenFeature([], tf.string)}
    spec["image/class/label"] = tf.io.FixedLenFeature([], tf.int64)
    for number, payload in enumerate(tf.data.TFRecordDataset(str(examples.dataset.paths[0]))):
        parsed = tf.io.parse_single_example(payload, spec)
        np.testing.assert_array_equal(
            tf.io.decode_png(parsed["image/encoded"]), before.frame(number).image.array()
        )
        assert parsed["image/class/label"] == number
    _, datums = convert(examples.dataset.paths[0], format="lmdb")
    assert_same(before, datums)
    last = Datum.FromString(payloads(datums.dataset.paths[0])[2])
    assert last.encoded and hashlib.sha256(last.data).hexdigest().encode() == first(
        examples.record(2), "image/key/sha256"
    )


def test_the_old_layouts_name_is_not_carried_over(tmp_path, convert):
    record = {**mtcnn_record(0), "image/roi": [4.0, 4.0, 30.0, 40.0], "image/roi/layout": "roi-pixels"}
    before, after = convert(write_examples(tmp_path / "in", [record]), to_layout="mtcnn")
    assert after.layout.name == "mtcnn"
    assert_same(before, after)


def test_file_names_travel_in_caffes_keys(tmp_path, convert):
    record = {"image/encoded": detection_record()["image/encoded"], "image/filename": "cats/a.jpg"}
    _, datums = convert(write_examples(tmp_path / "in", [record]), format="lmdb")
    assert datums.dataset.key(0) == b"00000000_cats/a.jpg"
    _, examples = convert(datums.dataset.paths[0], format="tfrecord")
    assert first(examples.record(0), "image/filename") == b"cats/a.jpg"


def test_unsaved_edits_are_converted_too(tmp_path):
    with open_document([write_lmdb(tmp_path / "db", map(datum, range(3)))]) as document:
        document.apply(drop(0))
        document.apply(setting(1, {"label": 9}))
        export(document.snapshot, tmp_path / "out", Plan(to_layout="roi-pixels"))
    with open_document([tmp_path / "out"]) as document:
        assert [document.snapshot.frame(number).annotation.label for number in range(2)] == [9, 2]


@pytest.mark.parametrize(
    ("records", "layout", "expected"),
    [
        (
            [detection_record(0), detection_record(1, ONE_BOX)],
            "roi-pixels",
            ["Boxes after the first object's (1 record)", "Landmarks after the first object's (1 record)"],
        ),
        (
            [detection_record(0, ONE_BOX)],
            "mtcnn",
            ["Landmarks (1 record)", "The classes of boxes (1 record)"],
        ),
        (map(mtcnn_record, range(4)), "datum", ["Boxes (2 records)", "Landmarks (1 record)"]),
        (
            [{**mtcnn_record(3), "image/label": 2**40, "weight": 0.5}],
            "datum",
            ["The label (1 record)", "The feature “weight” (1 record)"],
        ),
        (
            [{**mtcnn_record(0), "image/landmark": [0.5] * 10}],
            "roi-pixels",
            ["Values of “image/landmark” that are in no object (1 record)"],
        ),
        (
            [{**detection_record(0, ONE_BOX), "image/object/keypoint/visibility": [1, 2, 2, 2, 2]}],
            "roi-fractions",
            ["Which landmarks are hidden (1 record)"],
        ),
    ],
)
def test_a_loss_is_named_and_refused_unless_allowed(tmp_path, records, layout, expected):
    source = write_examples(tmp_path / "data" / "in", records)
    before = tree(tmp_path)
    with open_document([source]) as document:
        assert list(preview(document.snapshot, tmp_path / "out", Plan(to_layout=layout)).losses) == expected
        with refused_with(Remedy.ALLOW_LOSS, kind=LossRefused):
            export(document.snapshot, tmp_path / "data" / "out", Plan(to_layout=layout))
        assert tree(tmp_path) == before
        report = export(document.snapshot, tmp_path / "out", Plan(to_layout=layout, allow_loss=True))
    assert {f"Lost: {loss}." for loss in expected} <= set(report.notes)


@pytest.mark.parametrize(("layout", "cause"), [("mtcnn", "No image"), ("nonsense", "The layouts are")])
def test_what_cannot_be_converted_is_refused(tmp_path, convert, layout, cause):
    with pytest.raises(CuratorError, match=cause):
        convert(write_examples(tmp_path / "in", [{"price": 3}]), to_layout=layout)
