import hashlib
from collections import Counter

import numpy as np
import pytest

from curator.errors import CuratorError, Remedy
from curator.layouts.image import pixels
from curator.layouts.label_maps import read_label_map
from curator.messages import first
from tests.support.datasets import FACE, detection_record, mtcnn_record, payloads, write_examples, write_lmdb
from tests.support.masks import mask_indices
from tests.support.messages import annotated_datum
from tests.support.refusals import refused_with

BOXES = np.array([(20, 20, 120, 140), (160, 40, 280, 200)])


@pytest.fixture
def source(tmp_path):
    masks = np.zeros((2, 240, 320), np.uint8)
    for mask, (left, top, right, bottom) in zip(masks, BOXES, strict=True):
        mask[top:bottom, left:right] = 1
    more = {"image/object/mask": list(map(pixels.encode, masks)), "image/object/area": [12000.0, 19200.0]}
    return write_examples(tmp_path / "data" / "in", [detection_record(seed) | more for seed in range(3)])


def assert_described(frame, format_="jpeg"):
    record, data = frame.record, frame.image.content
    assert (first(record, "image/width"), first(record, "image/height")) == frame.image.size
    assert first(record, "image/format").decode() == pixels.format_of(data) == format_
    assert first(record, "image/key/sha256").decode() == hashlib.sha256(data).hexdigest()


def difference(one, other):
    return np.abs(one.astype(float) - other).mean()


@pytest.mark.parametrize("layout", [None, "object-detection"])
@pytest.mark.parametrize(("resize", "size"), [("160", (160, 120)), ("80x120", (80, 120))])
def test_resizing_keeps_boxes_landmarks_masks_and_areas_true(source, exported, frames, resize, size, layout):
    old, new = frames(source)[0], frames(*exported(source, resize=resize, to_layout=layout).files)[0]
    scale = np.divide(size, (320, 240))
    assert new.image.size == size
    assert_described(new)
    np.testing.assert_allclose(new.annotation.boxes, BOXES * np.tile(scale, 2), atol=1e-3)
    np.testing.assert_allclose(new.annotation.points, old.annotation.points * scale, atol=1e-3)
    np.testing.assert_allclose(
        new.record["image/object/area"].values, np.bincount(mask_indices(new).ravel())[1:]
    )
    assert pixels.decode(first(new.record, "image/object/mask")).shape[1::-1] == size


def test_raw_pixels_are_resized_only_to_a_size_that_can_be_read_back(tmp_path, exported, frames):
    source = write_examples(tmp_path / "in", map(mtcnn_record, range(4)))
    for old, new in zip(frames(source), frames(*exported(source, resize="24").files), strict=True):
        assert new.image.size == (24, 24) and new.record["image/roi"] == old.record["image/roi"]
    with pytest.raises(CuratorError, match="raw pixels without their size"):
        exported(source, resize="48x12")
    wide = frames(*exported(source, resize="48x12", to_layout="roi-pixels", reencode="jpeg").files)[0]
    assert wide.image.description() == "48×12 JPEG" and wide.annotation.boxes.tolist() == [
        [6, -0.75, 36, 13.5]
    ]


def test_reencoding_to_png_changes_no_pixel(source, exported, frames):
    new = frames(*exported(source, reencode="png").files)[1]
    assert_described(new, "png")
    np.testing.assert_array_equal(new.image.array(), frames(source)[1].image.array())


def test_each_record_is_followed_by_its_mirror_image(source, exported, frames):
    report = exported(source, mirror=True)
    assert payloads(*report.files)[::2] == payloads(source)
    old, new = frames(*report.files)[:2]
    assert_described(new)
    assert difference(new.image.array(), old.image.array()[:, ::-1]) < 2
    np.testing.assert_allclose(new.annotation.boxes, [(200, 20, 300, 140), (40, 40, 160, 200)], atol=1e-3)
    assert (new.annotation.points[:, 0, 0] < new.annotation.points[:, 1, 0]).all()


def test_a_crop_holds_one_object_with_all_that_is_its_own(source, exported, frames):
    crops = frames(*exported(source, crop_objects=True).files)
    assert [crop.annotation.names for crop in crops] == [("cat",), ("dog",)] * 3
    dog = crops[1]
    assert_described(dog)
    assert difference(dog.image.array(), frames(source)[0].image.array()[40:200, 160:280]) < 2
    np.testing.assert_allclose(dog.annotation.boxes, [(0, 0, 120, 160)], atol=1e-3)
    np.testing.assert_allclose(dog.annotation.points[0], FACE * (120, 160), atol=1e-3)
    assert first(dog.record, "image/object/track") == 71 and mask_indices(dog).all()


