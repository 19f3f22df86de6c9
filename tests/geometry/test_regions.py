"""Polygons, masks and rotated boxes, and how one becomes another."""

import numpy as np
import pytest
import shapely
from pycocotools import mask as coco_mask

from curator.errors import CuratorError
from curator.geometry import Affine, Box, Mask, Polygon, RotatedBox
from curator.geometry.conversions import convert
from curator.geometry.filling import fill, trace
from curator.geometry.outlines import crosses_itself, cut, join, simplify, split, untangle

SIZE = (60, 40)
CENTRES = np.stack(np.meshgrid(*map(np.arange, SIZE)), axis=-1) + 0.5


def square(left, top, side):
    return Polygon.of([left, top, left + side, top, left + side, top + side, left, top + side])


def star(rng):
    """A ring that does not cross itself, and may reach outside the image."""
    count = rng.integers(4, 12)
    angles = (np.arange(count) + rng.uniform(0, 0.9, count)) * 2 * np.pi / count
    spokes = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(4, 20, (count, 1))
    return spokes + rng.uniform(0, SIZE)


@pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")
def test_filling_takes_the_pixel_centres_and_differs_from_pycocotools_only_on_the_edge():
    for seed in range(60):
        rng = np.random.default_rng(seed)
        polygon = Polygon.of(*(star(rng) for _ in range(rng.integers(1, 4))))
        ours = fill(polygon, SIZE).in_image(SIZE)
        assert np.array_equal(
            ours, shapely.contains_xy(polygon.to_shapely(), CENTRES[..., 0], CENTRES[..., 1])
        )
        parts = coco_mask.frPyObjects([part.ravel().tolist() for part in polygon.parts], *SIZE[::-1])
        theirs = coco_mask.decode(coco_mask.merge(parts)).astype(bool)
        edges = shapely.MultiLineString([np.r_[part, part[:1]] for part in polygon.parts])
        assert (shapely.distance(edges, shapely.points(CENTRES[ours != theirs])) < 0.4).all()


def test_a_traced_mask_fills_to_the_same_pixels_or_says_how_many_it_gained():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        mask = Mask(rng.random((12, 15)) < rng.uniform(0.1, 0.8), left=7, top=3)
        outline, losses = convert(mask, Polygon, SIZE)
        filled = fill(outline, SIZE)
        assert not mask.without(filled).area()
        gained = int(filled.area() - mask.area())
        assert [f"adds {gained} pixel" in loss for loss in losses] == [True] * bool(gained)
    assert trace(Mask.empty()).parts == ()


def test_parts_are_united():
    nested = Polygon(square(0, 0, 10).parts + square(2, 2, 3).parts)
    assert nested.area() == fill(nested, SIZE).area() == 100


def test_joining_cutting_and_splitting_keep_the_area():
    assert join(square(0, 0, 4), square(2, 0, 4)).area() == 24
    assert len(join(square(0, 0, 4), square(9, 0, 4)).parts) == 2
    holed = cut(square(0, 0, 10), square(4, 4, 2))
    assert holed.area() == fill(holed, SIZE).area() == 96
    assert [piece.area() for piece in split(square(0, 0, 10), [(3, -1), (3, 11)])] == [70, 30]


def test_untangling_and_simplifying():
    bow = Polygon.of([0, 0, 4, 4, 4, 0, 0, 4])
    assert crosses_itself(bow)
    assert not crosses_itself(untangle(bow))
    assert untangle(bow).area() == 8
    dented = Polygon.of([0, 0, 5, 0.2, 10, 0, 10, 10, 0, 10])
    assert [len(simplify(dented, tolerance).vertices) for tolerance in (0.1, 0.5)] == [5, 4]


def test_a_rotated_box_turns_clockwise_and_a_mirror_negates_its_angle():
    box = RotatedBox.from_centre((20, 20), 16, 6, 30)
    assert box.corners[1, 1] > box.corners[0, 1]
    assert (box.width, box.height, box.angle, box.area()) == pytest.approx((16, 6, 30, 96))
    assert box.transformed(Affine(xx=-1, dx=60)).angle == pytest.approx(-30)
    again, losses = convert(Polygon.of(box.corners), RotatedBox, SIZE)
    assert again.corners == pytest.approx(box.corners)
    assert losses == ()


def test_converting_says_what_is_lost():
    triangle = Polygon.of([0, 0, 70, 0, 0, 10])
    assert convert(triangle, Box, SIZE) == (
        Box(0, 0, 70, 10),
        ("Its outline is lost: it fills 50% of the box.",),
    )
    assert "What lies outside the image is lost." in convert(triangle, Mask, SIZE).losses
    with pytest.raises(CuratorError, match="would be empty"):
        convert(square(0, 0, 0.3), Mask, SIZE)
