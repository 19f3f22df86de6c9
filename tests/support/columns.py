"""Columns as plain values, and as `Frame` says that they should be."""

import numpy as np

from curator.dataset.columns.tables import record_columns
from curator.errors import Malformed
from curator.layouts import Frame


def plain(columns):
    """All that must not depend on how the columns were made. NaN equals itself here."""
    return [
        {
            name: repr(table[name].to_pylist()).replace("[None]", "[]")  # Either way, no value is kept.
            for name in table.column_names
            if name not in ("vectorised", "source", "from_header")
            and (name in record_columns() or table[name].null_count < len(table))
        }
        for table in columns.with_wide(columns.feature_counts).tables[:3]
    ]


def assert_agrees_with_frames(columns, payloads, message, layout):
    records, boxes, landmarks = (table.to_pylist() for table in columns.tables[:3])
    assert [row["record"] for row in records] == list(range(len(payloads)))
    for row, payload in zip(records, payloads, strict=True):
        try:
            record = message.decode(payload)
        except Malformed:
            assert not row["sound"]
            continue
        frame = Frame(layout, record)
        annotation = frame.annotation
        assert row["sound"]
        assert (str(row["label"]), row["label_name"]) == (str(annotation.label), annotation.label_name)
        assert (row["width"], row["height"]) == (frame.image.size or (None, None))
        for number in range(frame.count):
            annotation, place = Frame(layout, record, number).annotation, (row["record"], number)
            own = [box for box in boxes if (box["record"], box["frame"]) == place]
            corners = [[box[side] for side in ("xmin", "ymin", "xmax", "ymax")] for box in own]
            np.testing.assert_array_equal(np.reshape(corners, (-1, 4)), annotation.boxes)
            assert tuple(box["label"] for box in own) == annotation.classes
            assert tuple(box["name"] for box in own) == annotation.names
            sets = [each for each in landmarks if (each["record"], each["frame"]) == place]
            np.testing.assert_array_equal(np.ravel([each["xy"] for each in sets]), annotation.points.ravel())
            assert [each["visibility"] for each in sets] == annotation.visibility.tolist()
