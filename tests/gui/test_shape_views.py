"""The shape views, without a window."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter

from curator.gui.render import objects
from curator.gui.render.layer import Layer
from curator.gui.render.placement import Placement
from curator.gui.render.registry import SHAPE_VIEWS
from curator.gui.render.shape_view import Hit, ShapeView
from curator.gui.state.brush_state import MaskStyle
from curator.layouts import Editor
from curator.opening import open_document
from tests.gui.saved import CAT, DOG, near


@pytest.fixture
def frame(pets):
    document = open_document([pets])
    yield document.snapshot.frame(0)
    document.close()


@pytest.fixture
def layer(frame):
    return Layer(frame.annotation, frame.layout, Placement(0, 0, 1))


def paint(layer):
    image = QImage(320, 240, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        objects.paint_underlays(painter, layer)
        objects.paint_objects(painter, layer, range(len(layer.annotation)))
    return image


def test_a_new_kind_needs_only_a_view_to_be_hit_and_to_limit_a_move(layer, monkeypatch):
    class Tethered(ShapeView):
        def hits(self, layer, at):
            return [Hit(1.0, 1)]

        def limit_shift(self, annotation, layout, indices, shift):
            return shift.clip(-5, 5)

    in_cat = np.array([35.0, 125.0])
    assert objects.objects_at(layer, in_cat, frozenset()) == [0]
    monkeypatch.setattr(objects, "SHAPE_VIEWS", (*SHAPE_VIEWS, Tethered()))
    assert objects.objects_at(layer, in_cat, frozenset()) == [1, 0]
    move = objects.MoveObjects(layer.annotation, layer.layout, [1])
    after = move.preview(np.array([30.0, 2.0]), points_follow=True)
    assert after.boxes == near([CAT, np.add(DOG, (5, 2, 5, 2))])
    assert after.points[1] == near(layer.annotation.points[1] + (5, 2))


def test_a_drag_stores_only_the_kind_of_shape_that_it_changed(frame, layer):
    drag = objects.grab_point(layer, layer.annotation.points[1, 2], frozenset())
    editor = Editor(frame)
    objects.store_drag(editor, drag, drag.preview(np.array([3.0, 0.0]), points_follow=True))
    assert (drag.indices, drag.points) == ((1,), (2,))
    assert list(editor.changes) == ["image/object/keypoint/x"]


def test_a_mask_stays_on_its_pixels_at_a_high_zoom(qapp, layer):
    plane = np.zeros((240, 320), np.uint8)
    plane[230, 300] = 1
    image = paint(
        replace(
            layer,
            class_plane=plane,
            mask_style=MaskStyle(opacity=100),
            placement=Placement(-300 * 200, -230 * 200, 200),
        )
    )
    assert [image.pixelColor(x, x).alpha() for x in (2, 197, 203)] == [255, 255, 0]
