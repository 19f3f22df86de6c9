"""MTCNN's crops at every size, in chosen ratios, and with their photo."""

from collections import Counter

import pytest

from curator.errors import CuratorError, Remedy
from curator.export import Plan, check_plan
from tests.support.datasets import detection_record, payloads, write_examples

PHOTO = "image/source_photo"


@pytest.fixture
def photos(tmp_path):
    """Photos with two small faces each, around which few different squares fit."""
    boxes = [(40, 40, 64, 64), (130, 80, 154, 104)]
    return write_examples(tmp_path / "photos", [detection_record(n, boxes, (200, 160)) for n in range(10)])


def photos_of(crops):
    return {crop.record[PHOTO].values[0].decode() for crop in crops}


@pytest.mark.parametrize("mirror", [False, True])
def test_all_sizes_are_what_three_runs_give(photos, exported, tmp_path, mirror):
    files = exported(photos, tmp_path / "out" / "crops.tfrecord", mtcnn_crops="all", mirror=mirror).files
    assert [path.name for path in files] == ["crops-12.tfrecord", "crops-24.tfrecord", "crops-48.tfrecord"]
    for path, side in zip(files, (12, 24, 48), strict=True):
        (alone,) = exported(photos, mtcnn_crops=side, mirror=mirror).files
        assert payloads(path) == payloads(alone)


def test_all_sizes_are_split_shuffled_and_sharded_alike(photos, exported, frames):
    files = exported(photos, mtcnn_crops="all", split={"a": 1, "b": 1}, shuffle=True, shards=2).files
    in_a = []
    for side in (12, 24, 48):
        a, b = (frames(*(path for path in files if f"-{side}-{split}-" in path.name)) for split in "ab")
        assert {crop.image.size for crop in a + b} == {(side, side)}
        assert photos_of(a).isdisjoint(photos_of(b))
        in_a.append(photos_of(a))
    assert in_a[0] == in_a[1] == in_a[2]


def test_no_crop_is_made_twice(photos, exported, frames):
    report = exported(photos, mtcnn_crops=48)
    crops = frames(*report.files)
    assert not report.notes
    assert len({crop.record["image/encoded"].values[0] for crop in crops}) == len(crops) == 500


@pytest.mark.parametrize(
    ("ratios", "counts"),
    [
        ({"negative": 2, "positive": 1, "part": 1, "landmark": 2}, {0: 200, 1: 100, -1: 100, -2: 200}),
        ({"negative": 0.9, "part": 0.1}, {0: 540, -1: 60}),
        ({"negative": 5, "positive": 2}, {0: 3000 / 7, 1: 1200 / 7}),
    ],
)
def test_the_kinds_come_in_their_ratios(photos, exported, frames, ratios, counts):
    crops = frames(*exported(photos, mtcnn_crops=12, mtcnn_ratios=ratios).files)
    assert Counter(crop.annotation.label for crop in crops) == pytest.approx(counts, abs=4)


def test_a_later_split_keeps_a_photos_crops_together(photos, exported, frames):
    (crops,) = exported(photos, mtcnn_crops=12, shuffle=True).files
    report = exported(crops, split={"train": 4, "val": 1})
    train, val = (photos_of(frames(path)) for path in report.files)
    assert (len(train), len(val), len(train | val)) == (8, 2, 10)
    assert {name.partition("#")[0] for name in train | val} == {f"{n}.jpg" for n in range(10)}
    assert any(PHOTO in note for note in report.notes)


def test_datums_name_the_photo_id_that_they_cannot_hold(photos, exported):
    (crops,) = exported(photos, mtcnn_crops=12, where="record = 0").files
    as_datums = {"format": "lmdb", "to_layout": "datum"}
    with pytest.raises(CuratorError, match=PHOTO):
        exported(crops, where="label = 0", **as_datums)
    report = exported(crops, where="label = 0", allow_loss=True, **as_datums)
    assert list(report.files.values()) == [20]


def test_ratios_that_cannot_be_met_are_reported(tmp_path, exported):
    photos = write_examples(tmp_path / "bare", [detection_record(keypoints=False)])
    notes = exported(photos, mtcnn_crops=12, mtcnn_ratios={"negative": 1, "landmark": 1}).notes
    assert [note for note in notes if "Too few" in note] == [
        "Too few landmark crops fit: they are 0% of all, and not 50%."
    ]


@pytest.mark.parametrize("ratios", [{"face": 1}, {"part": -1}, {"part": 0}, {"part": float("nan")}])
def test_bad_ratios_are_refused(ratios):
    with pytest.raises(CuratorError):
        check_plan(Plan(mtcnn_crops=12, mtcnn_ratios=ratios))


def test_the_layout_alone_points_to_the_crops(photos, exported):
    notes = exported(photos, to_layout="mtcnn", allow_loss=True).notes
    assert [note.remedy for note in notes if "whole photo" in note] == [Remedy.MTCNN_CROPS]
