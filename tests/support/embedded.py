"""Small labelled datasets with embeddings, in which some labels are wrong."""

import numpy as np

from curator.layouts.image import pixels
from curator.messages import Feature
from tests.support.datasets import detection_record, picture, write_examples

COUNT = 120
TRUTH = np.arange(COUNT) % 3
WRONG = [7, 30, 101]
NAMES = ("cat", "dog", "fox")


def vectors_of(classes):
    return (np.eye(16)[classes] + np.random.default_rng(0).normal(0, 0.1, (len(classes), 16))).astype("f4")


def given_labels():
    labels = TRUTH.copy()
    labels[WRONG] = (labels[WRONG] + 1) % 3
    return labels.tolist()


def write_labelled(folder):
    """Returns the dataset and its embeddings, which the feature `vector` holds too."""
    vectors = vectors_of(TRUTH)
    records = [
        {
            "image/encoded": pixels.encode(picture(16, 16, number), "png"),
            "image/class/label": label,
            "image/class/text": NAMES[label],
            "vector": vectors[number].tolist(),
        }
        for number, label in enumerate(given_labels())
    ]
    np.save(folder / "vectors.npy", vectors)
    return write_examples(folder / "pets.tfrecord", records), folder / "vectors.npy"


def write_boxed(folder):
    """Each record has a cat and a dog, but the dog of record 4 is labelled a cat."""
    records = [detection_record(seed, keypoints=False) for seed in range(30)]
    records[4]["image/object/class/label"] = Feature.of_ints([1, 1])
    records[4]["image/object/class/text"] = Feature.of_bytes(["cat", "cat"])
    np.save(folder / "boxes.npy", vectors_of(np.arange(60) % 2))
    return write_examples(folder / "boxed.tfrecord", records), folder / "boxes.npy"
