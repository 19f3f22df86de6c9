"""From outlines to pixels and back. A pixel is inside an outline if its centre is."""

import numpy as np

from curator.arrays import Floats, spread
from curator.geometry.affine import Size
from curator.geometry.mask import Mask
from curator.geometry.outlines import simplify
from curator.geometry.polygon import Polygon


def fill(polygon: Polygon, size: Size) -> Mask:
    """Find the pixels of an image of this size that any part encloses."""
    mask = Mask.empty()
    for ring in polygon.rings:
        mask = mask.united(_fill_ring(ring, size))
    return mask


def trace(mask: Mask) -> Polygon:
    """Outline a mask, so that filling gives the same pixels again, and those of its holes."""
    import contourpy

    patch = mask.trimmed()
    if not patch.inside.size:
        return Polygon()
    heights = np.pad(patch.inside, 1).astype(np.float64)
    contours = contourpy.contour_generator(z=heights, fill_type="OuterOffset").filled(0.5, 2)
    origin = (patch.left - 0.5, patch.top - 0.5)
    pieces = zip(contours[0], contours[1], strict=True)
    rings = [np.asarray(points)[: np.asarray(offsets)[1] - 1] + origin for points, offsets in pieces]
    return simplify(Polygon.of(*rings), 0)


def _fill_ring(ring: Floats, size: Size) -> Mask:
    """Fill by the even-odd rule: along each row, every edge that it meets turns the filling on or off."""
    firsts = np.ceil(ring - 0.5).clip(0, size).astype(np.int64)
    left, top = firsts.min(axis=0).tolist()
    right, bottom = firsts.max(axis=0).tolist()
    start_rows = firsts[:, 1]
    end_rows = np.roll(start_rows, -1)
    edges, rows_along = spread(np.abs(end_rows - start_rows))
    rows = np.minimum(start_rows, end_rows)[edges] + rows_along
    starts = ring[edges]
    steps = np.roll(ring, -1, axis=0)[edges] - starts
    crossings = starts[:, 0] + (rows + 0.5 - starts[:, 1]) * steps[:, 0] / steps[:, 1]
    columns = np.ceil(crossings - 0.5).clip(left, right).astype(np.int64)
    toggles = np.zeros((bottom - top, right - left + 1), bool)
    np.logical_xor.at(toggles, (rows - top, columns - left), True)
    return Mask(np.logical_xor.accumulate(toggles, axis=1)[:, :-1], left, top)
