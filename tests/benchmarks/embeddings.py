"""A million embeddings of 384 numbers, in 1,000 classes, with a tenth of the labels wrong."""

import resource
import tempfile
from pathlib import Path

import numpy as np

from curator.containers import write_tfrecord
from curator.document.query import query_for
from curator.embeddings.neighbours import similar_records
from curator.embeddings.ranking import take_embeddings
from curator.embeddings.reading import read_embeddings
from curator.messages import encode_example
from curator.opening import open_document
from tests.benchmarks.measuring import best
from tests.support.datasets import features

COUNT, WIDTH, CLASSES, BLOCK = 1_000_000, 384, 1000, 10_000


def write_workload(folder):
    """Returns which labels are wrong."""
    rng = np.random.default_rng(0)
    truth = rng.integers(CLASSES, size=COUNT)
    labels = np.where(rng.random(COUNT) < 0.1, rng.integers(CLASSES, size=COUNT), truth)
    payloads = [encode_example(features({"label": label})) for label in range(CLASSES)]
    write_tfrecord(folder / "labels.tfrecord", (payloads[label] for label in labels))
    centres = 0.25 * rng.standard_normal((CLASSES, WIDTH), np.float32)
    vectors = np.lib.format.open_memmap(folder / "vectors.npy", "w+", np.float16, (COUNT, WIDTH))
    for start in range(0, COUNT, BLOCK):
        part = slice(start, start + BLOCK)
        vectors[part] = centres[truth[part]] + rng.standard_normal((BLOCK, WIDTH), np.float32)
    return labels != truth


def run():
    """Rows of measure, result and target."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        wrong = write_workload(folder)
        with open_document([folder / "labels.tfrecord"]) as document:
            query = query_for(document.snapshot)

            def rank():
                document.attach(
                    take_embeddings(read_embeddings(folder / "vectors.npy", query), query).changes
                )

            ranking = best(rank, repeats=1)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            snapshot = document.snapshot
            searching = best(lambda: similar_records(snapshot.attachments["embeddings"], snapshot, 500_000))
            worst = query_for(snapshot).select(order_by="doubt.score", descending=True)[: wrong.sum()]
    return [
        ("Read a million embeddings, and rank labels of 1,000 classes", ranking, "5 min"),
        ("  peak memory of this process", f"{peak:.1f} GB", "4 GB"),
        ("  wrong labels among as many of the worst", f"{wrong[worst].mean():.1%}", ""),
        ("Find Similar in a million", searching, "0.3 s"),
    ]
