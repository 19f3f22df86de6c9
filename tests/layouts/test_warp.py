"""Every transform keeps every registered kind of shape on the same pixels.

Each pixel's red and green say where it was at first, so the image itself tells where a shape must now be.
"""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from curator.errors import CuratorError
from curator.geometry import (
    HIDDEN,
    UNLABELLED,
    VISIBLE,
    Affine,
    Box,
    Instance,
    Keypoints,
    Mask,
    Polygon,
    RotatedBox,
)
from curator.geometry.conversions import outline_of
from curator.geometry.filling import fill
from curator.layouts import Editor, Frame, Layout
from curator.layouts.clipboard import copy_object, paste_object
from curator.layouts.encoding import encode
from curator.layouts.image import pixels
from curator.layouts.layout import BoxSpec, ImageSpec, LandmarkSpec, MaskSpec, ObjectSpec
from curator.layouts.shapes.registry import CODECS
from curator.layouts.skeletons import skeletons
from curator.layouts.specs import standard_polygons, standard_rotated
from curator.messages import Feature
from tests.support.layouts import result

STEP = 6
"""The difference in colour between neighbouring pixels."""
CONVENTIONS = ["xyxy", "yxyx", "xxyy", "xywh", "cxcywh", "offsets"]


def random_layout(rng):
    units = ["fractions", "pixels"]
    corners = ("o/box",) if rng.random() < 0.5 else tuple(f"o/box{n}" for n in range(4))
    order = str(rng.choice(["xy", "yx", "xyv", "xyz", "planar"]))
    points = ("o/x", "o/y") if order == "xy" and rng.random() < 0.5 else ("o/points",)
    return Layout(
        "random",
        image=ImageSpec("image", height="height", width="width", channels=3),
        boxes=BoxSpec(corners, str(rng.choice(units)), convention=str(rng.choice(CONVENTIONS))),
        landmarks=LandmarkSpec(
            points,
            str(rng.choice(units)),
            order=order,
            count=5,
            skeleton="face-5",
            visibility=None if order == "xyv" else "o/seen",
        ),
        objects=ObjectSpec("o/", label="o/class"),
        masks=MaskSpec(instances="o/mask", raw=bool(rng.random() < 0.5)),
        polygons=replace(standard_polygons("o/"), units=str(rng.choice(units))),
        rotated=replace(standard_rotated("o/"), units=str(rng.choice(units))),
    )


def random_box(rng, size):
    first = rng.integers(0, np.subtract(size, 8))
    return Box.of([*first, *(first + rng.integers(2, 8, 2))])


def random_keypoints(rng, size):
    states = rng.choice([UNLABELLED, HIDDEN, VISIBLE, VISIBLE], 5)
    return Keypoints.of(rng.integers(0, size, (5, 2)) + 0.5, states)


def random_mask(rng, size):
    return Mask(rng.random(size[::-1]) < 0.3)


def random_polygon(rng, size):
    return Polygon.of(*(rng.uniform(0, size, (rng.integers(3, 7), 2)) for _ in range(rng.integers(1, 4))))


def random_rotated_box(rng, size):
    return RotatedBox.from_centre(rng.uniform(0, size), *rng.uniform(3, 12, 2), rng.uniform(-180, 180))


def sources_of(frame):
    """For each pixel, the x and y of the pixel that it came from."""
    return np.rint(frame.image.array()[..., :2] / STEP).astype(int)


def check_box(old, new, frame, by):
    height, width, _ = frame.image.shape
    centres = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1) + 0.5
    covered = ((centres > new[:2]) & (centres < new[2:])).all(axis=-1)
    sources = sources_of(frame)
    assert np.array_equal(covered, ((sources >= old[:2]) & (sources < old[2:])).all(axis=-1))
    assert new.area() == pytest.approx(old.area() * abs(by.determinant), rel=1e-3)


def check_keypoints(old, new, frame, by):
    order = skeletons()["face-5"].mirror_order if by.is_mirroring else list(range(5))
    assert new.visibility.tolist() == old.visibility[order].tolist()
    sources = sources_of(frame)
    for before, (x, y) in zip(old.points[order], new.points, strict=True):
        if 0 <= x < sources.shape[1] and 0 <= y < sources.shape[0]:
            assert sources[int(y), int(x)].tolist() == np.floor(before).tolist()
        else:
            assert not (sources == np.floor(before)).all(axis=-1).any()


def check_mask(old, new, frame, by):
    sources = sources_of(frame)
    assert np.array_equal(new.inside, old.inside[sources[..., 1], sources[..., 0]])
    assert np.array_equal(new.inside, old.transformed(by).in_image(frame.annotation.size))


def check_outline(old, new, frame, by):
    """The new pixels at the centres of the old ones are inside if the old ones were."""
    size = frame.annotation.size
    centres = np.stack(np.meshgrid(*map(np.arange, size)), axis=-1) + 0.5
    is_central = np.isclose(by.inverse().apply(centres) % 1, 0.5).all(axis=-1)
    columns, rows = sources_of(frame)[is_central].T
    before = fill(outline_of(old), (40, 40)).in_image((40, 40))
    assert np.array_equal(fill(outline_of(new), size).in_image(size)[is_central], before[rows, columns])
    assert new.area() == pytest.approx(old.area() * abs(by.determinant), rel=1e-3)


