"""Columns of records that are decoded one by one. This is the reference: it reads them as the window does."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from curator.arrays import Ints
from curator.dataset.columns import features, rare
from curator.dataset.columns.tables import STORED, Columns, box_table, landmark_table, without_names
from curator.layouts import Annotation, Frame, Layout, Undecodable
from curator.layouts.image import pixels
from curator.messages import Message, Record, first
from curator.wire import Malformed


def decoded_columns(
    numbers: Ints, payloads: Iterable[bytes | None], message: Message, layout: Layout
) -> Columns:
    """None stands for a payload that fails its checksum."""
    layout = without_names(layout)
    rows = []
    records = []
    annotations: list[tuple[int, int, Annotation]] = []
    for number, payload in zip(numbers.tolist(), payloads, strict=True):
        record = _decoded(payload, message)
        row = {"record": number, "intact": payload is not None, "sound": record is not None}
        row |= {"plain": False, "from_header": False, "boxes": 0, "landmarks": 0}
        if record is not None:
            frame = Frame(layout, record)
            every = [each.annotation for each in frame.every()]
            annotations += [(number, at, annotation) for at, annotation in enumerate(every)]
            row |= _image(frame) | _label(frame)
            row["boxes"] = sum(len(annotation.boxes) for annotation in every)
            row["landmarks"] = sum(np.count_nonzero(annotation.visibility) for annotation in every)
        rows.append(row)
        records.append(record or {})
    stored = {field.name: pa.array([row.get(field.name) for row in rows], field.type) for field in STORED}
    wide = rare.wide_names(Counter(name for record in records for name in record), len(records))
    table = pa.table(stored | features.from_records(records, layout, wide))
    rare_rows = rare.from_records(numbers, records, wide, layout)
    return Columns(table, _boxes(annotations), _landmarks(annotations), rare_rows)


def _decoded(payload: bytes | None, message: Message) -> Record | None:
    try:
        return None if payload is None else message.decode(payload)
    except Malformed:
        return None


def _image(frame: Frame) -> dict[str, Any]:
    image = frame.image
    stored = first(frame.record, frame.image.spec.feature or None)
    facts: dict[str, Any] = dict(zip(("width", "height"), map(_int64, image.size or ()), strict=False))
    if isinstance(stored, bytes):
        facts["image_bytes"] = len(stored)
    try:
        if isinstance(content := image.content, bytes):
            facts |= {"image_format": pixels.format_of(content), "image_bytes": len(content)}
        else:
            facts["image_format"] = "raw"
        facts |= {"channels": image.shape[2], "from_header": isinstance(content, bytes)}
    except Undecodable:
        pass
    return facts


def _label(frame: Frame) -> dict[str, Any]:
    label = frame.annotation.label
    text = first(frame.record, frame.layout.label.text)
    number = _int64(label) if isinstance(label, int) else None
    return {
        "label_number": number,
        "label_text": None if label is None or number is not None else str(label),
        "stored_name": text.decode(errors="replace") if isinstance(text, bytes) and text else None,
    }


def _int64(number: int | None) -> int | None:
    return number if number is not None and -(1 << 63) <= number < 1 << 63 else None


def _places(annotations: list[tuple[int, int, Annotation]], part: str) -> list[Ints]:
    rows = [(number, at, i) for number, at, each in annotations for i in range(len(getattr(each, part)))]
    return list(np.array(rows, np.int64).reshape(-1, 3).T.copy())


def _boxes(annotations: list[tuple[int, int, Annotation]]) -> Any:
    every = [annotation for _, _, annotation in annotations]
    return box_table(
        _places(annotations, "boxes"),
        np.concatenate([np.empty((0, 4)), *(each.boxes for each in every)]),
        np.array([each.size for each in every for _ in each.names], float).reshape(-1, 2),
        pa.array([_int64(label) for each in every for label in each.classes], pa.int64()),
        pa.array([name for each in every for name in each.names], pa.string()),
    )


def _landmarks(annotations: list[tuple[int, int, Annotation]]) -> Any:
    every = [annotation for _, _, annotation in annotations]
    return landmark_table(
        _places(annotations, "points"),
        np.array([len(points) for each in every for points in each.points], np.int64),
        np.concatenate([np.empty(0), *(each.points.ravel() for each in every)]),
        np.concatenate([np.empty(0, np.int8), *(each.visibility.ravel() for each in every)]),
    )
