"""Bulk changes through the Python API."""

import numpy as np
import pytest

import curator
from tests.support.datasets import detection_record, write_examples


def test_each_change_reaches_the_chosen_records_of_the_saved_file(tmp_path):
    path = write_examples(tmp_path / "pets", map(detection_record, range(3)))
    with curator.open(path) as data:
        before = data[0].annotation
        some = data.filter("record > 0")
        with pytest.raises(curator.CuratorError, match=r"encoded again.*allow_loss=True"):
            some.swap_red_blue()
        counts = [
            some.scale_boxes(0.5),
            some.pad_boxes(5),
            some.square_boxes(),
            some.shift_boxes(1, 2, only_class="cat"),
            some.swap_xy(boxes=False),
            some.reorder_points([1, 0, "nose", 3, 4]),
            some.swap_red_blue(allow_loss=True),
            some.set_from("sides", "round(box.width)"),
        ]
        assert counts == [2] * 8
        data.save()
    with curator.open(path) as data:
        assert np.array_equal(data[0].annotation.boxes, before.boxes)
        assert data[2].annotation.boxes[0] == pytest.approx((36, 47, 106, 117), abs=1e-3)
        assert data[2].annotation.points[0, 1] == pytest.approx((56 * 4 / 3, 50 * 3 / 4), abs=1e-3)
        assert data[2].features["sides"].tolist() == [70, 90]
