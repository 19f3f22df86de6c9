"""The pixels that a brush covers, and those that a fill reaches."""

import math

import numpy as np
from numpy.typing import NDArray

from curator.arrays import Array, Floats
from curator.geometry.mask import Mask


def tip_centre(at: Floats, size: int) -> Floats:
    """Move a place to where a tip of this size covers whole pixels: a pixel's middle, or its corner."""
    return np.floor(at) + 0.5 if size % 2 else np.round(at)


def sweep(start: Floats, end: Floats, size: int, is_square: bool = False) -> Mask:
    """Find the pixels that a tip, `size` pixels wide, covers on a straight way from `start` to `end`."""
    start = tip_centre(start, size)
    end = tip_centre(end, size)
    radius = size / 2
    left, top = (math.floor(edge) for edge in np.minimum(start, end) - radius)
    right, bottom = (math.ceil(edge) for edge in np.maximum(start, end) + radius)
    x = (np.arange(left, right) + 0.5 - start[0]).astype(np.float32)
    y = (np.arange(top, bottom) + 0.5 - start[1]).astype(np.float32)[:, None]
    step_x, step_y = (end - start).tolist()
    if is_square:  # All of the patch, but for two corners that lie beside the way.
        reach = max((radius - 0.5) * (abs(step_x) + abs(step_y)), max(abs(step_x), abs(step_y)) / 2)
        return Mask(np.abs(x * step_y - y * step_x) <= reach, left, top)
    along = np.clip((x * step_x + y * step_y) / (step_x**2 + step_y**2 or 1), 0, 1)
    return Mask((x - along * step_x) ** 2 + (y - along * step_y) ** 2 <= radius**2, left, top)


def flood(plane: Array, x: int, y: int) -> Mask:
    """Find the pixels that have the value of one pixel, and are joined to it by their sides."""
    height, width = plane.shape
    stride = width + 1  # A column of padding ends each row's last run.
    same = np.zeros((height, stride), bool)
    same[:, :width] = plane == plane[y, x]
    starts, ends = np.flatnonzero(np.diff(same.ravel(), prepend=False)).reshape(-1, 2).T
    seed = int(np.searchsorted(starts, y * stride + x, "right")) - 1
    is_reached = _joined_runs(starts, ends, stride, seed)
    toggles = np.zeros(same.size, bool)
    toggles[starts[is_reached]] = True
    toggles[ends[is_reached]] = True
    return Mask(np.logical_xor.accumulate(toggles).reshape(same.shape)[:, :width]).trimmed()


def _joined_runs(starts: Array, ends: Array, stride: int, seed: int) -> NDArray[np.bool_]:
    """Walk from one run of pixels to all those that touch it in the rows above and below, and so on."""
    neighbours = [
        (np.searchsorted(ends, starts + shift, "right"), np.searchsorted(starts, ends + shift))
        for shift in (-stride, stride)
    ]
    is_reached = np.zeros(len(starts), bool)
    is_reached[seed] = True
    waiting = [seed]
    while waiting:
        run = waiting.pop()
        for firsts, lasts in neighbours:
            for other in range(firsts[run], lasts[run]):
                if not is_reached[other]:
                    is_reached[other] = True
                    waiting.append(other)
    return is_reached
