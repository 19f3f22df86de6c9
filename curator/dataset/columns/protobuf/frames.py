"""The sizes, labels and shapes of many sequences at once. Each frame is read as if it were a plain record.

This is the quick twin of `layouts.Frame`, and property tests hold the two together.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from curator.arrays import Ints, Mask, offsets_of, spread
from curator.dataset.columns import arrow
from curator.dataset.columns.annotations import derive_columns, features_read
from curator.dataset.columns.arrow import Column, Table
from curator.dataset.columns.headers import Headers
from curator.dataset.columns.lists import FeatureTable, Lists
from curator.dataset.columns.protobuf import values
from curator.dataset.columns.protobuf.sequences import Sequences, find_steps
from curator.dataset.columns.shapes import SHAPE_KINDS
from curator.dataset.columns.tables import Columns, stored_schema
from curator.layouts import Layout
from curator.layouts.frames import FRAME_TIMES, leading_features, region_times, shared_features
from curator.messages import Kind


class _Frames(NamedTuple):
    """The frames of some records, end to end. Every record has at least one."""

    counts: Ints
    """For each record, how many it has."""
    owners: Ints
    positions: Ints
    """With `owners`, each frame's record and its number there."""


def derive_from_frames(
    sequences: Sequences, numbers: Ints, feature_columns: dict[str, Column], layout: Layout
) -> tuple[Columns, Mask]:
    """Do for sequences as `derive_columns` does for plain records."""
    frames = _find_frames(sequences, layout)
    region_steps, needs_decoding = _find_region_steps(sequences, frames, layout)
    needs_decoding |= _may_divide_context(
        sequences, frames, FeatureTable(_table(numbers, feature_columns)), layout
    )

    of_frames: dict[str, Column] = {}
    headers = values.read_image_headers(sequences.whole.data, [], len(frames.owners))
    for name in features_read(layout) & sequences.steps.keys():
        steps = sequences.steps[name]
        is_of_regions = layout.objects.prefix and name.startswith(layout.objects.prefix)
        chosen = find_steps(steps, frames.owners, region_steps if is_of_regions else frames.positions)
        step_count = int(steps.counts.sum())
        if not step_count:
            continue
        # Malformed values are found when the whole feature is read.
        of_steps, _ = values.read_columns(sequences.whole.data, steps.values, step_count, layout)
        of_frames |= _take_columns(of_steps, chosen, step_count)
        if name == layout.image.feature:
            headers = _take_headers(
                values.read_image_headers(sequences.whole.data, steps.values, step_count), chosen
            )

    derived, is_unread_frame = derive_columns(np.arange(len(frames.owners)), of_frames, headers, layout)
    needs_decoding[frames.owners[is_unread_frame]] = True
    records = _rows_of_records(derived.records, frames, numbers, _has_lists(sequences))
    shapes = {name: _with_owners(table, frames, numbers) for name, table in derived.shapes.items()}
    return Columns(arrow.with_columns(records, feature_columns), shapes), needs_decoding


def _table(numbers: Ints, columns: dict[str, Column]) -> Table:
    return pa.table({"record": numbers, **columns})


def _find_frames(sequences: Sequences, layout: Layout) -> _Frames:
    (name,) = leading_features(layout)
    steps = sequences.steps.get(name)
    counts = np.ones(len(sequences.whole.needs_decoding), np.int64) if steps is None else steps.counts.clip(1)
    return _Frames(counts, *spread(counts))


def _find_region_steps(sequences: Sequences, frames: _Frames, layout: Layout) -> tuple[Ints, Mask]:
    """Find the first region step at each frame's time, or -1. Return too which records need decoding."""
    of_frames = _read_times(sequences, FRAME_TIMES)
    of_regions = _read_times(sequences, region_times(layout))
    needs_decoding = of_frames.needs_decoding | of_regions.needs_decoding
    owners = frames.owners
    timed = np.flatnonzero((frames.positions < of_frames.lengths[owners]) & (of_regions.lengths[owners] > 0))
    if not len(timed):
        return frames.positions, needs_decoding

    # A key is a record and a time in one number. Of equal keys, a stable sort puts the earliest step first.
    wanted_times = of_frames.numbers[of_frames.starts[owners[timed]] + frames.positions[timed]]
    times, codes = np.unique(np.concatenate([wanted_times, of_regions.numbers]), return_inverse=True)
    region_owners, region_positions = spread(of_regions.lengths)
    wanted_keys = owners[timed] * len(times) + codes[: len(timed)]
    keys = region_owners * len(times) + codes[len(timed) :]
    order = np.argsort(keys, kind="stable")
    nearest = order.take(np.searchsorted(keys[order], wanted_keys), mode="clip")
    steps = frames.positions.copy()
    steps[timed] = np.where(keys[nearest] == wanted_keys, region_positions[nearest], -1)
    return steps, needs_decoding


def _read_times(sequences: Sequences, name: str) -> Lists:
    """Read a feature's integers, however many there are."""
    data, features, needs_decoding = sequences.whole
    count = len(needs_decoding)
    columns, _ = values.read_columns(data, [each for each in features if each.name == name], count, None)
    return FeatureTable(_table(np.arange(count), columns)).lists(name, (Kind.INT,))


def _may_divide_context(sequences: Sequences, frames: _Frames, whole: FeatureTable, layout: Layout) -> Mask:
    """Say in which records a feature of the context may be shared out among the frames."""
    names = features_read(layout) & sequences.steps.keys()
    if not layout.objects.per_image:
        names &= shared_features(layout)
    may_divide = np.zeros(len(frames.counts), bool)
    for name in names:
        lengths = whole.lengths(name) * ~sequences.steps[name].is_list
        may_divide |= (lengths > 0) & (lengths % frames.counts == 0)
    return may_divide & (frames.counts > 1)


def _take_columns(columns: dict[str, Column], chosen: Ints, step_count: int) -> dict[str, Column]:
    if np.array_equal(chosen, np.arange(step_count)):
        return columns
    indices = arrow.nullable(chosen, chosen >= 0)
    return {name: column.take(indices) for name, column in columns.items()}


def _take_headers(headers: Headers, chosen: Ints) -> Headers:
    exists = chosen >= 0
    sizes, formats, names, shapes = headers
    return Headers(sizes[chosen] * exists, formats[chosen] * exists, names, shapes[:, chosen] * exists)


def _has_lists(sequences: Sequences) -> Mask:
    has_lists = np.zeros(len(sequences.whole.needs_decoding), bool)
    for steps in sequences.steps.values():
        has_lists |= steps.is_list
    return has_lists


def _rows_of_records(of_frames: Table, frames: _Frames, numbers: Ints, has_lists: Mask) -> Table:
    """Describe each record by its first frame, but count the shapes of all."""
    firsts = offsets_of(frames.counts)[:-1]
    # The columns of features do not show the steps, so an edit cannot be worked out from them.
    columns = {"record": numbers, "vectorised": ~has_lists}
    for kind in SHAPE_KINDS.values():
        counts = arrow.numbers(of_frames[kind.count_column])
        columns[kind.count_column] = np.add.reduceat(counts, firsts, dtype=np.int32)
    return arrow.with_columns(of_frames.select(stored_schema().names).take(firsts), columns)


def _with_owners(shapes: Table, frames: _Frames, numbers: Ints) -> Table:
    """Give shapes, which were read as those of plain records, their true records and frames."""
    rows = arrow.numbers(shapes["record"])
    keys = {"record": numbers[frames.owners[rows]], "frame": frames.positions[rows].astype(np.int32)}
    return arrow.with_columns(shapes, keys)
