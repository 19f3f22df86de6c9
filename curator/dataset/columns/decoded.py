"""Columns of records that are decoded one by one. This is the reference: it reads them as the window does."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from curator.arrays import NO_INTS, Ints
from curator.containers import Batch
from curator.dataset.columns import arrow, features, rare
from curator.dataset.columns.arrow import Column
from curator.dataset.columns.reader import Chunk, ColumnReader
from curator.dataset.columns.shapes import SHAPE_KINDS
from curator.dataset.columns.shapes.kind import FrameAnnotation
from curator.dataset.columns.tables import Columns, stored_schema
from curator.layouts import Frame, Layout, Undecodable
from curator.layouts.detection.widening import without_names
from curator.layouts.image import pixels
from curator.messages import Message, first
from curator.messages.message import decode_or_none

RECORDS_AT_ONCE = 512
"""No single call may hold the GIL for long."""


class DecodingReader(ColumnReader):
    """Reads any message in any layout."""

    def reads_message(self, message: Message) -> bool:
        return True

    def reads_layout(self, layout: Layout) -> bool:
        return True

    def read(
        self, batches: Iterable[Batch], numbers: Ints, message: Message, layout: Layout
    ) -> Iterator[Chunk]:
        done = 0
        for batch in batches:
            for start in range(0, len(batch), RECORDS_AT_ONCE):
                rows = range(start, min(start + RECORDS_AT_ONCE, len(batch)))
                payloads = [batch.payload(row) if batch.sound[row] else None for row in rows]
                own_numbers = numbers[done : done + len(rows)]
                yield Chunk(decode_columns(own_numbers, payloads, message, layout), NO_INTS)
                done += len(rows)

    def read_features(self, batch: Batch, message: Message, names: Collection[str]) -> dict[str, Column]:
        records = [message.decode(batch.payload(row)) for row in range(len(batch))]
        present = {name for record in records for name in record}
        wanted = {name for name in present if features.shown_name(name) in names}
        return features.from_records(records, None, wanted)


def decode_columns(
    numbers: Ints, payloads: Iterable[bytes | None], message: Message, layout: Layout
) -> Columns:
    """Decode these payloads into rows. None stands for a payload that fails its checksum."""
    layout = without_names(layout)
    used_kinds = [kind for kind in SHAPE_KINDS.values() if kind.is_used(layout)]
    defaults: dict[str, Any] = {"vectorised": False, "from_header": False}
    defaults |= {kind.count_column: 0 for kind in SHAPE_KINDS.values()}
    rows = []
    records = []
    frames: list[FrameAnnotation] = []
    for number, payload in zip(numbers.tolist(), payloads, strict=True):
        record = decode_or_none(payload, message)
        row = {**defaults, "record": number, "intact": payload is not None, "sound": record is not None}
        if record is not None:
            frame = Frame(layout, record)
            row |= _image_values(frame) | _label_values(frame)
            for index, each in enumerate(frame.every()):
                frames.append(FrameAnnotation(number, index, each.annotation))
                for kind in used_kinds:
                    row[kind.count_column] += kind.count(each.annotation)
        rows.append(row)
        records.append(record or {})

    wide = rare.wide_names(Counter(name for record in records for name in record), len(records))
    table = pa.table(_stored_columns(rows) | features.from_records(records, layout, wide))
    shapes = {name: kind.empty_table for name, kind in SHAPE_KINDS.items()}
    shapes |= {kind.name: kind.from_annotations(frames) for kind in used_kinds}
    return Columns(table, shapes, rare.from_records(numbers, records, wide, layout))


def _stored_columns(rows: Sequence[dict[str, Any]]) -> dict[str, Column]:
    return {
        field.name: pa.array([row.get(field.name) for row in rows], field.type) for field in stored_schema()
    }


def _image_values(frame: Frame) -> dict[str, Any]:
    """Find out as much about the image as can be read."""
    image = frame.image
    values: dict[str, Any] = {}
    if image.size:
        values["width"], values["height"] = map(arrow.int64_or_none, image.size)
    stored = first(frame.record, image.spec.feature or None)
    if isinstance(stored, bytes):
        values["image_bytes"] = len(stored)
    try:
        content = image.content
        if isinstance(content, bytes):
            values["image_format"] = pixels.format_of(content)
            values["image_bytes"] = len(content)
        else:
            values["image_format"] = "raw"
        values["channels"] = image.shape[2]
        values["from_header"] = isinstance(content, bytes)
    except Undecodable:
        pass
    return values


def _label_values(frame: Frame) -> dict[str, Any]:
    label = frame.annotation.label
    text = first(frame.record, frame.layout.label.text)
    number = arrow.int64_or_none(label) if isinstance(label, int) else None
    return {
        "label_number": number,
        "label_text": None if label is None or number is not None else str(label),
        "stored_name": text.decode(errors="replace") if isinstance(text, bytes) and text else None,
    }
