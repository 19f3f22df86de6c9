"""A new kind of shape is one class and one entry in the registry."""

import numpy as np
import pyarrow as pa
import pytest

from curator.dataset.columns.shapes import SHAPE_KINDS, ShapeKind
from curator.dataset.columns.shapes.kind import keys_of_frames
from curator.document.query import Query, query_for
from curator.errors import CuratorError
from curator.opening import open_document
from tests.support.datasets import detection_record, mtcnn_record, write_examples
from tests.support.documents import setting


class Diagonals(ShapeKind):
    """The diagonal of each box that has a class. There is no vectorised reader."""

    name = "diagonal"
    count_column = "diagonals"
    measures = ("length",)

    def is_used(self, layout):
        return layout.has_box_classes

    def count(self, annotation):
        return len(annotation.boxes)

    def from_annotations(self, frames):
        keys = keys_of_frames(frames, [self.count(each.annotation) for each in frames])
        boxes = np.concatenate([np.empty((0, 4)), *(each.annotation.boxes for each in frames)])
        return pa.table({**keys, "length": np.hypot(*(boxes[:, 2:] - boxes[:, :2]).T)})


@pytest.fixture(autouse=True)
def diagonals(monkeypatch):
    monkeypatch.setitem(SHAPE_KINDS, "diagonal", Diagonals())


def test_its_measures_are_filtered_sorted_and_follow_edits(tmp_path):
    boxes = [[(0, 0, 3, 4)], [], [(0, 0, 6, 8), (1, 1, 4, 5)], [(0, 0, 12, 5)]]
    records = [detection_record(seed, own, (16, 16)) for seed, own in enumerate(boxes)]
    with open_document([write_examples(tmp_path / "data", records)]) as document:
        query = query_for(document.snapshot)
        assert "diagonal.length" in query.names()
        assert query.select("Diagonal . length > 6").tolist() == [2, 3]
        assert query.select("diagonal.length between 0 and .6e1 and diagonals = 2").tolist() == [2]
        assert query.select("diagonal.length > 6 and box.width < 4").tolist() == []
        assert query.select("", "diagonal.length", descending=True).tolist() == [3, 2, 0, 1]
        with pytest.raises(CuratorError, match=r"Did you mean diagonal\.length"):
            query.select("diagonal.lenght > 1")
        document.apply(setting(0, {"image/object/bbox/xmax": [1.0]}))
        assert Query(query.on_disk, document.snapshot).select("diagonal.length > 16").tolist() == [0]


def test_a_set_without_it_is_still_read_without_decoding(tmp_path):
    records = [mtcnn_record(seed, 12) for seed in range(8)]
    with open_document([write_examples(tmp_path / "data", records)]) as document:
        query = query_for(document.snapshot)
        assert all(query.on_disk.records["vectorised"].to_pylist())
        assert query.select("diagonal.length > 0").tolist() == []
        assert len(query.select("diagonals = 0")) == 8
