"""Changes to many records as one edit."""

from dataclasses import replace

import numpy as np
import pytest

from curator.document import Drop, Edit
from curator.document.bulk_changes import (
    PadBoxes,
    ReorderPoints,
    ScaleBoxes,
    SetFromExpression,
    ShiftBoxes,
    SquareBoxes,
    SwapRedBlue,
    SwapXY,
)
from curator.document.query import query_for
from curator.errors import CuratorError
from curator.geometry import Instance, Keypoints
from curator.layouts import Frame
from curator.layouts.encoding import encode
from curator.layouts.layout import LandmarkSpec, Layout
from curator.layouts.reordering import Reordering
from curator.messages import changed
from curator.opening import open_document
from curator.save.in_place import save
from tests.support.datasets import datum, detection_record, mtcnn_record, write_examples, write_lmdb

TO_FIVE = ReorderPoints("mean(36-41), mean(42-47), 30, 48, 54")
POINT = "image/object/keypoint/"


@pytest.fixture
def pets(tmp_path):
    """Three records of 320 × 240, with a cat at (20, 20, 120, 140) and a dog at (160, 40, 280, 200)."""
    with open_document([write_examples(tmp_path / "pets", map(detection_record, range(3)))]) as document:
        document.dataset.index()
        yield document


def apply(document, change, records=None):
    records = np.arange(len(document.snapshot)) if records is None else np.array(records)
    edit = change.edit(document.snapshot, records)
    document.apply(edit)
    return edit


@pytest.mark.parametrize(
    ("change", "cat", "nose"),
    [
        (ScaleBoxes(1.2, 0.5), (10, 50, 130, 110), (70, 80)),
        (ScaleBoxes(2, 2, keep_inside=True), (0, 0, 170, 200), (70, 80)),
        (ScaleBoxes(0.5, 0.25, from_origin=True), (10, 5, 60, 35), (35, 20)),
        (ShiftBoxes(5, -3), (25, 17, 125, 137), (70, 80)),
        (ShiftBoxes(5, -3, with_landmarks=True), (25, 17, 125, 137), (75, 77)),
        (PadBoxes(4, -10), (16, 30, 124, 130), (70, 80)),
        (PadBoxes(4, 4, only_class="dog"), (20, 20, 120, 140), (70, 80)),
        (SquareBoxes(), (10, 20, 130, 140), (70, 80)),
        (SquareBoxes(shrink=True), (20, 30, 120, 130), (70, 80)),
        (SwapXY(), (80 / 3, 15, 560 / 3, 90), (320 / 3, 52.5)),
        (SwapXY(boxes=False), (20, 20, 120, 140), (320 / 3, 52.5)),
    ],
    ids=str,
)
def test_shapes_move_in_the_chosen_records_as_one_step(pets, change, cat, nose):
    before = [pets.snapshot.payload(number) for number in range(3)]
    assert apply(pets, change, [2, 0]).records.tolist() == [0, 2]
    annotation = pets.snapshot.frame(2).annotation
    assert annotation.boxes[0] == pytest.approx(cat, abs=1e-3)
    assert annotation.points[0, 2] == pytest.approx(nose, abs=1e-3)
    pets.undo()
    assert [pets.snapshot.payload(number) for number in range(3)] == before


def test_swapping_twice_gives_the_same_bytes(pets):
    before = pets.snapshot.payload(0)
    apply(pets, SwapXY())
    apply(pets, SwapXY())
    assert pets.snapshot.payload(0) == before


def test_a_square_slides_into_the_image(pets):
    apply(pets, ShiftBoxes(-20, 0))
    apply(pets, SquareBoxes(keep_inside=True))
    assert pets.snapshot.frame(0).annotation.boxes[0] == pytest.approx((0, 20, 120, 140), abs=1e-3)


def test_images_that_share_their_boxes_move_them_once(pets):
    image = pets.snapshot.record(0)["image/encoded"]
    pets.apply(Edit.of_changes("Add", {0: {"image/right": image}}))
    pets.set_layout(replace(pets.layout, image=replace(pets.layout.image, others=("image/right",))))
    apply(pets, ShiftBoxes(5, 0), [0])
    assert pets.snapshot.frame(0).annotation.boxes[0, 0] == pytest.approx(25)


def test_a_refusal_names_its_record_unless_that_is_dropped(pets):
    with pytest.raises(CuratorError, match=r"Record 0: .*too small"):
        apply(pets, PadBoxes(-60, 0))
    with pytest.raises(CuratorError, match="encoded again"):
        apply(pets, SwapRedBlue())
    pets.apply(Edit.on("Drop", [0, 1, 2], Drop()))
    assert apply(pets, PadBoxes(-60, 0)).is_empty


def test_red_and_blue_are_swapped_in_raw_datums(tmp_path):
    with open_document([write_lmdb(tmp_path / "db", [datum(1)])]) as document:
        document.dataset.index()
        before = document.snapshot.frame(0).image.array()
        apply(document, SwapRedBlue())
        assert np.array_equal(document.snapshot.frame(0).image.array(), before[..., ::-1])


