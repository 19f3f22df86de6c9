"""The outermost fields of many records, in a form that can do without the bulk of their images."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curator.arrays import Array, Mask, offsets_of
from curator.byte_ranges import concatenate_ranges
from curator.containers import Batch
from curator.dataset.columns.protobuf import lockstep
from curator.dataset.columns.protobuf.lockstep import Fields

FIELD_1 = 0x0A
FIELD_2 = 0x12
FIELD_3 = 0x1A
"""The tags of the length-delimited fields with these numbers."""
HEAD_BYTES = 4096
"""How much of a large record's largest field is kept, to find the size of the image in it."""


class Outline(NamedTuple):
    """The outermost fields of some records; of Examples, the entries of their maps."""

    data: Array
    fields: Fields
    needs_decoding: Mask
    """For each record, whether it could not be read this far."""
    is_cut: Mask
    """For each field, whether `data` holds only its first `HEAD_BYTES`."""


def read_outline(batch: Batch, are_examples: bool) -> Outline:
    """Split a batch's records into their outermost fields."""
    data = np.frombuffer(batch.buffer or b"\0", np.uint8)
    starts = batch.starts
    ends = batch.starts + batch.sizes
    skipped = ~batch.sound
    if are_examples:
        tags, starts, map_ends = lockstep.read_delimited(data, starts)
        skipped |= (tags != FIELD_1) | (map_ends != ends)
    ends = np.where(skipped, starts, ends)
    fields, is_unread = lockstep.read_fields(data, starts, ends, has_numbers=not are_examples)
    return Outline(data, fields, skipped | is_unread, np.zeros(len(fields.tags), bool))


def read_short_outline(batch: Batch, are_examples: bool) -> Outline:
    """Copy an outline without the bulk of the images, so that many large records can be read in one go."""
    outline = read_outline(batch, are_examples)
    owners, tags, starts, ends = outline.fields
    sizes = ends - starts
    is_cut = (sizes > HEAD_BYTES) & (2 * sizes > batch.sizes[owners])
    whole_sizes = np.where(is_cut, 0, sizes)
    whole = concatenate_ranges(outline.data, starts, whole_sizes)
    heads = concatenate_ranges(outline.data, starts[is_cut], sizes[is_cut].clip(0, HEAD_BYTES))
    new_starts = offsets_of(whole_sizes)[:-1]
    new_starts[is_cut] = np.arange(len(whole), len(whole) + len(heads), HEAD_BYTES)
    fields = Fields(owners, tags, new_starts, new_starts + sizes)
    return Outline(np.concatenate([whole, heads]), fields, outline.needs_decoding, is_cut)


def concatenate_outlines(outlines: Sequence[Outline]) -> Outline:
    """Put outlines end to end. A spare byte follows, so that the data is never empty."""
    shifted = []
    first_record = 0
    first_byte = 0
    for outline in outlines:
        owners, tags, starts, ends = outline.fields
        shifted.append((owners + first_record, tags, starts + first_byte, ends + first_byte))
        first_record += len(outline.needs_decoding)
        first_byte += len(outline.data)
    return Outline(
        np.concatenate([*(each.data for each in outlines), np.zeros(1, np.uint8)]),
        Fields(*map(np.concatenate, zip(*shifted, strict=True))),
        np.concatenate([each.needs_decoding for each in outlines]),
        np.concatenate([each.is_cut for each in outlines]),
    )
