"""Columns from features that a source knows already, so that no payload is made and no image is read."""

import numpy as np
import pyarrow as pa

from curator.arrays import Ints
from curator.dataset.columns import arrow, features
from curator.dataset.columns.annotations import can_vectorise, derive_columns
from curator.dataset.columns.arrow import Column
from curator.dataset.columns.headers import Headers
from curator.dataset.columns.reader import Chunk
from curator.dataset.made_up import FeatureRun, ImageFacts, KnownFeatures
from curator.layouts import Layout
from curator.messages import Kind


def read_known(known: KnownFeatures, numbers: Ints, layout: Layout) -> Chunk | None:
    """Make the rows of these records. None if the layout reads more of them than is known."""
    if not can_vectorise(layout) or layout.image.feature != known.image_feature:
        return None
    feature_columns: dict[str, Column] = {}
    for name, run in known.features.items():
        if not run.has_values and features.max_values(name, layout):
            return None
        if run.is_present is None or run.is_present.any():
            feature_columns |= columns_of_run(name, run, features.max_values(name, layout))
    columns, needs_decoding = derive_columns(numbers, feature_columns, _headers(known.images), layout)
    return Chunk(columns, numbers[needs_decoding])


def columns_of_run(name: str, run: FeatureRun, max_values: int) -> dict[str, Column]:
    """Make one feature's columns. Lists longer than `max_values` are left out."""
    is_present = np.ones(len(run.lengths), bool) if run.is_present is None else run.is_present
    is_kept = run.lengths <= max_values
    kept = run.joined.values[np.repeat(is_kept, run.lengths)] if run.has_values else run.joined.values
    if run.joined.kind is Kind.BYTES:
        texts = {value: value and features.short_text(value) for value in set(kept.tolist())} | {b"": ""}
        values = pa.array([texts[value] for value in kept.tolist()], pa.string())
    else:
        values = pa.array(kept)
    lists = arrow.lists_of(values, run.lengths * is_kept, is_present)
    return {
        features.length_column(name): arrow.nullable(run.lengths.astype(np.int32), is_present),
        features.values_column(name, run.joined.kind): lists,
    }


def _headers(images: ImageFacts) -> Headers:
    names = [name for name in dict.fromkeys(images.formats) if name]
    codes = {name: code for code, name in enumerate(["", *names])}
    formats = np.array([codes[name] for name in images.formats], np.int8)
    return Headers(images.byte_counts, formats, names, images.shapes.T)
