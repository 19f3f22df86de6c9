import numpy as np
import pytest
from PIL import Image, ImageOps

from curator.geometry import HIDDEN, UNLABELLED, Affine, Box, Instance, Keypoints, Mask, iou


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_turns_agree_with_pillow(orientation):
    inside = np.random.default_rng(orientation).random((5, 8)) < 0.4
    image = Image.fromarray(inside)
    image.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(image)
    turn = Affine.exif(orientation, image.size)
    assert turn.size_after(image.size) == upright.size
    assert np.array_equal(Mask(inside).transformed(turn).in_image(upright.size), np.asarray(upright))
    assert turn.is_mirroring == (orientation in (2, 4, 5, 7))


def test_maps_compose_and_invert():
    rng = np.random.default_rng(0)
    for _ in range(50):
        first = Affine(*rng.normal(size=6))
        second = Affine(*rng.normal(size=6))
        points = rng.normal(size=(4, 2))
        assert np.allclose(first.then(second).apply(points), second.apply(first.apply(points)))
        assert np.allclose(first.inverse().apply(first.apply(points)), points)


def test_a_mirror_keeps_the_faults_of_a_box():
    mirror = Affine.mirror(10)
    assert Box(1, 2, 4, 6).transformed(mirror) == (6, 2, 9, 6)
    assert Box(4, 2, 1, 6).transformed(mirror) == (9, 2, 6, 6)
    assert np.array_equal(Box(np.nan, 2, 4, 6).transformed(mirror), (6, 2, np.nan, 6), equal_nan=True)


def test_a_tilted_box_becomes_the_box_around_it():
    assert Box(0, 0, 2, 1).transformed(Affine(xy=-1.0)) == (-1, 0, 2, 1)


def test_iou_of_every_pair():
    boxes = np.array([[0, 0, 2, 2], [1, 1, 1, 1]])
    others = np.array([[1, 0, 3, 2], [5, 5, 6, 6], [1, 1, 1, 1]])
    assert np.allclose(iou(boxes[:, None], others[None]), [[1 / 3, 0, 0], [0, 0, 0]])


def test_an_object_is_bounded_by_all_its_placed_shapes():
    points = Keypoints.of([[9, 1], [50, 50], [np.nan, 3]], [HIDDEN, UNLABELLED, HIDDEN])
    mask = Mask(np.array([[False, True]]), left=-3, top=7)
    instance = Instance((Box(4, 2, 1, 6), points, mask))
    assert points.visibility.tolist() == [HIDDEN, UNLABELLED, UNLABELLED]
    assert instance.bounds() == (-2, 1, 9, 8)
    assert [shape.area() for shape in instance.shapes] == [12, 0, 1]
    assert instance.with_shape(Box(0, 0, 1, 1)).box == (0, 0, 1, 1)
    assert Instance((Box(np.nan, 0, 1, 1),)).bounds() is None
