"""Between stored pixels, which TensorFlow sees, and the upright picture that YOLO and labelme see."""

import numpy as np

from curator.arrays import Floats
from curator.layouts import Undecodable
from curator.layouts.image import pixels

_EXIF_TAG = 0x0112
_FLIPS = {2: (1, 0), 3: (1, 1), 4: (0, 1), 6: (0, 1), 7: (1, 1), 8: (1, 0)}
"""Which of the stored x and y run backwards."""


def orientation_of(data: bytes) -> int:
    """EXIF's number, from 1 (upright) to 8. Only JPEG's is honoured by the tools that matter."""
    try:
        with pixels.opened(data) as image:
            value = image.getexif().get(_EXIF_TAG) if image.format in ("JPEG", "MPO") else None
    except Undecodable:
        return 1
    return value if isinstance(value, int) and 1 <= value <= 8 else 1


def exchanges_axes(orientation: int) -> bool:
    return orientation >= 5


def is_mirrored(orientation: int) -> bool:
    return orientation in (2, 4, 5, 7)


def turned(points: Floats, orientation: int, *, upright: bool) -> Floats:
    """Fractions of shape (…, 2), from the stored picture to the upright one or else back."""
    flips = _FLIPS.get(orientation, (0, 0))
    step = -1 if exchanges_axes(orientation) else 1
    if upright:
        return np.where(flips, 1 - points, points)[..., ::step]
    return np.where(flips, 1 - points[..., ::step], points[..., ::step])


def turned_box(box: Floats, orientation: int, *, upright: bool) -> Floats:
    if orientation == 1:
        return box
    return np.sort(turned(box.reshape(2, 2), orientation, upright=upright), axis=0).ravel()
