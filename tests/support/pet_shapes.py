"""Detection records with polygons, masks and rotated boxes."""

import io

import numpy as np
from PIL import Image

from curator.messages import Feature
from tests.support.datasets import detection_record, write_examples

SIZE = (80, 60)
CAT, DOG = (10, 10, 30, 40), (40, 20, 70, 50)
CLASS_MASK, MASKS = "image/segmentation/class/encoded", "image/object/mask"
VOC_COLOURS = [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0]


def plain(seed=0, boxes=(CAT, DOG)):
    return detection_record(seed, boxes, SIZE, keypoints=False)


def corners(box):
    left, top, right, bottom = box
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _coordinates(folder, rings):
    fractions = np.array([point for ring in rings for point in ring], float).reshape(-1, 2) / SIZE
    return {f"image/object/{folder}/{axis}": fractions[:, at].tolist() for at, axis in enumerate("xy")}


def polygons(*rings):
    lengths = [len(ring) for ring in rings]
    return _coordinates("polygon", rings) | {
        "image/object/polygon/length": lengths,
        "image/object/polygon/part": Feature.of_ints([0] * sum(lengths)),
    }


def rotated(*rings):
    return _coordinates("rotated", rings)


def plane(values, size=SIZE):
    """A mask in which each box has its value."""
    pixels = np.zeros(size[::-1], np.uint8)
    for (left, top, right, bottom), value in values.items():
        pixels[top:bottom, left:right] = value
    return pixels


def png(pixels, mode=None):
    """Grey, or else with Pascal VOC's colours, as "P" or "RGB"."""
    image = Image.fromarray(pixels)
    if mode:
        image.putpalette(VOC_COLOURS + [0] * (768 - len(VOC_COLOURS)))
        image = image.convert(mode)
    stream = io.BytesIO()
    image.save(stream, "PNG")
    return stream.getvalue()


def masks(*boxes):
    return {MASKS: [png(plane({box: 1} if box else {})) for box in boxes]}


def class_mask(values, size=SIZE, mode=None):
    return {CLASS_MASK: png(plane(values, size), mode)}


def write(folder, shapes, label_map=True):
    """Write a record of a cat and a dog with each of these sets of features."""
    path = write_examples(folder / "train.record", [plain(seed) | each for seed, each in enumerate(shapes)])
    if label_map:
        path.with_name("label_map.pbtxt").write_text('item {id: 1 name: "cat"} item {id: 2 name: "dog"}')
    return path
