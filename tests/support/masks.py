"""Records with masks, stored in each of the usual ways."""

import io

import numpy as np
from PIL import Image

from curator.layouts.image import pixels
from curator.layouts.mask_overlay import class_plane
from curator.layouts.shapes.masks import mask_plane, stored_masks
from curator.messages import Feature
from tests.support.datasets import detection_record, picture

INSTANCES, CLASSES = "image/object/mask", "image/segmentation/class/encoded"
BOXES = ((20, 20, 120, 140), (160, 40, 280, 200))
PALETTE = [value * 7 % 256 for value in range(768)]


def png(plane, palette=None):
    image, out = Image.fromarray(plane), io.BytesIO()
    if palette:
        image.putpalette(palette)
    image.save(out, "PNG")
    return out.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def block(box, size=(320, 240)):
    left, top, right, bottom = box
    inside = np.zeros(size[::-1], bool)
    inside[top:bottom, left:right] = True
    return inside


def instance_record(seed=0, boxes=BOXES, size=(320, 240)):
    """Each object's mask fills its box with 255."""
    planes = [block(box, size) for box in boxes]
    return detection_record(seed, boxes, size, keypoints=False) | {
        INSTANCES: Feature.of_bytes([png(plane * np.uint8(255)) for plane in planes]),
        "image/object/area": [float(plane.sum()) for plane in planes],
    }


def class_record(seed=0, boxes=BOXES, size=(320, 240), store=png):
    """DeepLab's layout. The boxes are filled with the classes 1, 2 and so on."""
    plane = sum(block(box, size) * np.uint8(value) for value, box in enumerate(boxes, 1))
    return {
        "image/encoded": pixels.encode(picture(*size, seed), "jpeg"),
        "image/format": "jpeg",
        "image/width": size[0],
        "image/height": size[1],
        CLASSES: store(plane),
        "image/segmentation/class/format": "png",
    }


def mask_indices(frame):
    """Number each pixel by its object, from 1; or without instance masks, by its class."""
    feature = frame.record.get(frame.layout.masks.instances or "")
    if not feature:
        return class_plane(frame)
    size = frame.image.size
    indices = np.zeros(size[::-1], np.int32)
    for number, mask in enumerate(stored_masks(feature, size), 1):
        indices[mask_plane(mask, size) != 0] = number
    return indices