@pytest.mark.parametrize("per_object", [False, True])
def test_68_points_become_5_with_their_skeleton(tmp_path, per_object):
    points = np.random.default_rng(0).uniform(0.1, 0.9, (68, 2))
    record = {"image/encoded": detection_record()["image/encoded"], "label/marks": points.ravel().tolist()}
    if per_object:
        record = detection_record(boxes=[(20, 20, 120, 140)]) | {
            f"{POINT}x": points[:, 0].tolist(),
            f"{POINT}y": points[:, 1].tolist(),
            f"{POINT}visibility": [2] * 68,
            f"{POINT}num": [68],
        }
    wanted = np.array([points[36:42].mean(axis=0), points[42:48].mean(axis=0), *points[[30, 48, 54]]])
    path = write_examples(tmp_path / "faces", [record] * 3)
    with open_document([path]) as document:
        document.dataset.index()
        with pytest.raises(CuratorError, match="1 other record would be misread"):
            apply(document, TO_FIVE, [0, 1])
        apply(document, TO_FIVE)
        assert document.layout.landmarks.skeleton == "face-5"
        assert query_for(document.snapshot).select("landmarks = 5").tolist() == [0, 1, 2]
        document.undo()
        assert document.snapshot.frame(0).annotation.points.shape == (1, 68, 2)
        document.redo()
        save(document)
    with open_document([path]) as document:
        document.dataset.index()
        frame = document.snapshot.frame(2)
        assert frame.layout.landmarks.skeleton == "face-5"
        assert frame.annotation.points[0] == pytest.approx(wanted * (320, 240), abs=1e-3)
        assert not per_object or frame.record[f"{POINT}num"].values.tolist() == [5]


@pytest.mark.parametrize(
    "spec",
    [
        *(LandmarkSpec(("p",), order=order, visibility="v") for order in ("xy", "yx", "planar", "xyz")),
        LandmarkSpec(("p",), order="xyv"),
        LandmarkSpec(("x", "y"), visibility="v"),
        LandmarkSpec(tuple("abcdefgh"), visibility="v"),
    ],
    ids=str,
)
def test_every_way_of_storing_points_is_reordered(spec):
    layout = Layout("test", landmarks=replace(spec, count=4))
    points = np.arange(16.0).reshape(2, 4, 2)
    states = [[2, 1, 2, 2], [2, 2, 0, 2]]
    record = encode([Instance((each,)) for each in map(Keypoints.of, points, states)], layout, (1, 1))
    reordering = Reordering(layout, ((3,), (1, 2), (0,)))
    annotation = Frame(reordering.layout, changed(record, reordering.changes(record))).annotation
    wanted = [[(6, 7), (3, 4), (0, 1)], [(14, 15), (np.nan, np.nan), (8, 9)]]
    assert np.array_equal(annotation.points, wanted, equal_nan=True)
    assert annotation.visibility.tolist() == [[2, 1, 2], [2, 0, 2]]


def test_five_points_of_a_body_are_not_taken_for_a_face():
    layout = Layout("test", landmarks=LandmarkSpec(("p",), count=17, skeleton="coco-17"))
    assert Reordering(layout, tuple((number,) for number in range(5))).layout.landmarks.skeleton is None


def test_points_are_reordered_in_some_records_and_placeholders_stay(tmp_path):
    with open_document([write_examples(tmp_path / "crops", map(mtcnn_record, range(8)))]) as document:
        document.dataset.index()
        before = document.snapshot.frame(1).annotation.points[0]
        edit = apply(document, ReorderPoints("right_eye, left_eye, 2, 4-3"), [0, 1])
        assert (edit.records.tolist(), edit.layout) == ([1], None)
        assert np.array_equal(document.snapshot.frame(1).annotation.points[0], before[[1, 0, 2, 4, 3]])


@pytest.mark.parametrize("order", ["", "5", "chin", "mean()", "mean(0", "0-", "-1"])
def test_a_bad_order_is_refused(pets, order):
    with pytest.raises(CuratorError):
        apply(pets, ReorderPoints(order))


@pytest.mark.parametrize(
    ("feature", "expression", "values"),
    [
        ("twice", "record * 2", [4]),
        ("aspect", "width / height * 1.5", [2.0]),
        ("constant", "0.25", [0.25]),
        ("stem", "split_part(\"image/filename\", '.', 1)", [b"2"]),
        ("image/object/difficult", "box.width < 110", [1, 0]),
        ("image/object/track", '"image/object/track" + record', [72, 73]),
    ],
)
def test_a_feature_is_set_from_an_expression(pets, feature, expression, values):
    apply(pets, SetFromExpression(feature, expression), [1, 2])
    found = pets.snapshot.record(2)[feature].values.tolist()
    assert (found, type(found[0])) == (values, type(values[0]))
    assert pets.snapshot.changed.tolist() == [1, 2]


def test_a_null_leaves_its_record_alone(pets):
    edit = apply(pets, SetFromExpression("kind", "case when record = 1 then 'one' end"))
    assert edit.records.tolist() == [1]


@pytest.mark.parametrize(
    ("feature", "expression", "message"),
    [
        ("image/width", "width / 7", "not a value of kind int64"),
        ("new", "__import__('os')", "no function"),
        ("new", "width +", "The expression is not complete"),
        ("new", "", "Enter an expression"),
        ("copy", '"image/encoded"', "not text"),
    ],
)
def test_a_bad_expression_changes_nothing(pets, feature, expression, message):
    with pytest.raises(CuratorError, match=message):
        apply(pets, SetFromExpression(feature, expression))
    assert not pets.history.is_modified
