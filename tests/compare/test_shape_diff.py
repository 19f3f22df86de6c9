"""Finding polygons, masks and rotated boxes that differ, and taking the other side."""

import numpy as np
import pytest

import curator
from curator.compare.comparison import Status, compare
from curator.compare.taking import take_theirs
from curator.errors import CuratorError
from curator.opening import open_document
from tests.support.pet_shapes import CAT, DOG, class_mask, corners, masks, polygons, rotated, write

ARROW = [(10, 10), (30, 10), (30, 40), (10, 40), (20, 20)]
SLID_ARROW = [*ARROW[:4], (20, 30)]
"""It has the same bounds and area."""
TILTED = [(15, 10), (30, 15), (25, 40), (10, 35)]
TILTED_BACK = [(10, 15), (25, 10), (30, 35), (15, 40)]
EVERY_KIND = polygons(ARROW, []) | rotated(TILTED, corners(DOG)) | masks(CAT, DOG) | class_mask({CAT: 1})


@pytest.fixture
def versions(tmp_path, user_folders):
    def write_both(ours, theirs, second=EVERY_KIND):
        return write(tmp_path / "a", [ours, second]), write(tmp_path / "b", [theirs, second])

    return write_both


@pytest.mark.parametrize("annotations_only", [True, False])
@pytest.mark.parametrize(
    ("ours", "theirs", "subject"),
    [
        (polygons(ARROW, []), polygons(SLID_ARROW, []), "polygon of 0"),
        (polygons(ARROW, []), polygons(ARROW, corners(DOG)), "polygon of 1"),
        (polygons(ARROW, corners(DOG)), polygons([], corners(DOG)), "polygon of 0"),
        ({}, polygons(ARROW, []), "polygon of 0"),
        (rotated(TILTED, corners(DOG)), rotated(TILTED_BACK, corners(DOG)), "rotated box of 0"),
        (masks(CAT, DOG), masks(CAT, (41, 20, 71, 50)), "mask of 1"),
        (class_mask({CAT: 1}), class_mask({CAT: 2}), "class mask"),
        (class_mask({CAT: 1}), {}, "class mask"),
        ({}, class_mask({CAT: 1}), "class mask"),
    ],
)
def test_a_changed_shape_is_named_and_can_be_taken(versions, ours, theirs, subject, annotations_only):
    a, b = versions(ours, theirs)
    (record,) = curator.diff(a, b, annotations_only=annotations_only).records
    assert (record.parts, [each.subject for each in record.differences]) == (("masks",), [subject])
    with open_document([a]) as own, open_document([b]) as other:
        comparison = compare(own.snapshot, other.snapshot, annotations_only)
        own.apply(take_theirs(comparison, np.array([0])))
        assert comparison.updated(own.snapshot, np.array([0])).counts[Status.SAME] == 2


def test_a_ring_may_start_anywhere_and_run_either_way(versions):
    ours = polygons(ARROW, []) | rotated(TILTED, corners(DOG))
    theirs = polygons(ARROW[::-1], []) | rotated(TILTED[1:] + TILTED[:1], corners(DOG))
    a, b = versions(ours, theirs)
    assert curator.diff(a, b, annotations_only=True).same == 2
    assert curator.diff(a, b).records[0].parts == ("features",)


def test_the_shift_of_a_vertex_is_told(versions):
    a, b = versions(polygons(ARROW, []), polygons(SLID_ARROW, []))
    assert curator.diff(a, b).records[0].differences[0].b == "5 vertices, 450 px², moved by up to 10 px"


def test_taking_a_kind_that_we_have_no_place_for_is_refused(versions):
    a, b = versions({}, polygons(ARROW, []), second={})
    with open_document([a]) as own, open_document([b]) as other:
        comparison = compare(own.snapshot, other.snapshot)
        with pytest.raises(CuratorError, match="no place"):
            take_theirs(comparison, np.array([0]))


def test_a_class_mask_whose_values_mean_other_classes_is_not_taken(versions):
    a, b = versions(class_mask({CAT: 1}), class_mask({CAT: 2}))
    b.with_name("label_map.pbtxt").write_text('item {id: 2 name: "cat"} item {id: 1 name: "dog"}')
    with open_document([a]) as own, open_document([b]) as other:
        comparison = compare(own.snapshot, other.snapshot, annotations_only=True)
        with pytest.raises(CuratorError, match="2 is “cat”"):
            take_theirs(comparison, np.array([0]))
