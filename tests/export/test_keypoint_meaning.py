"""The names, edges and pairs of keypoints come from the set, for each class, and survive every export."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import curator
from curator import folders
from curator.export import Plan, export
from curator.layouts.skeletons import Skeleton, save_skeleton
from curator.layouts.stated_skeletons import pairs_by_name
from curator.opening import open_document
from tests.support.datasets import detection_record, write_examples
from tests.support.small_sets import (
    ON_PLATE,
    ON_SIGN,
    PLATE,
    SIGN,
    read_coco,
    read_description,
    write_coco,
    write_yolo,
)

ARM = {
    "id": 1,
    "name": "arm",
    "keypoints": ["base", "shoulder", "elbow", "wrist", "tip"],
    "skeleton": [[1, 2]],
}
ON_ARM = {"bbox": [5, 5, 60, 30], "keypoints": [10, 10, 2, 20, 12, 2, 30, 14, 2, 40, 16, 2, 50, 18, 2]}
FIVE_POINTS = "0 0.5 0.5 0.4 0.5 0.42 0.4 2 0.58 0.4 2 0.5 0.5 2 0.44 0.62 2 0.56 0.62 2"


@pytest.fixture
def road(tmp_path):
    """Three classes: with four points, with two, and with none."""
    annotations = [ON_PLATE, ON_SIGN, {"category_id": 3, "bbox": [1, 1, 9, 9]}]
    return write_coco(tmp_path / "in", annotations, [PLATE, SIGN, {"id": 3, "name": "stone"}])


def meaning_in(folder):
    keys = ("keypoints", "skeleton", "flip_idx")
    return {each["name"]: [each.get(key) for key in keys] for each in read_coco(folder)["categories"]}


@pytest.mark.parametrize("renumber", [False, True])
@pytest.mark.parametrize("format_", ["tfrecord", "coco", "voc", "yolo"])
def test_each_class_s_skeleton_survives_an_export(road, exported, tmp_path, format_, renumber):
    (between,) = exported(road, format=format_, renumber_classes=renumber).files
    exported(between, tmp_path / "out", format="coco", mirror=True)
    assert meaning_in(road.parent).items() <= meaning_in(tmp_path / "out").items()
    across = [each.get("keypoints", [])[::3] for each in read_coco(tmp_path / "out")["annotations"]]
    expected = [[10, 40, 38, 11], [55, 75], [], [60, 90, 89, 62], [25, 45], []]
    assert across == [pytest.approx(each, abs=0.01) for each in expected]


def test_a_skeleton_follows_its_class_to_a_new_id(road, exported, tmp_path):
    (records,) = exported(road, remap_classes={"1": "7", "2": "1"}).files
    exported(records, tmp_path / "out", format="coco")
    assert meaning_in(tmp_path / "out") == meaning_in(road.parent)


def test_five_named_points_are_no_face_and_a_mirror_warns_that_they_have_no_pairs(exported, tmp_path):
    source = write_coco(tmp_path / "in", [ON_ARM], [ARM])
    notes = exported(source, tmp_path / "out", format="coco", mirror=True).notes
    assert meaning_in(tmp_path / "out") == meaning_in(source.parent)
    assert read_coco(tmp_path / "out")["annotations"][1]["keypoints"][::3] == [90, 80, 70, 60, 50]
    assert any("no known left and right pairs" in note for note in notes)
    exported(source, tmp_path / "yolo", format="yolo")
    assert "flip_idx" not in read_description(tmp_path / "yolo")


@pytest.mark.parametrize("flip_idx", [[0, 2, 1, 3, 4], [0, 1, 2, 3, 4], [1, 0, 2, 4, 3]])
def test_flip_idx_is_kept_and_obeyed(exported, frames, tmp_path, flip_idx):
    source = write_yolo(tmp_path / "in", {"train/a": FIVE_POINTS}, kpt_shape=[5, 3], flip_idx=flip_idx)
    notes = exported(source, tmp_path / "out", format="yolo", mirror=True).notes
    assert read_description(tmp_path / "out")["flip_idx"] == flip_idx
    one, other = (frame.annotation.points[0, :, 0] for frame in frames(tmp_path / "out"))
    assert 100 - other[flip_idx] == pytest.approx(one, abs=0.01)
    assert not any("pairs" in note for note in notes)


def test_a_skeleton_from_the_count_alone_stays_a_guess(exported, tmp_path):
    source = write_yolo(tmp_path / "in", {"train/a": FIVE_POINTS}, kpt_shape=[5, 3])
    (records,) = exported(source).files
    for path in (source, records):
        notes = exported(path, format="coco", mirror=True).notes
        assert sum("“face-5”" in note and "a guess from their number" in note for note in notes) == 2


def test_a_user_s_skeleton_travels_with_rewritten_records(exported, tmp_path, monkeypatch):
    fish = Skeleton("fish", ("mouth", "fin_a", "fin_b", "back", "tail"), ((0, 3, 4),), ((1, 2),))
    save_skeleton(fish)
    with open_document([write_examples(tmp_path / "pets.record", [detection_record()])]) as document:
        layout = document.layout
        document.set_layout(replace(layout, landmarks=replace(layout.landmarks, skeleton="fish")))
        copied = export(document.snapshot, tmp_path / "copy" / "pets", Plan())
        rewritten = export(document.snapshot, tmp_path / "sent" / "pets", Plan(resize="160", mirror=True))
    assert any("“fish” is not added" in note for note in copied.notes)
    assert rewritten.notes == ()
    shutil.rmtree(folders.config("skeletons"))
    monkeypatch.setattr(folders, "config", lambda *parts: tmp_path.joinpath("colleague", *parts))
    exported(tmp_path / "sent" / "pets", tmp_path / "out", format="coco")
    assert meaning_in(tmp_path / "out")["cat"] == [list(fish.points), [[1, 4], [4, 5]], [0, 2, 1, 3, 4]]


@pytest.mark.parametrize(
    ("names", "pairs"),
    [
        (["nose", "Right Ear", "Left Ear"], ((2, 1),)),
        (["LWrist", "RWrist", "paw_l", "paw_r"], ((0, 1), (2, 3))),
        (["left_eye", "tail", "lip"], ()),
    ],
)
def test_points_pair_by_name(names, pairs):
    assert pairs_by_name(names) == pairs


def test_a_filter_finds_a_point_by_its_own_class_s_name(road):
    with curator.open(road) as data:
        assert len(data.filter("landmark.port.x between 54 and 56")) == 1
        assert len(data.filter("landmark.top_left.x between 54 and 56")) == 0
        assert len(data.filter("landmark.missing > 0")) == 0


def test_each_class_is_checked_against_its_own_mean_shape(tmp_path):
    backwards = np.reshape(ON_PLATE["keypoints"], (4, 3))[[1, 0, 3, 2]].ravel().tolist()
    turned = ON_PLATE | {"keypoints": backwards}
    label = PLATE | {"id": 2, "name": "label", "keypoints": ["a_right", "a_left", "b_left", "b_right"]}
    annotations = [ON_PLATE] * 60 + [turned] + [turned | {"category_id": 2}] * 2
    with curator.open(write_coco(tmp_path, annotations, [PLATE, label])) as data:
        (finding,) = [each for each in data.check() if each.check == "landmarks-mirrored"]
    assert "object 60" in finding.message