def test_crops_become_a_classification_set(tmp_path, source, exported, frames):
    options = {"crop_objects": True, "resize": "16x16", "allow_loss": True}
    datums = frames(*exported(source, format="lmdb", datums="raw", **options).files)
    assert [(f.annotation.label, f.image.description()) for f in datums] == [
        (1, "16×16 BGR"),
        (2, "16×16 BGR"),
    ] * 3
    exported(source, tmp_path / "folders", format="folders", **options)
    assert Counter(path.parent.name for path in (tmp_path / "folders").rglob("*.jpg")) == {"cat": 3, "dog": 3}


@pytest.mark.parametrize("side", [12, 48])
def test_mtcnn_crops_are_what_their_labels_say(tmp_path, exported, frames, side):
    canvas = np.zeros((240, 320, 3), np.uint8)
    canvas[..., 2] = np.random.default_rng(0).integers(0, 256, (240, 320))
    canvas[80:160, 120:200, 0] = 255
    record = detection_record(0, [(120, 80, 200, 160)]) | {"image/encoded": pixels.encode(canvas)}
    crops = frames(*exported(write_examples(tmp_path / "in", [record]), mtcnn_crops=side, shuffle=True).files)
    assert Counter(crop.annotation.label for crop in crops) == {0: 15, 1: 5, -1: 5, -2: 5}
    for crop in crops:
        assert (crop.layout.name, crop.image.size) == ("mtcnn", (side, side))
        red, label = crop.image.array()[..., 0] / 255, crop.annotation.label
        for box in crop.annotation.boxes:
            shared = np.diff(box.clip(0, side).reshape(2, 2), axis=0).prod()
            overlap = shared / (side**2 + np.diff(box.reshape(2, 2), axis=0).prod() - shared)
            assert overlap >= 0.65 if label == 1 else 0.4 <= overlap < 0.65
            assert red.sum() == pytest.approx(shared, rel=0.06)
        for x, y in crop.annotation.points.reshape(-1, 2):
            assert red[int(y), int(x)] > 0.9


@pytest.mark.parametrize(
    ("remap", "classes", "names"),
    [
        ({"dog": "cat"}, (1, 1), ("cat", "cat")),
        ({"1": "2", "2": "1"}, (2, 1), ("cat", "dog")),
        ({"cat": "dog", "dog": "cat"}, (2, 1), ("dog", "cat")),
        ({"cat": "pet", "dog": "pet"}, (1, 1), ("pet", "pet")),
        ({"dog": "9"}, (1, 9), ("cat", "dog")),
        ({"2": "hound"}, (1, 2), ("cat", "hound")),
    ],
)
def test_classes_are_remapped_with_their_label_map(source, exported, frames, remap, classes, names):
    (out,) = exported(source, remap_classes=remap).files
    new = frames(out)[2]
    assert (new.annotation.classes, new.annotation.names) == (classes, names)
    assert read_label_map(out.with_name("label_map_set.pbtxt")).names == dict(
        zip(classes, names, strict=True)
    )
    assert new.image.content == frames(source)[2].image.content


def test_features_are_kept_dropped_and_renamed(source, exported, frames):
    report = exported(
        source,
        keep_features=("image/encoded", "image/width", "image/height", "image/object/class/*"),
        drop_features=("*/text", "typo"),
        rename_features={"image/width": "image/height", "image/height": "image/width"},
    )
    record = frames(*report.files)[0].record
    assert list(record) == ["image/encoded", "image/height", "image/width", "image/object/class/label"]
    assert first(record, "image/height") == 320 and report.notes == ("No record has the feature “typo”.",)


def test_an_image_that_cannot_be_read_is_named_or_left_out(tmp_path, exported):
    source = write_examples(
        tmp_path / "in", [detection_record(0), detection_record(1) | {"image/encoded": b"?"}]
    )
    with refused_with(Remedy.SKIP_DAMAGED, "record 1: "):
        exported(source, resize="64")
    report = exported(source, resize="64", skip_damaged=True)
    assert list(report.files.values()) == [1] and "1 record whose image" in report.notes[0]


def test_objects_of_annotated_datums_become_labelled_datums(exported, frames, tmp_path):
    source = write_lmdb(tmp_path / "ssd", [annotated_datum(labels=(3, 3, 7))])
    report = exported(source, crop_objects=True, to_layout="datum", allow_loss=True)
    assert [frame.annotation.label for frame in frames(*report.files)] == [3, 3, 7]
    assert not [note for note in report.notes if "xmin" in note]
