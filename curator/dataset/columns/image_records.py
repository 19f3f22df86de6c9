"""The column reader for MXNet's image records, whose labels lie at fixed places before the image."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from curator.arrays import Array, Ints, Mask, at_every_byte, offsets_of, spread
from curator.byte_ranges import concatenate_ranges
from curator.containers import Batch
from curator.containers.recordio.image_header import ID_OFFSET, RANGE_BYTES, STRUCT
from curator.containers.source import BATCH_BYTES
from curator.dataset.columns import features
from curator.dataset.columns.annotations import can_vectorise, derive_columns
from curator.dataset.columns.arrow import Column
from curator.dataset.columns.headers import ImageBytes, read_headers
from curator.dataset.columns.known import columns_of_run
from curator.dataset.columns.reader import Chunk, ColumnReader
from curator.dataset.made_up import FeatureRun
from curator.layouts import Layout
from curator.messages import Feature, Kind, Message, WireLayout, image_record

_IMAGE_HEAD_BYTES = 4096
_LARGE_RECORD_BYTES = 4 * _IMAGE_HEAD_BYTES


class _Heads(NamedTuple):
    """Some payloads, each at least as far as the header of its image."""

    data: Array
    starts: Ints
    ends: Ints
    sizes: Ints
    """Of each whole payload."""
    sound: Mask


class ImageRecordReader(ColumnReader):
    """Reads thousands of payloads at once, without decoding any."""

    def reads_message(self, message: Message) -> bool:
        return message.wire_layout is WireLayout.LABELS_FIRST

    def reads_layout(self, layout: Layout) -> bool:
        return can_vectorise(layout) and layout.image.feature == image_record.IMAGE

    def read(
        self, batches: Iterable[Batch], numbers: Ints, message: Message, layout: Layout
    ) -> Iterator[Chunk]:
        done = 0
        for heads in _pooled(map(_heads_of, batches)):
            yield _read_chunk(heads, numbers[done : done + len(heads.starts)], message, layout)
            done += len(heads.starts)

    def read_features(self, batch: Batch, message: Message, names: Collection[str]) -> None:
        return None


def _heads_of(batch: Batch) -> _Heads:
    """Cut the images of large records short."""
    data = np.frombuffer(batch.buffer, np.uint8)
    if batch.sizes.mean() < _LARGE_RECORD_BYTES:
        return _Heads(data, batch.starts, batch.starts + batch.sizes, batch.sizes, batch.sound)
    flags = _numbers_at(data, "<u4", batch.starts).astype(np.int64)
    kept = np.minimum(batch.sizes, STRUCT.size + 4 * flags + _IMAGE_HEAD_BYTES)
    edges = offsets_of(kept)
    return _Heads(
        concatenate_ranges(data, batch.starts, kept), edges[:-1], edges[1:], batch.sizes, batch.sound
    )


def _pooled(parts: Iterable[_Heads]) -> Iterator[_Heads]:
    """Join small parts, since reading one costs much the same whatever its size."""
    pool: list[_Heads] = []
    for part in parts:
        pool.append(part)
        if sum(len(each.data) for each in pool) > BATCH_BYTES // 2:
            yield _joined(pool)
            pool = []
    if pool:
        yield _joined(pool)


def _joined(parts: list[_Heads]) -> _Heads:
    if len(parts) == 1:
        return parts[0]
    data, starts, ends, sizes, sound = map(np.concatenate, zip(*parts, strict=True))
    origins = offsets_of(np.array([len(part.data) for part in parts]))[:-1]
    shifts = np.repeat(origins, [len(part.starts) for part in parts])
    return _Heads(data, starts + shifts, ends + shifts, sizes, sound)


def _numbers_at(data: Array, dtype: str, places: Ints) -> Array:
    """Read a number at each place. What a place past the end gives means nothing."""
    numbers = at_every_byte(data.data, dtype)
    return numbers[places.clip(0, len(numbers) - 1)] if len(numbers) else np.zeros(len(places), dtype)


def _read_chunk(heads: _Heads, numbers: Ints, message: Message, layout: Layout) -> Chunk:
    data, starts, ends, sizes, sound = heads
    flags = _numbers_at(data, "<u4", starts).astype(np.int64)
    image_starts = starts + STRUCT.size + 4 * flags
    has_image = sound & (image_starts < starts + sizes)
    labels = _Labels(data, np.where(flags > 0, starts + STRUCT.size, starts + 4), np.maximum(flags, 1))
    runs, is_read = (_object_runs if message.needs_objects else _label_runs)(labels, has_image)

    is_range = sound & (sizes == RANGE_BYTES) & (flags == 2)
    with np.errstate(invalid="ignore"):
        keys = np.column_stack([labels.at(0), labels.at(1)])
        is_range &= ((keys >= 0) & (keys < 2**32) & (keys == np.floor(keys))).all(axis=1)
    runs[image_record.KEY_RANGE] = FeatureRun(Feature.of_ints(keys[is_range]), 2 * is_range, is_range)
    runs[image_record.IMAGE] = FeatureRun(Feature(Kind.BYTES), 1 * is_read, is_read, has_values=False)
    ids = _numbers_at(data, "<i8", starts + ID_OFFSET)
    second_ids = _numbers_at(data, "<i8", starts + ID_OFFSET + 8)
    runs[image_record.ID] = _one_integer(ids, is_read | is_range)
    runs[image_record.SECOND_ID] = _one_integer(second_ids, (is_read | is_range) & (second_ids != 0))

    feature_columns: dict[str, Column] = {}
    for name, run in runs.items():
        if run.is_present is not None and run.is_present.any():
            feature_columns |= columns_of_run(name, run, features.max_values(name, layout))
    image_sizes = starts + sizes - image_starts
    images = ImageBytes(np.flatnonzero(is_read), image_starts[is_read], ends[is_read], image_sizes[is_read])
    headers = read_headers(data, images, len(numbers))
    columns, not_derived = derive_columns(numbers, feature_columns, headers, layout)
    return Chunk(columns, numbers[not_derived | ~(is_read | is_range)])


class _Labels(NamedTuple):
    """Where the labels of each record lie."""

    data: Array
    starts: Ints
    counts: Ints

    def at(self, position: int) -> Array:
        """Read the label at this position in every record."""
        return _numbers_at(self.data, "<f4", self.starts + 4 * position)

    def run(self, is_present: Mask, first: Ints | int, lengths: Ints | int, step: int = 1) -> FeatureRun:
        """Make a feature of `lengths` labels of some records, `step` apart and from the position `first`."""
        counts = lengths * is_present
        owners, positions = spread(counts)
        places = (self.starts + 4 * first)[owners] + 4 * step * positions
        return FeatureRun(Feature.of_floats(_numbers_at(self.data, "<f4", places)), counts, is_present)


def _one_integer(values: Array, is_present: Mask) -> FeatureRun:
    return FeatureRun(Feature.of_ints(values[is_present]), 1 * is_present, is_present)


def _label_runs(labels: _Labels, has_image: Mask) -> tuple[dict[str, FeatureRun], Mask]:
    """Read the labels of plain image records. Return too which records were read."""
    more = labels.run(has_image & (labels.counts > 1), 1, labels.counts - 1)
    return {image_record.LABEL: labels.run(has_image, 0, 1), image_record.MORE_LABELS: more}, has_image


def _object_runs(labels: _Labels, has_image: Mask) -> tuple[dict[str, FeatureRun], Mask]:
    """Read the detection records whose header and objects are as long as those of the first."""
    if not has_image.any():
        return {}, has_image
    row = int(has_image.argmax())
    table = image_record.object_table(
        np.frombuffer(labels.data, "<f4", labels.counts[row], labels.starts[row])
    )
    if table is None:
        return {}, np.zeros_like(has_image)
    header_length = int(labels.counts[row]) - table.size
    object_length = table.shape[1]
    object_counts, left_over = np.divmod(labels.counts - header_length, object_length)
    with np.errstate(invalid="ignore"):
        is_read = has_image & (labels.at(0) == header_length) & (labels.at(1) == object_length)
    is_read &= (object_counts >= 0) & (left_over == 0)
    has_size = is_read & (header_length == 4) & image_record.are_sizes(labels.at(2))
    has_size &= image_record.are_sizes(labels.at(3))
    runs = {name: _one_integer(labels.at(at), has_size) for at, name in enumerate(image_record.SIZES, 2)}
    has_rest = is_read & ~has_size & (header_length > 2)
    runs[image_record.HEADER_VALUES] = labels.run(has_rest, 2, header_length - 2)
    for at, name in enumerate(image_record.object_lists(object_length), header_length):
        runs[name] = labels.run(is_read, at, object_counts, object_length)
    return runs, is_read
