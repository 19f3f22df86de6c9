"""Exports and bulk changes carry polygons, rotated boxes and masks, or name their loss."""

import numpy as np
import pytest

from curator.document.bulk_changes import ScaleBoxes, ShiftBoxes
from curator.errors import CuratorError
from curator.export import LossRefused
from curator.geometry import Affine, Mask, Polygon, RotatedBox
from curator.layouts import Editor, Frame
from curator.layouts.annotation_features import missing_shapes, with_shape_features
from curator.messages import changed, encode_example
from curator.opening import open_document
from tests.support.datasets import features, write_examples
from tests.support.layouts import detected, editor_of, result
from tests.support.shape_records import (
    HEIGHT,
    SIZE,
    TRIANGLE,
    WIDTH,
    block,
    detection_record,
    photo,
    png,
    tao_record,
)

SHAPES = (
    Polygon.of(TRIANGLE, [8, 8, 11, 8, 11, 10]),
    RotatedBox.from_centre((7, 6), 6, 3, 20),
    Mask(np.tri(4, 5, dtype=bool), 4, 3),
)
CLASS_MASK = "image/segmentation/class/encoded"


@pytest.fixture
def every_kind(tmp_path):
    """One record, whose first object has every kind of shape, and whose second has only its box."""
    layout = detected([detection_record()])
    layout, more = with_shape_features(layout, missing_shapes(layout))
    editor = Editor(Frame(layout, changed(features(detection_record()), more)))
    for shape in SHAPES:
        editor.place_shape(0, shape)
    editor.set_class_mask(block(1, 1, 4, 2) * 7)
    return write_examples(tmp_path / "source" / "shapes.tfrecord", [result(editor)])


def assert_moved(frame, by, shapes=SHAPES):
    for shape in shapes:
        found = frame.annotation.shape(0, type(shape))
        assert found.bounds() == pytest.approx(shape.transformed(by).bounds(), abs=1e-3)
        assert found.area() == pytest.approx(shape.area() * abs(by.determinant), rel=1e-4)


@pytest.mark.parametrize(
    ("options", "number", "by"),
    [
        ({"mirror": True}, 1, Affine(xx=-1, dx=WIDTH)),
        ({"resize": f"{WIDTH * 2}x{HEIGHT * 3}"}, 0, Affine.scaling(2, 3)),
        ({"crop_objects": True}, 0, Affine.translation(-2, -2)),
        ({"to_layout": "ssd-slim"}, 0, Affine()),
    ],
)
def test_an_export_carries_every_kind(every_kind, exported, frames, options, number, by):
    assert_moved(frames(*exported(every_kind, **options).files)[number], by)


@pytest.mark.parametrize("layout", ["classification", "roi-pixels"])
def test_a_layout_without_a_place_names_the_loss(every_kind, exported, layout):
    with pytest.raises(LossRefused, match=r"(?is)polygons.*rotated boxes|rotated boxes.*polygons"):
        exported(every_kind, to_layout=layout)


def test_tao_polygons_gain_boxes_in_the_object_detection_layout(tmp_path, exported, frames):
    source = write_examples(tmp_path / "source" / "tao", [tao_record()])
    (frame,) = frames(*exported(source, to_layout="object-detection").files)
    assert frame.annotation.names == ("car", "sign")
    assert frame.annotation.boxes.ravel() == pytest.approx([2, 2, 12, 10, 20, 4, 28, 9])
    assert frame.annotation.region(0).vertices.ravel() == pytest.approx(TRIANGLE)
    assert frame.record["image/object/occlusion"].values.tolist() == [1, 2]


def test_bulk_changes_move_the_shapes_with_their_boxes(every_kind):
    with open_document([every_kind]) as document:
        document.dataset.index()
        with pytest.raises(CuratorError, match="would leave the image"):
            ShiftBoxes(-6, 0, with_landmarks=True).edit(document.snapshot, np.array([0]))
        document.apply(ShiftBoxes(3, -1, with_landmarks=True).edit(document.snapshot, np.array([0])))
        shift = Affine.translation(3, -1)
        assert_moved(document.snapshot.frame(0), shift)
        document.apply(ScaleBoxes(2, 1, from_origin=True).edit(document.snapshot, np.array([0])))
        frame = document.snapshot.frame(0)
        assert_moved(frame, shift.then(Affine.scaling(2, 1)), SHAPES[:2])
        assert_moved(frame, shift, SHAPES[2:])
        assert frame.record["image/object/area"].values == pytest.approx([SHAPES[0].area() * 2, 80], rel=1e-4)


def test_tensorflow_reads_the_pixels_that_were_painted(tf):
    def stored(editor, name):
        return tf.train.Example.FromString(encode_example(result(editor))).features.feature[name]

    for seed in range(10):
        rng = np.random.default_rng(seed)
        inside = rng.random((HEIGHT, WIDTH)) < 0.4
        blank = np.zeros((HEIGHT, WIDTH), np.uint8)

        editor = editor_of(detection_record() | {"image/object/mask": [png(blank)] * 2})
        editor.set_shape(1, Mask(inside))
        decoded = tf.io.decode_png(stored(editor, "image/object/mask").bytes_list.value[1], channels=1)
        assert np.array_equal(decoded.numpy()[..., 0] > 0, inside)

        editor = editor_of(detection_record() | {"image/object/mask": [0.0] * (2 * blank.size)})
        editor.set_shape(1, Mask(inside))
        planes = tf.reshape(list(stored(editor, "image/object/mask").float_list.value), (-1, *SIZE[::-1]))
        assert np.array_equal(planes.numpy() > 0, [blank, inside])

        for dtype in (np.uint8, np.uint16):
            classes = rng.integers(0, np.iinfo(dtype).max + 1, blank.shape)
            editor = editor_of({"image/encoded": [photo()], CLASS_MASK: [png(blank.astype(dtype))]})
            editor.set_class_mask(classes)
            decoded = tf.io.decode_png(stored(editor, CLASS_MASK).bytes_list.value[0], 1, tf.as_dtype(dtype))
            assert np.array_equal(decoded.numpy()[..., 0], classes)

        panoptic = rng.choice([0, 7001, 255000], blank.shape).astype("<i4")
        editor = editor_of({"image/encoded": [photo()], CLASS_MASK: [panoptic.tobytes()]})
        editor.set_class_mask(np.where(inside, 3002, editor.frame.class_mask()))
        decoded = tf.io.decode_raw(stored(editor, CLASS_MASK).bytes_list.value[0], tf.int32)
        assert np.array_equal(decoded.numpy().reshape(blank.shape), np.where(inside, 3002, panoptic))
