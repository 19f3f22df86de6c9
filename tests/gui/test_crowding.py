"""Markers and captions give way to the image."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter

from curator.gui.render import objects
from curator.gui.render.layer import Layer
from curator.gui.render.placement import Placement
from curator.layouts.skeletons import skeletons
from curator.opening import open_document
from tests.gui.saved import CAT, write_pets


def layer_of(path, scale=1):
    with open_document([path]) as document:
        frame = document.snapshot.frame(0)
    return Layer(frame.annotation, frame.layout, Placement(0, 0, scale))


def coverage(layer, indices=None):
    """How opaque the objects' paint is at each pixel, from 0 to 1."""
    image = QImage(320, 240, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        objects.paint_objects(painter, layer, indices or range(len(layer.annotation)))
    return np.frombuffer(image.constBits(), np.uint8).reshape(240, 320, 4)[..., 3] / 255


@pytest.mark.parametrize("side", [16, 24, 48])
@pytest.mark.parametrize("name", ["face-5", "face-68"])
def test_markers_leave_a_small_face_in_view(qapp, tmp_path, name, side):
    layer = layer_of(write_pets(tmp_path, boxes=[(50, 50, 50 + side, 50 + side)]))
    points = 50 + side * np.array([skeletons()[name].shape])
    annotation = replace(layer.annotation, points=points, visibility=np.full(points.shape[:2], 2))
    inside = coverage(replace(layer, annotation=annotation))[52 : 48 + side, 52 : 48 + side]
    assert 0 < inside.mean() < 0.15


def test_captions_thin_out_in_a_crowd_but_one_box_keeps_its_own(qapp, tmp_path):
    crowd = [(x, y, x + 30, y + 30) for x in range(10, 290, 32) for y in range(20, 200, 32)]
    layer = layer_of(write_pets(tmp_path, boxes=crowd, keypoints=False))
    bare = replace(layer, has_captions=False)
    assert (coverage(layer) != coverage(bare)).mean() <= 0.07
    assert (coverage(layer, [8]) != coverage(bare, [8])).any()


def test_captions_can_be_hidden(ui, pets):
    ui.edit(pets)
    on_caption = np.subtract(CAT[:2], np.array([-1, 6]) / ui.canvas.placement.scale)
    shown = ui.colour_at(on_caption)
    ui.press("Shift+T")
    assert ui.colour_at(on_caption) != shown
    ui.press("Shift+T")
    assert ui.colour_at(on_caption) == shown
