"""The columns that are worked out from the boxes and landmarks."""

import numpy as np
import pytest

from curator.document.query import Query, query_for
from curator.document.query.box_order import box_order
from curator.errors import CuratorError
from curator.geometry import iou, sort_corners
from curator.geometry.overlaps import largest_overlaps
from curator.opening import open_document
from tests.support.datasets import detection_record, write_examples
from tests.support.documents import setting

POINT = "image/object/keypoint/"


@pytest.fixture
def document(tmp_path):
    """Two level faces; none; a tilted one with a missing, a hidden and a stray point; two that overlap."""
    size = (200, 100)
    odd = detection_record(2, [(0, 0, 100, 100)], size)
    odd[f"{POINT}y"] = [0.3, 0.7, 0.5, 0.7, 1.2]
    odd[f"{POINT}visibility"] = [2, 2, 1, 0, 2]
    records = [
        detection_record(0, [(0, 0, 50, 50), (100, 0, 200, 100)], size),
        detection_record(1, [], size),
        odd,
        detection_record(3, [(0, 0, 20, 20), (0, 0, 20, 10)], size),
    ]
    with open_document([write_examples(tmp_path / "faces", records)]) as opened:
        yield opened


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("box.area_share", [0.125, 0.5, 0.5, 0.02, 0.01]),
        ("box.overlap", [0, 0, 0, 0.5, 0.5]),
        ("landmark.nose.x", [25, 150, 50, 10, 10]),
        ("landmark.3.y", [35, 70, 14, 7]),
        ("landmark.nose.visibility", [2, 2, 1, 2, 2]),
        ("landmark.missing", [0, 0, 1, 0, 0]),
        ("landmark.hidden", [0, 0, 1, 0, 0]),
        ("landmark.outside", [0, 0, 1, 0, 0]),
        ("landmark.outside_box", [0, 0, 1, 0, 0]),
        ("landmark.height", [20, 40, 90, 8, 4]),
        ("landmark.eye_distance", [20, 40, 40 * 2**0.5, 8, 8]),
        ("landmark.roll", [0, 0, 45, 0, 0]),
        ("landmark.nose_offset", [0, 0, 0, 0, 0]),
    ],
)
def test_each_column_holds_what_it_says(document, column, values):
    query = query_for(document.snapshot)
    assert query.values(column) == pytest.approx(values, abs=1e-4)


def test_they_run_beside_the_boxes_sort_and_follow_edits(document):
    query = query_for(document.snapshot)
    assert {"box.overlap", "landmark.roll", "landmark.left_eye.x"} <= set(query.names())
    assert query.select("box.name = 'dog' and landmark.eye_distance > 30").tolist() == [0]
    assert query.select("", "landmark.eye_distance").tolist() == [3, 0, 2, 1]
    records, objects = query.select_boxes()
    order = box_order(query, records, objects, "landmark.nose.x", descending=True)
    assert list(zip(records[order], objects[order], strict=True))[:3] == [(0, 1), (2, 0), (0, 0)]
    document.apply(setting(2, {f"{POINT}visibility": [2] * 5}))
    assert not len(Query(query.on_disk, document.snapshot).select("landmark.missing > 0"))


def test_an_unknown_point_is_refused(document):
    query = query_for(document.snapshot)
    with pytest.raises(CuratorError, match=r"Did you mean landmark\.nose\.x"):
        query.select("landmark.noze.x > 1")
    with pytest.raises(CuratorError, match="no column"):
        query.select("landmark.5.x > 1")


def test_an_upright_face_has_no_roll_whoever_s_left_the_skeleton_means(tmp_path):
    points = np.full((68, 2), 0.5)
    points[36:42] = (0.25, 0.25)
    points[42:48] = (0.75, 0.25)
    record = {"image/encoded": detection_record()["image/encoded"], "label/marks": points.ravel().tolist()}
    with open_document([write_examples(tmp_path / "faces", [record])], "face-68") as document:
        query = query_for(document.snapshot)
        assert query.select("landmark.roll = 0 and landmark.eye_distance = 160").tolist() == [0]


@pytest.mark.parametrize("seed", range(5))
def test_the_sweep_finds_what_comparing_every_pair_does(seed):
    chance = np.random.default_rng(seed)
    boxes = chance.integers(0, 30, (200, 4)).astype(float)
    images = np.sort(chance.integers(0, 20, 200))
    every = iou(sort_corners(boxes)[:, None], sort_corners(boxes)[None])
    every[(images[:, None] != images) | np.eye(200, dtype=bool)] = 0
    assert largest_overlaps(boxes, images) == pytest.approx(every.max(axis=1))
