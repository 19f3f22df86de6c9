"""Columns of records that are decoded one by one, but whose sizes and shapes are worked out together.

It serves every message that is not protobuf. Most of the plain reader's time goes to what this one skips:
opening each image with Pillow, and making an annotation of each record.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from curator.arrays import Ints
from curator.containers import Batch
from curator.dataset.columns import features, rare
from curator.dataset.columns.annotations import can_vectorise, derive_columns, features_read
from curator.dataset.columns.decoded import RECORDS_AT_ONCE, DecodingReader
from curator.dataset.columns.headers import Headers, ImageBytes, read_headers
from curator.dataset.columns.reader import Chunk
from curator.dataset.columns.tables import Columns
from curator.layouts import Layout
from curator.messages import Kind, Message, Record
from curator.messages.message import decode_or_none

_HEAD_BYTES = 32 << 10
"""An image whose size is stated later than this is left to the plain reader."""


class DerivingReader(DecodingReader):
    """Reads any message that has one image to a record."""

    def reads_message(self, message: Message) -> bool:
        return not (message.has_steps or message.holds_blobs or message.has_mixed_records)

    def reads_layout(self, layout: Layout) -> bool:
        return layout.has_image and can_vectorise(layout)

    def read(
        self, batches: Iterable[Batch], numbers: Ints, message: Message, layout: Layout
    ) -> Iterator[Chunk]:
        done = 0
        for batch in batches:
            for start in range(0, len(batch), RECORDS_AT_ONCE):
                rows = range(start, min(start + RECORDS_AT_ONCE, len(batch)))
                payloads = (batch.payload(row) if batch.sound[row] else None for row in rows)
                records = [decode_or_none(payload, message) for payload in payloads]
                yield chunk_of(records, numbers[done : done + len(rows)], layout)
                done += len(rows)


def chunk_of(decoded: Sequence[Record | None], numbers: Ints, layout: Layout) -> Chunk:
    """Make the rows of decoded records. None stands for one that could not be decoded."""
    records = [record or {} for record in decoded]
    counts = Counter(name for record in records for name in record)
    wide = rare.wide_names(counts, len(records)) | features_read(layout)
    feature_columns = features.from_records(records, layout, wide)
    headers = _image_headers(records, layout.image.feature)
    columns, needs_decoding = derive_columns(numbers, feature_columns, headers, layout)
    needs_decoding |= np.array([record is None for record in decoded])
    rare_rows = rare.from_records(numbers, records, wide, layout)
    return Chunk(Columns(columns.records, columns.shapes, rare_rows), numbers[needs_decoding])


def _image_headers(records: Sequence[Record], name: str) -> Headers:
    stored = {row: record.get(name) for row, record in enumerate(records)}
    images = {row: each.values[0] for row, each in stored.items() if each and each.kind is Kind.BYTES}
    return headers_of(images, len(records))


def headers_of(images: Mapping[int, bytes], record_count: int) -> Headers:
    """Read the headers of the images that some of the records have."""
    heads = [memoryview(image)[:_HEAD_BYTES] for image in images.values()]
    head_sizes = np.array([len(head) for head in heads], np.int64)
    ends = head_sizes.cumsum()
    sizes = np.array([len(image) for image in images.values()], np.int64)
    places = ImageBytes(np.array(list(images), np.int64), ends - head_sizes, ends, sizes)
    data = np.frombuffer(b"".join([*heads, b"\0"]), np.uint8)  # An empty array cannot be indexed.
    return read_headers(data, places, record_count)
