import hashlib
import io
import itertools
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import curator
from curator.errors import CuratorError
from curator.sample import FAULTS, RECORDS, SHAPES, UNCHECKABLE_FAULTS, write_sample


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return write_sample(tmp_path_factory.mktemp("sample") / "new folder")


@pytest.fixture(scope="module")
def records(sample):
    """The sample as TensorFlow reads it, with the prefixes of the names removed."""
    import tensorflow as tf

    single = {
        tf.string: ["encoded", "format", "filename", "key/sha256"],
        tf.int64: ["height", "width"],
    }
    lists = {
        tf.float32: ["bbox/xmin", "bbox/ymin", "bbox/xmax", "bbox/ymax", "keypoint/x", "keypoint/y"],
        tf.int64: ["class/label", "difficult", "keypoint/visibility", "keypoint/num"],
        tf.string: ["class/text", "keypoint/text"],
    }
    spec = {f"image/{name}": tf.io.FixedLenFeature([], kind) for kind in single for name in single[kind]}
    spec |= {f"image/object/{name}": tf.io.RaggedFeature(kind) for kind in lists for name in lists[kind]}
    parsed = (tf.io.parse_single_example(payload, spec) for payload in tf.data.TFRecordDataset(str(sample)))
    return [
        {name.removeprefix("image/").removeprefix("object/"): value.numpy() for name, value in one.items()}
        for one in parsed
    ]


def picture(record):
    return Image.open(io.BytesIO(record["encoded"]))


def faults_of(record, images):
    boxes = np.stack([record[f"bbox/{side}"] for side in ("xmin", "ymin", "xmax", "ymax")], axis=1)
    points = np.stack([record["keypoint/x"], record["keypoint/y"]], axis=1).reshape(-1, 5, 2)
    low, high = np.minimum(boxes[:, :2], boxes[:, 2:]), np.maximum(boxes[:, :2], boxes[:, 2:])
    found = {
        "box-reversed": (boxes[:, :2] > boxes[:, 2:]).any(),
        "box-outside": ((boxes < 0) | (boxes > 1)).any(),
        "box-duplicate": len(np.unique(boxes, axis=0)) < len(boxes),
        "landmarks-mirrored": (points[:, 0, 0] > points[:, 1, 0]).any(),
        "landmark-outside": ((points < low[:, None]) | (points > high[:, None])).any(),
        "image-blank": np.ptp(np.asarray(picture(record))) == 0,
        "duplicate-exact": images.count(record["encoded"]) > 1,
    }
    return [name for name, present in found.items() if present]


def test_tensorflow_reads_every_record(sample, records):
    import tensorflow as tf

    assert len(records) == RECORDS
    label_map = (sample.parent / "label_map.pbtxt").read_text()
    for record in records:
        assert tf.io.decode_jpeg(record["encoded"]).shape == (record["height"], record["width"], 3)
        assert record["key/sha256"].decode() == hashlib.sha256(record["encoded"]).hexdigest()
        objects = len(record["bbox/xmin"])
        assert len(record["difficult"]) == len(record["class/label"]) == objects
        assert list(record["keypoint/num"]) == [5] * objects
        assert {len(record[f"keypoint/{name}"]) for name in ("x", "y", "visibility", "text")} == {5 * objects}
        for label, text in zip(record["class/label"], record["class/text"], strict=True):
            assert f'id: {label}\n  name: "{text.decode()}"' in label_map


def test_the_faults_are_exactly_those_listed(records):
    images = [record["encoded"] for record in records]
    found = {number: faults for number, record in enumerate(records) if (faults := faults_of(record, images))}
    assert found == {number: [check] for number, check in FAULTS.items()}
    assert min(FAULTS | UNCHECKABLE_FAULTS) >= 6


def test_the_last_records_show_each_kind_of_shape_and_no_other_has_any(sample, user_folders):
    with curator.open(sample) as data:
        for number, kind in SHAPES.items():
            where = "pixel_share.ignore > 0" if kind == "class mask" else f"shape.kind = '{kind}'"
            assert data.filter(where).numbers.tolist() == [number]
        assert not len(data.filter("shape.box_iou < 0.9"))
    assert sorted(SHAPES) == list(range(RECORDS - 4, RECORDS))


def test_different_images_do_not_look_alike(records):
    pictures = {record["encoded"]: picture(record) for record in records}.values()
    hashes = [np.diff(np.asarray(one.convert("L").resize((9, 8)), float)) > 0 for one in pictures]
    assert min((first != second).sum() for first, second in itertools.combinations(hashes, 2)) > 10


def test_another_process_writes_the_same_bytes(sample, tmp_path):
    code = "import pathlib, sys, curator.sample; curator.sample.write_sample(pathlib.Path(sys.argv[1]))"
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["label_map.pbtxt", "sample.tfrecord"]
    for path in tmp_path.iterdir():
        assert path.read_bytes() == (sample.parent / path.name).read_bytes()


def test_an_unusable_folder_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CuratorError, match="Cannot write the sample"):
        write_sample(tmp_path / "file")
