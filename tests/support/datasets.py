"""Small real files for tests."""

import hashlib

import lmdb
import numpy as np

from curator.containers import Form, create, open_source, write_tfrecord
from curator.layouts.image import pixels
from curator.messages import Feature, encode_example
from curator.messages.generated import caffe_bvlc_pb2, caffe_tutorial_pb2

FACE = np.array([[0.3, 0.3], [0.7, 0.3], [0.5, 0.5], [0.35, 0.7], [0.65, 0.7]])


def picture(width, height, seed=0):
    """Smooth RGB pixels that differ with the seed, and from their mirror image."""
    from PIL import Image

    coarse = np.random.default_rng(seed).integers(0, 256, (5, 6, 3), dtype=np.uint8)
    return np.asarray(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))


def features(values):
    """A record from plain values: bytes or text, floats, or integers, each alone or in a list."""
    record = {}
    for name, value in values.items():
        items = value if isinstance(value, list | Feature) else [value]
        if isinstance(items, Feature):
            record[name] = items
        elif items and isinstance(items[0], bytes | str):
            record[name] = Feature.of_bytes(items)
        else:
            record[name] = (
                Feature.of_ints(items) if items and isinstance(items[0], int) else Feature.of_floats(items)
            )
    return record


def write_examples(path, records, compression="none"):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_tfrecord(path, (encode_example(features(record)) for record in records), compression)
    return path


def payloads(path):
    source = open_source(path)
    source.index()
    try:
        return [source.read(number) for number in range(len(source))]
    finally:
        source.close()


def mtcnn_record(seed=0, side=48):
    """Labels go 1, -2, -1, 0 as the seed counts up."""
    label = (1, -2, -1, 0)[seed % 4]
    return {
        "image/encoded": picture(side, side, seed).tobytes(),
        "image/label": label,
        "image/roi": [0.125, -0.0625, -0.25, 0.125] if label in (1, -1) else [0.0] * 4,
        "image/landmark": FACE.ravel().tolist() if label == -2 else [0.0] * 10,
    }


def detection_record(
    seed=0, boxes=((20, 20, 120, 140), (160, 40, 280, 200)), size=(320, 240), keypoints=True
):
    """Object Detection API. Classes alternate between 1 "cat" and 2 "dog"; `track` is an unknown list."""
    encoded = pixels.encode(picture(*size, seed), "jpeg")
    corners = np.array(boxes, float).reshape(-1, 4) / (size * 2)
    count = len(corners)
    record = {
        "image/encoded": encoded,
        "image/format": "jpeg",
        "image/width": size[0],
        "image/height": size[1],
        "image/filename": f"{seed}.jpg",
        "image/key/sha256": hashlib.sha256(encoded).hexdigest(),
        **{
            f"image/object/bbox/{n}": corners[:, i].tolist()
            for i, n in enumerate(["xmin", "ymin", "xmax", "ymax"])
        },
        "image/object/class/label": Feature.of_ints([1 + i % 2 for i in range(count)]),
        "image/object/class/text": Feature.of_bytes([("cat", "dog")[i % 2] for i in range(count)]),
        "image/object/difficult": Feature.of_ints([0] * count),
        "image/object/track": Feature.of_ints(range(70, 70 + count)),
    }
    if keypoints:
        points = corners[:, None, :2] + FACE * (corners[:, None, 2:] - corners[:, None, :2])
        record |= {
            "image/object/keypoint/x": points[..., 0].ravel().tolist(),
            "image/object/keypoint/y": points[..., 1].ravel().tolist(),
            "image/object/keypoint/visibility": Feature.of_ints([2] * 5 * count),
            "image/object/keypoint/num": Feature.of_ints([5] * count),
        }
    return record


def datum(seed=0, dialect="bvlc", size=(32, 24)):
    """A raw Datum, labelled with the seed."""
    module = {"bvlc": caffe_bvlc_pb2, "tutorial": caffe_tutorial_pb2}[dialect]
    data = picture(*size, seed)[..., ::-1].transpose(2, 0, 1).tobytes()
    return module.Datum(channels=3, height=size[1], width=size[0], data=data, label=seed).SerializeToString()


def write_lmdb(path, values):
    with create(path, Form("lmdb", folder=True)) as writer:
        for value in values:
            writer.write(value)
    return path


def write_lmdb_with_named_database(path, version=0):
    with (
        lmdb.open(str(path), max_dbs=1, lib_version=version) as database,
        database.begin(write=True) as writing,
    ):
        for number in range(200):
            writing.put(b"%08d" % number, datum(number))
        writing.put(b"version", b"1", db=database.open_db(b"meta", txn=writing))
    return path
