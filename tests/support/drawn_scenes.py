"""Flat shapes on black, whose outlines and landmarks are known."""

import io

import numpy as np
from PIL import Image, ImageDraw

from curator.messages import Feature
from tests.support.datasets import FACE, detection_record

SIZE = (320, 240)
RED, BLUE = (40, 40, 120, 100), (120, 40, 180, 100)
FACE_BOX = (100, 50, 240, 190)
_DOTS = ("red", "lime", "blue", "yellow", "magenta")


def with_image(record, image):
    data = io.BytesIO()
    image.save(data, "PNG")
    return record | {"image/encoded": data.getvalue(), "image/format": b"png"}


def two_blocks(size=SIZE, shift=0):
    image = Image.new("RGB", size)
    image.paste("red", RED)
    image.paste("blue", BLUE)
    image.putpixel((shift, 0), (9, 9, 9))
    return image


def dotted_face(shift=(0, 0), has_points=True):
    """A record with one box, and where its five coloured dots are."""
    points = np.add(FACE_BOX[:2], FACE * 140) + shift
    image = Image.new("RGB", SIZE)
    for (x, y), colour in zip(points, _DOTS, strict=True):
        ImageDraw.Draw(image).ellipse((x - 9, y - 9, x + 9, y + 9), colour)
    record = with_image(detection_record(0, [FACE_BOX], SIZE), image)
    stored = points / SIZE if has_points else np.full_like(points, np.nan)
    for axis, values in zip("xy", stored.T.tolist(), strict=True):
        record[f"image/object/keypoint/{axis}"] = Feature.of_floats(values)
    if not has_points:
        record = {name: value for name, value in record.items() if "/keypoint/" not in name}
    return record, points