KINDS = {
    Box: (random_box, check_box),
    Keypoints: (random_keypoints, check_keypoints),
    Mask: (random_mask, check_mask),
    Polygon: (random_polygon, check_outline),
    RotatedBox: (random_rotated_box, check_outline),
}


def mirroring(rng, size):
    return Affine.mirror(size[0]), size


def turning(rng, size):
    turn = Affine.exif(int(rng.integers(2, 9)), size)
    return turn, turn.size_after(size)


def cropping(rng, size):
    left, top = rng.integers(0, 6, 2).tolist()
    right, bottom = np.subtract(size, rng.integers(0, 6, 2)).tolist()
    return Affine.translation(-left, -top), (right - left, bottom - top)


def resizing(rng, size):
    """Odd factors put the centre of each old pixel on that of a new one."""
    new_size = tuple(np.multiply(size, rng.choice([1, 3, 5], 2)).tolist())
    return Affine.crop((0, 0, *size), new_size), new_size


def all_at_once(rng, size):
    whole = Affine()
    for transform in (cropping, turning, resizing):
        by, size = transform(rng, size)
        whole = whole.then(by)
    return whole, size


def random_frame(rng):
    """A frame, and the objects that it was made from."""
    layout = random_layout(rng)
    width, height = size = tuple(rng.integers(16, 40, 2).tolist())
    x, y = np.meshgrid(np.arange(width), np.arange(height))
    image = (np.dstack([x, y, x * 0]) * STEP).astype(np.uint8)
    instances = [
        Instance(tuple(make(rng, size) for make, _ in KINDS.values()), class_id=number)
        for number in range(rng.integers(1, 4))
    ]
    record = {
        "image": Feature.of_bytes([pixels.encode(image) if rng.random() < 0.5 else image.tobytes()]),
        "height": Feature.of_ints([height]),
        "width": Feature.of_ints([width]),
        **encode(instances, layout, size),
    }
    return Frame(layout, record), instances


def test_every_registered_kind_is_tested_here():
    assert {codec.kind for codec in CODECS.values()} == set(KINDS)


@pytest.mark.parametrize("transform", [mirroring, turning, cropping, resizing, all_at_once])
def test_every_transform_keeps_every_kind_of_shape_on_its_pixels(transform):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        frame, instances = random_frame(rng)
        by, size = transform(rng, frame.annotation.size)
        editor = Editor(frame)
        editor.warp(by, size)
        warped = Frame(frame.layout, result(editor))
        assert warped.annotation.size == size
        assert warped.annotation.classes == tuple(range(len(instances)))
        for kind, (_, check) in KINDS.items():
            for instance, shape in zip(instances, warped.shapes(kind), strict=True):
                check(instance.shape(kind), shape, warped, by)


@pytest.mark.parametrize("kind", KINDS)
def test_placing_a_shape_changes_that_shape_alone(kind):
    make, check = KINDS[kind]
    for seed in range(25):
        rng = np.random.default_rng(seed)
        frame, instances = random_frame(rng)
        instances[-1] = instances[-1].with_shape(make(rng, frame.annotation.size))
        editor = Editor(frame)
        editor.place_shape(len(instances) - 1, instances[-1].shape(kind))
        assert set(editor.changes) <= set(frame.layout.codec_of(kind).features)
        edited = Frame(frame.layout, result(editor))
        for instance, shape in zip(instances, edited.shapes(kind), strict=True):
            check(instance.shape(kind), shape, edited, Affine())


def test_a_new_mask_keeps_the_palette_and_the_value_of_the_old():
    frame, _ = random_frame(np.random.default_rng(0))
    old = Image.new("P", frame.annotation.size, 7)
    old.putpalette(bytes(range(256)) * 3)
    masks = Feature.of_bytes([pixels.encode(old)] * len(frame.annotation))
    editor = Editor(Frame(frame.layout, {**frame.record, "o/mask": masks}))
    editor.set_shape(0, Mask(np.ones((1, 2), bool), left=3, top=4))
    with Image.open(io.BytesIO(editor.record["o/mask"].values[0])) as new:
        assert new.getpalette() == old.getpalette()
        assert np.argwhere(np.asarray(new) == 7).tolist() == [[4, 3], [4, 4]]


def test_an_image_is_not_tilted():
    frame, _ = random_frame(np.random.default_rng(0))
    with pytest.raises(CuratorError, match="right angles"):
        Editor(frame).warp(Affine(xy=0.5), frame.annotation.size)


def test_objects_have_classes_without_boxes():
    frame, instances = random_frame(np.random.default_rng(1))
    layout = replace(frame.layout, boxes=None, masks=MaskSpec())
    record = {name: frame.record[name] for name in ("image", "height", "width")}
    editor = Editor(Frame(layout, record | encode(instances, layout, frame.annotation.size)))
    editor.set_class([0], 9)
    paste_object(editor, copy_object(Frame(layout, editor.record), 0))
    editor.delete([0])
    assert [each.class_id for each in editor.annotation.instances] == [*range(1, len(instances)), 9]
