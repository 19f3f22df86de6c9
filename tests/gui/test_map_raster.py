"""Points land on their pixels, whether they are drawn as discs or as dots."""

import numpy as np
import pytest
from PySide6.QtGui import QTransform

from curator.arrays import NO_INTS
from curator.gui.map import raster
from curator.gui.map.scene import Scene


@pytest.mark.parametrize("count", [50, 400_000])
@pytest.mark.parametrize("is_moving", [False, True])
def test_only_the_points_in_view_are_drawn(count, is_moving):
    xs, ys = np.full((2, count), 10.2, np.float32)
    xs[-3:] = -500, 1e6, 40.2
    scene = Scene(xs, ys, np.arange(count), NO_INTS, NO_INTS, [], 0)
    camera = raster.Camera(QTransform.fromTranslate(5, 0), 200, 100, 2.0)
    colours = np.full(count, 0xFF0000FF, np.uint32)
    colours[-3:] = 0xFFFF0000, 0xFFFF0000, 0xFF00FF00
    inner = slice(raster.MARGIN, -raster.MARGIN)
    pixels = raster.draw(scene, camera, colours, NO_INTS, 0, is_moving)[inner, inner]
    assert (pixels[20, 30], pixels[20, 90]) == (0xFF0000FF, 0xFF00FF00)
    assert 0xFFFF0000 not in pixels
    assert camera.frame(xs, ys).nearest(44, 11, 8) == count - 1
