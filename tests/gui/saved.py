"""Files to edit, and what TensorFlow finds in them afterwards."""

import numpy as np
import pytest

from curator.messages.generated.example_pb2 import Example
from tests.support.datasets import FACE, detection_record, payloads, write_examples

SIZE = (320, 240)
CAT, DOG = (20, 20, 120, 140), (160, 40, 280, 200)
OBJECT = "image/object/"


def near(expected, by=0.6):
    """The mouse moves in whole screen pixels."""
    return pytest.approx(np.array(expected, float), abs=by, nan_ok=True)


def face_in(box):
    return np.add(box[:2], FACE * np.subtract(box[2:], box[:2]))


def write_pets(folder, name="pets.tfrecord", count=3, **options):
    return write_examples(folder / "data" / name, [detection_record(n, **options) for n in range(count)])


def parsed(tf, path):
    """Each record's features, as lists. Without TensorFlow, protobuf alone is the judge."""
    example = tf.train.Example if tf else Example
    stored = tf.data.TFRecordDataset(str(path)).as_numpy_iterator() if tf else payloads(path)
    records = []
    for payload in stored:
        features = example.FromString(payload).features.feature
        records.append({name: list(getattr(f, f.WhichOneof("kind")).value) for name, f in features.items()})
    return records


def boxes(record):
    edges = [record[f"{OBJECT}bbox/{edge}"] for edge in ("xmin", "ymin", "xmax", "ymax")]
    return np.transpose(edges) * (SIZE * 2)


def points(record, count=5):
    return (np.transpose([record[f"{OBJECT}keypoint/{axis}"] for axis in "xy"]) * SIZE).reshape(-1, count, 2)
