"""The datasets that the monkey works on: one for each kind of shape, container and model result."""

from pathlib import Path
from typing import NamedTuple

from tests.gui.outlined import polygon_record, rotated_record
from tests.predictions.sets import write_faulty
from tests.support.datasets import datum, detection_record, mtcnn_record, write_examples, write_lmdb
from tests.support.embedded import write_boxed, write_labelled
from tests.support.masks import class_record, instance_record
from tests.support.packed import PACKED, packed_set


class Subject(NamedTuple):
    path: Path
    model_results: Path | None = None
    """Predictions or embeddings, which are dropped after the dataset."""
    other_version: Path | None = None


def write_subjects(folder):
    def made(name):
        (folder / name).mkdir()
        return folder / name

    def examples(name, records, *compression):
        return write_examples(folder / name / f"{name}.tfrecord", records, *compression)

    later = examples("later", map(detection_record, range(5, 45)))
    return [
        Subject(examples("pets", map(detection_record, range(40))), other_version=later),
        Subject(*write_faulty(made("predicted"))),
        Subject(*write_labelled(made("labelled"))),
        Subject(examples("polygons", map(polygon_record, range(20)))),
        Subject(examples("instances", map(instance_record, range(12)))),
        Subject(examples("rotated", map(rotated_record, range(20)))),
        Subject(examples("crops", map(mtcnn_record, range(200)), "gzip")),
        Subject(*write_boxed(made("boxed"))),
        Subject(write_lmdb(folder / "datums", map(datum, range(30)))),
        Subject(examples("classes", map(class_record, range(12)))),
        *(Subject(packed_set(made(format_), format_, "boxes")) for format_ in PACKED),
    ]
