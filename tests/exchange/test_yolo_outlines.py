"""YOLO's outlines and rotated boxes, and DOTA's."""

import numpy as np
import pytest

from curator.errors import CuratorError
from curator.exchange.losses import Losses
from curator.exchange.writers.yolo_outlines import YoloSeg
from curator.geometry import Affine, Instance, Mask, Polygon, RotatedBox
from curator.geometry.bridging import bridged
from curator.geometry.filling import fill
from curator.opening import open_document
from curator.save.in_place import save
from tests.exchange.test_mask_sets import run
from tests.support.sets import BOX, LINE, assert_refused, edit, text

SIZE = (100, 80)
TRIANGLE = "0 0.1 0.1 0.3 0.1 0.3 0.3\n"
CORNERS = "0 0.2 -0.1 0.4 0.15 0.3 0.275 0.1 0.025\n"


def shape_of(document, kind, index=0):
    return document.snapshot.frame(0).annotation.shape(index, kind)


@pytest.mark.parametrize("seed", range(8))
def test_only_the_edited_numbers_change(make, folder, seed):
    random = np.random.default_rng(seed)
    rows = [["0", *map(repr, random.random(2 * count).tolist())] for count in (4, 5, 7)]
    document = make("a.png", {"a.txt": "".join(" ".join(row) + "\r\n" for row in rows)})
    for _ in range(4):
        index = int(random.integers(3))
        ring = shape_of(document, Polygon, index).vertices
        at = int(random.integers(len(ring)))
        point = random.integers(1, 10, 2) * 8
        words = [f"{value:g}" for value in point / SIZE]
        action = random.integers(3 if len(ring) > 3 else 2)
        parts = [ring[:at], [point] if action < 2 else np.empty((0, 2)), ring[at + (action != 1) :]]
        rows[index][1 + 2 * at : 1 + 2 * at + 2 * (action != 1)] = words if action < 2 else []
        edit(document, 0, "set_shape", index, Polygon.of(np.concatenate(parts)))
        save(document)
        assert text(folder / "a.txt") == "".join(" ".join(row) + "\r\n" for row in rows)


def test_a_rotated_box_keeps_corners_outside_the_image(make, folder):
    document = make("a.png", {"a.txt": CORNERS})
    edit(document, 0, "set_shape", 0, RotatedBox(shape_of(document, RotatedBox).corners + np.array([10, 0])))
    edit(document, 0, "add_box", BOX, 0)
    save(document)
    moved = "0 0.3 -0.1 0.5 0.15 0.4 0.275 0.2 0.025\n"
    assert text(folder / "a.txt") == moved + "0 0.1 0.25 0.5 0.25 0.5 0.75 0.1 0.75\n"


def test_parts_are_bridged_with_a_warning(make):
    document = make("a.png", {"a.txt": TRIANGLE})
    parts = Polygon.of([10, 8, 30, 8, 30, 24], [50, 40, 70, 40, 70, 64])
    edit(document, 0, "set_shape", 0, parts)
    assert "bridges" in save(document)[0]
    assert shape_of(document, Polygon).area() == pytest.approx(parts.area(), abs=0.01)


def test_a_file_never_comes_to_mix_boxes_and_outlines(make, folder):
    document = make("a.png", {"a.txt": TRIANGLE + LINE})
    edit(document, 0, "set_shape", 0, Polygon.of([20, 8, 30, 8, 30, 24]))
    assert "became outlines" in save(document)[0]
    assert text(folder / "a.txt").splitlines()[1] == "0 0.4 0.4 0.6 0.4 0.6 0.6 0.4 0.6"


def test_a_box_that_leaves_its_outline_is_refused(make, folder):
    document = make("a.png", {"a.txt": TRIANGLE})
    edit(document, 0, "move_box", 0, BOX)
    assert_refused(document, folder, "extent of an outline")


@pytest.mark.parametrize("seed", range(20))
def test_bridges_add_no_pixels(seed):
    random = np.random.default_rng(seed)
    polygon = Polygon.of(*(random.random((3, 2)) * 30 + random.random(2) * 50 for _ in range(4)))
    filled = fill(Polygon.of(bridged(polygon)), SIZE).in_image(SIZE)
    assert np.array_equal(filled, fill(polygon, SIZE).in_image(SIZE))


def test_filled_holes_and_bridges_are_named():
    inside = np.ones((9, 9), bool)
    inside[2, 2] = inside[:, 5] = False
    mask = Mask(inside)
    losses = Losses()
    YoloSeg()._line(Instance((mask.bounds(), mask), 0), SIZE, 0, Affine.scaling(0.01, 0.01), losses)
    assert "Holes in masks were filled" in losses.counts and any("bridges" in each for each in losses.counts)


@pytest.mark.parametrize(("format_", "kind"), [("yolo-obb", RotatedBox), ("yolo-seg", Polygon)])
def test_dota_exports_as_yolo(make, folder, tmp_path, monkeypatch, format_, kind):
    document = make("images/a.png", {"labelTxt/a.txt": "gsd:0.2\r\n10 8 30 8 31 24 10 24 ship 1\r\n"})
    corners = [[10, 8], [30, 8], [31, 24], [10, 24]]
    assert np.allclose(shape_of(document, RotatedBox).corners, corners)
    run(monkeypatch, "export", folder, "--format", format_, "--allow-loss", "-o", tmp_path / "out")
    with open_document([tmp_path / "out"]) as copy:
        shape = shape_of(copy, kind)
        assert np.allclose(shape.vertices if kind is Polygon else shape.corners, corners)


def test_a_short_dota_line_is_refused_by_number(make):
    with pytest.raises(CuratorError, match="line 2: an object is 8 numbers"):
        make("images/a.png", {"labelTxt/a.txt": "1 1 9 1 9 9 1 9 ship 0\n1 1 9 1 ship 0\n"})
