"""Records with polygons and rotated boxes, and reading them back without Curator's codecs."""

import numpy as np

from curator.messages import Feature
from tests.gui.saved import OBJECT, SIZE
from tests.support.datasets import detection_record, write_examples

HOUSE = [(20, 80), (70, 20), (120, 80), (120, 160), (20, 160)]
KITE = [(220, 40), (280, 100), (220, 200), (160, 100)]
PLANK = [(120, 70), (200, 130), (170, 170), (90, 110)]
"""100 by 50, turned by 36.87 degrees about (145, 120)."""


def bounds(*rings):
    points = np.vstack(rings)
    return (*points.min(axis=0), *points.max(axis=0))


def polygon_record(seed=0, objects=([HOUSE], [KITE]), size=SIZE):
    """Each object is a list of rings."""
    record = detection_record(seed, [bounds(*rings) for rings in objects], size, keypoints=False)
    x, y = (np.vstack([ring for rings in objects for ring in rings]) / size).T.tolist()
    parts = [number for rings in objects for number, ring in enumerate(rings) for _ in ring]
    return record | {
        OBJECT + "polygon/x": x,
        OBJECT + "polygon/y": y,
        OBJECT + "polygon/length": Feature.of_ints([sum(map(len, rings)) for rings in objects]),
        OBJECT + "polygon/part": Feature.of_ints(parts),
    }


def rotated_record(seed=0, corners=(PLANK,)):
    x, y = (np.vstack(corners) / SIZE).T.tolist()
    record = detection_record(seed, [bounds(each) for each in corners], keypoints=False)
    return record | {OBJECT + "rotated/x": x, OBJECT + "rotated/y": y}


def write_records(folder, *records):
    return write_examples(folder / "data" / "outlined.tfrecord", records)


def polygons(record):
    """Each object's rings, in pixels."""
    points = np.transpose([record[f"{OBJECT}polygon/{axis}"] for axis in "xy"]) * SIZE
    parts = np.array(record[OBJECT + "polygon/part"])
    ends = np.cumsum(record[OBJECT + "polygon/length"])[:-1]
    objects = zip(np.split(points, ends), np.split(parts, ends), strict=True)
    return [[own[numbers == number] for number in np.unique(numbers)] for own, numbers in objects]


def rotated(record):
    return (np.transpose([record[f"{OBJECT}rotated/{axis}"] for axis in "xy"]) * SIZE).reshape(-1, 4, 2)


def area(ring):
    x, y = np.transpose(ring)
    return abs(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
