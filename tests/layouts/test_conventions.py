import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.layouts import Layout
from curator.layouts.layout import BoxSpec, ImageSpec, LandmarkSpec
from curator.layouts.shapes import box_conventions
from tests.support.layouts import editor_of, result

UNITS = ("pixels", "fractions")
sizes = st.tuples(st.integers(1, 4000), st.integers(1, 4000))
coordinates = st.floats(-500, 5000, allow_subnormal=False)
corners = st.lists(coordinates, min_size=4, max_size=4).map(np.array)
stored_values = st.floats(0.0078125, 1, width=32)


def sized(size, **specs):
    return Layout("test", image=ImageSpec(height=size[1], width=size[0]), **specs)


@pytest.mark.parametrize(
    ("convention", "stored"),
    [
        ("xyxy", [10, 20, 40, 80]),
        ("yxyx", [20, 10, 80, 40]),
        ("xxyy", [10, 40, 20, 80]),
        ("xywh", [10, 20, 30, 60]),
        ("cxcywh", [25, 50, 30, 60]),
        ("offsets", [10, 20, -160, -20]),
    ],
)
def test_each_convention_means_what_it_says(convention, stored):
    spec = BoxSpec(("box",), "pixels", convention=convention)
    assert box_conventions.to_corners(spec, np.array(stored, float), (200, 100)).tolist() == [10, 20, 40, 80]


@pytest.mark.parametrize("convention", box_conventions.CONVENTIONS)
@given(units=st.sampled_from(UNITS), box=corners, size=sizes)
def test_corners_round_trip(convention, units, box, size):
    spec = BoxSpec(("box",), units, convention=convention)
    assert np.allclose(
        box_conventions.to_corners(spec, box_conventions.from_corners(spec, box, size), size), box
    )


@pytest.mark.parametrize("convention", box_conventions.CONVENTIONS)
@given(units=st.sampled_from(UNITS), stored=st.lists(stored_values, min_size=8, max_size=8), size=sizes)
def test_a_box_put_back_where_it_is_changes_nothing(convention, units, stored, size):
    editor = editor_of({"box": stored}, sized(size, boxes=BoxSpec(("box",), units, convention=convention)))
    editor.move_boxes([0, 1], editor.annotation.boxes)
    assert editor.changes == {}


@given(stored=st.lists(stored_values, min_size=8, max_size=8), size=sizes, edge=st.integers(0, 3))
def test_only_the_moved_edge_changes_bits(stored, size, edge):
    editor = editor_of({"box": stored}, sized(size, boxes=BoxSpec(("box",))))
    editor.move_box(1, editor.annotation.boxes[1] + np.eye(4)[edge])
    assert np.flatnonzero(result(editor)["box"].values != stored).tolist() == [4 + edge]


@pytest.mark.parametrize(
    ("spec", "record"),
    [
        (LandmarkSpec(("p",), order="xy"), {"p": [1.0, 2, 3, 4]}),
        (LandmarkSpec(("p",), order="yx"), {"p": [2.0, 1, 4, 3]}),
        (LandmarkSpec(("p",), order="planar"), {"p": [1.0, 3, 2, 4]}),
        (LandmarkSpec(("p",), order="xyv"), {"p": [1.0, 2, 2, 3, 4, 2]}),
        (LandmarkSpec(("p",), order="xyz"), {"p": [1.0, 2, 9, 3, 4, 9]}),
        (LandmarkSpec(("x", "y")), {"x": [1.0, 3], "y": [2.0, 4]}),
        (LandmarkSpec(("ax", "ay", "bx", "by")), {"ax": 1.0, "ay": 2.0, "bx": 3.0, "by": 4.0}),
        (LandmarkSpec(("p",), packing="float64"), {"p": np.array([1.0, 2, 3, 4]).tobytes()}),
    ],
)
def test_each_arrangement_of_points_is_read_and_written(spec, record):
    editor = editor_of(record, sized((10, 100), landmarks=spec))
    assert editor.annotation.points.tolist() == [[[10, 200], [30, 400]]]
    editor.move_landmark(1, [50, 700])
    assert editor.annotation.points.tolist() == [[[10, 200], [50, 700]]]
    editor.move_landmark(1, [30, 400])
    assert editor.changes == {}
